`include "pqcha_assert.svh"

/// Samples the challenge c from SHAKE256 (FIPS 204, Algorithm 29), and keeps it until it is read.
///
/// A coefficient is a field of two bits, which is 1 minus its value. Reading puts zeros in its place, and so does
/// a sweep after each reset.
///
/// Latency: two cycles for a candidate that is accepted, and one for any other. Rate: it gives one group a cycle,
/// in the cycle after `read_i`.
module pqcha_mldsa_ball_sampler
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes = 4
) (
    input logic       clk_i,
    input logic       rst_ni,
    input logic       wipe_i,  // From pqcha_wiper.
    input logic [5:0] tau_i,

    // The first word has the signs. What is left of the last is dropped.
    input  logic  valid_i,
    output logic  ready_o,
    input  word_t word_i,
    output logic  done_o,   // High for one cycle.

    output logic                  is_full_o,
    input  logic                  read_i,
    output logic [Lanes-1:0][1:0] fields_o
);
  localparam logic [1:0] Zero = 2'd1;

  typedef enum logic [2:0] {
    Sweeping,
    TakingSigns,
    Trying,       // If the candidate j is accepted, c[j] gets the next sign.
    Moving,       // c[i] gets what c[j] was.
    Full
  } state_e;

  state_e state_q;
  word_t signs_q, candidates_q;
  logic [7:0] has_candidates_q;
  logic [7:0] i_q, position_q, candidate, address;
  logic [1:0] moved_q, written;
  logic is_same_place_q, accepts, is_clearing, writes;

  assign candidate = candidates_q[7:0];
  assign accepts = state_q == Trying && has_candidates_q[0] && candidate <= i_q;
  assign ready_o = state_q == TakingSigns || (state_q == Trying && !has_candidates_q[0]);
  assign is_full_o = state_q == Full;
  assign is_clearing = state_q == Sweeping || (is_full_o && read_i);

  assign address = state_q == Trying ? candidate : state_q == Moving ? i_q : position_q;
  assign written = state_q == Trying ? {signs_q[0], 1'b0} : state_q == Moving ? moved_q : Zero;
  assign writes = accepts || (state_q == Moving && !is_same_place_q);

  logic [Lanes-1:0][1:0] fields;
  logic [1:0] addressed_field;

  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    logic [1:0] fields_q[256/Lanes];
    logic [7-$clog2(Lanes):0] row;

    assign row = address[7:$clog2(Lanes)];
    assign fields[n] = fields_q[row];

    always_ff @(posedge clk_i) begin
      if (is_clearing || (writes && int'(address) % Lanes == n)) fields_q[row] <= written;
    end
  end

  assign addressed_field = fields[int'(address)%Lanes];

  always_ff @(posedge clk_i) begin
    fields_o <= fields;
    moved_q <= addressed_field;
    is_same_place_q <= candidate == i_q;
    done_o <= state_q == Moving && i_q == '1;
    if (is_clearing) position_q <= position_q + 8'(Lanes);

    case (state_q)
      TakingSigns: begin
        signs_q <= word_i;
        has_candidates_q <= '0;
        i_q <= -8'(tau_i);
        if (valid_i) state_q <= Trying;
      end

      Trying: begin
        candidates_q <= ready_o ? word_i : candidates_q >> 8;
        has_candidates_q <= ready_o && valid_i ? '1 : has_candidates_q >> 1;
        if (accepts) state_q <= Moving;
      end

      Moving: begin
        signs_q <= signs_q >> 1;
        i_q <= i_q + 1;
        state_q <= i_q == '1 ? Full : Trying;
      end

      default: if (is_clearing && position_q == 8'(256 - Lanes)) state_q <= TakingSigns;
    endcase

    if (!rst_ni && !wipe_i) position_q <= '0;
    if (!rst_ni) begin
      state_q <= Sweeping;
      done_o <= 1'b0;
      signs_q <= '0;
      candidates_q <= '0;
      has_candidates_q <= '0;
      i_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(only_a_whole_challenge_is_read, read_i |-> is_full_o)
endmodule
