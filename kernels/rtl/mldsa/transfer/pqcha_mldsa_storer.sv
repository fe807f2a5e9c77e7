`include "pqcha_assert.svh"

/// Holds the results until the scheduler has judged them, and then carries out its order.
///
/// The z and the hints of an attempt wait here, and so does its c~. Only the order WriteSignature lets them onto the
/// bus. Each other end of an attempt drops them.
///
/// Latency: about ten cycles from an order to its first write. Rate: that of pqcha_mldsa_writer.
module pqcha_mldsa_storer
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes     = 4,
    parameter int DataWidth = 128
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i,  // From pqcha_wiper.
    input job_t job_i,

    // The buffers of each operation, as it is opened.
    input logic                     opens_i,
    input slot_t                    opened_slot_i,
    input logic [Buffers-1:0][63:0] addresses_i,

    input  logic   has_order_i,
    input  order_e order_i,
    input  slot_t  operation_i,
    output logic   order_done_o,
    output logic   discards_o,    // What is left of an attempt is dropped.

    // The results. Each is zero during a reset.
    input logic                 hashed_push_i,   // c~, or rho, K, pk and tr.
    input word_t                hashed_i,
    input logic                 secrets_push_i,  // s1 and s2.
    input logic [DataWidth-1:0] secrets_i,
    input logic                 packed_push_i,   // z or t0.
    input logic [32*Lanes-1:0]  packed_i,

    // As in pqcha_mldsa_appender.
    input  logic                      hints_valid_i,
    input  logic [Lanes-1:0]          hints_i,
    output logic                      has_too_many_hints_o,
    output logic                      message_has_room_o,
    input  logic                      message_push_i,
    input  bytes_t [DataWidth/64-1:0] message_i,

    // The message is read a second time, to be copied.
    output logic   copy_valid_o,
    input  logic   copy_ready_i,
    output piece_t copy_o,

    output logic                 write_valid_o,
    input  logic                 write_ready_i,
    output logic [63:0]          write_address_o,
    output logic [9:0]           write_bytes_o,
    output logic                 beat_valid_o,
    input  logic                 beat_ready_i,
    output logic [DataWidth-1:0] beat_o,
    output logic                 status_valid_o,
    input  logic                 status_ready_i
);
  // The queues. Each holds all that a key generation gives it, and the last holds z.
  typedef enum logic [1:0] {
    HashedQueue,
    SecretsQueue,
    PackedQueue
  } queue_e;

  localparam int PackedRows = 65536 / DataWidth;

  logic [2:0][DataWidth-1:0] beats;
  logic [2:0][9:0] levels;
  logic [2:0] has_beats, pops;
  logic [8:0] hashed_level;
  logic [7:0] secrets_level;
  logic [$clog2(PackedRows)-1:0] packed_level;
  logic drops_beat, attempt_rst_n_q;

  assign levels = {10'(packed_level), 10'(secrets_level), 10'(hashed_level)};

  pqcha_resizing_fifo #(
      .InBits(64),
      .OutBits(DataWidth),
      .Rows(512)
  ) hashed_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(hashed_push_i),
      .data_i(hashed_i),
      .level_o(hashed_level),
      .valid_o(has_beats[HashedQueue]),
      .ready_i(pops[HashedQueue] || drops_beat),
      .data_o(beats[HashedQueue])
  );

  pqcha_fifo #(
      .Bits(DataWidth),
      .Words(256)
  ) secrets_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(secrets_push_i),
      .data_i(secrets_i),
      .level_o(secrets_level),
      .valid_o(has_beats[SecretsQueue]),
      .ready_i(pops[SecretsQueue]),
      .data_o(beats[SecretsQueue])
  );

  logic [DataWidth-1:0] packed_beat, appended_beat;
  logic has_packed_beat, has_appended_beat, has_room_q, appends_q, has_appended, unused_ready;

  pqcha_width_converter #(
      .InBits(32 * Lanes),
      .OutBits(DataWidth)
  ) to_beats (
      .clk_i,
      .rst_ni(attempt_rst_n_q),
      .valid_i(packed_push_i),
      .ready_o(unused_ready),
      .data_i(packed_i),
      .valid_o(has_packed_beat),
      .ready_i(1'b1),
      .data_o(packed_beat)
  );

  pqcha_mldsa_appender #(
      .Lanes(Lanes),
      .DataWidth(DataWidth)
  ) appender (
      .clk_i,
      .rst_ni(attempt_rst_n_q),
      .wipe_i,
      .job_i,
      .hints_valid_i,
      .hints_i,
      .has_too_many_hints_o,
      .message_has_room_o,
      .message_push_i,
      .message_i,
      .runs_i(appends_q),
      .has_ended_o(has_appended),
      .has_room_i(has_room_q),
      .valid_o(has_appended_beat),
      .beat_o(appended_beat)
  );

  pqcha_fifo #(
      .Bits(DataWidth),
      .Words(PackedRows)
  ) packed_queue (
      .clk_i,
      .rst_ni(attempt_rst_n_q),
      .wipe_i,
      .push_i(has_packed_beat || has_appended_beat),
      .data_i(appends_q ? appended_beat : packed_beat),
      .level_o(packed_level),
      .valid_o(has_beats[PackedQueue]),
      .ready_i(pops[PackedQueue]),
      .data_o(beats[PackedQueue])
  );

  always_ff @(posedge clk_i) has_room_q <= int'(packed_level) < PackedRows - 8;

  // The pieces of each order.
  typedef struct packed {
    queue_e      source;
    logic        is_in_key;    // It goes to the secret key, and not to the output.
    logic [12:0] offset;
    logic [12:0] bytes;
    logic        has_message;  // It is longer by the message.
    logic        is_last;
  } line_t;

  function automatic line_t piece(queue_e source, logic is_in_key, logic [12:0] offset, logic [12:0] bytes,
                                  logic is_last = 0, logic has_message = 0);
    return {source, is_in_key, offset, bytes, has_message, is_last};
  endfunction

  localparam logic [12:0] Seed = 13'(8 * SeedWords);
  localparam logic [12:0] T0Row = 13'(32 * T0Bits);
  localparam logic [12:0] T1Row = 13'(32 * T1Bits);

  set_t set;
  line_t line, line_q;
  logic [12:0] challenge_bytes;
  logic [2:0] index_q;
  logic unused;

  assign unused = ^{job_i, set, addresses_i};
  assign set = job_i.set;
  assign challenge_bytes = 13'({set.challenge_words, 3'd0});

  // A key generation writes its last row apart from the others, since those are ready earlier.
  always_comb begin
    if (order_i == WriteKeys) begin
      case (index_q)
        0: line = piece(HashedQueue, 1, 0, 2 * Seed);
        1: line = piece(SecretsQueue, 1, set.s1_offset, set.secrets_bytes);
        2: line = piece(PackedQueue, 1, set.t0_offset, set.t0_bytes - T0Row);
        3: line = piece(HashedQueue, 0, 0, set.t1_bytes + Seed - T1Row);
        4: line = piece(PackedQueue, 1, set.secret_key_bytes - T0Row, T0Row);
        5: line = piece(HashedQueue, 0, set.t1_bytes + Seed - T1Row, T1Row);
        default: line = piece(HashedQueue, 1, 2 * Seed, 13'({set.tr_words, 3'd0}), 1);
      endcase
    end else if (order_i == WriteMessage) begin
      line = piece(PackedQueue, 0, 0, 0, 1, 1);
    end else if (index_q == 0) begin
      line = piece(HashedQueue, 0, 0, challenge_bytes);
    end else begin
      line = piece(PackedQueue, 0, challenge_bytes, set.z_bytes + 13'(set.hints_bytes), 1, 1);
    end
  end

  // Each operation has an output, and either a message or a secret key to write.
  logic [63:0] output_addresses_q[Slots];
  logic [63:0] other_addresses_q[Slots];
  logic [63:0] output_address_q, other_address_q;

  always_ff @(posedge clk_i) begin
    if (opens_i) begin
      output_addresses_q[opened_slot_i] <= addresses_i[OutputBuffer];
      other_addresses_q[opened_slot_i] <= addresses_i[job_i.op == Keygen ? KeyBuffer : DataBuffer];
    end
    output_address_q <= output_addresses_q[operation_i];
    other_address_q <= other_addresses_q[operation_i];
  end

  localparam logic [12:0] WithinBeat = 13'(DataWidth / 8 - 1);

  logic [12:0] message_offset;

  assign message_offset = job_i.op == Verify ? set.signature_bytes : '0;
  assign copy_o.address = other_address_q + 64'(13'(message_offset & ~WithinBeat));
  assign copy_o.skipped = 4'(message_offset & WithinBeat);
  assign copy_o.bytes = 32'(job_i.message_bytes) + 32'(copy_o.skipped);
  assign copy_o.sinks = '{copy: 1'b1, default: 1'b0};
  assign copy_o.has_marker = 1'b1;

  typedef enum logic [2:0] {
    Idle,
    LookingUp,
    Requesting,
    Finishing,
    Dropping,
    GivingStatus,
    Done
  } state_e;

  state_e state_q;
  logic [3:0] words_left_q;
  logic writer_ready, writer_is_idle, copies;

  assign copies = order_i inside {WriteSignature, WriteMessage};
  assign drops_beat = state_q == Dropping;
  assign status_valid_o = state_q == GivingStatus;
  assign order_done_o = state_q == Done;
  assign discards_o = !attempt_rst_n_q;

  always_ff @(posedge clk_i) begin
    attempt_rst_n_q <= !(order_done_o && order_i != WriteStatus);
    if (copy_ready_i) copy_valid_o <= 1'b0;

    case (state_q)
      Idle: begin
        index_q <= '0;
        words_left_q <= set.challenge_words;
        if (has_order_i) begin
          state_q <= order_i == DropChallenge ? Dropping : order_i == WriteStatus ? GivingStatus : LookingUp;
          appends_q <= copies;
          copy_valid_o <= copies;
        end
      end

      LookingUp: begin
        line_q <= line;
        index_q <= index_q + 1;
        state_q <= Requesting;
      end

      Requesting: if (writer_ready) state_q <= line_q.is_last ? Finishing : LookingUp;

      Finishing: if (writer_is_idle && (has_appended || !appends_q)) state_q <= Done;

      Dropping: begin
        if (has_beats[HashedQueue]) words_left_q <= words_left_q - 4'(DataWidth / 64);
        if (has_beats[HashedQueue] && words_left_q == 4'(DataWidth / 64)) state_q <= Done;
      end

      GivingStatus: if (status_ready_i) state_q <= Done;

      default: begin
        state_q <= Idle;
        appends_q <= 1'b0;
      end
    endcase

    if (!rst_ni) begin
      attempt_rst_n_q <= 1'b0;
      state_q <= Idle;
      appends_q <= 1'b0;
      copy_valid_o <= 1'b0;
    end
  end

  pqcha_mldsa_writer #(.DataWidth(DataWidth)) writer (
      .clk_i,
      .rst_ni,
      .is_idle_o(writer_is_idle),
      .valid_i(state_q == Requesting),
      .ready_o(writer_ready),
      .address_i((line_q.is_in_key ? other_address_q : output_address_q) + 64'(line_q.offset)),
      .bytes_i(32'(line_q.bytes) + (line_q.has_message ? 32'(job_i.message_bytes) : '0)),
      .queue_i(line_q.source),
      .levels_i(levels),
      .has_beats_i(has_beats),
      .pops_o(pops),
      .beats_i(beats),
      .write_valid_o,
      .write_ready_i,
      .write_address_o,
      .write_bytes_o,
      .beat_valid_o,
      .beat_ready_i,
      .beat_o
  );

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(only_an_order_to_write_writes, beat_valid_o |-> has_order_i && order_i != DropChallenge)
  `PQCHA_ASSERT(z_is_whole_before_the_hints, has_packed_beat |-> !appends_q)
endmodule
