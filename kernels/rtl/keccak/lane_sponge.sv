/// A sponge that takes and gives a lane a cycle, and has no buffer beside its state (FIPS 202, section 4).
///
/// A message is its whole lanes, then a tail with the remaining bytes and the suffix, and then a closing
/// lane with the padding's last bit. After that it gives lanes until it is cleared.
module lane_sponge
  import keccak_pkg::*;
(
    input  logic       clk_i,
    input  logic       clear_i,
    input  logic [4:0] last_lane_i,   // of the rate: 8, 16 or 20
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
  localparam int Rate = 21;

  state_t state_q, permuted;
  logic [4:0] round_q, lane_q;
  logic is_squeezing_q, absorbing, giving;

  keccak_round round (.state_i(state_q), .round_i(round_q), .state_o(permuted));

  assign ready_o = !is_permuting_o;
  assign absorbing = valid_i && ready_o;
  assign giving = is_squeezing_q && !is_permuting_o && (!valid_o || ready_i);

  // Chi, the absorbing and the choice between them have six inputs, and so share a LUT.
  for (genvar n = 0; n < 25; n++) begin : gen_lane
    always_ff @(posedge clk_i) begin
      if (clear_i) state_q[n] <= '0;
      else if (is_permuting_o || (n < Rate && valid_i && lane_q == 5'(n)))
        state_q[n] <= is_permuting_o || n >= Rate ? permuted[n] : state_q[n] ^ lane_i;
    end
  end

  // The indices beyond the rate repeat its last lanes, which keeps the multiplexer small.
  lane_t lanes[32];
  always_comb for (int n = 0; n < 32; n++) lanes[n] = state_q[n<16 ? n : n%8<4 ? 16+n%4 : Rate-1];

  always_ff @(posedge clk_i) begin
    if (ready_i) valid_o <= 1'b0;
    if (giving) {valid_o, lane_o} <= {1'b1, lanes[lane_q]};
    if (absorbing && is_closing_i) is_squeezing_q <= 1'b1;

    if (absorbing && is_tail_i) lane_q <= last_lane_i;
    else if ((absorbing || giving) && lane_q == last_lane_i) {is_permuting_o, lane_q} <= {1'b1, 5'd0};
    else if (absorbing || giving) lane_q <= lane_q + 1;

    if (is_permuting_o) round_q <= round_q + 1;
    if (round_q == 5'(Rounds - 1)) {is_permuting_o, round_q} <= '0;
    if (clear_i) {valid_o, lane_o, is_squeezing_q, is_permuting_o, round_q, lane_q} <= '0;
  end
endmodule
