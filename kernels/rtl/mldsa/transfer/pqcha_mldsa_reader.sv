`include "pqcha_assert.svh"

/// Reads pieces of memory for two clients, chunk by chunk, and pushes each beat to the sinks of its piece.
///
/// It requests a chunk only if those have room. So it takes a beat in nearly every cycle, and never holds up a
/// shared interconnect. A client that waits for room does not hold up the other.
///
/// Latency: three cycles from a piece to its request, and two from a beat to its push. Rate: one beat a cycle, and
/// one request every two.
module pqcha_mldsa_reader
  import pqcha_mldsa_pkg::*;
#(
    parameter int DataWidth = 128
) (
    input  logic clk_i,
    input  logic rst_ni,
    output logic is_idle_o,

    // Client 1 goes first.
    input  logic [1:0]   valid_i,
    output logic [1:0]   ready_o,
    input  piece_t [1:0] pieces_i,

    output logic                 read_valid_o,
    input  logic                 read_ready_i,
    output logic [63:0]          read_address_o,
    output logic [8:0]           read_bytes_o,
    input  logic                 beat_valid_i,
    output logic                 beat_ready_o,
    input  logic [DataWidth-1:0] beat_i,

    input  sinks_t                    has_room_i,
    output sinks_t                    pushes_o,
    output logic                      ends_chunk_o,
    output logic [DataWidth-1:0]      beat_o,        // Both are zero during a reset.
    output bytes_t [DataWidth/64-1:0] bytes_o
);
  localparam int BeatBytes = DataWidth / 8;
  localparam int Words = DataWidth / 64;

  /// What is remembered of a chunk until its last beat has arrived.
  typedef struct packed {
    logic [8:0] bytes;
    logic [3:0] skipped;
    sinks_t     sinks;
    logic       has_marker;
  } chunk_t;

  chunk_t [1:0] chunks;
  chunk_t requested_q;
  logic [1:0][63:0] addresses;
  logic [1:0] has_chunk, may_request_q, requests;
  logic [2:0] chunks_under_way;
  logic has_requested_q, is_free;

  assign is_free = !read_valid_o && chunks_under_way < 3'(MostChunks - 1);
  assign requests[1] = is_free && may_request_q[1];
  assign requests[0] = is_free && may_request_q[0] && !may_request_q[1];
  assign read_bytes_o = requested_q.bytes;

  for (genvar n = 0; n < 2; n++) begin : gen_client
    logic [3:0] skipped_q;
    sinks_t sinks_q;
    logic has_marker_q, is_first, is_last;

    pqcha_mldsa_chunker #(.ChunkBytes(ReadChunkBytes)) chunker (
        .clk_i,
        .rst_ni,
        .valid_i(valid_i[n]),
        .ready_o(ready_o[n]),
        .address_i(pieces_i[n].address),
        .bytes_i(pieces_i[n].bytes),
        .valid_o(has_chunk[n]),
        .ready_i(requests[n]),
        .address_o(addresses[n]),
        .bytes_o(chunks[n].bytes),
        .is_first_o(is_first),
        .is_last_o(is_last)
    );

    assign chunks[n].skipped = is_first ? skipped_q : '0;
    assign chunks[n].sinks = sinks_q;
    assign chunks[n].has_marker = is_last && has_marker_q;

    always_ff @(posedge clk_i) begin
      if (ready_o[n]) begin
        skipped_q <= pieces_i[n].skipped;
        sinks_q <= pieces_i[n].sinks;
        has_marker_q <= pieces_i[n].has_marker;
      end
      may_request_q[n] <= rst_ni && has_chunk[n] && !requests[n] && (sinks_q & ~has_room_i) == 0;
    end
  end

  always_ff @(posedge clk_i) begin
    has_requested_q <= |requests;
    if (read_ready_i) read_valid_o <= 1'b0;
    if (|requests) read_valid_o <= 1'b1;
    if (!read_valid_o) begin
      read_address_o <= addresses[may_request_q[1]];
      requested_q <= chunks[may_request_q[1]];
    end

    if (!rst_ni) begin
      has_requested_q <= 1'b0;
      read_valid_o <= 1'b0;
    end
  end

  // The chunks under way come from the arguments alone, and need no wipe.
  chunk_t next_chunk, chunk_q;
  logic has_next_chunk, takes_chunk;

  pqcha_fifo #(
      .Bits($bits(chunk_t)),
      .Words(MostChunks + 1)
  ) under_way (
      .clk_i,
      .rst_ni,
      .push_i(has_requested_q),
      .data_i(requested_q),
      .level_o(chunks_under_way),
      .valid_o(has_next_chunk),
      .ready_i(takes_chunk),
      .data_o(next_chunk)
  );

  // `chunk_q` is what is left of the oldest chunk.
  logic is_last_beat_q, takes_beat, gives_marker;

  assign takes_beat = beat_valid_i && beat_ready_o;
  assign gives_marker = !beat_ready_o && chunk_q.has_marker;
  assign takes_chunk = beat_ready_o ? beat_valid_i && is_last_beat_q && !chunk_q.has_marker : 1'b1;

  always_ff @(posedge clk_i) begin
    if (takes_chunk) begin
      chunk_q <= next_chunk;
      chunk_q.has_marker <= has_next_chunk && next_chunk.has_marker;
      beat_ready_o <= has_next_chunk && next_chunk.bytes != 0;
      is_last_beat_q <= next_chunk.bytes <= 9'(BeatBytes);
    end else if (takes_beat) begin
      chunk_q.bytes <= chunk_q.bytes - 9'(BeatBytes);
      chunk_q.skipped <= '0;
      beat_ready_o <= !is_last_beat_q;
      is_last_beat_q <= chunk_q.bytes <= 9'(2 * BeatBytes);
    end

    if (!rst_ni) begin
      chunk_q.has_marker <= 1'b0;
      beat_ready_o <= 1'b0;
    end
  end

  // The range of each beat, and from that the range of each of its words.
  logic [DataWidth-1:0] beat_q;
  logic [4:0] first_q, limit_q;
  sinks_t pushes_q;
  logic is_marker_q, ends_chunk_q;

  function automatic logic [3:0] within_word(logic [4:0] place, int word);
    return int'(place) < 8 * word ? 4'd0 : int'(place) > 8 * word + 8 ? 4'd8 : 4'(int'(place) - 8 * word);
  endfunction

  always_ff @(posedge clk_i) begin
    beat_q <= takes_beat ? beat_i : '0;
    first_q <= gives_marker ? '0 : 5'(chunk_q.skipped);
    limit_q <= gives_marker ? '0 : is_last_beat_q ? chunk_q.bytes[4:0] : 5'(BeatBytes);
    pushes_q <= takes_beat || gives_marker ? chunk_q.sinks : '0;
    is_marker_q <= gives_marker;
    ends_chunk_q <= is_last_beat_q;

    pushes_o <= pushes_q;
    ends_chunk_o <= ends_chunk_q;
    for (int n = 0; n < Words; n++) begin
      bytes_o[n] <= '{
          is_marker: is_marker_q && n == Words - 1,
          limit: within_word(first_q, n) == 8 ? '0 : within_word(limit_q, n),
          first: 3'(within_word(first_q, n)),
          word: beat_q[64*n+:64]
      };
    end

    if (!rst_ni) begin
      beat_q <= '0;
      pushes_q <= '0;
      pushes_o <= '0;
      bytes_o <= '0;
    end
  end

  always_comb begin
    for (int n = 0; n < Words; n++) beat_o[64*n+:64] = bytes_o[n].word;
  end

  assign is_idle_o = has_chunk == 0 && !read_valid_o && chunks_under_way == 0 && !beat_ready_o;

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(read, read_valid_o, read_ready_i, {read_address_o, read_bytes_o})
endmodule
