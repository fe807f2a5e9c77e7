/// One round of Keccak-f[1600] (FIPS 202, section 3.3).
///
/// It is combinational, so a sponge around it does one round a cycle.
module pqcha_keccak_round
  import pqcha_keccak_pkg::*;
(
    input  state_t     state_i,
    input  logic [4:0] round_i,
    output state_t     state_o
);
  lane_t column_parity[5];
  lane_t after_pi[25];
  lane_t round_constant;

  always_comb begin
    round_constant = '0;
    for (int j = 0; j < 7; j++) round_constant[2**j-1] = RoundBits[round_i][j];
  end

  for (genvar x = 0; x < 5; x++) begin : gen_column
    lane_t theta;

    assign column_parity[x] = state_i[x] ^ state_i[x+5] ^ state_i[x+10] ^ state_i[x+15] ^ state_i[x+20];
    assign theta = column_parity[(x+4)%5] ^ rotate_left(column_parity[(x+1)%5], 1);

    for (genvar y = 0; y < 5; y++) begin : gen_lane
      localparam int Lane = x + 5 * y;
      localparam int LaneAfterPi = y + 5 * ((2 * x + 3 * y) % 5);

      // Theta, rho and pi.
      assign after_pi[LaneAfterPi] = rotate_left(state_i[Lane] ^ theta, int'(RhoOffsets[Lane]));

      // Chi and iota.
      assign state_o[Lane] = after_pi[Lane] ^ (~after_pi[(x+1)%5+5*y] & after_pi[(x+2)%5+5*y])
          ^ (Lane == 0 ? round_constant : '0);
    end
  end
endmodule
