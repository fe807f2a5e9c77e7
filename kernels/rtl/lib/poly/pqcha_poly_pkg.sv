/// Arithmetic modulo q, and the constants of the NTT (FIPS 203, sections 2.4 and 4.3).
package pqcha_poly_pkg;
  localparam int Q = 3329;

  typedef logic [11:0] coeff_t;

  /// Coefficients 2n and 2n + 1. They meet the same twiddle factors in every layer of the NTT.
  typedef coeff_t [1:0] pair_t;

  /// Which words of a polynomial a port moves in step i.
  typedef enum int {
    OneWord,     // Word i.
    Neighbours,  // Words 2i and 2i + 1.
    Halves       // Word i of the first half, and word i of the second.
  } access_e;

  /// The cycles from the inputs of a pqcha_butterfly to its outputs.
  localparam int ButterflyLatency = 6;

  /// The cycles from the last term of a pqcha_pair_product to its sum.
  localparam int ProductLatency = 11;

  /// Reduces an x below 2q to one below q.
  function automatic coeff_t reduce_once(logic [12:0] x);
    logic [12:0] x_minus_q = x - 13'(Q);
    return x_minus_q[12] ? x[11:0] : x_minus_q[11:0];
  endfunction

  function automatic coeff_t add(coeff_t a, coeff_t b);
    return reduce_once(13'(a) + 13'(b));
  endfunction

  function automatic coeff_t subtract(coeff_t a, coeff_t b);
    logic [12:0] difference = 13'(a) - 13'(b);
    return difference[11:0] + (difference[12] ? 12'(Q) : '0);
  endfunction

  /// Divides by two, modulo q.
  function automatic coeff_t halve(coeff_t x);
    return (x >> 1) + (x[0] ? 12'((Q + 1) / 2) : '0);
  endfunction

  /// Computes a table whose entry n is `factor` times `root` to the power BitRev7(n).
  function automatic coeff_t [127:0] powers(int factor, int root);
    coeff_t [127:0] entries;
    int value = factor;
    for (int exponent = 0; exponent < 128; exponent++) begin
      logic [6:0] bits = 7'(exponent);
      logic [6:0] reversed = {<<{bits}};
      entries[reversed] = 12'(value);
      value = value * root % Q;
    end
    return entries;
  endfunction

  localparam int Zeta = 17;
  localparam int InverseZeta = 1175;

  /// The twiddle factors of the NTT (Algorithm 9).
  localparam coeff_t [127:0] Zetas = powers(1, Zeta);

  /// The twiddle factors of the inverse NTT. Each of its layers halves its results, and the seven halvings
  /// are the factor 1/128 of Algorithm 10.
  localparam coeff_t [127:0] HalfInverseZetas = powers((Q + 1) / 2, InverseZeta);

  /// The constants of the products in the NTT domain (Algorithm 11).
  localparam coeff_t [127:0] Gammas = powers(Zeta, Zeta * Zeta);
endpackage
