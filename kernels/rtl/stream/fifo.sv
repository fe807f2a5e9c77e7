/// A queue of words. It never refuses one: whoever pushes goes by `level_o`.
module fifo #(
    parameter int Bits  = 64,
    parameter int Words = 32   // a power of two; it holds one fewer
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                     push_i,
    input  logic [         Bits-1:0] data_i,
    output logic [$clog2(Words)-1:0] level_o,  // words that were pushed and not yet taken

    output logic            valid_o,
    input  logic            ready_i,
    output logic [Bits-1:0] data_o
);
  localparam int AddressBits = $clog2(Words);

  logic [AddressBits-1:0] head_q, tail_q;
  logic [Bits-1:0] next;
  logic has_next_q, moving, reading, taking;

  // A block RAM is slow to answer, so a register stands behind it.
  assign taking = valid_o && ready_i;
  assign moving = !valid_o || ready_i;
  assign reading = !has_next_q || moving;

  ram #(.Bits(Bits), .Words(Words)) words (
      .clk_i, .write_i(push_i), .write_address_i(tail_q), .data_i,
      .read_i(reading), .read_address_i(head_q), .data_o(next)
  );

  always_ff @(posedge clk_i) begin
    if (push_i) tail_q <= tail_q + 1;
    if (reading) has_next_q <= head_q != tail_q;
    if (reading && head_q != tail_q) head_q <= head_q + 1;
    if (moving) {valid_o, data_o} <= {has_next_q, next};
    if (push_i != taking) level_o <= level_o + (push_i ? 1 : '1);
    if (!rst_ni) {head_q, tail_q, level_o, has_next_q, valid_o, data_o} <= '0;
  end

`ifndef SYNTHESIS
  always_ff @(posedge clk_i) assert (!(rst_ni && push_i && level_o == '1));
`endif
endmodule
