/// A queue of 32-byte seeds. They come word by word from the first hasher, and leave whole.
///
/// Latency: four cycles from a seed's last word to `valid_o`. Rate: one seed every four cycles.
module pqcha_mlkem_seed_queue
  import pqcha_mlkem_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i,  // From pqcha_wiper.

    output logic  has_room_o,  // For a few more words.
    input  logic  push_i,
    input  word_t word_i,

    output logic        valid_o,
    input  logic        ready_i,
    output word_t [3:0] seed_o    // Zero during a reset.
);
  word_t word;
  logic [4:0] level;
  logic word_valid, word_ready;

  assign has_room_o = level < 5'(32 - HasherMargin);

  pqcha_fifo #(.Words(32)) words (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i,
      .data_i(word_i),
      .level_o(level),
      .valid_o(word_valid),
      .ready_i(word_ready),
      .data_o(word)
  );

  pqcha_width_converter #(
      .InBits(64),
      .OutBits(256)
  ) converter (
      .clk_i,
      .rst_ni,
      .valid_i(word_valid),
      .ready_o(word_ready),
      .data_i(word),
      .valid_o,
      .ready_i,
      .data_o(seed_o)
  );
endmodule
