/// Compress_d of a coefficient, in the top d of 12 bits (FIPS 203, section 4.2.1).
///
/// It finds twelve bits of the fraction x / q exactly, from the quotients and remainders of the two halves
/// of x, and rounds those. With d = 12 it gives x itself.
///
/// Latency: four cycles. Rate: one coefficient a cycle.
module pqcha_mlkem_compressor
  import pqcha_poly_pkg::*;
(
    input  logic       clk_i,
    input  coeff_t     x_i,
    input  logic [3:0] d_i,    // 1, 4, 5, 10, 11 or 12.
    output coeff_t     y_o     // The bits below the top d are undefined.
);
  typedef struct packed {
    coeff_t quotient;
    coeff_t remainder;
  } division_t;

  /// Computes a table whose entry n is the division of n 2^shift 2^12 by q.
  function automatic division_t [63:0] divisions(int shift);
    division_t [63:0] entries;
    for (int n = 0; n < 64; n++) begin
      entries[n].quotient = 12'((n << shift << 12) / Q);
      entries[n].remainder = 12'((n << shift << 12) % Q);
    end
    return entries;
  endfunction

  /// Replaces each remainder r by q - r. One comparison then tells whether two remainders add up to q.
  function automatic division_t [63:0] complemented(division_t [63:0] entries);
    for (int n = 0; n < 64; n++) entries[n].remainder = 12'(Q) - entries[n].remainder;
    return entries;
  endfunction

  localparam division_t [63:0] HighHalves = divisions(6);
  localparam division_t [63:0] LowHalves = complemented(divisions(0));

  division_t high, low;
  coeff_t x_q, high_quotient_q, low_quotient_q, fraction_q, half_q;
  logic [3:0] first_d_q, second_d_q;
  logic carry_q;

  assign high = HighHalves[x_q[11:6]];
  assign low = LowHalves[x_q[5:0]];

  always_ff @(posedge clk_i) begin
    // Cycle 1. A synthesis may move the tables in front of this register, so no logic stands here.
    x_q <= x_i;
    first_d_q <= d_i;

    // Cycle 2.
    high_quotient_q <= first_d_q == 12 ? x_q : high.quotient;
    low_quotient_q <= first_d_q == 12 ? '0 : low.quotient;
    carry_q <= first_d_q == 12 ? 1'b0 : high.remainder >= low.remainder;
    second_d_q <= first_d_q;

    // Cycle 3. The half that rounds is the bit just below the top d.
    fraction_q <= high_quotient_q + low_quotient_q + 12'(carry_q);
    half_q <= '0;
    half_q[11-1] <= second_d_q == 1;
    half_q[11-4] <= second_d_q == 4;
    half_q[11-5] <= second_d_q == 5;
    half_q[11-10] <= second_d_q == 10;
    half_q[11-11] <= second_d_q == 11;

    // Cycle 4.
    y_o <= fraction_q + half_q;
  end
endmodule
