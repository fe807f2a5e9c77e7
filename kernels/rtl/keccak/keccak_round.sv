/// One round of Keccak-f[1600], with no register (FIPS 202, section 3.3).
module keccak_round
  import keccak_pkg::*;
(
    input  state_t       state_i,
    input  logic   [4:0] round_i,
    output state_t       state_o
);
  lane_t parity[5], moved[25], constant;

  always_comb begin
    constant = '0;
    for (int j = 0; j < 7; j++) constant[2**j-1] = RoundBits[round_i][j];
  end

  for (genvar x = 0; x < 5; x++) begin : gen_column
    lane_t theta;
    assign parity[x] = state_i[x] ^ state_i[x+5] ^ state_i[x+10] ^ state_i[x+15] ^ state_i[x+20];
    assign theta = parity[(x+4)%5] ^ rotate(parity[(x+1)%5], 1);

    for (genvar y = 0; y < 5; y++) begin : gen_lane
      localparam int Lane = x + 5 * y;
      // Theta, rho and pi; then chi and iota.
      assign moved[y+5*((2*x+3*y)%5)] = rotate(state_i[Lane] ^ theta, int'(RhoOffsets[Lane]));
      assign state_o[Lane] = moved[Lane] ^ (~moved[(x+1)%5+5*y] & moved[(x+2)%5+5*y])
          ^ (Lane == 0 ? constant : '0);
    end
  end
endmodule
