/// Reduces a signed number modulo q, with no multiplier. The result lies between -3 2^21 and 3 2^21. So a residue
/// within 2^20 of zero comes out as that small number.
///
/// Latency: two cycles, and two more for every nine bits above 29. Rate: one number a cycle.
module pqcha_mldsa_reducer
  import pqcha_mldsa_field_pkg::*;
#(
    parameter int Bits = ForwardBits  // 25 or more.
) (
    input  logic                   clk_i,
    input  logic signed [Bits-1:0] x_i,
    output coeff_t                 x_o
);
  localparam int Folds = reducer_folds(Bits);

  function automatic int bits_after_folds(int folds);
    return Bits - 9 * folds > 25 ? Bits - 9 * folds : 25;
  endfunction

  // A fold replaces 2^23 with 2^13 - 1.
  for (genvar n = 0; n <= Folds; n++) begin : gen_fold
    localparam int OutBits = bits_after_folds(n);

    logic signed [OutBits-1:0] x;

    if (n == 0) begin : gen_input
      assign x = x_i;
    end else begin : gen_logic
      localparam int HighBits = bits_after_folds(n - 1) - 23;

      logic signed [HighBits-1:0] high, high_q;
      logic signed [OutBits-1:0] difference_q;

      assign high = gen_fold[n-1].x[23+:HighBits];

      always_ff @(posedge clk_i) begin
        high_q <= high;
        difference_q <= OutBits'(gen_fold[n-1].x[22:0]) - OutBits'(high);
        x <= {difference_q[OutBits-1:13] + (OutBits - 13)'(high_q), difference_q[12:0]};
      end
    end
  end

  // A table gives the residue of the bits above the lowest 22. It is 2^21 too low on average, as those bits
  // are 2^21 too high.
  localparam int TopBits = bits_after_folds(Folds) - 22;

  function automatic logic [2**TopBits-1:0][CoeffBits-1:0] residues();
    logic [2**TopBits-1:0][CoeffBits-1:0] entries;
    for (int top = -(2 ** (TopBits - 1)); top < 2 ** (TopBits - 1); top++) begin
      entries[top & (2 ** TopBits - 1)] = CoeffBits'(centred(longint'(top) * 2 ** 22 + 2 ** 21) - 2 ** 21);
    end
    return entries;
  endfunction

  localparam logic [2**TopBits-1:0][CoeffBits-1:0] Residues = residues();

  logic [CoeffBits-1:0] residue_q;
  logic [21:0] low_q;

  always_ff @(posedge clk_i) begin
    residue_q <= Residues[gen_fold[Folds].x[22+:TopBits]];
    low_q <= gen_fold[Folds].x[21:0];
    x_o <= residue_q + CoeffBits'(low_q);
  end
endmodule
