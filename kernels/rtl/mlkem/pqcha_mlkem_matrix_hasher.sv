`include "pqcha_assert.svh"

/// Samples its share of the entries of the matrix from rho (FIPS 203, Algorithm 7).
///
/// Three blocks of SHAKE128 are enough for all but one entry in 120. So it permutes three times without a
/// pause, and again only when the sampler has run dry.
///
/// Latency and rate: about 90 cycles for an entry with 8 lanes, 120 with 4 and 195 with 2.
module pqcha_mlkem_matrix_hasher
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter int Hasher  = 0,  // Which one this is,
    parameter int Hashers = 1,  // of one or two.
    parameter int Lanes   = 4   // The candidates that are sampled in a cycle.
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,  // From pqcha_wiper.
    input  job_t job_i,
    output logic is_permuting_o,

    // Rho, as in pqcha_mlkem_seed_queue.
    output logic  seed_has_room_o,
    input  logic  seed_push_i,
    input  word_t seed_word_i,

    // It claims a place in a pqcha_poly_queue for each entry.
    input  logic               has_room_i,
    output logic               claim_o,
    output logic               coeffs_valid_o,
    output coeff_t [Lanes-1:0] coeffs_o
);
  localparam int Rate = 21;
  localparam int Groups = 64 * Rate / (12 * Lanes);

  pqcha_pe_pkg::position_t position;
  pqcha_mlkem_schedule_pkg::expand_line_t [4:2] lines;
  expand_t step;
  logic has_step, has_started_q, unused_ended, unused_eta;

  assign unused_eta = step.is_eta3;

  always_comb begin
    for (int k = 2; k <= 4; k++) begin
      lines[k] = pqcha_mlkem_schedule_pkg::matrix_hasher_line(job_i, k, position, Hasher, Hashers);
    end
  end

  // A step is done once the sponge has taken its seed. So the next one is ready when the entry is complete.
  pqcha_sequencer #(.step_t(expand_t)) sequencer (
      .clk_i,
      .rst_ni,
      .batch_i(job_i.batch),
      .table_i(job_i.parameter_set),
      .position_o(position),
      .lines_i(lines),
      .valid_o(has_step),
      .step_o(step),
      .done_i(has_started_q),
      .has_ended_o(unused_ended)
  );

  word_t [3:0] seed;
  logic has_seed;

  pqcha_mlkem_seed_queue seeds (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .has_room_o(seed_has_room_o),
      .push_i(seed_push_i),
      .word_i(seed_word_i),
      .valid_o(has_seed),
      .ready_i(has_started_q && step.frees_seed),
      .seed_o(seed)
  );

  coeff_t [Lanes-1:0] candidates;
  logic [1:0] blocks_sent_q;  // It stops at two.
  logic is_running_q, was_idle_q, is_idle, has_block, has_candidates, has_sampled;
  logic starts, has_run_dry, resumes;

  assign starts = has_step && has_seed && has_room_i && !has_started_q && (!is_running_q || has_sampled);
  assign claim_o = starts;

  // The sampler knows that it is done two cycles after its last candidates.
  assign has_run_dry = is_running_q && is_idle && was_idle_q && !has_sampled;
  assign resumes = (has_block && blocks_sent_q < 2) || has_run_dry;

  always_ff @(posedge clk_i) begin
    has_started_q <= starts;
    was_idle_q <= is_idle;
    if (has_sampled) is_running_q <= 1'b0;
    if (has_started_q) is_running_q <= 1'b1;
    if (has_block && blocks_sent_q < 2) blocks_sent_q <= blocks_sent_q + 1;
    if (has_started_q) blocks_sent_q <= '0;

    if (!rst_ni) begin
      has_started_q <= 1'b0;
      is_running_q <= 1'b0;
    end
  end

  pqcha_seed_sponge #(
      .Rate(Rate),
      .GroupBits(12 * Lanes)
  ) sponge (
      .clk_i,
      .rst_ni,
      .is_permuting_o,
      .is_idle_o(is_idle),
      .start_i(starts),
      .seed_i(seed),
      .tail_i(64'(step.tail)),
      .resume_i(resumes),
      .has_block_o(has_block),
      .send_i(has_block),
      .last_group_i($clog2(Groups)'(Groups - 1)),
      .stop_i(has_sampled),
      .valid_o(has_candidates),
      .group_o(candidates)
  );

  pqcha_mlkem_sampler #(.Lanes(Lanes)) sampler (
      .clk_i,
      .run_i(is_running_q),
      .done_o(has_sampled),
      .valid_i(has_candidates),
      .candidates_i(candidates),
      .valid_o(coeffs_valid_o),
      .coeffs_o
  );

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(candidates_belong_to_an_entry, has_candidates |-> is_running_q)
  `PQCHA_ASSERT(a_dry_sampler_is_not_done, has_run_dry |=> !has_sampled)
  `PQCHA_ASSERT(no_block_outlasts_its_entry, has_sampled |-> !has_block && !is_permuting_o)
endmodule
