/// One butterfly of the NTT, (a + zeta b, a - zeta b), or of its inverse, (a + b, (a - b) / zeta).
///
/// The factor is split in two, and each part meets a twiddle factor that already has its weight. So the two DSPs
/// give a sum of under 40 bits, and one Montgomery step brings that near to q.
///
/// Latency: ButterflyCycles. Rate: one butterfly a cycle.
module pqcha_mldsa_butterfly
  import pqcha_mldsa_field_pkg::*;
#(
    parameter bit Inverse = 0,
    parameter int Bits    = ForwardBits  // The results must fit, and so must a - b.
) (
    input  logic                   clk_i,
    input  logic [7:0]             zeta_index_i,  // Its place in FIPS 204, Appendix B. A cycle before a and b.
    input  logic signed [Bits-1:0] a_i,
    input  logic signed [Bits-1:0] b_i,
    output logic signed [Bits-1:0] a_o,
    output logic signed [Bits-1:0] b_o
);
  // A DSP takes 18 bits beside a twiddle factor.
  localparam int LowBits = Bits - 18 > MontgomeryBits ? Bits - 18 : MontgomeryBits;
  localparam int HighBits = Bits - LowBits;
  localparam int SumBits = (HighBits > LowBits ? HighBits : LowBits + 1) + 23;
  localparam int ProductBits = SumBits - MontgomeryBits + 1 < Bits ? SumBits - MontgomeryBits + 1 : Bits;
  localparam int ProductCycles = ButterflyCycles - 1;
  localparam twiddle_t [255:0] Twiddles = twiddles(Inverse, LowBits);

  logic [7:0] zeta_index;
  logic signed [Bits-1:0] factor, bypassing, bypassed;

  // The table may become a block RAM, whose output is too slow for a multiplier.
  twiddle_t looked_up_q, twiddle_q;
  logic signed [LowBits:0] low_q;
  logic signed [HighBits-1:0] high_q;
  logic signed [SumBits-1:0] low_product_q, high_product_q, sum_q;

  always_ff @(posedge clk_i) begin
    looked_up_q <= Twiddles[zeta_index];
    twiddle_q <= looked_up_q;
    low_q <= {1'b0, factor[LowBits-1:0]};
    high_q <= factor[Bits-1:LowBits];

    low_product_q <= SumBits'(low_q) * SumBits'(twiddle_q.for_low);
    high_product_q <= SumBits'(high_q) * SumBits'(twiddle_q.for_high);

    sum_q <= low_product_q + high_product_q;
  end

  // The Montgomery step divides by 2^13. With x = 2^13 h + l, that gives h + l - 2^10 l.
  logic signed [SumBits-MontgomeryBits-1:0] upper;
  logic [MontgomeryBits-1:0] lower, lower_q;
  logic signed [ProductBits-1:0] partial_q, product_q;

  assign upper = sum_q[SumBits-1:MontgomeryBits];
  assign lower = sum_q[MontgomeryBits-1:0];

  always_ff @(posedge clk_i) begin
    lower_q <= lower;
    partial_q <= ProductBits'(upper) + ProductBits'(lower);

    product_q <= {partial_q[ProductBits-1:10] - (ProductBits - 10)'(lower_q), partial_q[9:0]};
  end

  pqcha_delay #(
      .Bits(Bits),
      .Cycles(ProductCycles)
  ) bypass (
      .clk_i,
      .rst_ni(1'b1),
      .data_i(bypassing),
      .data_o(bypassed)
  );

  if (Inverse) begin : gen_inverse
    always_ff @(posedge clk_i) begin
      zeta_index <= zeta_index_i;
      bypassing <= a_i + b_i;
      factor <= a_i - b_i;
    end

    assign a_o = bypassed;
    assign b_o = Bits'(product_q);
  end else begin : gen_forward
    assign zeta_index = zeta_index_i;
    assign bypassing = a_i;
    assign factor = b_i;

    always_ff @(posedge clk_i) begin
      a_o <= bypassed + Bits'(product_q);
      b_o <= bypassed - Bits'(product_q);
    end
  end
endmodule
