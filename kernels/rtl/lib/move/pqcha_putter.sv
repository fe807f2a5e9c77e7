`include "pqcha_assert.svh"

/// Carries out a `put`: it fetches one piece after another from a table, and cuts their bits into the
/// words of a channel.
///
/// Latency: four cycles to a piece's first word, beside the fetch from memory. Rate: one word or 64 bits
/// a cycle, whichever is less.
module pqcha_putter
  import pqcha_move_pkg::*;
#(
    parameter int WordBytes   = 8,   // Of the widest channel.
    parameter int AddressBits = 64,  // Of the channel that has the most.
    parameter int IndexBits   = 8,
    parameter int Grain       = 8    // As in pqcha_bit_queue.
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                 start_i,        // Only while `done_o` is high.
    input  logic [IndexBits-1:0] first_index_i,
    output logic                 done_o,         // The last word has been taken, or is taken in this cycle.

    // The table of pieces.
    output logic [IndexBits-1:0] index_o,
    input  piece_t               piece_i,

    // To pqcha_prefetcher.
    output logic        fetch_o,
    output logic [60:0] fetch_address_o,
    output logic [29:0] fetch_words_o,
    input  logic        fetched_valid_i,
    output logic        fetched_ready_o,
    input  logic [63:0] fetched_word_i,

    // The adapter's registers, by their words.
    output logic [15:0] local_address_o,
    input  logic [63:0] local_word_i,

    // The words for the channel.
    output logic                   valid_o,
    input  logic                   ready_i,
    output logic [7:0]             channel_o,
    output logic [AddressBits-1:0] address_o,
    output logic [8*WordBytes-1:0] data_o,
    output logic [WordBytes-1:0]   keep_o,
    output logic                   last_o
);
  typedef enum logic [1:0] {
    Idle,
    Loading,
    Moving
  } state_e;

  state_e state_q;
  piece_t piece_q;  // Its address and its bits follow the progress.
  logic is_first_piece_q;

  logic [63:0] source_word;
  logic [2:0] skipped_bytes;
  bit_count_t push_bits, level;
  logic is_pushed, has_source_word, push_ready, pushes;

  logic [8*WordBytes-1:0] queued, padded, data;
  logic [WordBytes-1:0] content_lanes, keep;
  logic is_flushing, is_last_of_item, pops, ends_piece;

  logic unused;
  assign unused = ^piece_q.channel_address;

  // From the piece's place into the queue.
  always_comb begin
    case (piece_q.place)
      InMemory: source_word = fetched_word_i;
      InLocals: source_word = local_word_i;
      default:  source_word = piece_q.address;
    endcase
  end

  assign skipped_bytes = piece_q.place == InNumber ? '0 : piece_q.address[2:0];
  assign push_bits = at_most(piece_q.bits, 10'd64 - 10'({skipped_bytes, 3'b000}));
  assign is_pushed = piece_q.bits == 0;
  assign has_source_word = state_q == Moving && !is_pushed && (piece_q.place != InMemory || fetched_valid_i);
  assign pushes = has_source_word && push_ready;

  assign fetch_address_o = piece_q.address[63:3];
  assign fetch_words_o = 30'((36'(piece_q.bits) + 36'({skipped_bytes, 3'b000}) + 36'd63) >> 6);
  assign fetched_ready_o = pushes && piece_q.place == InMemory;
  assign local_address_o = piece_q.address[18:3];

  pqcha_bit_queue #(
      .InBits (64),
      .OutBits(8 * WordBytes),
      .Grain  (Grain)
  ) queue (
      .clk_i,
      .rst_ni,
      .push_valid_i(has_source_word),
      .push_ready_o(push_ready),
      .push_bits_i (push_bits),
      .data_i      (source_word >> {skipped_bytes, 3'b000}),
      .pop_i       (pops),
      .pop_bits_i  (piece_q.word_bits),
      .level_o     (level),
      .data_o      (queued)
  );

  // From the queue to the channel.
  assign is_flushing = is_pushed && piece_q.ends_item;
  assign is_last_of_item = is_flushing && level <= piece_q.word_bits;
  assign pops = state_q == Moving && level != 0 && (level >= piece_q.word_bits || is_flushing) && (!valid_o || ready_i);
  assign ends_piece = state_q == Moving && is_pushed && (!piece_q.ends_item || level == 0 || (pops && is_last_of_item));
  assign padded = queued | {WordBytes{piece_q.pad}} << level;
  assign done_o = state_q == Idle && (!valid_o || ready_i);
  assign channel_o = piece_q.channel;

  for (genvar lane = 0; lane < WordBytes; lane++) begin : gen_lanes
    assign content_lanes[lane] = level > bit_count_t'(8 * lane);
  end

  pqcha_lane_swapper #(
      .Lanes   (WordBytes),
      .LaneBits(8)
  ) data_swapper (
      .mask_i(piece_q.swap_mask),
      .word_i(padded),
      .word_o(data)
  );

  pqcha_lane_swapper #(
      .Lanes   (WordBytes),
      .LaneBits(1)
  ) keep_swapper (
      .mask_i(piece_q.swap_mask),
      .word_i(content_lanes),
      .word_o(keep)
  );

  always_ff @(posedge clk_i) begin
    if (valid_o && ready_i) begin
      valid_o <= 1'b0;
      address_o <= address_o + AddressBits'(piece_q.address_step);
    end
    if (pops) begin
      valid_o <= 1'b1;
      data_o <= data;
      keep_o <= keep;
      last_o <= is_last_of_item && piece_q.ends_move && piece_q.ends_packet;
    end
    if (state_q == Loading && is_first_piece_q) address_o <= AddressBits'(piece_i.channel_address);

    if (!rst_ni) begin
      valid_o <= 1'b0;
      address_o <= '0;
      data_o <= '0;
    end
  end

  // From one piece to the next.
  always_ff @(posedge clk_i) begin
    fetch_o <= state_q == Loading && piece_i.place == InMemory && piece_i.bits != 0;

    if (state_q == Loading) begin
      piece_q <= piece_i;
      is_first_piece_q <= 1'b0;
      state_q <= Moving;
    end
    if (pushes) begin
      piece_q.bits <= piece_q.bits - length_t'(push_bits);
      // The prefetcher counts the addresses in memory.
      piece_q.address <= piece_q.place == InNumber ? '0 : 64'({local_address_o + 16'd1, 3'b000});
    end
    if (ends_piece) begin
      index_o <= index_o + 1;
      state_q <= piece_q.ends_move ? Idle : Loading;
    end
    if (start_i) begin
      index_o <= first_index_i;
      is_first_piece_q <= 1'b1;
      state_q <= Loading;
    end

    if (!rst_ni) begin
      state_q <= Idle;
      fetch_o <= 1'b0;
      // Numbers and addresses may come from variables.
      piece_q.address <= '0;
      piece_q.channel_address <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(starts_when_done, start_i |-> done_o)
  `PQCHA_ASSERT(move_ends_with_an_item, state_q == Moving && piece_q.ends_move |-> piece_q.ends_item)
  `PQCHA_ASSERT_HANDSHAKE(word, valid_o, ready_i, {channel_o, address_o, data_o, keep_o, last_o})
endmodule
