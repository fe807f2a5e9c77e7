/// Makes what follows z in a signed message: the hints, and behind them the message. For a verification it makes the
/// message alone. Neither begins or ends at a whole word.
///
/// It gives whole beats, so its last has bytes that do not count, and one more such beat may follow.
///
/// Latency: five cycles. Rate: one byte of the hints a cycle, and one word of the message.
module pqcha_mldsa_appender
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes     = 4,
    parameter int DataWidth = 128
) (
    input logic clk_i,
    input logic rst_ni,  // It is reset between two attempts.
    input logic wipe_i,  // From pqcha_wiper.
    input job_t job_i,

    // As in pqcha_mldsa_hint_encoder.
    input  logic             hints_valid_i,
    input  logic [Lanes-1:0] hints_i,
    output logic             has_too_many_hints_o,

    // The message, with a marker behind it.
    output logic                      message_has_room_o,
    input  logic                      message_push_i,
    input  bytes_t [DataWidth/64-1:0] message_i,

    input  logic                 runs_i,      // High from an acceptance until the reset.
    output logic                 has_ended_o,
    input  logic                 has_room_i,  // For two beats.
    output logic                 valid_o,
    output logic [DataWidth-1:0] beat_o       // Zero during a reset.
);
  bytes_t message, joined_bytes;
  word_t word;
  logic [7:0] hint_byte;
  logic has_hint_byte, has_sent_hints, has_message, is_in_message_q, joiner_ready;
  logic has_word, is_tail, pads_q, unused_ready, unused;

  assign unused = ^job_i;

  pqcha_mldsa_hint_encoder #(.Lanes(Lanes)) hint_encoder (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .k_i(job_i.set.k),
      .omega_i(job_i.set.omega),
      .valid_i(hints_valid_i),
      .hints_i,
      .has_too_many_o(has_too_many_hints_o),
      .sends_i(runs_i && job_i.op == Sign),
      .valid_o(has_hint_byte),
      .ready_i(joiner_ready),
      .byte_o(hint_byte),
      .has_sent_o(has_sent_hints)
  );

  pqcha_mldsa_byte_queue #(.DataWidth(DataWidth)) message_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .has_room_o(message_has_room_o),
      .push_i(message_push_i),
      .beat_i(message_i),
      .valid_o(has_message),
      .ready_i(joiner_ready && is_in_message_q),
      .bytes_o(message)
  );

  assign joined_bytes = is_in_message_q ? message
      : bytes_t'{is_marker: 1'b0, limit: 4'd1, first: '0, word: {message.word[63:8], hint_byte}};

  pqcha_mldsa_byte_joiner joiner (
      .clk_i,
      .rst_ni,
      .valid_i(is_in_message_q ? has_message : has_hint_byte),
      .ready_o(joiner_ready),
      .bytes_i(joined_bytes),
      .valid_o(has_word),
      .ready_i(has_room_i),
      .word_o(word),
      .is_tail_o(is_tail)
  );

  // A word of zeros behind the tail completes its beat.
  always_ff @(posedge clk_i) begin
    is_in_message_q <= job_i.op != Sign || (has_sent_hints && !has_hint_byte);
    pads_q <= has_word && has_room_i && is_tail;
    if (pads_q) has_ended_o <= 1'b1;

    if (!rst_ni) begin
      is_in_message_q <= 1'b0;
      pads_q <= 1'b0;
      has_ended_o <= 1'b0;
    end
  end

  pqcha_width_converter #(
      .InBits(64),
      .OutBits(DataWidth)
  ) to_beats (
      .clk_i,
      .rst_ni,
      .valid_i((has_word && has_room_i) || pads_q),
      .ready_o(unused_ready),
      .data_i(pads_q ? '0 : word),
      .valid_o,
      .ready_i(1'b1),
      .data_o(beat_o)
  );
endmodule
