/// A sum of at most five products of pairs, modulo X^2 - gamma (FIPS 203, Algorithm 12).
///
/// Karatsuba's three products are accumulated as they are, and only their sums are reduced. The
/// coefficients of a may be as large as 4095. During a reset each term begins a new sum, so zeros at `b_i`
/// clear all sums.
///
/// Latency: ProductLatency, which is 11 cycles, from the last term. Rate: one term a cycle.
module pqcha_pair_product
  import pqcha_poly_pkg::*;
(
    input  logic   clk_i,
    input  logic   rst_ni,
    input  logic   is_first_i,  // This term begins a new sum.
    input  pair_t  a_i,
    input  pair_t  b_i,
    input  coeff_t gamma_i,     // Taken six cycles after the last term.
    output pair_t  sum_o
);
  // Karatsuba's products are low = a0 b0, high = a1 b1, and middle = (a0 + a1) (b0 + b1). The even
  // coefficient of the result is low + gamma high, and the odd one is middle - low - high.
  pair_t a_q, b_q;
  logic [12:0] a_sum_q, b_sum_q;
  logic [23:0] low_q, high_q, gamma_high_q;
  logic [25:0] middle_q;
  logic [26:0] low_sum_q, high_sum_q, middle_sum_q, delayed_low_sum;
  logic [26:0] even_q, odd_q;
  logic continues_sums;
  coeff_t reduced_high_sum, reduced_odd;

  pqcha_delay #(.Cycles(2)) continuation_delay (
      .clk_i,
      .rst_ni,
      .data_i(!is_first_i),
      .data_o(continues_sums)
  );

  always_ff @(posedge clk_i) begin
    // Cycle 1.
    a_q <= a_i;
    b_q <= b_i;
    a_sum_q <= 13'(a_i[0]) + 13'(a_i[1]);
    b_sum_q <= 13'(b_i[0]) + 13'(b_i[1]);

    // Cycle 2.
    low_q <= a_q[0] * b_q[0];
    high_q <= a_q[1] * b_q[1];
    middle_q <= a_sum_q * b_sum_q;

    // Cycle 3. The middle sum may wrap round, but the difference that is taken from it does not.
    low_sum_q <= (continues_sums ? low_sum_q : '0) + 27'(low_q);
    high_sum_q <= (continues_sums ? high_sum_q : '0) + 27'(high_q);
    middle_sum_q <= (continues_sums ? middle_sum_q : '0) + 27'(middle_q);

    // Cycle 4.
    odd_q <= middle_sum_q - low_sum_q - high_sum_q;

    // Cycles 7 and 8, after the high sum has been reduced.
    gamma_high_q <= reduced_high_sum * gamma_i;
    even_q <= delayed_low_sum + 27'(gamma_high_q);
  end

  pqcha_reducer #(.Bits(27)) high_reducer (
      .clk_i,
      .x_i(high_sum_q),
      .x_o(reduced_high_sum)
  );

  pqcha_delay #(
      .Bits(27),
      .Cycles(4)
  ) low_delay (
      .clk_i,
      .rst_ni,
      .data_i(low_sum_q),
      .data_o(delayed_low_sum)
  );

  pqcha_reducer #(.Bits(27)) even_reducer (
      .clk_i,
      .x_i(even_q),
      .x_o(sum_o[0])
  );

  pqcha_reducer #(.Bits(27)) odd_reducer (
      .clk_i,
      .x_i(odd_q),
      .x_o(reduced_odd)
  );

  pqcha_delay #(
      .Bits(12),
      .Cycles(4)
  ) odd_delay (
      .clk_i,
      .rst_ni,
      .data_i(reduced_odd),
      .data_o(sum_o[1])
  );
endmodule
