/// One butterfly, six cycles later (FIPS 203, Algorithms 9 and 10).
///
/// Forward it gives a + zb and a - zb. The inverse gives (a + b) / 2 and z (a - b).
module butterfly
  import ring_pkg::*;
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
  logic [23:0] multiplied_q, product_q;  // the two registers of a DSP
  coeff_t reduced;

  always_ff @(posedge clk_i) product_q <= multiplied_q;
  reducer reduce (.clk_i, .x_i(product_q), .x_o(reduced));

  if (Inverse) begin : gen_inverse
    coeff_t sum_q, difference_q, z_q;
    always_ff @(posedge clk_i) begin
      {sum_q, difference_q, z_q} <= {add(a_i, b_i), subtract(a_i, b_i), z_i};
      multiplied_q <= difference_q * z_q;
    end
    delay #(.Bits(12), .Cycles(5)) wait_for_b (.clk_i, .rst_ni, .data_i(halve(sum_q)), .data_o(a_o));
    assign b_o = reduced;
  end else begin : gen_forward
    coeff_t a;
    delay #(.Bits(12), .Cycles(5)) wait_for_b (.clk_i, .rst_ni, .data_i(a_i), .data_o(a));
    always_ff @(posedge clk_i) begin
      multiplied_q <= b_i * z_i;
      {a_o, b_o} <= {add(a, reduced), subtract(a, reduced)};
    end
  end
endmodule
