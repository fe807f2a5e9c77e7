/// Turns keys, ciphertexts and noise into polynomials, and makes the modulus check (FIPS 203, section 7.2).
module decoder
  import ring_pkg::*;
  import mlkem_pkg::*;
#(
    parameter int Lanes = 4,  // coefficients a cycle
    parameter int Width = 8   // coefficients in a word of the queues
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  job_t job_i,
    output logic is_busy_o,

    input  logic  fetched_valid_i,
    output logic  fetched_ready_o,
    input  word_t fetched_i,
    input  logic  noise_valid_i,
    output logic  noise_ready_o,
    input  word_t noise_i,

    input  logic   [      2:0] has_room_i,  // for each `queue_e`
    output logic   [      2:0] claim_o,
    output logic   [      2:0] write_o,
    output coeff_t [Width-1:0] data_o,
    output logic               key_checked_o,
    output logic               key_is_wrong_o
);
  place_t place;
  schedule_pkg::decode_line_t [4:2] lines;
  decode_t step;
  logic has_step, done, unused_ended, unused_ready;

  always_comb for (int k = 2; k <= 4; k++) lines[k] = schedule_pkg::decoder_line(job_i, k, place);
  sequencer #(.step_t(decode_t)) steps (
      .clk_i, .rst_ni, .job_i, .place_o(place), .lines_i(lines),
      .valid_o(has_step), .step_o(step), .done_i(done), .has_ended_o(unused_ended)
  );

  logic [$clog2(256/Lanes)-1:0] group_q;
  logic [12*Lanes-1:0] bits;
  coeff_t [Lanes-1:0] coeffs;
  logic [Lanes-1:0] too_large;
  logic is_running_q, is_noise_q, beginning, ready, has_coeffs, reports, has_word;
  decode_t unpacked;
  logic [1:0] queue;

  assign beginning = has_step && !is_running_q && has_room_i[step.into];
  assign claim_o = 3'(beginning) << step.into;
  assign done = is_busy_o && group_q == '1;
  assign {fetched_ready_o, noise_ready_o} = {ready && !is_noise_q, ready && is_noise_q};

  unpacker #(.Unit(Lanes)) unpack (
      .clk_i, .rst_ni, .valid_i(is_noise_q ? noise_valid_i : fetched_valid_i), .ready_o(ready),
      .word_i(is_noise_q ? noise_i : fetched_i),
      .want_i(is_running_q), .units_i(step.bits), .taking_o(is_busy_o), .bits_o(bits)
  );

  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    decompressor #(.Lanes(Lanes), .Lane(n)) decompress (
        .clk_i, .form_i(unpacked.form), .bits_i(unpacked.bits), .group_i(bits), .x_o(coeffs[n])
    );
    assign too_large[n] = coeffs[n] >= 12'(Q);
  end

  logic unused_reports;
  assign unused_reports = unpacked.reports;
  delay #(.Bits(2), .Cycles(3)) to_coeffs (
      .clk_i, .rst_ni, .data_i({is_busy_o, done && step.reports}), .data_o({has_coeffs, reports})
  );
  delay #(.Bits(2), .Cycles(Width > Lanes ? 3 : 2)) to_word (.clk_i, .rst_ni, .data_i(unpacked.into), .data_o(queue));
  regrouper #(.InBits(12 * Lanes), .OutBits(12 * Width)) gather (
      .clk_i, .rst_ni, .valid_i(has_coeffs), .ready_o(unused_ready), .data_i(coeffs),
      .valid_o(has_word), .ready_i(1'b1), .data_o
  );
  assign write_o = 3'(has_word) << queue;

  always_ff @(posedge clk_i) begin
    if (beginning) {is_running_q, is_noise_q} <= {1'b1, step.form == SampleCbd};
    if (done) is_running_q <= 1'b0;
    if (is_busy_o) group_q <= group_q + 1;
    unpacked <= step;
    // Of all that is decoded for an encapsulation, only a key can hold q or more.
    key_is_wrong_o <= (key_is_wrong_o && !key_checked_o) || (has_coeffs && too_large != 0);
    key_checked_o <= reports;
    if (!rst_ni) {is_running_q, group_q, key_is_wrong_o, key_checked_o} <= '0;
  end
endmodule
