`include "pqcha_assert.svh"

/// Turns keys, ciphertexts and noise into polynomials, and makes the modulus check (FIPS 203, section 7.2).
///
/// Latency: three cycles from a group's bits to its coefficients, and one more if a word of the queues
/// holds several groups. Rate: one group of Lanes coefficients a cycle.
module pqcha_mlkem_decoder
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter int  Lanes   = 4,      // The coefficients in a group.
    parameter int  Width   = 8,      // The coefficients in a word of the queues.
    parameter type chunk_t = word_t
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  job_t job_i,
    output logic is_busy_o,

    input  logic   fetched_valid_i,
    output logic   fetched_ready_o,
    input  chunk_t fetched_i,

    input  logic   noise_valid_i,
    output logic   noise_ready_o,
    input  chunk_t noise_i,

    // The writer's side of a pqcha_poly_queue for each `decoded_queue_e`.
    input  logic [2:0]         has_room_i,
    output logic [2:0]         claim_o,
    output logic [2:0]         write_o,
    output coeff_t [Width-1:0] data_o,

    output logic key_checked_o,  // High for one cycle, after the last coefficient of t.
    output logic key_is_wrong_o
);
  pqcha_pe_pkg::position_t position;
  pqcha_mlkem_schedule_pkg::decode_line_t [4:2] lines;
  decode_t next_step;
  logic has_next_step, begins, unused_ended;

  always_comb begin
    for (int k = 2; k <= 4; k++) lines[k] = pqcha_mlkem_schedule_pkg::decoder_line(job_i, k, position);
  end

  // The decoder copies a step when it begins it, and is then done with the sequencer's.
  pqcha_sequencer #(.step_t(decode_t)) sequencer (
      .clk_i,
      .rst_ni,
      .batch_i(job_i.batch),
      .table_i(job_i.parameter_set),
      .position_o(position),
      .lines_i(lines),
      .valid_o(has_next_step),
      .step_o(next_step),
      .done_i(begins),
      .has_ended_o(unused_ended)
  );

  logic [$clog2(256/Lanes)-1:0] group_index_q;
  logic [12*Lanes-1:0] group_bits;
  logic is_running_q, is_noise_q, is_last_group_q, input_ready, takes_group, step_done;
  decode_t step_q;

  assign begins = has_next_step && !is_running_q && has_room_i[next_step.target];
  assign claim_o = 3'(begins) << next_step.target;
  assign step_done = takes_group && is_last_group_q;
  assign is_busy_o = takes_group;
  assign fetched_ready_o = input_ready && !is_noise_q;
  assign noise_ready_o = input_ready && is_noise_q;

  pqcha_unpacker #(
      .Unit(Lanes),
      .WordBits($bits(chunk_t))
  ) unpacker (
      .clk_i,
      .rst_ni,
      .valid_i(is_noise_q ? noise_valid_i : fetched_valid_i),
      .ready_o(input_ready),
      .word_i(is_noise_q ? noise_i : fetched_i),
      .request_i(is_running_q),
      .units_i(step_q.bits),
      .grant_o(takes_group),
      .bits_o(group_bits)
  );

  // These are the step's fields, in the cycle in which the unpacker gives the group's bits.
  form_e form_q;
  logic [3:0] bits_q;
  decoded_queue_e queue_q;

  always_ff @(posedge clk_i) begin
    if (!is_running_q) begin
      step_q <= next_step;
      is_noise_q <= next_step.form == SampleCbd;
    end
    if (begins) is_running_q <= 1'b1;
    if (step_done) is_running_q <= 1'b0;
    if (takes_group) begin
      group_index_q <= group_index_q + 1;
      is_last_group_q <= int'(group_index_q) == 256 / Lanes - 2;
    end
    form_q <= step_q.form;
    bits_q <= step_q.bits;
    queue_q <= step_q.target;

    if (!rst_ni) begin
      is_running_q <= 1'b0;
      group_index_q <= '0;
      is_last_group_q <= 1'b0;
    end
  end

  coeff_t [Lanes-1:0] coeffs;
  logic [Lanes-1:0] is_too_large;
  logic [1:0] word_queue;
  logic coeffs_valid, ends_key, word_valid, unused_ready;

  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    pqcha_mlkem_decompressor #(
        .Lanes(Lanes),
        .Lane(n)
    ) decompressor (
        .clk_i,
        .form_i(form_q),
        .bits_i(bits_q),
        .group_i(group_bits),
        .x_o(coeffs[n])
    );

    assign is_too_large[n] = coeffs[n] >= 12'(Q);
  end

  pqcha_delay #(.Cycles(3)) valid_delay (
      .clk_i,
      .rst_ni,
      .data_i(takes_group),
      .data_o(coeffs_valid)
  );

  pqcha_delay #(.Cycles(3)) check_delay (
      .clk_i,
      .rst_ni,
      .data_i(step_done && step_q.checks_key),
      .data_o(ends_key)
  );

  pqcha_delay #(
      .Bits(2),
      .Cycles(Width > Lanes ? 3 : 2)
  ) queue_delay (
      .clk_i,
      .rst_ni,
      .data_i(queue_q),
      .data_o(word_queue)
  );

  pqcha_width_converter #(
      .InBits(12 * Lanes),
      .OutBits(12 * Width)
  ) converter (
      .clk_i,
      .rst_ni,
      .valid_i(coeffs_valid),
      .ready_o(unused_ready),
      .data_i(coeffs),
      .valid_o(word_valid),
      .ready_i(1'b1),
      .data_o
  );

  assign write_o = 3'(word_valid) << word_queue;

  // Of all that an encapsulation decodes, only its key can hold q or more. So every coefficient is checked.
  always_ff @(posedge clk_i) begin
    key_is_wrong_o <= (key_is_wrong_o && !key_checked_o) || (coeffs_valid && is_too_large != 0);
    key_checked_o <= ends_key;

    if (!rst_ni) begin
      key_is_wrong_o <= 1'b0;
      key_checked_o <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(fetched, fetched_valid_i, fetched_ready_o, fetched_i)
  `PQCHA_ASSERT_HANDSHAKE(noise, noise_valid_i, noise_ready_o, noise_i)
  `PQCHA_ASSERT(width_is_supported, is_running_q |-> step_q.bits inside {4, 5, 6, 10, 11, 12})
endmodule
