/// Reduces a number modulo q. Tables give the residues of its upper bits, so it takes no multiplier.
///
/// Latency: three cycles. Rate: one number a cycle.
module pqcha_reducer
  import pqcha_poly_pkg::*;
#(
    parameter int Bits = 24  // 19 to 30.
) (
    input  logic            clk_i,
    input  logic [Bits-1:0] x_i,
    output coeff_t          x_o
);
  /// Computes a table whose entry n is n 2^shift modulo q.
  function automatic coeff_t [63:0] residues(int shift);
    coeff_t [63:0] entries;
    for (int n = 0; n < 64; n++) entries[n] = 12'((n << shift) % Q);
    return entries;
  endfunction

  localparam coeff_t [63:0] FromBit12 = residues(12);
  localparam coeff_t [63:0] FromBit18 = residues(18);
  localparam coeff_t [63:0] FromBit24 = residues(24);

  /// Gives n 2^11 modulo q. A synthesis would move a table of these into the first cycle, which is the longest.
  function automatic coeff_t from_bit_11(logic [2:0] n);
    coeff_t residue = '0;
    for (int entry = 0; entry < 8; entry++) residue |= n == 3'(entry) ? 12'((entry << 11) % Q) : '0;
    return residue;
  endfunction

  logic [29:0] x;
  logic [13:0] first_sum_q;  // This is below 4096 + 3q.
  logic [12:0] second_sum_q;  // This is below 2048 + q.

  assign x = 30'(x_i);

  always_ff @(posedge clk_i) begin
    first_sum_q <= 14'(x[11:0]) + 14'(FromBit12[x[17:12]]) + 14'(FromBit18[x[23:18]])
        + (Bits > 24 ? 14'(FromBit24[x[29:24]]) : '0);
    second_sum_q <= 13'(first_sum_q[10:0]) + 13'(from_bit_11(first_sum_q[13:11]));
    x_o <= reduce_once(second_sum_q);
  end
endmodule
