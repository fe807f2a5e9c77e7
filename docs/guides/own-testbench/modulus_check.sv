/// The modulus check of FIPS 203, 7.2: it tells whether a key has a coefficient of q or more.
///
/// Latency: one cycle from a key's last beat to its verdict. Rate: sixteen coefficients a cycle.
module modulus_check (
    input  logic         clk_i,
    input  logic         valid_i,
    input  logic         first_i,     // This beat is the first of a key.
    input  logic [191:0] beat_i,      // 24 bytes of the key, the first in the lowest bits.
    output logic         is_refused_o
);
  localparam logic [11:0] Q = 12'd3329;

  logic [15:0] is_too_large;

  always_comb begin
    for (int lane = 0; lane < 16; lane++) is_too_large[lane] = beat_i[12*lane+:12] >= Q;
  end

  always_ff @(posedge clk_i) begin
    if (valid_i) is_refused_o <= (is_refused_o && !first_i) || is_too_large != 0;
  end
endmodule
