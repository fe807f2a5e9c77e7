/// The numbers modulo q = 2^23 - 2^13 + 1, and the twiddle factors of the NTT (FIPS 204, section 7.5).
///
/// Between two layers of an NTT nothing is reduced in full. A number is signed, and has the bits for its bound.
package pqcha_mldsa_field_pkg;
  localparam int Q = 8380417;

  /// A signed number that stands for its residue. pqcha_mldsa_reducer gives the ones of this type that are
  /// called reduced.
  localparam int CoeffBits = 24;
  typedef logic signed [CoeffBits-1:0] coeff_t;

  /// A layer of the NTT adds at most (1.5 + B / 16) 2^23 to a bound of B 2^23. So eight layers end below 17 2^23.
  localparam int ForwardBits = 29;

  /// The first layer of the inverse NTT ends below 2^25, and each further one doubles that.
  localparam int InverseBits = 33;

  /// Gives the bits of the numbers that have passed so many layers.
  function automatic int bits_after(bit is_inverse, int layers);
    return is_inverse ? InverseBits - 8 + layers : ForwardBits;
  endfunction

  /// q is 1 modulo 2^13, so a Montgomery reduction by so many bits takes only additions.
  localparam int MontgomeryBits = 13;

  localparam int ButterflyCycles = 6;

  /// Counts the folds with which pqcha_mldsa_reducer brings a number down to 29 bits. Each takes off nine.
  function automatic int reducer_folds(int bits);
    return bits > 29 ? (bits - 21) / 9 : 0;
  endfunction

  function automatic int reducer_cycles(int bits);
    return 2 * reducer_folds(bits) + 2;
  endfunction

  /// A twiddle factor times 2^13, once for the low bits of a number and once for its high bits.
  typedef struct packed {
    logic signed [22:0] for_high;
    logic signed [22:0] for_low;
  } twiddle_t;

  /// Gives the residue of x that lies between -q / 2 and q / 2.
  function automatic int centred(longint x);
    int residue = (int'(x % longint'(Q)) + Q) % Q;
    return residue > Q / 2 ? residue - Q : residue;
  endfunction

  /// Computes the table zetas of Appendix B, or the inverses of its entries, for numbers that are split above
  /// their `low_bits`.
  function automatic twiddle_t [255:0] twiddles(bit is_inverse, int low_bits);
    longint root = is_inverse ? 731434 : 1753;  // The product of the two is 1.
    longint power = 1 << MontgomeryBits;
    twiddle_t [255:0] entries;
    logic [7:0] reversed;
    for (int exponent = 0; exponent < 256; exponent++) begin
      for (int n = 0; n < 8; n++) reversed[n] = exponent[7-n];
      entries[reversed] = {23'(centred(power << low_bits)), 23'(centred(power))};
      power = longint'(centred(power * root));
    end
    return entries;
  endfunction
endpackage
