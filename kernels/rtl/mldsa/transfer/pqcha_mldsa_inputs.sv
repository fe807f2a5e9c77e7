/// Reads the inputs of the operations under one key. The hasher's become whole words, whatever the lengths of the
/// prefix and the message are.
///
/// Latency and rate: those of its units.
module pqcha_mldsa_inputs
  import pqcha_mldsa_pkg::*;
#(
    parameter int DataWidth = 128
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,       // From pqcha_wiper.
    input  job_t job_i,
    output logic has_ended_o,  // The memory has answered every read.

    // As in pqcha_mldsa_fetcher.
    input  logic [Buffers-1:0][63:0] addresses_i,
    output logic                     moves_on_o,
    input  count_t                   closed_i,
    output count_t                   opened_o,
    output logic                     opens_o,

    // The storer's read of a message.
    input  logic   copy_valid_i,
    output logic   copy_ready_o,
    input  piece_t copy_i,

    // As in pqcha_mldsa_reader, which here knows the hasher's room.
    output logic                      read_valid_o,
    input  logic                      read_ready_i,
    output logic [63:0]               read_address_o,
    output logic [8:0]                read_bytes_o,
    input  logic                      beat_valid_i,
    output logic                      beat_ready_o,
    input  logic [DataWidth-1:0]      beat_i,
    input  sinks_t                    has_room_i,
    output sinks_t                    pushes_o,
    output logic                      ends_chunk_o,
    output logic [DataWidth-1:0]      beat_o,
    output bytes_t [DataWidth/64-1:0] bytes_o,

    // A message's tail has the suffix of SHAKE.
    output logic  word_valid_o,
    input  logic  word_ready_i,
    output word_t word_o,
    output logic  is_tail_o
);
  piece_t piece;
  bytes_t queued;
  sinks_t has_room;
  logic has_piece, takes_piece, has_fetched_all, reader_is_idle, hasher_has_room, has_queued, takes_queued;

  assign has_ended_o = has_fetched_all && reader_is_idle;

  always_comb begin
    has_room = has_room_i;
    has_room.hasher = hasher_has_room;
  end

  pqcha_mldsa_fetcher #(.DataWidth(DataWidth)) fetcher (
      .clk_i,
      .rst_ni,
      .job_i,
      .has_ended_o(has_fetched_all),
      .addresses_i,
      .moves_on_o,
      .closed_i,
      .opened_o,
      .opens_o,
      .valid_o(has_piece),
      .ready_i(takes_piece),
      .piece_o(piece)
  );

  pqcha_mldsa_reader #(.DataWidth(DataWidth)) reader (
      .clk_i,
      .rst_ni,
      .is_idle_o(reader_is_idle),
      .valid_i({copy_valid_i, has_piece}),
      .ready_o({copy_ready_o, takes_piece}),
      .pieces_i({copy_i, piece}),
      .read_valid_o,
      .read_ready_i,
      .read_address_o,
      .read_bytes_o,
      .beat_valid_i,
      .beat_ready_o,
      .beat_i,
      .has_room_i(has_room),
      .pushes_o,
      .ends_chunk_o,
      .beat_o,
      .bytes_o
  );

  pqcha_mldsa_byte_queue #(.DataWidth(DataWidth)) queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .has_room_o(hasher_has_room),
      .push_i(pushes_o.hasher),
      .beat_i(bytes_o),
      .valid_o(has_queued),
      .ready_i(takes_queued),
      .bytes_o(queued)
  );

  pqcha_mldsa_byte_joiner #(.Suffix(8'h1f)) joiner (
      .clk_i,
      .rst_ni,
      .valid_i(has_queued),
      .ready_o(takes_queued),
      .bytes_i(queued),
      .valid_o(word_valid_o),
      .ready_i(word_ready_i),
      .word_o,
      .is_tail_o
  );
endmodule
