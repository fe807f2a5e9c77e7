/// Compress_d of a coefficient, four cycles later, in the top d of 12 bits (FIPS 203, section 4.2.1).
///
/// It finds twelve bits of the fraction x / q exactly, from the quotients and remainders of the two halves
/// of x, and rounds those. With d = 12 it gives x itself.
module compressor
  import ring_pkg::*;
(
    input  logic         clk_i,
    input  coeff_t       x_i,
    input  logic   [3:0] d_i,   // 1, 4, 5, 10, 11 or 12
    output coeff_t       y_o    // the bits below the top d are undefined
);
  typedef struct packed {coeff_t quotient, remainder;} part_t;

  /// n 2^shift 2^12 over q.
  function automatic part_t [63:0] parts(int shift);
    part_t [63:0] entries;
    for (int n = 0; n < 64; n++) entries[n] = {12'((n << shift << 12) / Q), 12'((n << shift << 12) % Q)};
    return entries;
  endfunction

  /// What the remainders lack to a whole q.
  function automatic part_t [63:0] lacking(part_t [63:0] entries);
    for (int n = 0; n < 64; n++) entries[n].remainder = 12'(Q) - entries[n].remainder;
    return entries;
  endfunction

  localparam part_t [63:0] Highs = parts(6), Lows = lacking(parts(0));

  part_t high, low;
  coeff_t x_q, high_q, low_q, fraction_q, half_q;
  logic [3:0] first_d_q, d_q;
  logic carry_q;

  assign {high, low} = {Highs[x_q[11:6]], Lows[x_q[5:0]]};

  always_ff @(posedge clk_i) begin
    // A synthesis may move the tables in front of this register, so no logic stands there.
    {x_q, first_d_q} <= {x_i, d_i};
    {high_q, low_q, carry_q} <= first_d_q == 12 ? {x_q, 13'd0}
        : {high.quotient, low.quotient, high.remainder >= low.remainder};
    d_q <= first_d_q;
    fraction_q <= high_q + low_q + 12'(carry_q);
    half_q <= {1'b0, d_q == 1, 2'd0, d_q == 4, d_q == 5, 4'd0, d_q == 10, d_q == 11};
    y_o <= fraction_q + half_q;
  end
endmodule
