`include "pqcha_assert.svh"

/// Sums the products of a row of the matrix, or of a key, with the vector (FIPS 203, Algorithm 11).
///
/// It takes all terms of one word before the next word, so the sums need no memory.
///
/// Latency: 13 cycles from the address of a word's last term to its write. Rate: one term of one word a cycle.
module pqcha_mlkem_multiplier
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter  int Width     = 8,  // The coefficients in a word.
    parameter  int Samplers  = 1,  // The queues that the matrix is dealt out to: 1 or 2.
    localparam int IndexBits = $clog2(256 / Width)
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  job_t job_i,
    output logic is_busy_o,

    // The reader's sides of the three kinds of pqcha_poly_queue below share this index.
    output logic [IndexBits-1:0] index_o,

    input  logic [4:0]         vector_count_i,
    output logic [3:0]         vector_poly_o,
    input  coeff_t [Width-1:0] vector_i,
    output logic [4:0]         vector_free_o,

    input  logic [4:0]         keys_count_i,
    output logic [3:0]         keys_poly_o,
    input  coeff_t [Width-1:0] keys_i,
    output logic [4:0]         keys_free_o,

    input  logic [Samplers-1:0][4:0]         matrix_count_i,
    output logic [3:0]                       matrix_poly_o,
    input  coeff_t [Samplers-1:0][Width-1:0] matrix_i,
    output logic [Samplers-1:0][4:0]         matrix_free_o,

    // The writer's sides of two queues. Bit 0 is for the inverse NTT, and bit 1 for products that skip it.
    input  logic [1:0]         has_room_i,
    output logic [1:0]         claim_o,
    output logic [1:0]         write_o,
    output coeff_t [Width-1:0] data_o
);
  pqcha_pe_pkg::position_t position;
  pqcha_mlkem_schedule_pkg::multiply_line_t [4:2] lines;
  multiply_t step;
  logic has_step, step_done_q, unused_ended;

  always_comb begin
    for (int k = 2; k <= 4; k++) lines[k] = pqcha_mlkem_schedule_pkg::multiplier_line(job_i, k, position);
  end

  pqcha_sequencer #(.step_t(multiply_t)) sequencer (
      .clk_i,
      .rst_ni,
      .batch_i(job_i.batch),
      .table_i(job_i.parameter_set),
      .position_o(position),
      .lines_i(lines),
      .valid_o(has_step),
      .step_o(step),
      .done_i(step_done_q),
      .has_ended_o(unused_ended)
  );

  // A step first takes one cycle to find how many polynomials it needs, and one to see that they are there.
  logic [4:0] entries_needed_q;  // Of the matrix or of the keys.
  logic [3:0] vectors_needed_q;
  logic [Samplers-1:0] sampler_has_entries;
  logic knows_needs_q, has_operands, can_begin_q;

  // The end of a word and of the step are known a cycle ahead, since many enables depend on them.
  logic [2:0] term_q, last_term_q, next_term;
  logic [3:0] entry_q;
  logic ends_word_q, is_last_word_q, is_addend_q, sampler;
  logic begins, will_be_busy, will_end_word, will_be_last_word, will_be_addend;

  assign has_operands = vector_count_i >= 5'(vectors_needed_q)
      && (step.of_matrix ? sampler_has_entries == '1 : keys_count_i >= entries_needed_q);
  assign begins = can_begin_q && !is_busy_o;
  assign claim_o = 2'(begins) << step.skips_intt;
  assign will_be_busy = begins || (is_busy_o && !step_done_q);
  assign next_term = is_busy_o && !ends_word_q ? term_q + 1 : '0;
  assign will_end_word = will_be_busy && next_term == last_term_q;
  assign will_be_last_word = ends_word_q ? int'(index_o) == 256 / Width - 2 : is_last_word_q;
  assign will_be_addend = next_term == step.terms;

  assign sampler = Samplers > 1 && entry_q[0] != step.swaps;
  assign keys_poly_o = entry_q;
  assign matrix_poly_o = entry_q >> (Samplers - 1);
  assign vector_free_o = step_done_q ? 5'(step.frees_vector) : '0;
  assign keys_free_o = step_done_q ? 5'(step.frees_keys) : '0;

  for (genvar n = 0; n < Samplers; n++) begin : gen_sampler
    logic [4:0] share;  // So many of the entries that are needed come from this sampler.

    assign share = Samplers == 1 ? entries_needed_q : (entries_needed_q + 5'(step.swaps == 1'(n))) >> 1;
    assign sampler_has_entries[n] = matrix_count_i[n] >= share;
    assign matrix_free_o[n] = step_done_q && step.frees_matrix ? share : '0;
  end

  always_ff @(posedge clk_i) begin
    last_term_q <= step.terms - 3'(!step.adds);
    entries_needed_q <= 5'(step.first) + 5'(step.terms);
    vectors_needed_q <= step.adds ? 4'(step.addend) + 1 : 4'(step.terms);
    knows_needs_q <= has_step && !step_done_q;
    can_begin_q <= knows_needs_q && !step_done_q && has_room_i[step.skips_intt] && has_operands;

    is_busy_o <= will_be_busy;
    ends_word_q <= will_end_word;
    is_last_word_q <= will_be_last_word;
    step_done_q <= will_end_word && will_be_last_word;
    if (ends_word_q) index_o <= index_o + 1;

    term_q <= next_term;
    entry_q <= step.first + 4'(next_term);
    is_addend_q <= will_be_addend;
    vector_poly_o <= 4'(will_be_addend ? step.addend : next_term);

    if (!rst_ni) begin
      knows_needs_q <= 1'b0;
      can_begin_q <= 1'b0;
      is_busy_o <= 1'b0;
      ends_word_q <= 1'b0;
      is_last_word_q <= 1'b0;
      step_done_q <= 1'b0;
      index_o <= '0;
    end
  end

  // The words come one cycle after their addresses, and are operands in the next. The addend is a term
  // like the others, whose factor is the polynomial 1.
  localparam coeff_t [Width-1:0] One = {(Width / 2) {12'd0, 12'd1}};

  coeff_t [Width-1:0] a_q, b_q;
  logic takes_one_q, of_matrix_q, sampler_q;

  always_ff @(posedge clk_i) begin
    takes_one_q <= is_addend_q;
    of_matrix_q <= step.of_matrix;
    sampler_q <= sampler;

    a_q <= takes_one_q ? One : of_matrix_q ? matrix_i[sampler_q] : keys_i;
    b_q <= vector_i;

    // In a reset all products are zero, and a wipe writes those to the queues behind the multiplier.
    if (!rst_ni) b_q <= '0;
  end

  pqcha_word_product #(.Width(Width)) product (
      .clk_i,
      .rst_ni,
      .is_first_i(term_q == 0),
      .index_i(index_o),
      .a_i(a_q),
      .b_i(b_q),
      .sum_o(data_o)
  );

  pqcha_delay #(
      .Bits(2),
      .Cycles(2 + ProductLatency)
  ) write_delay (
      .clk_i,
      .rst_ni,
      .data_i(2'(ends_word_q) << step.skips_intt),
      .data_o(write_o)
  );

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_RANGE(last_term, is_busy_o, last_term_q, 0, 4)
  `PQCHA_ASSERT_RANGE(vector_poly, is_busy_o, vector_poly_o, 0, int'(vector_count_i) - 1)
  `PQCHA_ASSERT_RANGE(keys_poly, is_busy_o && !is_addend_q && !step.of_matrix, keys_poly_o, 0, int'(keys_count_i) - 1)
  `PQCHA_ASSERT_RANGE(matrix_poly, is_busy_o && !is_addend_q && step.of_matrix, matrix_poly_o,
                      0, int'(matrix_count_i[sampler]) - 1)
endmodule
