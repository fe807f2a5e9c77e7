/// Absorbs blocks in 24 cycles each, and then gives lanes until it is cleared (FIPS 202, section 4).
module sponge
  import keccak_pkg::*;
(
    input logic clk_i,
    input logic clear_i,  // needed before the first block of each message
    input logic [4:0] rate_i,

    input  logic         block_valid_i,
    output logic         block_ready_o,
    input  lane_t [20:0] block_i,
    input  logic         block_last_i,

    output logic  lane_valid_o,
    input  logic  lane_ready_i,
    output lane_t lane_o
);
  state_t state_q, state_d;
  logic [4:0] round_q, lane_q;
  logic squeezing_q, absorbing, ends_block;

  assign block_ready_o = round_q == 0 && !squeezing_q;
  assign absorbing = block_valid_i && block_ready_o;
  assign lane_valid_o = round_q == 0 && squeezing_q;
  assign lane_o = state_q[lane_q];
  assign ends_block = lane_valid_o && lane_ready_i && lane_q == rate_i - 1;

  // A block goes in with the first round, and so costs no cycle of its own.
  keccak_round round (
      .state_i(state_q ^ (absorbing ? state_t'(block_i) : '0)), .round_i(round_q), .state_o(state_d)
  );

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      {state_q, round_q, lane_q, squeezing_q} <= '0;
    end else begin
      if (absorbing || ends_block || round_q != 0) begin
        state_q <= state_d;
        round_q <= round_q == 5'(Rounds - 1) ? '0 : round_q + 1;
      end
      if (absorbing) squeezing_q <= block_last_i;
      if (lane_valid_o && lane_ready_i) lane_q <= ends_block ? '0 : lane_q + 1;
    end
  end
endmodule
