// The ports of a PE's top module, and the structs that carry the same signals inside it.
//
// Vivado's IP integrator and pqcha recognise a bus by the names of its ports, so a top module has one
// port for each signal. This file is the one place that spells them out. pqcha reads the two lists of
// ports too, to package its own cores without Verilator, and expects one port a line.
//
// A request (`req`) holds all that the master drives, and a response (`rsp`) all that the slave drives.

`ifndef PQCHA_AXI_SVH
`define PQCHA_AXI_SVH

// The clock, the reset, the interrupt, and an AXI4-Lite slave with WIDTH bits of data.
`define PQCHA_CONTROL_PORTS(WIDTH) \
    input  logic                 clk, \
    input  logic                 rst_n, \
    output logic                 irq, \
    input  logic                 s_axi_awvalid, \
    output logic                 s_axi_awready, \
    input  logic [11:0]          s_axi_awaddr, \
    input  logic                 s_axi_wvalid, \
    output logic                 s_axi_wready, \
    input  logic [(WIDTH)-1:0]   s_axi_wdata, \
    input  logic [(WIDTH)/8-1:0] s_axi_wstrb, \
    output logic                 s_axi_bvalid, \
    input  logic                 s_axi_bready, \
    output logic [1:0]           s_axi_bresp, \
    input  logic                 s_axi_arvalid, \
    output logic                 s_axi_arready, \
    input  logic [11:0]          s_axi_araddr, \
    output logic                 s_axi_rvalid, \
    input  logic                 s_axi_rready, \
    output logic [(WIDTH)-1:0]   s_axi_rdata, \
    output logic [1:0]           s_axi_rresp

// An AXI4 master with WIDTH bits of data, whose ports begin with NAME.
`define PQCHA_MASTER_PORTS(NAME, WIDTH) \
    output logic                 NAME``_awvalid, \
    input  logic                 NAME``_awready, \
    output logic [63:0]          NAME``_awaddr, \
    output logic [7:0]           NAME``_awlen, \
    output logic [2:0]           NAME``_awsize, \
    output logic [1:0]           NAME``_awburst, \
    output logic                 NAME``_wvalid, \
    input  logic                 NAME``_wready, \
    output logic [(WIDTH)-1:0]   NAME``_wdata, \
    output logic [(WIDTH)/8-1:0] NAME``_wstrb, \
    output logic                 NAME``_wlast, \
    input  logic                 NAME``_bvalid, \
    output logic                 NAME``_bready, \
    input  logic [1:0]           NAME``_bresp, \
    output logic                 NAME``_arvalid, \
    input  logic                 NAME``_arready, \
    output logic [63:0]          NAME``_araddr, \
    output logic [7:0]           NAME``_arlen, \
    output logic [2:0]           NAME``_arsize, \
    output logic [1:0]           NAME``_arburst, \
    input  logic                 NAME``_rvalid, \
    output logic                 NAME``_rready, \
    input  logic [(WIDTH)-1:0]   NAME``_rdata, \
    input  logic [1:0]           NAME``_rresp, \
    input  logic                 NAME``_rlast

// Declares control_req_t and control_rsp_t, for an AXI4-Lite bus with WIDTH bits of data.
`define PQCHA_CONTROL_TYPES(WIDTH) \
  typedef struct packed { \
    logic                 aw_valid; \
    logic [11:0]          aw_addr; \
    logic                 w_valid; \
    logic [(WIDTH)-1:0]   w_data; \
    logic [(WIDTH)/8-1:0] w_strb; \
    logic                 b_ready; \
    logic                 ar_valid; \
    logic [11:0]          ar_addr; \
    logic                 r_ready; \
  } control_req_t; \
  typedef struct packed { \
    logic               aw_ready; \
    logic               w_ready; \
    logic               b_valid; \
    logic [1:0]         b_resp; \
    logic               ar_ready; \
    logic               r_valid; \
    logic [(WIDTH)-1:0] r_data; \
    logic [1:0]         r_resp; \
  } control_rsp_t;

// Declares read_rsp_t and write_req_t, for an AXI4 bus with WIDTH bits of data. Their counterparts carry
// no data, and are in pqcha_axi_pkg.
`define PQCHA_MASTER_TYPES(WIDTH) \
  typedef struct packed { \
    logic               ar_ready; \
    logic               r_valid; \
    logic [(WIDTH)-1:0] r_data; \
    logic [1:0]         r_resp; \
    logic               r_last; \
  } read_rsp_t; \
  typedef struct packed { \
    logic                  aw_valid; \
    pqcha_axi_pkg::burst_t aw; \
    logic                  w_valid; \
    logic [(WIDTH)-1:0]    w_data; \
    logic [(WIDTH)/8-1:0]  w_strb; \
    logic                  w_last; \
    logic                  b_ready; \
  } write_req_t;

// Declares control_req and control_rsp, and connects them to the ports of PQCHA_CONTROL_PORTS.
`define PQCHA_CONTROL_BUS \
  control_req_t control_req; \
  control_rsp_t control_rsp; \
  assign control_req = '{ \
      aw_valid: s_axi_awvalid, \
      aw_addr: s_axi_awaddr, \
      w_valid: s_axi_wvalid, \
      w_data: s_axi_wdata, \
      w_strb: s_axi_wstrb, \
      b_ready: s_axi_bready, \
      ar_valid: s_axi_arvalid, \
      ar_addr: s_axi_araddr, \
      r_ready: s_axi_rready \
  }; \
  assign s_axi_awready = control_rsp.aw_ready; \
  assign s_axi_wready = control_rsp.w_ready; \
  assign s_axi_bvalid = control_rsp.b_valid; \
  assign s_axi_bresp = control_rsp.b_resp; \
  assign s_axi_arready = control_rsp.ar_ready; \
  assign s_axi_rvalid = control_rsp.r_valid; \
  assign s_axi_rdata = control_rsp.r_data; \
  assign s_axi_rresp = control_rsp.r_resp;

// Declares NAME_read_req, NAME_read_rsp, NAME_write_req and NAME_write_rsp, and connects them to the
// ports of PQCHA_MASTER_PORTS.
`define PQCHA_MASTER_BUS(NAME) \
  pqcha_axi_pkg::read_req_t NAME``_read_req; \
  read_rsp_t NAME``_read_rsp; \
  write_req_t NAME``_write_req; \
  pqcha_axi_pkg::write_rsp_t NAME``_write_rsp; \
  assign NAME``_arvalid = NAME``_read_req.ar_valid; \
  assign NAME``_araddr = NAME``_read_req.ar.addr; \
  assign NAME``_arlen = NAME``_read_req.ar.len; \
  assign NAME``_arsize = NAME``_read_req.ar.size; \
  assign NAME``_arburst = NAME``_read_req.ar.burst; \
  assign NAME``_rready = NAME``_read_req.r_ready; \
  assign NAME``_read_rsp = '{ \
      ar_ready: NAME``_arready, \
      r_valid: NAME``_rvalid, \
      r_data: NAME``_rdata, \
      r_resp: NAME``_rresp, \
      r_last: NAME``_rlast \
  }; \
  assign NAME``_awvalid = NAME``_write_req.aw_valid; \
  assign NAME``_awaddr = NAME``_write_req.aw.addr; \
  assign NAME``_awlen = NAME``_write_req.aw.len; \
  assign NAME``_awsize = NAME``_write_req.aw.size; \
  assign NAME``_awburst = NAME``_write_req.aw.burst; \
  assign NAME``_wvalid = NAME``_write_req.w_valid; \
  assign NAME``_wdata = NAME``_write_req.w_data; \
  assign NAME``_wstrb = NAME``_write_req.w_strb; \
  assign NAME``_wlast = NAME``_write_req.w_last; \
  assign NAME``_bready = NAME``_write_req.b_ready; \
  assign NAME``_write_rsp = '{ \
      aw_ready: NAME``_awready, \
      w_ready: NAME``_wready, \
      b_valid: NAME``_bvalid, \
      b_resp: NAME``_bresp \
  };

`endif
