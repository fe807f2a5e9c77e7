/// A number modulo q, three cycles later. Tables give the residues of its upper bits, so it takes no multiplier.
module reducer
  import ring_pkg::*;
#(
    parameter int Bits = 24  // 19 to 30
) (
    input  logic            clk_i,
    input  logic [Bits-1:0] x_i,
    output coeff_t          x_o
);
  /// Entry n is n 2^shift modulo q.
  function automatic coeff_t [63:0] residues(int shift);
    coeff_t [63:0] entries;
    for (int n = 0; n < 64; n++) entries[n] = 12'((n << shift) % Q);
    return entries;
  endfunction

  localparam coeff_t [63:0] At11 = residues(11), At12 = residues(12), At18 = residues(18), At24 = residues(24);

  logic [29:0] x;
  logic [13:0] sum_q;  // below 4096 + 3q
  logic [12:0] near_q;  // below 2048 + q

  assign x = 30'(x_i);

  always_ff @(posedge clk_i) begin
    sum_q <= 14'(x[11:0]) + 14'(At12[x[17:12]]) + 14'(At18[x[23:18]]) + (Bits > 24 ? 14'(At24[x[29:24]]) : '0);
    near_q <= 13'(sum_q[10:0]) + 13'(At11[6'(sum_q[13:11])]);
    x_o <= canonical(near_q);
  end
endmodule
