`include "pqcha_assert.svh"

/// Expands a short seed with SHAKE (FIPS 202, section 6.2). It absorbs the whole seed in one cycle, and sends
/// each block from a buffer while it already permutes again.
///
/// Its user says when to begin a seed, when to send a block, and when to permute for a further one. All three
/// may be asked for in the cycle in which `has_block_o` rises, and then no cycle is lost between permutations.
///
/// Latency: 25 cycles from `start_i` to `has_block_o`, 24 from `resume_i`, and three from `send_i` to the
/// first group. Rate: one group a cycle, with no back-pressure.
module pqcha_seed_sponge
  import pqcha_keccak_pkg::*;
#(
    parameter  int Rate      = 21,  // In lanes: 21 for SHAKE128, and 17 for SHAKE256.
    parameter  int SeedLanes = 4,
    parameter  int GroupBits = 64,  // A divisor of the block's bits.
    localparam int Groups    = 64 * Rate / GroupBits
) (
    input  logic clk_i,
    input  logic rst_ni,
    output logic is_permuting_o,
    output logic is_idle_o,       // It does not permute, has no block, and sends nothing.

    // A start gives up the current seed. It takes the new one in the next cycle.
    input logic                  start_i,
    input lane_t [SeedLanes-1:0] seed_i,   // Zero during a reset, which then clears the state.
    input lane_t                 tail_i,   // The bytes behind the seed, and then the suffix.

    input  logic                      resume_i,      // Permutes again. The last block has been sent, or is now.
    output logic                      has_block_o,   // A block waits, and the buffer is free.
    input  logic                      send_i,
    input  logic [$clog2(Groups)-1:0] last_group_i,  // With `send_i`: the groups up to this one are sent.
    input  logic                      stop_i,        // No further group of the buffer is sent.

    output logic                 valid_o,
    output logic [GroupBits-1:0] group_o
);
  state_t state_q, padded_seed, state_after_round;
  logic [4:0] round_q;
  logic has_started_q, block_waits_q, is_last_round_q, will_permute;

  // These reach every bit of the block or of the state, so they are worked out a cycle ahead.
  logic loads_q, state_changes_q, copies_q;

  pqcha_keccak_round round (
      .state_i(state_q),
      .round_i(round_q),
      .state_o(state_after_round)
  );

  always_comb begin
    padded_seed = '0;
    padded_seed[SeedLanes:0] = {tail_i, seed_i};
    padded_seed[Rate-1][63] = 1'b1;
  end

  assign will_permute = !start_i && (has_started_q || resume_i || (is_permuting_o && !is_last_round_q));

  always_ff @(posedge clk_i) begin
    if (state_changes_q) state_q <= loads_q ? padded_seed : state_after_round;

    has_started_q <= start_i;
    loads_q <= start_i;
    is_permuting_o <= will_permute;
    state_changes_q <= start_i || will_permute;

    round_q <= is_permuting_o && !is_last_round_q ? round_q + 1 : '0;
    is_last_round_q <= round_q == 5'(Rounds - 2);
    if (round_q == 5'(Rounds - 2)) block_waits_q <= 1'b1;
    if (send_i) block_waits_q <= 1'b0;

    if (start_i || !rst_ni) begin
      round_q <= '0;
      is_last_round_q <= 1'b0;
      block_waits_q <= 1'b0;
    end
    if (!rst_ni) begin
      has_started_q <= 1'b0;
      loads_q <= 1'b1;
      is_permuting_o <= 1'b0;
      state_changes_q <= 1'b1;
    end
  end

  // The buffer.
  logic [Groups-1:0][GroupBits-1:0] block_q;
  logic [$clog2(Groups)-1:0] group_index_q, last_group_q;
  logic is_sending_q;

  assign has_block_o = block_waits_q && !is_sending_q;
  assign is_idle_o = !(has_started_q || is_permuting_o || block_waits_q || copies_q || is_sending_q || valid_o);

  always_ff @(posedge clk_i) begin
    copies_q <= send_i;
    if (send_i) last_group_q <= last_group_i;
    if (copies_q) block_q <= state_q[Rate-1:0];

    valid_o <= is_sending_q;
    group_o <= block_q[group_index_q];
    if (is_sending_q) group_index_q <= group_index_q + 1;
    if (group_index_q == last_group_q || stop_i) begin
      is_sending_q <= 1'b0;
      group_index_q <= '0;
    end
    if (copies_q && !stop_i) is_sending_q <= 1'b1;
    if (stop_i) valid_o <= 1'b0;

    if (!rst_ni) begin
      copies_q <= 1'b0;
      block_q <= '0;
      is_sending_q <= 1'b0;
      group_index_q <= '0;
      valid_o <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(only_a_finished_block_is_sent, send_i |-> has_block_o)
  `PQCHA_ASSERT(resumes_only_behind_a_block, resume_i |-> send_i || !(has_started_q || is_permuting_o || block_waits_q))
  `PQCHA_ASSERT_RANGE(last_group, send_i, last_group_i, 0, Groups - 1)
endmodule
