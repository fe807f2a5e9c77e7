`include "pqcha_assert.svh"

/// Reads a run of slots from the scratchpad, as a stream of words with four 16-bit coefficients each.
///
/// Latency: three cycles from `start_i` to the first word. Rate: one word a cycle.
module pqcha_ring_storer
  import pqcha_poly_pkg::*;
  import pqcha_ring_pkg::*;
#(
    parameter  int Width       = 16,  // The coefficients in a row.
    localparam int AddressBits = $clog2(Slots * 256 / Width)
) (
    input logic  clk_i,
    input logic  rst_ni,   // Also low to drop the words that nobody has taken.
    input logic  start_i,
    input slot_t first_i,
    input slot_t count_i,

    output logic                   read_o,     // While this is low, the scratchpad keeps `row_i`.
    output logic [AddressBits-1:0] address_o,
    input  coeff_t [Width-1:0]     row_i,

    output logic             valid_o,
    input  logic             ready_i,
    output logic [3:0][15:0] word_o    // Zero while it is not valid.
);
  localparam int WordsInRow = Width / 4;

  // These count words from the start of the scratchpad. A slot has 64.
  logic [$bits(slot_t)+5:0] next_word_q, end_word_q;
  logic [1:0] word_in_row_q;
  logic has_more, has_row_q, loads_output;

  // A block RAM's output is slow, so a word passes through one more register on its way out.
  assign has_more = next_word_q != end_word_q;
  assign loads_output = !valid_o || ready_i;
  assign read_o = !has_row_q || loads_output;
  assign address_o = AddressBits'(next_word_q >> $clog2(WordsInRow));

  always_ff @(posedge clk_i) begin
    if (read_o) begin
      has_row_q <= has_more;
      word_in_row_q <= 2'(next_word_q) & 2'(WordsInRow - 1);
      if (has_more) next_word_q <= next_word_q + 1;
    end
    if (loads_output) begin
      valid_o <= has_row_q;
      for (int c = 0; c < 4; c++) word_o[c] <= has_row_q ? 16'(row_i[4*word_in_row_q+c]) : '0;
    end
    if (start_i) begin
      next_word_q <= {first_i, 6'd0};
      end_word_q <= {first_i + count_i, 6'd0};
    end

    if (!rst_ni) begin
      next_word_q <= '0;
      end_word_q <= '0;
      has_row_q <= 1'b0;
      valid_o <= 1'b0;
      word_o <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(word, valid_o, ready_i, word_o)
  `PQCHA_ASSERT_RANGE(end_of_run, start_i, int'(first_i) + int'(count_i), 1, Slots)
endmodule
