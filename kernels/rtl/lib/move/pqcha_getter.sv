`include "pqcha_assert.svh"

/// Carries out a `get`: for one piece after another from a table, it asks a channel for words and packs
/// their bits into words of 64 bits. Each item is one piece.
///
/// Latency: two cycles to a piece's first request, and four from a word to its store. Rate: one word or
/// 64 bits a cycle, whichever is less.
module pqcha_getter
  import pqcha_move_pkg::*;
#(
    parameter int WordBytes   = 8,   // Of the widest channel.
    parameter int AddressBits = 64,  // Of the channel that has the most.
    parameter int IndexBits   = 8,
    parameter int Grain       = 8    // As in pqcha_bit_queue.
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i = 1'b0,  // From pqcha_wiper. The queue takes 16 cycles.

    input  logic                 start_i,        // Only while `arrived_o` is high.
    input  logic [IndexBits-1:0] first_index_i,
    output logic                 arrived_o,      // The last word has arrived, or arrives in this cycle.
    output logic                 stored_o,       // The last word has been stored.

    // The table of pieces.
    output logic [IndexBits-1:0] index_o,
    input  piece_t               piece_i,

    // The requests to the channel, and its words. A word comes with its request or later, and cannot wait.
    output logic                   valid_o,
    input  logic                   ready_i,
    output logic [7:0]             channel_o,
    output logic [AddressBits-1:0] address_o,
    input  logic                   word_valid_i,
    input  logic [8*WordBytes-1:0] word_i,

    // The words for pqcha_burst_collector, or for the adapter's registers, which are always ready.
    output logic        stores_in_memory_o,
    input  logic        memory_ready_i,
    output logic        stores_in_locals_o,
    output logic [60:0] store_address_o,     // It counts words.
    output logic [63:0] store_word_o,
    output logic [7:0]  store_strobes_o,
    output logic        store_last_o
);
  localparam int QueueWords = 16;

  typedef enum logic [1:0] {
    Idle,
    Loading,
    Aligning,
    Moving
  } state_e;

  state_e state_q;
  piece_t piece_q;  // Its address follows the stores, and its bits count what has yet to be packed.
  logic is_first_piece_q, has_next_move_q;
  logic [IndexBits-1:0] next_index_q;

  length_t unrequested_bits_q;
  logic [3:0] room_q, awaited_q, awaited, unused_level;
  logic requests, has_requested_all;

  logic [8*WordBytes-1:0] queued_word, swapped_word;
  bit_count_t push_bits, level;
  logic has_queued_word, push_ready, packs, is_packed, has_store, stores;

  logic unused;
  assign unused = ^{piece_q.pad, piece_q.ends_item, piece_q.ends_packet, piece_q.channel_address};

  // The requests. Each has room for its word in the queue.
  assign valid_o = unrequested_bits_q != 0 && room_q != 0;
  assign channel_o = piece_q.channel;
  assign requests = valid_o && ready_i;
  assign has_requested_all = unrequested_bits_q <= (requests ? length_t'(piece_q.word_bits) : '0);
  assign awaited = awaited_q + 4'(requests) - 4'(word_valid_i);
  assign stored_o = state_q == Idle && !has_next_move_q;
  assign arrived_o = !has_next_move_q && state_q != Loading && (state_q == Idle || piece_q.ends_move)
      && has_requested_all && awaited == 0;

  always_ff @(posedge clk_i) begin
    awaited_q <= awaited;
    room_q <= room_q - 4'(requests) + 4'(packs);
    if (requests) begin
      unrequested_bits_q <= has_requested_all ? '0 : unrequested_bits_q - length_t'(piece_q.word_bits);
      address_o <= address_o + AddressBits'(piece_q.address_step);
    end
    if (state_q == Loading) unrequested_bits_q <= piece_i.bits;
    if (state_q == Loading && is_first_piece_q) address_o <= AddressBits'(piece_i.channel_address);

    if (!rst_ni) begin
      unrequested_bits_q <= '0;
      address_o <= '0;
      awaited_q <= '0;
      room_q <= 4'(QueueWords - 1);
    end
  end

  pqcha_fifo #(
      .Bits (8 * WordBytes),
      .Words(QueueWords)
  ) words (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i (word_valid_i),
      .data_i (wipe_i ? '0 : word_i),
      .level_o(unused_level),
      .valid_o(has_queued_word),
      .ready_i(packs),
      .data_o (queued_word)
  );

  pqcha_lane_swapper #(
      .Lanes   (WordBytes),
      .LaneBits(8)
  ) swapper (
      .mask_i(piece_q.swap_mask),
      .word_i(queued_word),
      .word_o(swapped_word)
  );

  // The packing. Zeros go first, in place of the bytes that the first word has before the piece.
  assign push_bits = state_q == Aligning ? 10'({piece_q.address[2:0], 3'b000}) : at_most(piece_q.bits, piece_q.word_bits);
  assign packs = state_q == Moving && has_queued_word && push_ready;
  assign is_packed = piece_q.bits == 0;

  pqcha_bit_queue #(
      .InBits (8 * WordBytes),
      .OutBits(64),
      .Grain  (Grain)
  ) packer (
      .clk_i,
      .rst_ni,
      .push_valid_i(state_q == Aligning ? !is_packed : state_q == Moving && has_queued_word),
      .push_ready_o(push_ready),
      .push_bits_i (push_bits),
      .data_i      (state_q == Aligning ? '0 : swapped_word),
      .pop_i       (stores),
      .pop_bits_i  (10'd64),
      .level_o     (level),
      .data_o      (store_word_o)
  );

  // The stores.
  assign has_store = level >= 64 || (is_packed && level != 0);
  assign stores_in_memory_o = has_store && piece_q.place == InMemory;
  assign stores_in_locals_o = has_store && piece_q.place != InMemory;
  assign stores = stores_in_locals_o || (stores_in_memory_o && memory_ready_i);
  assign store_address_o = piece_q.address[63:3];
  assign store_last_o = is_packed && level <= 64;

  for (genvar lane = 0; lane < 8; lane++) begin : gen_lanes
    assign store_strobes_o[lane] = 4'(lane + 1) > 4'(piece_q.address[2:0]) && level > bit_count_t'(8 * lane);
  end

  // From one piece to the next. A move may be started while the one before it is still being stored.
  always_ff @(posedge clk_i) begin
    if (packs) piece_q.bits <= piece_q.bits - length_t'(push_bits);
    if (stores) piece_q.address <= {store_address_o + 61'd1, 3'b000};

    case (state_q)
      Idle: begin
        index_o <= next_index_q;
        is_first_piece_q <= 1'b1;
        has_next_move_q <= 1'b0;
        if (has_next_move_q) state_q <= Loading;
      end
      Loading: begin
        piece_q <= piece_i;
        is_first_piece_q <= 1'b0;
        index_o <= index_o + 1;
        state_q <= Aligning;
      end
      Aligning: state_q <= Moving;
      default: if (is_packed && level == 0) state_q <= piece_q.ends_move ? Idle : Loading;
    endcase

    if (start_i) begin
      next_index_q <= first_index_i;
      has_next_move_q <= 1'b1;
    end

    if (!rst_ni) begin
      state_q <= Idle;
      has_next_move_q <= 1'b0;
      // Addresses may come from variables.
      piece_q.address <= '0;
      piece_q.channel_address <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(starts_after_the_last_word, start_i |-> arrived_o)
  `PQCHA_ASSERT(word_was_requested, word_valid_i |-> awaited_q != 0 || requests)
  `PQCHA_ASSERT_HANDSHAKE(request, valid_o, ready_i, {channel_o, address_o})
endmodule
