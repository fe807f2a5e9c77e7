`include "pqcha_assert.svh"

/// Absorbs whole blocks, and then squeezes lanes until it is cleared (FIPS 202, section 4).
///
/// Latency: 24 cycles from the last block to the first lane. Rate: a block in 24 cycles. Lanes come one a
/// cycle, with a pause of 23 cycles after each block of them.
module pqcha_sha3_sponge
  import pqcha_keccak_pkg::*;
(
    input logic       clk_i,
    input logic       clear_i,  // Needed before each message.
    input logic [4:0] rate_i,   // In lanes.

    input  logic                block_valid_i,
    output logic                block_ready_o,
    input  lane_t [MaxRate-1:0] block_i,
    input  logic                block_last_i,

    output logic  lane_valid_o,
    input  logic  lane_ready_i,
    output lane_t lane_o
);
  state_t state_q, state_after_round;
  logic [4:0] round_q, lane_index_q;
  logic is_squeezing_q, is_permuting, absorbs, squeezes, squeezes_last_lane;

  assign is_permuting = round_q != 0;
  assign block_ready_o = !is_permuting && !is_squeezing_q;
  assign absorbs = block_valid_i && block_ready_o;
  assign lane_valid_o = !is_permuting && is_squeezing_q;
  assign lane_o = state_q[lane_index_q];
  assign squeezes = lane_valid_o && lane_ready_i;
  assign squeezes_last_lane = squeezes && lane_index_q == rate_i - 1;

  // A block goes in with the first round, and so costs no cycle of its own.
  pqcha_keccak_round round (
      .state_i(state_q ^ (absorbs ? state_t'(block_i) : '0)),
      .round_i(round_q),
      .state_o(state_after_round)
  );

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      state_q <= '0;
      round_q <= '0;
      lane_index_q <= '0;
      is_squeezing_q <= 1'b0;
    end else begin
      if (absorbs || squeezes_last_lane || is_permuting) begin
        state_q <= state_after_round;
        round_q <= round_q == 5'(Rounds - 1) ? '0 : round_q + 1;
      end
      if (absorbs) is_squeezing_q <= block_last_i;
      if (squeezes) lane_index_q <= squeezes_last_lane ? '0 : lane_index_q + 1;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(!clear_i)
  `PQCHA_ASSERT_HANDSHAKE(lane, lane_valid_o, lane_ready_i, lane_o)
  `PQCHA_ASSERT(nothing_follows_the_last_block, block_valid_i |-> !is_squeezing_q)
  `PQCHA_ASSERT_RANGE(lane_index, lane_valid_o, lane_index_q, 0, int'(rate_i) - 1)
endmodule
