// A core whose control port is two structs, and whose result comes through an interface.

package bundled_pkg;
  typedef struct packed {logic [7:0] addr;} address_t;
  typedef struct packed {logic [3:0][7:0] data;} data_t;
  typedef struct packed {
    address_t aw;
    logic aw_valid;
    data_t w;
    logic w_valid;
    logic b_ready;
    address_t ar;
    logic ar_valid;
    logic r_ready;
  } req_t;
  typedef struct packed {
    logic  aw_ready;
    logic  w_ready;
    logic  b_valid;
    logic  ar_ready;
    data_t r;
    logic  r_valid;
  } rsp_t;
  typedef enum logic [1:0] {
    Plain,
    Doubled
  } mode_e;
endpackage

interface table_if #(
    parameter int Width = 8
) (
    input logic clk
);
  logic [Width-1:0] index, entry;
  modport reader(output index, input entry);
  modport holder(input clk, index, output entry);
endinterface

/// Returns the entry of `lookup` at Index. Any write to 0x00 starts it, and it is done at once.
module bundled
  import bundled_pkg::*;
#(
    parameter int Index = 3
) (
    input  logic           clk_i,
    input  logic           rst_ni,
    input  mode_e          mode_i,
    input  req_t           control_req_i,
    output rsp_t           control_rsp_o,
           table_if.reader lookup,
    output logic           irq_o
);
  logic writes, b_valid_q, r_valid_q;
  logic [31:0] result, data_q;

  assign lookup.index = Index;
  assign result = 32'(lookup.entry) << (mode_i == Doubled);
  assign writes = control_req_i.aw_valid && control_req_i.w_valid && !b_valid_q;
  assign control_rsp_o = {writes, writes, b_valid_q, !r_valid_q, data_q, r_valid_q};

  always_ff @(posedge clk_i) begin
    b_valid_q <= rst_ni && (writes || (b_valid_q && !control_req_i.b_ready));
    r_valid_q <= rst_ni && (r_valid_q ? !control_req_i.r_ready : control_req_i.ar_valid);
    if (!r_valid_q) data_q <= control_req_i.ar.addr == 'h10 ? result : 0;
    if (writes && control_req_i.aw.addr == 'h00) irq_o <= 1;
    if (!rst_ni || (writes && control_req_i.aw.addr == 'h0c)) irq_o <= 0;
  end
endmodule

/// Holds the multiples of Step, each raised by `offset`. Its reset has the other level.
module multiples #(
    parameter int Step = 1
) (
    input logic           clock,
    input logic           reset,
    input logic [3:0]     offset,
          table_if.holder lookup
);
  logic [31:0] entry_q;
  always_ff @(posedge clock) entry_q <= reset ? 0 : lookup.index * Step;
  always_ff @(posedge lookup.clk) lookup.entry <= entry_q + offset;
endmodule
