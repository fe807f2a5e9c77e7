`include "pqcha_assert.svh"

/// Writes the two outputs, each in its order, and gives a status for each operation.
///
/// A write is requested only when all its words are there, so it never holds up a shared interconnect.
/// After a refused key, the words are zeros.
///
/// A decapsulation's K and the value for a wrong ciphertext leave their queues side by side. The comparison
/// only steers a multiplexer, so both outcomes take the same cycles.
///
/// Latency: one cycle from the push of a write's last row until it is counted, and two more to the
/// request. Rate: one beat a cycle.
module pqcha_mlkem_storer
  import pqcha_pe_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter int  DataWidth = 64,
    parameter type chunk_t   = word_t
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        wipe_i,  // From pqcha_wiper.
    input  job_t        job_i,
    input  logic [63:0] public_address_i,
    input  logic [63:0] secret_address_i,
    output logic        has_ended_o,

    // From the encoder.
    output logic   encoded_has_room_o,
    input  logic   encoded_push_i,
    input  chunk_t encoded_i,
    input  logic   compared_i,
    input  logic   differs_i,

    // From the hasher. Bit 1 of the push is for the value that stands in for K.
    output logic       hashed_has_room_o,
    input  logic [1:0] hashed_push_i,
    input  word_t      hashed_i,

    input logic key_checked_i,
    input logic key_is_wrong_i,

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

  localparam int EncodedRowWords = (DataWidth > $bits(chunk_t) ? DataWidth : $bits(chunk_t)) / 64;
  localparam int HashedRowWords = DataWidth > 64 ? DataWidth / 64 : 1;
  localparam logic [4:0] SecretRows = 5'(4 / HashedRowWords);

  // The queues of words. While a write runs, `sends_encoded_q` and `sends_hashed_q` name those that it empties.
  logic [DataWidth-1:0] encoded_beat;
  logic [1:0][DataWidth-1:0] hashed_beats;
  logic [5:0] encoded_level;
  logic [1:0][4:0] hashed_levels;
  logic [1:0] hashed_valid, sends_hashed_q;
  logic encoded_valid, sends_encoded_q;

  // Only the assertions read these.
  logic unused;
  assign unused = ^{encoded_valid, hashed_valid};

  assign encoded_has_room_o = encoded_level < 6'(64 - EncoderMargin);
  assign hashed_has_room_o = hashed_levels[0] < 5'(32 - HasherMargin) && hashed_levels[1] < 5'(32 - HasherMargin);

  pqcha_resizing_fifo #(
      .InBits($bits(chunk_t)),
      .OutBits(DataWidth),
      .Rows(64)
  ) encoded_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(encoded_push_i),
      .data_i(encoded_i),
      .level_o(encoded_level),
      .valid_o(encoded_valid),
      .ready_i(sends_encoded_q && beat_ready_i),
      .data_o(encoded_beat)
  );

  for (genvar n = 0; n < 2; n++) begin : gen_hashed
    pqcha_resizing_fifo #(
        .OutBits(DataWidth),
        .Rows(32)
    ) queue (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .push_i(hashed_push_i[n]),
        .data_i(hashed_i),
        .level_o(hashed_levels[n]),
        .valid_o(hashed_valid[n]),
        .ready_i(sends_hashed_q[n] && beat_ready_i),
        .data_o(hashed_beats[n])
    );
  end

  // The results of the key checks, in bit 0, and of the comparisons. These queues need no back-pressure. Each
  // operation puts a K into the queue above, so the hasher stops at most 32 - HasherMargin operations ahead.
  // The decoder checks at most one key more, and then waits for noise.
  logic [1:0] awaits_verdict, has_verdict, is_wrong, was_wrong_q;

  assign awaits_verdict[0] = has_step && step.source == OfKeyCheck;
  assign awaits_verdict[1] = has_step && step.source == OfComparison;

  for (genvar n = 0; n < 2; n++) begin : gen_verdicts
    logic [4:0] unused_level;

    pqcha_fifo #(
        .Bits(1),
        .Words(32)
    ) queue (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .push_i(n == 0 ? key_checked_i : compared_i),
        .data_i(n == 0 ? key_is_wrong_i : differs_i),
        .level_o(unused_level),
        .valid_o(has_verdict[n]),
        .ready_i(awaits_verdict[n]),
        .data_o(is_wrong[n])
    );

    always_ff @(posedge clk_i) begin
      if (awaits_verdict[n] && has_verdict[n]) was_wrong_q[n] <= is_wrong[n];
      if (!rst_ni) was_wrong_q[n] <= 1'b0;
    end
  end

  // Offsets count words from the start of a buffer.
  logic [1:0][24:0] next_offsets_q;  // One for each `output_e`.
  logic [24:0] step_offset_q;
  logic [6:0] beats_left_q;
  logic has_offset_q, has_begun_q, has_all_words_q, is_last_beat_q;
  logic has_all_words, begins_write, begins_status, sends_beat, key_is_refused, is_rejected;

  always_comb begin
    case (step.source)
      OfEncoder: has_all_words = encoded_level >= step.words / 6'(EncodedRowWords);
      OfHasher:  has_all_words = 6'(hashed_levels[0]) >= step.words / 6'(HashedRowWords);
      OfChoice:  has_all_words = hashed_levels[0] >= SecretRows && hashed_levels[1] >= SecretRows;
      default:   has_all_words = 1'b0;
    endcase
  end

  assign begins_write = has_offset_q && !has_begun_q && has_all_words_q;
  assign begins_status = has_offset_q && !has_begun_q && step.source == OfStatus;
  assign sends_beat = beat_valid_o && beat_ready_i;
  assign step_done = (sends_beat && is_last_beat_q) || (status_valid_o && status_ready_i)
      || (awaits_verdict & has_verdict) != 0;

  assign key_is_refused = was_wrong_q[0];
  assign is_rejected = was_wrong_q[1];
  assign status_o = key_is_refused ? StatusRefusedKey : StatusDone;

  // Between beats the bus shows zeros, and nothing of the queues.
  assign beat_valid_o = sends_encoded_q || sends_hashed_q[0];
  assign beat_o = (sends_encoded_q && !key_is_refused ? encoded_beat : '0)
      | (sends_hashed_q[0] && !key_is_refused ? hashed_beats[is_rejected] : '0);

  always_ff @(posedge clk_i) begin
    step_offset_q <= next_offsets_q[step.buffer];
    has_offset_q <= has_step && !step_done;
    has_all_words_q <= has_all_words;

    if (write_ready_i) write_valid_o <= 1'b0;
    if (sends_beat) begin
      beats_left_q <= beats_left_q - 1;
      is_last_beat_q <= beats_left_q == 2;
    end
    if (!has_begun_q) begin
      write_address_o <= (step.buffer == Public ? public_address_i : secret_address_i) + 64'({step_offset_q, 3'd0});
      write_bytes_o <= 11'({step.words, 3'd0});
      beats_left_q <= {step.words, 1'b0} / 7'(DataWidth / 32);
      is_last_beat_q <= {step.words, 1'b0} == 7'(DataWidth / 32);
    end

    if (begins_write) begin
      write_valid_o <= 1'b1;
      next_offsets_q[step.buffer] <= step_offset_q + 25'(step.words);
    end
    // By the time that the write has been requested, its first word has reached the output of its queue.
    if (write_valid_o && write_ready_i) begin
      sends_encoded_q <= step.source == OfEncoder;
      sends_hashed_q <= {step.source == OfChoice, step.source != OfEncoder};
    end
    if (sends_beat && is_last_beat_q) begin
      sends_encoded_q <= 1'b0;
      sends_hashed_q <= '0;
    end

    if (status_ready_i) status_valid_o <= 1'b0;
    if (begins_status) begin
      status_valid_o <= 1'b1;
      // Every output is a multiple of four words long, and the next operation's starts at a multiple of eight.
      for (int n = 0; n < 2; n++) next_offsets_q[n] <= next_offsets_q[n] + 25'({next_offsets_q[n][2], 2'd0});
    end
    if (begins_write || begins_status) has_begun_q <= 1'b1;
    if (step_done) has_begun_q <= 1'b0;

    if (!rst_ni) begin
      next_offsets_q <= '0;
      has_offset_q <= 1'b0;
      has_begun_q <= 1'b0;
      write_valid_o <= 1'b0;
      status_valid_o <= 1'b0;
      sends_encoded_q <= 1'b0;
      sends_hashed_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(write, write_valid_o, write_ready_i, {write_address_o, write_bytes_o})
  `PQCHA_ASSERT_HANDSHAKE(beat, beat_valid_o, beat_ready_i, beat_o)
  `PQCHA_ASSERT(words_are_there, ({sends_encoded_q, sends_hashed_q} & ~{encoded_valid, hashed_valid}) == 0)
  `PQCHA_ASSERT(beats_belong_to_a_write, beat_valid_o |-> has_begun_q && beats_left_q != 0)
  `PQCHA_ASSERT(write_is_a_multiple_of_32_bytes, begins_write |-> step.words != 0 && step.words[1:0] == 0)
endmodule
