`include "pqcha_assert.svh"

/// Cuts words into groups of bits, the lowest bits first.
///
/// Latency: a group's bits come one cycle after `grant_o`. Rate: one group a cycle.
module pqcha_unpacker #(
    parameter  int Unit      = 4,   // The bits of a unit, and
    parameter  int WordBits  = 64,  // those of a word. Both are powers of two.
    parameter  int MostUnits = 12,  // Those of the longest group. A word has more.
    localparam int UnitsBits = $clog2(MostUnits + 1)
) (
    input logic clk_i,
    input logic rst_ni,

    // Between two requests, the caller may switch this input to another stream.
    input  logic                valid_i,
    output logic                ready_o,
    input  logic [WordBits-1:0] word_i,

    input  logic                      request_i,  // Asks for a group of `units_i` units.
    input  logic [UnitsBits-1:0]      units_i,
    output logic                      grant_o,
    output logic [MostUnits*Unit-1:0] bits_o      // Undefined beyond the group.
);
  localparam int CountBits = $clog2(WordBits / Unit);

  if (WordBits <= MostUnits * Unit) begin : gen_refusal
    $fatal(1, "a word must be longer than a group");
  end

  // The top `units_left_q` units of the last word are not yet used. Its lowest unit always is.
  logic [WordBits-1:Unit] last_word_q;
  logic [CountBits-1:0] units_left_q;
  logic needs_word;

  assign needs_word = units_left_q < CountBits'(units_i);
  assign ready_o = request_i && needs_word;
  assign grant_o = request_i && (valid_i || !needs_word);

  always_ff @(posedge clk_i) begin
    bits_o <= (MostUnits * Unit)'({word_i, last_word_q} >> {~units_left_q, {$clog2(Unit){1'b0}}});
    // When a new word is taken, this count wraps round, which adds that word's units.
    if (grant_o) units_left_q <= units_left_q - CountBits'(units_i);
    if (ready_o && valid_i) last_word_q <= word_i[WordBits-1:Unit];

    if (!rst_ni) begin
      units_left_q <= '0;
      last_word_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_RANGE(units, request_i, units_i, 1, MostUnits)
endmodule
