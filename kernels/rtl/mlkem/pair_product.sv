/// A sum of products of pairs modulo X^2 - gamma, a term a cycle (FIPS 203, Algorithm 12).
///
/// Karatsuba's three products are summed as they are, and only the sums are reduced. The result comes 11
/// cycles after the last of at most five terms. The coefficients of a may reach 4095.
module pair_product
  import ring_pkg::*;
(
    input  logic   clk_i,
    input  logic   rst_ni,
    input  logic   is_first_i,
    input  pair_t  a_i,
    input  pair_t  b_i,
    input  coeff_t gamma_i,     // 6 cycles after the last term
    output pair_t  sum_o
);
  pair_t a_q, b_q;
  logic [12:0] a_sum_q, b_sum_q;
  logic [23:0] low_q, high_q, turned_q;
  logic [25:0] both_q;
  logic [26:0] lows_q, highs_q, boths_q, lows, even_q, odd_q;
  logic is_first;
  coeff_t highs, odd;

  delay #(.Cycles(2)) to_sum (.clk_i, .rst_ni, .data_i(is_first_i), .data_o(is_first));

  always_ff @(posedge clk_i) begin
    {a_q, b_q} <= {a_i, b_i};
    a_sum_q <= 13'(a_i[0]) + 13'(a_i[1]);
    b_sum_q <= 13'(b_i[0]) + 13'(b_i[1]);

    low_q <= a_q[0] * b_q[0];
    high_q <= a_q[1] * b_q[1];
    both_q <= a_sum_q * b_sum_q;

    // The third may wrap: the difference below does not.
    lows_q <= (is_first ? '0 : lows_q) + 27'(low_q);
    highs_q <= (is_first ? '0 : highs_q) + 27'(high_q);
    boths_q <= (is_first ? '0 : boths_q) + 27'(both_q);

    odd_q <= boths_q - lows_q - highs_q;
    turned_q <= highs * gamma_i;
    even_q <= lows + 27'(turned_q);
  end

  reducer #(.Bits(27)) reduce_highs (.clk_i, .x_i(highs_q), .x_o(highs));
  reducer #(.Bits(27)) reduce_even (.clk_i, .x_i(even_q), .x_o(sum_o[0]));
  reducer #(.Bits(27)) reduce_odd (.clk_i, .x_i(odd_q), .x_o(odd));
  delay #(.Bits(27), .Cycles(4)) wait_for_highs (.clk_i, .rst_ni, .data_i(lows_q), .data_o(lows));
  delay #(.Bits(12), .Cycles(4)) wait_for_even (.clk_i, .rst_ni, .data_i(odd), .data_o(sum_o[1]));
endmodule
