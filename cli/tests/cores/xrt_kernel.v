// A kernel with all that Vitis gives one for XRT: several masters, a ROM file, ap_continue, packed
// registers and a status that clears on a read. For each of `count` items, ss = ct ^ sk ^ ROM over 32 bytes.
// With LEAK = 1, an odd first byte of ct costs a cycle more. With LEAK = 2, one of sk does.
//
// 0x00 : Control signals
//        bit 0  - ap_start
//        bit 4  - ap_continue
// 0x10 : Data signal of ss
// 0x14 : Data signal of ss
// 0x1c : Data signal of ct
// 0x20 : Data signal of ct
// 0x28 : Data signal of sk
// 0x2c : Data signal of sk
// 0x34 : Data signal of count
module xrt_kernel #(
    parameter LEAK = 0
) (
    input ap_clk,
    input ap_rst_n,
    output interrupt,
    input s_axi_control_AWVALID,
    input s_axi_control_WVALID,
    input s_axi_control_BREADY,
    input s_axi_control_ARVALID,
    input s_axi_control_RREADY,
    output s_axi_control_AWREADY,
    output s_axi_control_WREADY,
    output s_axi_control_ARREADY,
    output reg s_axi_control_BVALID,
    output reg s_axi_control_RVALID,
    input [5:0] s_axi_control_AWADDR,
    input [5:0] s_axi_control_ARADDR,
    input [31:0] s_axi_control_WDATA,
    output reg [31:0] s_axi_control_RDATA,

    output reg m_axi_gmem0_ARVALID,
    output reg m_axi_gmem1_ARVALID,
    output m_axi_gmem0_RREADY,
    output m_axi_gmem1_RREADY,
    input m_axi_gmem0_ARREADY,
    input m_axi_gmem0_RVALID,
    input m_axi_gmem1_ARREADY,
    input m_axi_gmem1_RVALID,
    output [63:0] m_axi_gmem0_ARADDR,
    output [63:0] m_axi_gmem1_ARADDR,
    output [7:0] m_axi_gmem0_ARLEN,
    input [7:0] m_axi_gmem0_RDATA,
    input [255:0] m_axi_gmem1_RDATA,

    output reg m_axi_gmem2_AWVALID,
    output reg m_axi_gmem2_WVALID,
    output m_axi_gmem2_WLAST,
    output m_axi_gmem2_BREADY,
    input m_axi_gmem2_AWREADY,
    input m_axi_gmem2_WREADY,
    input m_axi_gmem2_BVALID,
    output [63:0] m_axi_gmem2_AWADDR,
    output [63:0] m_axi_gmem2_WDATA,
    output [7:0] m_axi_gmem2_AWLEN
);
  localparam [2:0] IDLE = 0;
  localparam [2:0] READ_ADDRESS = 1;
  localparam [2:0] READ_DATA = 2;
  localparam [2:0] EXTRA_CYCLE = 3;
  localparam [2:0] WRITE_ADDRESS = 4;
  localparam [2:0] WRITE_DATA = 5;
  localparam [2:0] DONE = 6;

  reg [7:0] rom[0:31];
  initial $readmemh("./xrt_kernel_rom.dat", rom);

  reg [2:0] state;
  reg [31:0] registers[0:15];
  reg [31:0] item;
  reg [5:0] beat;
  reg [255:0] ct, sk;
  reg has_sk, is_odd, status;

  wire writing = s_axi_control_AWVALID && s_axi_control_WVALID && !s_axi_control_BVALID;
  wire commanding = writing && s_axi_control_AWADDR == 0;
  wire [63:0] offset = {27'b0, item, 5'b0};
  wire [255:0] ss = ct ^ sk;

  assign s_axi_control_AWREADY = writing;
  assign s_axi_control_WREADY = writing;
  assign s_axi_control_ARREADY = !s_axi_control_RVALID;
  assign interrupt = status && registers[1][0];
  assign m_axi_gmem0_ARADDR = {registers[8], registers[7]} + offset;
  assign m_axi_gmem1_ARADDR = {registers[11], registers[10]} + offset;
  assign m_axi_gmem2_AWADDR = {registers[5], registers[4]} + offset;
  assign m_axi_gmem0_ARLEN = 31;
  assign m_axi_gmem2_AWLEN = 3;
  assign m_axi_gmem0_RREADY = 1;
  assign m_axi_gmem1_RREADY = 1;
  assign m_axi_gmem2_BREADY = 1;
  assign m_axi_gmem2_WLAST = beat == 3;
  assign m_axi_gmem2_WDATA = ss[64*beat[1:0]+:64];

  always @(posedge ap_clk) begin
    s_axi_control_BVALID <= writing || (s_axi_control_BVALID && !s_axi_control_BREADY);
    if (writing) registers[s_axi_control_AWADDR[5:2]] <= s_axi_control_WDATA;
    if (s_axi_control_RREADY) s_axi_control_RVALID <= 0;
    if (s_axi_control_ARVALID && s_axi_control_ARREADY) begin
      s_axi_control_RVALID <= 1;
      s_axi_control_RDATA <= s_axi_control_ARADDR == 0 ? {30'b0, state == DONE, 1'b0} : {31'b0, status};
      if (s_axi_control_ARADDR == 6'h0c) status <= 0;
    end

    if (m_axi_gmem0_ARREADY) m_axi_gmem0_ARVALID <= 0;
    if (m_axi_gmem1_ARREADY) m_axi_gmem1_ARVALID <= 0;
    if (m_axi_gmem2_AWREADY) m_axi_gmem2_AWVALID <= 0;
    if (m_axi_gmem1_RVALID) begin
      has_sk <= 1;
      sk <= m_axi_gmem1_RDATA;
    end
    if (m_axi_gmem0_RVALID) begin
      ct[8*beat[4:0]+:8] <= m_axi_gmem0_RDATA ^ rom[beat[4:0]];
      beat <= beat + 1;
      if (beat == 0) is_odd <= m_axi_gmem0_RDATA[0];
    end
    if (m_axi_gmem2_WVALID && m_axi_gmem2_WREADY) begin
      m_axi_gmem2_WVALID <= beat != 3;
      beat <= beat + 1;
    end

    case (state)
      IDLE: begin
        if (commanding && s_axi_control_WDATA[0]) begin
          state <= READ_ADDRESS;
          item <= 0;
        end
      end
      READ_ADDRESS: begin
        state <= READ_DATA;
        m_axi_gmem0_ARVALID <= 1;
        m_axi_gmem1_ARVALID <= 1;
        has_sk <= 0;
        beat <= 0;
      end
      READ_DATA: if (beat == 32 && has_sk) state <= (LEAK == 1 && is_odd) || (LEAK == 2 && sk[0]) ? EXTRA_CYCLE : WRITE_ADDRESS;
      EXTRA_CYCLE: state <= WRITE_ADDRESS;
      WRITE_ADDRESS: begin
        state <= WRITE_DATA;
        m_axi_gmem2_AWVALID <= 1;
        m_axi_gmem2_WVALID <= 1;
        beat <= 0;
      end
      WRITE_DATA: begin
        if (m_axi_gmem2_BVALID) begin
          state <= item + 1 == registers[13] ? DONE : READ_ADDRESS;
          item <= item + 1;
        end
      end
      default: begin
        status <= registers[2][0];
        if (commanding && s_axi_control_WDATA[4]) state <= IDLE;
      end
    endcase

    if (!ap_rst_n) begin
      state <= IDLE;
      status <= 0;
      registers[1] <= 0;
      s_axi_control_BVALID <= 0;
      s_axi_control_RVALID <= 0;
      m_axi_gmem0_ARVALID <= 0;
      m_axi_gmem1_ARVALID <= 0;
      m_axi_gmem2_AWVALID <= 0;
      m_axi_gmem2_WVALID <= 0;
    end
  end
endmodule
