`include "pqcha_assert.svh"

/// Joins groups of bits into words, the lowest bits first. It has no back-pressure.
///
/// Latency: one cycle from the group that completes a word. Rate: one group a cycle.
module pqcha_packer #(
    parameter  int Unit      = 4,   // The bits of a unit, and
    parameter  int WordBits  = 64,  // those of a word. Both are powers of two.
    parameter  int MostUnits = 12,  // Those of the longest group. A word has more.
    localparam int UnitsBits = $clog2(MostUnits + 1)
) (
    input logic clk_i,
    input logic rst_ni,

    input logic                      valid_i,
    input logic [UnitsBits-1:0]      units_i,
    input logic [MostUnits*Unit-1:0] bits_i,   // Zero beyond the group.

    output logic                valid_o,
    output logic [WordBits-1:0] word_o
);
  localparam int FillBits = $clog2(WordBits / Unit);

  if (WordBits <= MostUnits * Unit) begin : gen_refusal
    $fatal(1, "a word must be longer than a group");
  end

  logic [WordBits-1:0] partial_word_q;
  logic [FillBits-1:0] fill_q;  // The units in the partial word.
  logic [FillBits:0] fill_with_group;
  logic [2*WordBits-1:0] shifted_group;
  logic [WordBits-1:0] merged_word;
  logic completes_word;

  assign fill_with_group = (FillBits + 1)'(fill_q) + (FillBits + 1)'(units_i);
  assign completes_word = fill_with_group[FillBits];
  assign shifted_group = (2 * WordBits)'(bits_i) << {fill_q, {$clog2(Unit){1'b0}}};
  assign merged_word = partial_word_q | shifted_group[WordBits-1:0];

  always_ff @(posedge clk_i) begin
    valid_o <= valid_i && completes_word;
    word_o <= merged_word;
    if (valid_i) begin
      fill_q <= fill_with_group[FillBits-1:0];
      partial_word_q <= completes_word ? shifted_group[WordBits+:WordBits] : merged_word;
    end

    if (!rst_ni) begin
      valid_o <= 1'b0;
      word_o <= '0;
      fill_q <= '0;
      partial_word_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_RANGE(units, valid_i, units_i, 1, MostUnits)
  `PQCHA_ASSERT(is_zero_beyond_the_group, valid_i |-> (bits_i >> Unit * units_i) == 0)
endmodule
