`include "pqcha_assert.svh"

/// Reads the inputs into three queues, as far ahead as those have room.
///
/// It requests only what will fit, and its queues are as wide as the bus. So it takes a beat in every cycle,
/// and never holds up a shared interconnect. Each byte is read once.
///
/// Latency: four cycles from a beat to its queue's output, and one more where beats are joined. Rate: one
/// beat a cycle.
module pqcha_mlkem_fetcher
  import pqcha_mlkem_pkg::*;
#(
    parameter int  DataWidth = 64,
    parameter type chunk_t   = word_t
) (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        wipe_i,  // From pqcha_wiper.
    input job_t        job_i,
    input logic [63:0] key_address_i,
    input logic [63:0] data_address_i,

    // The reads from memory.
    output logic                 read_valid_o,
    input  logic                 read_ready_i,
    output logic [63:0]          read_address_o,
    output logic [10:0]          read_bytes_o,
    input  logic                 beat_valid_i,
    output logic                 beat_ready_o,
    input  logic [DataWidth-1:0] beat_i,

    // One stream for each `fetch_queue_e`. The hasher's has only a word in each chunk.
    output logic [2:0]   valid_o,
    input  logic [2:0]   ready_i,
    output chunk_t [2:0] chunks_o
);
  localparam int LongestRead = 196;  // The ciphertext of ML-KEM-1024, in words.

  pqcha_pe_pkg::position_t position;
  pqcha_mlkem_schedule_pkg::fetch_line_t [4:2] lines;
  fetch_t step;
  logic has_step, step_done, unused_ended;

  always_comb begin
    for (int k = 2; k <= 4; k++) lines[k] = pqcha_mlkem_schedule_pkg::fetcher_line(job_i, k, position);
  end

  pqcha_sequencer #(.step_t(fetch_t)) sequencer (
      .clk_i,
      .rst_ni,
      .batch_i(job_i.batch),
      .table_i(job_i.parameter_set),
      .position_o(position),
      .lines_i(lines),
      .valid_o(has_step),
      .step_o(step),
      .done_i(step_done),
      .has_ended_o(unused_ended)
  );

  // Offsets count words from the start of a buffer.
  logic [1:0][24:0] operation_offsets_q;  // One for each `input_e`.
  logic [24:0] step_offset_q;
  logic [2:0] has_room_q;
  logic [3:0] pending_reads;
  logic has_offset_q, requests, moves_on, keeps_key;

  assign requests = has_offset_q && step.words != 0 && !read_valid_o
      && (step.sinks & ~has_room_q) == 0 && pending_reads != '1;
  assign moves_on = has_offset_q && step.words == 0;
  assign keeps_key = step.buffer == FromKey && job_i.batch.same_key;
  assign step_done = requests || moves_on;

  always_ff @(posedge clk_i) begin
    step_offset_q <= operation_offsets_q[step.buffer] + 25'(step.offset);
    has_offset_q <= has_step && !step_done;
    if (moves_on && !keeps_key) operation_offsets_q[step.buffer] <= step_offset_q;

    if (read_ready_i) read_valid_o <= 1'b0;
    if (requests) read_valid_o <= 1'b1;
    if (!read_valid_o) begin
      read_address_o <= (step.buffer == FromKey ? key_address_i : data_address_i) + 64'({step_offset_q, 3'd0});
      read_bytes_o <= {step.words, 3'd0};
    end

    if (!rst_ni) begin
      operation_offsets_q <= '0;
      has_offset_q <= 1'b0;
      read_valid_o <= 1'b0;
    end
  end

  // Each read is remembered until its last beat has arrived. This comes from the schedule, and needs no wipe.
  typedef struct packed {
    logic [2:0] sinks;
    logic [8:0] beats;
  } read_t;

  read_t new_read, oldest_read;
  logic [8:0] beat_number_q;  // Within the oldest read, from 1.
  logic [2:0] pushes_q;
  logic [DataWidth-1:0] beat_q;
  logic takes_beat, is_last_beat;

  assign new_read = '{sinks: step.sinks, beats: {step.words, 1'b0} / 9'(DataWidth / 32)};
  assign takes_beat = beat_valid_i && beat_ready_o;
  assign is_last_beat = beat_number_q == oldest_read.beats;

  pqcha_fifo #(
      .Bits($bits(read_t)),
      .Words(16)
  ) reads (
      .clk_i,
      .rst_ni,
      .wipe_i(1'b0),
      .push_i(requests),
      .data_i(new_read),
      .level_o(pending_reads),
      .valid_o(beat_ready_o),
      .ready_i(beat_valid_i && is_last_beat),
      .data_o(oldest_read)
  );

  always_ff @(posedge clk_i) begin
    if (takes_beat) beat_number_q <= is_last_beat ? 9'd1 : beat_number_q + 1;
    pushes_q <= takes_beat ? oldest_read.sinks : 3'd0;
    beat_q <= beat_i;

    if (!rst_ni) begin
      beat_number_q <= 9'd1;
      pushes_q <= '0;
      beat_q <= '0;
    end
  end

  for (genvar n = 0; n < 3; n++) begin : gen_queue
    localparam int OutBits = n == HasherQueue ? 64 : $bits(chunk_t);
    localparam int RowWords = (DataWidth > OutBits ? DataWidth : OutBits) / 64;
    localparam int Rows = FetchQueueWords / RowWords;

    // A queue holds one row fewer than it has, and its oldest row may be partly read.
    localparam int UsableWords = FetchQueueWords - RowWords - (RowWords - 1);

    logic [8:0] reserved_q;  // The words that are in the queue or on their way to it.
    logic [$clog2(Rows)-1:0] unused_level;
    logic [OutBits-1:0] oldest;
    logic popped_q, has_requested_q;

    assign chunks_o[n] = chunk_t'(oldest);

    pqcha_resizing_fifo #(
        .InBits(DataWidth),
        .OutBits(OutBits),
        .Rows(Rows)
    ) queue (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .push_i(pushes_q[n]),
        .data_i(beat_q),
        .level_o(unused_level),
        .valid_o(valid_o[n]),
        .ready_i(ready_i[n]),
        .data_o(oldest)
    );

    // No two reads are requested within two cycles, so a request may be counted a cycle late.
    always_ff @(posedge clk_i) begin
      popped_q <= valid_o[n] && ready_i[n];
      has_requested_q <= requests && step.sinks[n];
      reserved_q <= reserved_q + (has_requested_q ? 9'(read_bytes_o[10:3]) : '0) - (popped_q ? 9'(OutBits / 64) : '0);
      has_room_q[n] <= reserved_q <= 9'(UsableWords - LongestRead) && !has_requested_q;

      if (!rst_ni) begin
        reserved_q <= '0;
        popped_q <= 1'b0;
        has_requested_q <= 1'b0;
      end
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(read, read_valid_o, read_ready_i, {read_address_o, read_bytes_o})
  `PQCHA_ASSERT_RANGE(read_length, requests, step.words, 1, LongestRead)
endmodule
