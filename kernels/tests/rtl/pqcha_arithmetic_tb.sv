/// Checks the reducer, both butterflies and the product of pairs against integer arithmetic.
module pqcha_arithmetic_tb
  import pqcha_poly_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);
  localparam int Half = 1665;  // The inverse of 2 modulo q.

  logic [26:0] wide;
  coeff_t a, b, z, gamma, reduced;
  coeff_t [1:0] forward, inverse;
  pair_t x, y, sum;
  logic is_first;

  pqcha_reducer #(.Bits(27)) reducer (
      .clk_i,
      .x_i(wide),
      .x_o(reduced)
  );

  pqcha_butterfly forward_butterfly (
      .clk_i,
      .rst_ni(1'b1),
      .a_i(a),
      .b_i(b),
      .z_i(z),
      .a_o(forward[0]),
      .b_o(forward[1])
  );

  pqcha_butterfly #(.Inverse(1)) inverse_butterfly (
      .clk_i,
      .rst_ni(1'b1),
      .a_i(a),
      .b_i(b),
      .z_i(z),
      .a_o(inverse[0]),
      .b_o(inverse[1])
  );

  pqcha_pair_product product (
      .clk_i,
      .rst_ni(1'b1),
      .is_first_i(is_first),
      .a_i(x),
      .b_i(y),
      .gamma_i(gamma),
      .sum_o(sum)
  );

  /// Draws a number below `bound`. Half of the time it is the smallest or the largest.
  function automatic coeff_t draw(int bound);
    case ($urandom % 4)
      0:       return '0;
      1:       return 12'(bound - 1);
      default: return 12'($urandom % bound);
    endcase
  endfunction

  initial begin
    done_o = 0;
    for (int n = 0; n < 20000; n++) begin
      automatic longint even = 0;
      automatic longint odd = 0;
      wide = n < 27 ? '1 >> n : 27'($urandom);
      a = draw(Q);
      b = draw(Q);
      z = draw(Q);
      gamma = draw(Q);
      for (int term = 0; term <= n % 4; term++) begin
        is_first = term == 0;
        x = {draw(4096), draw(4096)};
        y = {draw(Q), draw(Q)};
        even += longint'(x[0]) * y[0] + longint'(x[1]) * y[1] * gamma;
        odd += longint'(x[0]) * y[1] + longint'(x[1]) * y[0];
        @(negedge clk_i);
      end
      repeat (10) @(negedge clk_i);

      assert (int'(reduced) == int'(wide) % Q);
      assert (int'(forward[0]) == (int'(a) + int'(z) * b) % Q);
      assert (int'(forward[1]) == (int'(a) + (Q - int'(z)) * b) % Q);
      assert (int'(inverse[0]) == (int'(a) + int'(b)) * Half % Q);
      assert (int'(inverse[1]) == (int'(a) + Q - int'(b)) * z % Q);
      assert (sum[0] == 12'(even % 3329));
      assert (sum[1] == 12'(odd % 3329));
    end
    done_o = 1;
  end
endmodule
