`include "pqcha_assert.svh"

/// Reads 64-bit words from memory into a queue. It asks for a burst only if the queue has room for it,
/// so a reader that is slow never holds up a shared interconnect.
///
/// Latency: five cycles beside the memory's. Rate: one word a cycle, at a memory latency of up to 90.
module pqcha_prefetcher (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i = 1'b0,  // From pqcha_wiper. The queue takes 128 cycles.

    input logic        start_i,    // Only once all earlier words have been taken.
    input logic [60:0] address_i,  // It counts words.
    input logic [29:0] words_i,

    output logic        word_valid_o,
    input  logic        word_ready_i,
    output logic [63:0] word_o,

    // To the PE shell's reader, whose words are always taken.
    output logic        read_valid_o,
    input  logic        read_ready_i,
    output logic [63:0] read_address_o,
    output logic [8:0]  read_bytes_o,
    input  logic        read_word_valid_i,
    input  logic [63:0] read_word_i
);
  localparam int QueueWords = pqcha_move_pkg::PrefetchWords;
  localparam logic [5:0] BurstWords = 32;

  logic [60:0] address_q;
  logic [29:0] words_q;
  logic [6:0] room_q, unused_level;
  logic [5:0] words_to_boundary, burst_words;
  logic requests;

  assign words_to_boundary = BurstWords - 6'(address_q[4:0]);
  assign burst_words = words_q < 30'(words_to_boundary) ? 6'(words_q) : words_to_boundary;
  assign read_valid_o = words_q != 0 && room_q >= 7'(BurstWords);
  assign read_address_o = {address_q, 3'b000};
  assign read_bytes_o = {burst_words, 3'b000};
  assign requests = read_valid_o && read_ready_i;

  always_ff @(posedge clk_i) begin
    if (requests) begin
      address_q <= {address_q[60:5] + 56'd1, 5'd0};
      words_q <= words_q - 30'(burst_words);
    end
    if (start_i) begin
      address_q <= address_i;
      words_q <= words_i;
    end
    room_q <= room_q - (requests ? 7'(burst_words) : '0) + 7'(word_valid_o && word_ready_i);

    if (!rst_ni) begin
      words_q <= '0;
      room_q <= 7'(QueueWords - 1);
    end
  end

  pqcha_fifo #(
      .Bits (64),
      .Words(QueueWords)
  ) queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i (read_word_valid_i),
      .data_i (wipe_i ? '0 : read_word_i),
      .level_o(unused_level),
      .valid_o(word_valid_o),
      .ready_i(word_ready_i),
      .data_o (word_o)
  );

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(starts_when_empty, start_i |-> words_q == 0 && room_q == 7'(QueueWords - 1))
endmodule
