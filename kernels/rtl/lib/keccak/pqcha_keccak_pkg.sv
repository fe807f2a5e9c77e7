/// The types and constants of Keccak-f[1600], computed as FIPS 202, section 3, defines them.
package pqcha_keccak_pkg;
  localparam int Rounds = 24;

  /// The lanes in the largest rate, which is that of SHAKE128.
  localparam int MaxRate = 21;

  typedef logic [63:0] lane_t;

  /// Lane (x, y) has the index x + 5 y.
  typedef lane_t [24:0] state_t;

  /// Computes how far rho rotates each lane (Algorithm 2).
  function automatic logic [24:0][5:0] rho_offsets();
    logic [24:0][5:0] offsets = '0;
    int x = 1;
    int y = 0;
    int next_y;
    for (int t = 0; t < 24; t++) begin
      offsets[x+5*y] = 6'((t + 1) * (t + 2) / 2);
      next_y = (2 * x + 3 * y) % 5;
      x = y;
      y = next_y;
    end
    return offsets;
  endfunction

  /// Computes the seven bits of each round constant that can be set (Algorithms 5 and 6). Bit j belongs
  /// at position 2^j - 1 of the constant.
  function automatic logic [Rounds-1:0][6:0] round_bits();
    logic [7*Rounds-1:0] bits = '0;
    logic [7:0] lfsr = 8'h01;
    for (int t = 0; t < 7 * Rounds; t++) begin
      bits[t] = lfsr[0];
      lfsr = (lfsr << 1) ^ (lfsr[7] ? 8'h71 : 8'h00);
    end
    return bits;
  endfunction

  localparam logic [24:0][5:0] RhoOffsets = rho_offsets();
  localparam logic [Rounds-1:0][6:0] RoundBits = round_bits();

  function automatic lane_t rotate_left(lane_t lane, int distance);
    return (lane << distance) | (lane >> (64 - distance));
  endfunction
endpackage
