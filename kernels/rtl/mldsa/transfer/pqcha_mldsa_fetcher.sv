/// Opens the operations, and says which pieces of memory each reads, in the order in which the units need them.
///
/// Latency: four cycles to the first piece. Rate: one piece every two cycles.
module pqcha_mldsa_fetcher
  import pqcha_pe_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter int DataWidth = 128
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  job_t job_i,
    output logic has_ended_o,

    // The buffers of the operation that is being fetched.
    input  logic [Buffers-1:0][63:0] addresses_i,
    output logic                     moves_on_o,

    input  count_t closed_i,
    output count_t opened_o,
    output logic   opens_o,

    output logic   valid_o,
    input  logic   ready_i,
    output piece_t piece_o
);
  typedef enum logic [2:0] {
    Open,
    Read,
    ReadPrefix,
    ReadMessage,
    MoveOn
  } action_e;

  typedef struct packed {
    action_e     action;
    buffer_e     buffer;
    sinks_t      sinks;
    logic [12:0] offset;
    logic [12:0] bytes;
  } step_t;

  typedef struct packed {
    repeat_t repeats;
    step_t   step;
  } line_t;

  localparam sinks_t ToHasher = '{hasher: 1'b1, default: 1'b0};
  localparam sinks_t ToVector = '{vector: 1'b1, default: 1'b0};
  localparam sinks_t ToKey = '{key: 1'b1, default: 1'b0};
  localparam sinks_t ToHints = '{hints: 1'b1, default: 1'b0};
  localparam logic [12:0] Seed = 13'(8 * SeedWords);

  function automatic line_t line_of(action_e action, logic is_taken = 1, buffer_e buffer = DataBuffer,
                                    sinks_t sinks = ToHasher, logic [12:0] offset = 0, logic [12:0] bytes = 0);
    return '{
        repeats: '{is_last: action == MoveOn, times: 5'(is_taken)},
        step: '{action: action, buffer: buffer, sinks: sinks, offset: offset, bytes: bytes}
    };
  endfunction

  position_t position;
  line_t line;
  set_t set;
  logic is_first, hashes_message, unused;

  assign unused = ^{position, job_i, set};
  assign set = job_i.set;
  assign is_first = position.is_first;
  assign hashes_message = !job_i.has_external_mu;

  always_comb begin
    line = line_of(MoveOn);
    if (job_i.op == Keygen) begin
      case (position.line)
        0: line = line_of(Open);
        1: line = line_of(Read, 1, CoinsBuffer, ToHasher, 0, Seed);
        default: ;
      endcase
    end else if (job_i.op == Sign) begin
      case (position.line)
        0: line = line_of(Open);
        1: line = line_of(Read, is_first, KeyBuffer, ToHasher, 0, set.s1_offset);
        2: line = line_of(ReadPrefix, hashes_message, PrefixBuffer);
        3: line = line_of(ReadMessage);
        4: line = line_of(Read, !job_i.round3, CoinsBuffer, ToHasher, 0, Seed);
        5: line = line_of(Read, is_first, KeyBuffer, ToKey, set.s1_offset, set.secrets_bytes);
        6: line = line_of(Read, is_first, KeyBuffer, ToKey, set.t0_offset, set.t0_bytes);
        default: ;
      endcase
    end else if (!job_i.is_too_short) begin
      case (position.line)
        0: line = line_of(Open);
        1: line = line_of(Read, is_first, KeyBuffer, ToHasher, 0, Seed);
        2: line = line_of(Read, 1, DataBuffer, ToHasher, 0, 13'({set.challenge_words, 3'd0}));
        3: line = line_of(Read, 1, DataBuffer, ToHints, set.hints_offset, 13'(set.hints_bytes));
        4: line = line_of(Read, 1, DataBuffer, ToVector, 13'({set.challenge_words, 3'd0}), set.z_bytes);
        5: line = line_of(Read, is_first, KeyBuffer, hashes_message ? ToKey | ToHasher : ToKey, Seed, set.t1_bytes);
        6: line = line_of(ReadPrefix, hashes_message, PrefixBuffer);
        7: line = line_of(ReadMessage, 1, DataBuffer, ToHasher, set.signature_bytes);
        default: ;
      endcase
    end
  end

  step_t step;
  logic has_step, is_read, takes_read, has_free_slot_q, has_ended;

  pqcha_sequencer #(
      .step_t(step_t),
      .Tables(1)
  ) sequencer (
      .clk_i,
      .rst_ni,
      .batch_i('{same_key: 1'b1, count: job_i.operations}),
      .table_i(2'd0),
      .position_o(position),
      .lines_i(line),
      .valid_o(has_step),
      .step_o(step),
      .done_i(opens_o || moves_on_o || takes_read),
      .has_ended_o(has_ended)
  );

  assign is_read = step.action inside {Read, ReadPrefix, ReadMessage};
  assign opens_o = has_step && step.action == Open && has_free_slot_q;
  assign moves_on_o = has_step && step.action == MoveOn;
  assign takes_read = has_step && is_read && !valid_o;
  assign has_ended_o = has_ended && !valid_o;

  // A piece begins with a whole beat, so the message of a signed message has bytes before it that do not count.
  localparam logic [12:0] WithinBeat = 13'(DataWidth / 8 - 1);

  logic [63:0] buffer_q;
  logic [12:0] offset_q;
  logic [LengthBits-1:0] bytes_q;
  sinks_t sinks_q;
  logic has_marker_q;

  assign piece_o.sinks = sinks_q;
  assign piece_o.has_marker = has_marker_q;
  assign piece_o.address = buffer_q + 64'(13'(offset_q & ~WithinBeat));
  assign piece_o.skipped = 4'(offset_q & WithinBeat);
  assign piece_o.bytes = 32'(bytes_q) + 32'(piece_o.skipped);

  always_ff @(posedge clk_i) begin
    has_free_slot_q <= opened_o - closed_i < count_t'(Slots);
    if (opens_o) opened_o <= opened_o + 1;

    if (ready_i) valid_o <= 1'b0;
    if (takes_read) valid_o <= 1'b1;
    if (!valid_o) begin
      buffer_q <= addresses_i[step.buffer];
      offset_q <= step.offset;
      sinks_q <= step.sinks;
      has_marker_q <= step.action == ReadMessage && hashes_message;
      case (step.action)
        ReadPrefix:  bytes_q <= job_i.prefix_bytes;
        ReadMessage: bytes_q <= job_i.message_bytes;
        default:     bytes_q <= LengthBits'(step.bytes);
      endcase
    end

    if (!rst_ni) begin
      opened_o <= '0;
      valid_o <= 1'b0;
    end
  end
endmodule
