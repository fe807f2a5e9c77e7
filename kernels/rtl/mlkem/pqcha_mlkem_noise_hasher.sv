`include "pqcha_assert.svh"

/// Runs the PRF for each polynomial of noise (FIPS 203, section 4.1).
///
/// For eta = 2 it sends 16 words of one block. For eta = 3 it sends a whole block of 17, and 7 of the next.
///
/// Latency: 28 cycles from a whole seed to the first word. Rate: one block every 25 cycles.
module pqcha_mlkem_noise_hasher
  import pqcha_mlkem_pkg::*;
(
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,  // From pqcha_wiper.
    input  job_t job_i,
    output logic is_permuting_o,

    // Sigma or r, as in pqcha_mlkem_seed_queue.
    output logic  seed_has_room_o,
    input  logic  seed_push_i,
    input  word_t seed_word_i,

    input  logic  has_room_i,  // For NoiseHasherMargin words.
    output logic  push_o,
    output word_t word_o
);
  localparam int Rate = 17;

  pqcha_pe_pkg::position_t position;
  pqcha_mlkem_schedule_pkg::expand_line_t [4:2] lines;
  expand_t step;
  logic has_step, has_started_q, unused_ended;

  always_comb begin
    for (int k = 2; k <= 4; k++) lines[k] = pqcha_mlkem_schedule_pkg::noise_hasher_line(job_i, k, position);
  end

  // A step is done once the sponge has taken its seed.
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

  logic [4:0] words_left_q;  // Of the current polynomial.
  logic is_running_q, has_room_q, has_block, unused_idle;
  logic is_last_block, sends, starts;

  assign is_last_block = words_left_q <= 5'(Rate);
  assign sends = has_block && has_room_q;
  assign starts = has_step && has_seed && (!is_running_q || (sends && is_last_block));

  always_ff @(posedge clk_i) begin
    has_room_q <= has_room_i;
    has_started_q <= starts;
    if (sends) words_left_q <= words_left_q - 5'(Rate);
    if (has_started_q) words_left_q <= step.is_eta3 ? 5'd24 : 5'd16;
    if (sends && is_last_block) is_running_q <= 1'b0;
    if (starts) is_running_q <= 1'b1;

    if (!rst_ni) begin
      has_started_q <= 1'b0;
      is_running_q <= 1'b0;
    end
  end

  pqcha_seed_sponge #(.Rate(Rate)) sponge (
      .clk_i,
      .rst_ni,
      .is_permuting_o,
      .is_idle_o(unused_idle),
      .start_i(starts),
      .seed_i(seed),
      .tail_i(64'(step.tail)),
      .resume_i(sends && !is_last_block),
      .has_block_o(has_block),
      .send_i(sends),
      .last_group_i(is_last_block ? words_left_q - 5'd1 : 5'(Rate - 1)),
      .stop_i(1'b0),
      .valid_o(push_o),
      .group_o(word_o)
  );

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(the_seed_is_still_there, has_started_q |-> has_step && has_seed)
  `PQCHA_ASSERT_RANGE(words_left, has_block, words_left_q, 1, 24)
endmodule
