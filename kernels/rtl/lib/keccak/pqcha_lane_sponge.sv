`include "pqcha_assert.svh"

/// A sponge that absorbs and squeezes lane by lane, and has no buffer beside its state (FIPS 202, section 4).
///
/// A message comes as its whole lanes, then a tail with the remaining bytes and the suffix, and then a
/// closing lane with the last bit of the padding. After that the sponge gives lanes until it is cleared.
///
/// Latency: 24 cycles for each permutation, in which no lane moves. Rate: otherwise one lane a cycle.
module pqcha_lane_sponge
  import pqcha_keccak_pkg::*;
(
    input  logic       clk_i,
    input  logic       clear_i,         // Needed before each message.
    input  logic [4:0] last_lane_i,     // The rate in lanes, less one: 8, 16 or 20.
    output logic       is_permuting_o,

    input  logic  valid_i,
    output logic  ready_o,
    input  lane_t lane_i,
    input  logic  is_tail_i,
    input  logic  is_closing_i,

    output logic  valid_o,
    input  logic  ready_i,
    output lane_t lane_o
);
  state_t state_q, state_after_round;
  logic [4:0] round_q, lane_index_q;
  logic is_squeezing_q, absorbs, squeezes;

  pqcha_keccak_round round (
      .state_i(state_q),
      .round_i(round_q),
      .state_o(state_after_round)
  );

  assign ready_o = !is_permuting_o;
  assign absorbs = valid_i && ready_o;
  assign squeezes = is_squeezing_q && !is_permuting_o && (!valid_o || ready_i);

  // Chi, the absorbing and the choice between them have six inputs together, and so share a LUT.
  for (genvar n = 0; n < 25; n++) begin : gen_lane
    always_ff @(posedge clk_i) begin
      if (clear_i) begin
        state_q[n] <= '0;
      end else if (is_permuting_o || (n < MaxRate && valid_i && lane_index_q == 5'(n))) begin
        state_q[n] <= is_permuting_o || n >= MaxRate ? state_after_round[n] : state_q[n] ^ lane_i;
      end
    end
  end

  // The indices beyond the rate repeat its last lanes, which keeps the multiplexer small.
  lane_t readable_lanes[32];
  always_comb begin
    for (int n = 0; n < 32; n++) begin
      if (n < 16) readable_lanes[n] = state_q[n];
      else if (n % 8 < 4) readable_lanes[n] = state_q[16+n%4];
      else readable_lanes[n] = state_q[MaxRate-1];
    end
  end

  always_ff @(posedge clk_i) begin
    if (ready_i) valid_o <= 1'b0;
    if (squeezes) begin
      valid_o <= 1'b1;
      lane_o <= readable_lanes[lane_index_q];
    end
    if (absorbs && is_closing_i) is_squeezing_q <= 1'b1;

    if (absorbs && is_tail_i) begin
      // The padding between the tail and the closing lane is zero, and need not be absorbed.
      lane_index_q <= last_lane_i;
    end else if ((absorbs || squeezes) && lane_index_q == last_lane_i) begin
      is_permuting_o <= 1'b1;
      lane_index_q <= '0;
    end else if (absorbs || squeezes) begin
      lane_index_q <= lane_index_q + 1;
    end

    if (is_permuting_o) round_q <= round_q + 1;
    if (round_q == 5'(Rounds - 1)) begin
      is_permuting_o <= 1'b0;
      round_q <= '0;
    end

    if (clear_i) begin
      valid_o <= 1'b0;
      lane_o <= '0;
      is_squeezing_q <= 1'b0;
      is_permuting_o <= 1'b0;
      round_q <= '0;
      lane_index_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(!clear_i)
  `PQCHA_ASSERT_HANDSHAKE(absorbed, valid_i, ready_o, {lane_i, is_tail_i, is_closing_i})
  `PQCHA_ASSERT_HANDSHAKE(squeezed, valid_o, ready_i, lane_o)
  `PQCHA_ASSERT(nothing_follows_the_closing_lane, valid_i |-> !is_squeezing_q)
  `PQCHA_ASSERT_RANGE(lane_index, absorbs || squeezes, lane_index_q, 0, int'(last_lane_i))
  `PQCHA_ASSERT_RANGE(last_lane, absorbs || squeezes, last_lane_i, 0, MaxRate - 1)
endmodule
