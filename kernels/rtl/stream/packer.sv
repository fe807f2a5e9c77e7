/// Joins groups of bits into 64-bit words, the lowest bits first.
module packer #(
    parameter int Unit = 4  // a group has up to 12 units of this many bits
) (
    input logic clk_i,
    input logic rst_ni,

    input logic               valid_i,
    input logic [        3:0] units_i,
    input logic [12*Unit-1:0] bits_i,   // zeros beyond the group

    output logic        valid_o,
    output logic [63:0] word_o
);
  localparam int FillBits = $clog2(64 / Unit);

  logic [FillBits-1:0] fill_q, fill_d;
  logic [63:0] held_q, low, high;
  logic is_full;

  assign {is_full, fill_d} = (FillBits + 1)'(fill_q) + (FillBits + 1)'(units_i);
  assign {high, low} = 128'(bits_i) << {fill_q, $clog2(Unit)'(0)};

  always_ff @(posedge clk_i) begin
    valid_o <= valid_i && is_full;
    word_o  <= held_q | low;
    if (valid_i) {fill_q, held_q} <= {fill_d, is_full ? high : held_q | low};
    if (!rst_ni) {valid_o, fill_q, held_q} <= '0;
  end
endmodule
