`include "pqcha_assert.svh"

/// Turns the words of a message into padded blocks (FIPS 202, sections 5.1 and B.2).
///
/// Latency: a block is valid one cycle after its last lane. Rate: one lane a cycle, while no full block waits.
module pqcha_sha3_padder
  import pqcha_keccak_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic        start_i,
    input logic [31:0] bytes_i,   // The length of the message, taken with `start_i`.
    input logic [4:0]  rate_i,    // In lanes. This and the suffix are steady during a message.
    input logic [7:0]  suffix_i,  // The domain's bits, and the first bit of the padding.

    input  logic  word_valid_i,
    output logic  word_ready_o,
    input  lane_t word_i,

    output logic                block_valid_o,
    input  logic                block_ready_i,
    output lane_t [MaxRate-1:0] block_o,        // Zero beyond the rate.
    output logic                block_last_o
);
  logic [31:0] bytes_left_q;
  logic [4:0] lane_index_q;
  logic is_filling_q, has_suffix_q;

  logic is_padded, has_room, adds_lane, ends_block, gives_block;
  lane_t lane;

  assign is_padded = bytes_left_q < 8;
  assign has_room = is_filling_q && !block_valid_o;
  assign word_ready_o = has_room && bytes_left_q != 0;
  assign adds_lane = has_room && (word_valid_i || bytes_left_q == 0);
  assign ends_block = lane_index_q == rate_i - 1;
  assign gives_block = block_valid_o && block_ready_i;
  assign block_last_o = !is_filling_q;

  // The first lane that is not full keeps the message's last bytes, and gets the suffix behind them.
  always_comb begin
    lane = word_i;
    if (is_padded) begin
      lane &= ~({64{1'b1}} << 8 * bytes_left_q[2:0]);
      if (!has_suffix_q) lane |= 64'(suffix_i) << 8 * bytes_left_q[2:0];
      lane[63] |= ends_block;
    end
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      is_filling_q <= 1'b1;
      has_suffix_q <= 1'b0;
      bytes_left_q <= bytes_i;
      lane_index_q <= '0;
    end
    if (adds_lane) begin
      for (int n = 0; n < MaxRate; n++) begin
        if (lane_index_q == 5'(n)) block_o[n] <= lane;
      end
      lane_index_q <= ends_block ? '0 : lane_index_q + 1;
      bytes_left_q <= is_padded ? '0 : bytes_left_q - 8;
      has_suffix_q <= is_padded;
      block_valid_o <= ends_block;
      if (ends_block && is_padded) is_filling_q <= 1'b0;
    end

    if (!rst_ni || gives_block) block_valid_o <= 1'b0;
    if (!rst_ni || gives_block) block_o <= '0;
    if (!rst_ni) is_filling_q <= 1'b0;
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(block, block_valid_o, block_ready_i, {block_o, block_last_o})
  `PQCHA_ASSERT(starts_only_when_idle, start_i |-> !is_filling_q && !block_valid_o)
  `PQCHA_ASSERT_RANGE(rate, is_filling_q, rate_i, 1, MaxRate)
endmodule
