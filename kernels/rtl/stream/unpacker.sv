/// Cuts 64-bit words into groups of bits, the lowest bits first.
module unpacker #(
    parameter int Unit = 4  // a group has up to 12 units of this many bits
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        valid_i,
    output logic        ready_o,
    input  logic [63:0] word_i,

    input  logic               want_i,
    input  logic [        3:0] units_i,
    output logic               taking_o,
    output logic [12*Unit-1:0] bits_o     // in the next cycle; undefined beyond the group
);
  localparam int LeftBits = $clog2(64 / Unit);

  logic [LeftBits-1:0] left_q;  // units of the last word that are not yet used
  logic [63:Unit] last_q;
  logic needs_word;

  assign needs_word = left_q < LeftBits'(units_i);
  assign ready_o = want_i && needs_word;
  assign taking_o = want_i && (valid_i || !needs_word);

  always_ff @(posedge clk_i) begin
    bits_o <= (12 * Unit)'({word_i, last_q} >> {~left_q, $clog2(Unit)'(0)});
    if (taking_o) left_q <= left_q - LeftBits'(units_i);
    if (ready_o && valid_i) last_q <= word_i[63:Unit];
    if (!rst_ni) {left_q, last_q} <= '0;
  end
endmodule
