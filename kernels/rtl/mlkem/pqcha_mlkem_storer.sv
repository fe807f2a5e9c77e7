`include "pqcha_assert.svh"

/// Writes the two outputs, each in its order, and gives a status for each operation.
///
/// A write is requested only when all its words are there, so it never holds up a shared interconnect.
/// After a refused key, the words are zeros.
///
/// Latency: one cycle from the push of a write's last word until it is counted, and one more to the
/// request. Rate: one word a cycle, on the narrower of the bus and the queues.
module pqcha_mlkem_storer
  import pqcha_pe_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter int DataWidth = 64
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        wipe_i,  // From pqcha_wiper.
    input  job_t        job_i,
    input  logic [63:0] public_address_i,
    input  logic [63:0] secret_address_i,
    output logic        has_ended_o,

    // From the encoder and from the hasher.
    output logic  encoded_has_room_o,
    input  logic  encoded_push_i,
    input  word_t encoded_i,
    output logic  hashed_has_room_o,
    input  logic  hashed_push_i,
    input  word_t hashed_i,
    input  logic  key_checked_i,
    input  logic  key_is_wrong_i,

    // To the shell.
    output logic                 write_valid_o,
    input  logic                 write_ready_i,
    output logic [63:0]          write_address_o,
    output logic [10:0]          write_bytes_o,
    output logic                 beat_valid_o,
    input  logic                 beat_ready_i,
    output logic [DataWidth-1:0] beat_o,
    output logic                 status_valid_o,
    input  logic                 status_ready_i,
    output status_e              status_o
);
  position_t position;
  pqcha_mlkem_schedule_pkg::store_line_t [4:2] lines;
  store_t step;
  logic has_step, step_done;

  always_comb begin
    for (int k = 2; k <= 4; k++) lines[k] = pqcha_mlkem_schedule_pkg::storer_line(job_i, k, position);
  end

  pqcha_sequencer #(.step_t(store_t)) sequencer (
      .clk_i,
      .rst_ni,
      .batch_i(job_i.batch),
      .table_i(job_i.parameter_set),
      .position_o(position),
      .lines_i(lines),
      .valid_o(has_step),
      .step_o(step),
      .done_i(step_done),
      .has_ended_o
  );

  word_t encoded_word, hashed_word;
  logic [5:0] encoded_level, words_left_q;
  logic [4:0] hashed_level, unused_check_level;
  logic encoded_valid, hashed_valid, check_valid, check_failed;
  logic is_of_hasher, awaits_check, word_valid, word_ready, pops_word;

  assign encoded_has_room_o = encoded_level < 6'(64 - EncoderMargin);
  assign hashed_has_room_o = hashed_level < 5'(32 - HasherMargin);
  assign is_of_hasher = step.source == OfHasher;
  assign awaits_check = has_step && step.source == OfKeyCheck;
  assign word_valid = words_left_q != 0 && (is_of_hasher ? hashed_valid : encoded_valid);
  assign pops_word = words_left_q != 0 && word_ready;

  pqcha_fifo #(.Words(64)) encoded_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(encoded_push_i),
      .data_i(encoded_i),
      .level_o(encoded_level),
      .valid_o(encoded_valid),
      .ready_i(pops_word && !is_of_hasher),
      .data_o(encoded_word)
  );

  pqcha_fifo #(.Words(32)) hashed_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(hashed_push_i),
      .data_i(hashed_i),
      .level_o(hashed_level),
      .valid_o(hashed_valid),
      .ready_i(pops_word && is_of_hasher),
      .data_o(hashed_word)
  );

  // This queue needs no back-pressure. The others keep every unit fewer than 31 operations ahead.
  pqcha_fifo #(
      .Bits(1),
      .Words(32)
  ) check_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(key_checked_i),
      .data_i(key_is_wrong_i),
      .level_o(unused_check_level),
      .valid_o(check_valid),
      .ready_i(awaits_check),
      .data_o(check_failed)
  );

  logic [DataWidth-1:0] beat;

  pqcha_width_converter #(
      .InBits(64),
      .OutBits(DataWidth)
  ) converter (
      .clk_i,
      .rst_ni,
      .valid_i(word_valid),
      .ready_o(word_ready),
      .data_i(is_of_hasher ? hashed_word : encoded_word),
      .valid_o(beat_valid_o),
      .ready_i(beat_ready_i),
      .data_o(beat)
  );

  // Offsets count words from the start of a buffer.
  logic [1:0][24:0] next_offsets_q;  // One for each `output_e`.
  logic [24:0] step_offset_q;
  logic [6:0] beats_left_q;
  logic has_offset_q, has_begun_q, key_is_refused_q;
  logic may_begin, has_all_words, begins_write, begins_status, sends_beat;

  assign may_begin = has_offset_q && !has_begun_q;
  assign has_all_words = (is_of_hasher ? 6'(hashed_level) : encoded_level) >= step.words;
  assign begins_write = may_begin && (step.source == OfEncoder || is_of_hasher) && has_all_words;
  assign begins_status = may_begin && step.source == OfStatus;
  assign sends_beat = beat_valid_o && beat_ready_i;
  assign step_done = (sends_beat && beats_left_q == 1) || (status_valid_o && status_ready_i)
      || (awaits_check && check_valid);

  assign status_valid_o = has_begun_q && step.source == OfStatus;
  assign status_o = key_is_refused_q ? StatusRefusedKey : StatusDone;

  // Between beats the bus shows zeros, and nothing of the queues.
  assign beat_o = beat_valid_o && !key_is_refused_q ? beat : '0;

  always_ff @(posedge clk_i) begin
    step_offset_q <= next_offsets_q[step.buffer];
    has_offset_q <= has_step && !step_done;

    if (write_ready_i) write_valid_o <= 1'b0;
    if (word_valid && word_ready) words_left_q <= words_left_q - 1;
    if (sends_beat) beats_left_q <= beats_left_q - 1;
    if (!has_begun_q) begin
      write_address_o <= (step.buffer == Public ? public_address_i : secret_address_i) + 64'({step_offset_q, 3'd0});
      write_bytes_o <= 11'({step.words, 3'd0});
      beats_left_q <= {step.words, 1'b0} / 7'(DataWidth / 32);
    end

    if (begins_write) begin
      write_valid_o <= 1'b1;
      words_left_q <= step.words;
      next_offsets_q[step.buffer] <= step_offset_q + 25'(step.words);
    end
    if (begins_status) begin
      // Every output is a multiple of four words long, and the next operation's starts at a multiple of eight.
      for (int n = 0; n < 2; n++) next_offsets_q[n] <= next_offsets_q[n] + 25'({next_offsets_q[n][2], 2'd0});
    end
    if (begins_write || begins_status) has_begun_q <= 1'b1;
    if (step_done) has_begun_q <= 1'b0;
    if (awaits_check && check_valid) key_is_refused_q <= check_failed;

    if (!rst_ni) begin
      next_offsets_q <= '0;
      has_offset_q <= 1'b0;
      has_begun_q <= 1'b0;
      write_valid_o <= 1'b0;
      words_left_q <= '0;
      key_is_refused_q <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(write, write_valid_o, write_ready_i, {write_address_o, write_bytes_o})
  `PQCHA_ASSERT_HANDSHAKE(beat, beat_valid_o, beat_ready_i, beat_o)
  `PQCHA_ASSERT(beats_belong_to_a_write, beat_valid_o |-> has_begun_q && beats_left_q != 0)
  `PQCHA_ASSERT(write_is_a_multiple_of_32_bytes, begins_write |-> step.words != 0 && step.words[1:0] == 0)
endmodule
