`include "pqcha_assert.svh"

/// A sponge that absorbs and squeezes lane by lane (FIPS 202, section 4). It gathers the next block in a
/// buffer while it permutes.
///
/// A message comes as its whole lanes, and then a tail with the remaining bytes and the suffix. The sponge
/// adds the last bit of the padding. After that it gives lanes until it is cleared.
///
/// Latency: 27 cycles from the tail to the first lane, if no earlier block is still being permuted. Rate: it
/// absorbs one block in 25 cycles. It squeezes one lane a cycle, with a pause of 24 cycles between blocks.
module pqcha_lane_sponge
  import pqcha_keccak_pkg::*;
#(
    parameter int LargestRate = MaxRate  // In lanes: 17 or 21.
) (
    input  logic       clk_i,
    input  logic       clear_i,         // Needed before each message.
    input  logic [4:0] last_lane_i,     // The rate in lanes, less one: 8, 16 or 20.
    output logic       is_permuting_o,

    input  logic  valid_i,
    output logic  ready_o,
    input  lane_t lane_i,
    input  logic  is_tail_i,

    output logic  valid_o,
    input  logic  ready_i,
    output lane_t lane_o
);
  state_t state_q, state_after_round;
  logic [4:0] round_q, lane_index_q;

  // These reach every bit of the block or of the state, so they are worked out a cycle ahead.
  logic adds_block_q, state_changes_q;

  logic has_tail_q, is_squeezing_q, is_last_round_q, is_last_lane_q;
  logic absorbs, squeezes, fills_block, clears_block, will_add_block, will_permute;

  pqcha_keccak_round round (
      .state_i(state_q),
      .round_i(round_q),
      .state_o(state_after_round)
  );

  assign absorbs = valid_i && ready_o;
  assign squeezes = is_squeezing_q && !is_permuting_o && (!valid_o || ready_i);
  assign fills_block = absorbs && (is_tail_i || is_last_lane_q);
  assign will_add_block = (fills_block || (!ready_o && !adds_block_q)) && (!is_permuting_o || is_last_round_q);
  assign will_permute = adds_block_q || (squeezes && is_last_lane_q) || (is_permuting_o && !is_last_round_q);
  assign clears_block = clear_i || adds_block_q;

  for (genvar n = 0; n < 25; n++) begin : gen_lane
    lane_t next_lane;

    if (n < LargestRate) begin : gen_rate
      lane_t block_lane_q;

      // The lane is written until a valid one has come and the index has moved on.
      always_ff @(posedge clk_i) begin
        if (ready_o && lane_index_q == 5'(n)) block_lane_q <= lane_i;
        if (absorbs && is_tail_i && last_lane_i == 5'(n)) block_lane_q[63] <= 1'b1;
        if (clears_block) block_lane_q <= '0;
      end

      // Chi, the absorbing and the choice between them have six inputs together, and so share a LUT.
      assign next_lane = is_permuting_o ? state_after_round[n] : state_q[n] ^ block_lane_q;
    end else begin : gen_capacity
      assign next_lane = state_after_round[n];
    end

    always_ff @(posedge clk_i) begin
      if (n < LargestRate ? state_changes_q : is_permuting_o) state_q[n] <= next_lane;
      if (clear_i) state_q[n] <= '0;
    end
  end

  // The indices beyond the rate repeat its last lanes, which keeps the multiplexer small.
  lane_t readable_lanes[32];
  always_comb begin
    for (int n = 0; n < 32; n++) begin
      if (n < 16) readable_lanes[n] = state_q[n];
      else if (n % 8 < 4 && LargestRate > 17) readable_lanes[n] = state_q[16+n%4];
      else readable_lanes[n] = state_q[LargestRate-1];
    end
  end

  always_ff @(posedge clk_i) begin
    if (ready_i) valid_o <= 1'b0;
    if (squeezes) valid_o <= 1'b1;
    if (!valid_o || ready_i) lane_o <= readable_lanes[lane_index_q];

    if (absorbs || squeezes) begin
      lane_index_q <= lane_index_q + 1;
      is_last_lane_q <= lane_index_q + 5'd1 == last_lane_i;
    end
    if (absorbs && is_tail_i) has_tail_q <= 1'b1;

    // No lane moves in the cycle after a block's last, so the index has time to return.
    if (!ready_o || (is_squeezing_q && is_permuting_o)) begin
      lane_index_q <= '0;
      is_last_lane_q <= 1'b0;
    end

    if (fills_block) ready_o <= 1'b0;
    if (adds_block_q) begin
      ready_o <= 1'b1;
      is_squeezing_q <= has_tail_q;
    end

    adds_block_q <= will_add_block;
    is_permuting_o <= will_permute;
    state_changes_q <= will_add_block || will_permute;
    if (is_permuting_o) round_q <= is_last_round_q ? '0 : round_q + 1;
    is_last_round_q <= round_q == 5'(Rounds - 2);

    if (clear_i) begin
      valid_o <= 1'b0;
      lane_o <= '0;
      lane_index_q <= '0;
      is_last_lane_q <= 1'b0;
      has_tail_q <= 1'b0;
      ready_o <= 1'b1;
      is_squeezing_q <= 1'b0;
      adds_block_q <= 1'b0;
      is_permuting_o <= 1'b0;
      state_changes_q <= 1'b0;
      round_q <= '0;
      is_last_round_q <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(!clear_i)
  `PQCHA_ASSERT_HANDSHAKE(absorbed, valid_i, ready_o, {lane_i, is_tail_i})
  `PQCHA_ASSERT_HANDSHAKE(squeezed, valid_o, ready_i, lane_o)
  `PQCHA_ASSERT(nothing_follows_the_tail, valid_i |-> !has_tail_q)
  `PQCHA_ASSERT_RANGE(lane_index, absorbs || squeezes, lane_index_q, 0, int'(last_lane_i))
  `PQCHA_ASSERT_RANGE(last_lane, absorbs || squeezes, last_lane_i, 0, LargestRate - 1)
endmodule
