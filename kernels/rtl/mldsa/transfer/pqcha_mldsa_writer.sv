`include "pqcha_assert.svh"

/// Writes pieces of memory from three queues, chunk by chunk.
///
/// It requests a chunk only once its queue holds all of it, so it never holds up a shared interconnect. Outside a
/// chunk, the bus shows zeros.
///
/// Latency: three cycles from a full chunk to its request. Rate: one beat a cycle, with a pause of four between chunks.
module pqcha_mldsa_writer #(
    parameter int DataWidth = 128,
    parameter int LevelBits = 10
) (
    input  logic clk_i,
    input  logic rst_ni,
    output logic is_idle_o,

    input  logic        valid_i,
    output logic        ready_o,
    input  logic [63:0] address_i,
    input  logic [31:0] bytes_i,
    input  logic [1:0]  queue_i,

    input  logic [2:0][LevelBits-1:0] levels_i,
    input  logic [2:0]                has_beats_i,
    output logic [2:0]                pops_o,
    input  logic [2:0][DataWidth-1:0] beats_i,

    output logic                 write_valid_o,
    input  logic                 write_ready_i,
    output logic [63:0]          write_address_o,
    output logic [9:0]           write_bytes_o,
    output logic                 beat_valid_o,
    input  logic                 beat_ready_i,
    output logic [DataWidth-1:0] beat_o
);
  localparam int ChunkBytes = 512;
  localparam int ByteBits = $clog2(DataWidth / 8);

  logic [1:0] queue_q, sending_queue_q;
  logic [9-ByteBits:0] chunk_beats_q, beats_left_q;
  logic has_chunk, is_measured_q, is_sending_q, requests, unused_first, unused_last;

  assign requests = write_valid_o && write_ready_i;

  pqcha_mldsa_chunker #(.ChunkBytes(ChunkBytes)) chunker (
      .clk_i,
      .rst_ni,
      .valid_i,
      .ready_o,
      .address_i,
      .bytes_i,
      .valid_o(has_chunk),
      .ready_i(requests),
      .address_o(write_address_o),
      .bytes_o(write_bytes_o),
      .is_first_o(unused_first),
      .is_last_o(unused_last)
  );

  assign is_idle_o = !has_chunk && !is_sending_q;
  assign beat_valid_o = is_sending_q && has_beats_i[sending_queue_q];
  assign beat_o = beat_valid_o ? beats_i[sending_queue_q] : '0;
  assign pops_o = is_sending_q && beat_ready_i ? 3'd1 << sending_queue_q : '0;

  always_ff @(posedge clk_i) begin
    if (ready_o) queue_q <= queue_i;
    chunk_beats_q <= (10 - ByteBits)'((write_bytes_o + 10'(DataWidth / 8 - 1)) >> ByteBits);
    is_measured_q <= has_chunk && !requests;
    if (is_measured_q && !is_sending_q && levels_i[queue_q] >= LevelBits'(chunk_beats_q)) write_valid_o <= 1'b1;

    if (beat_valid_o && beat_ready_i) begin
      beats_left_q <= beats_left_q - 1;
      is_sending_q <= beats_left_q != 1;
    end
    if (requests) begin
      write_valid_o <= 1'b0;
      is_sending_q <= chunk_beats_q != 0;
      beats_left_q <= chunk_beats_q;
      sending_queue_q <= queue_q;
    end

    if (!rst_ni) begin
      is_measured_q <= 1'b0;
      write_valid_o <= 1'b0;
      is_sending_q <= 1'b0;
      sending_queue_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(write, write_valid_o, write_ready_i, {write_address_o, write_bytes_o})
  `PQCHA_ASSERT_HANDSHAKE(beat, beat_valid_o, beat_ready_i, beat_o)
endmodule
