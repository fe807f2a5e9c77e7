/// One butterfly of the NTT or of its inverse (FIPS 203, Algorithms 9 and 10).
///
/// All arithmetic is modulo q = 3329. The forward butterfly gives a + zb and a - zb, where z is the
/// twiddle factor zeta. The inverse one gives (a + b) / 2 and z (a - b), where z is 1 / (2 zeta). It so
/// halves both results, and the seven layers together make the standard's final division by 128.
///
/// Latency: `ButterflyLatency`, which is six cycles. Rate: one butterfly a cycle.
module pqcha_butterfly
  import pqcha_poly_pkg::*;
#(
    parameter bit Inverse = 0
) (
    input  logic   clk_i,
    input  logic   rst_ni,
    input  coeff_t a_i,
    input  coeff_t b_i,
    input  coeff_t z_i,
    output coeff_t a_o,
    output coeff_t b_o
);
  // The additions take one cycle, and the modular product takes the rest: two for the two registers of
  // a DSP, and three for the reduction.
  localparam int MultiplyLatency = ButterflyLatency - 1;

  logic [23:0] early_product_q, product_q;
  coeff_t reduced_product;

  always_ff @(posedge clk_i) product_q <= early_product_q;

  pqcha_reducer reducer (
      .clk_i,
      .x_i(product_q),
      .x_o(reduced_product)
  );

  if (Inverse) begin : gen_inverse
    coeff_t sum_q, difference_q, z_q;

    always_ff @(posedge clk_i) begin
      sum_q <= add(a_i, b_i);
      difference_q <= subtract(a_i, b_i);
      z_q <= z_i;
      early_product_q <= difference_q * z_q;
    end

    pqcha_delay #(
        .Bits(12),
        .Cycles(MultiplyLatency)
    ) sum_delay (
        .clk_i,
        .rst_ni,
        .data_i(halve(sum_q)),
        .data_o(a_o)
    );

    assign b_o = reduced_product;
  end else begin : gen_forward
    coeff_t delayed_a;

    pqcha_delay #(
        .Bits(12),
        .Cycles(MultiplyLatency)
    ) a_delay (
        .clk_i,
        .rst_ni,
        .data_i(a_i),
        .data_o(delayed_a)
    );

    always_ff @(posedge clk_i) begin
      early_product_q <= b_i * z_i;
      a_o <= add(delayed_a, reduced_product);
      b_o <= subtract(delayed_a, reduced_product);
    end
  end
endmodule
