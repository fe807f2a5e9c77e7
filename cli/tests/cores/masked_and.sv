/// The AND of two bytes, each in two shares, with domain-oriented masking (Gross, Mangard and Korak, 2016).
///
/// Latency: the result is there two cycles after the operands. Rate: one pair a cycle. Zeros on all inputs
/// empty it.
module masked_and (
    input  logic       clk,
    input  logic [7:0] a0_i,
    input  logic [7:0] a1_i,
    input  logic [7:0] b0_i,
    input  logic [7:0] b1_i,
    /// Fresh random bits in every cycle.
    input  logic [7:0] fresh_i,
    output logic [7:0] c0_o,
    output logic [7:0] c1_o
);
  logic [7:0] a0_q, a1_q, b0_q, b1_q;

  always_ff @(posedge clk) begin
    a0_q <= a0_i;
    a1_q <= a1_i;
    b0_q <= b0_i;
    b1_q <= b1_i;
  end

  masked_and_domain domain0 (
      .clk,
      .a_i(a0_q),
      .own_b_i(b0_q),
      .other_b_i(b1_q),
      .fresh_i,
      .c_o(c0_o)
  );

  masked_and_domain domain1 (
      .clk,
      .a_i(a1_q),
      .own_b_i(b1_q),
      .other_b_i(b0_q),
      .fresh_i,
      .c_o(c1_o)
  );
endmodule

/* verilator lint_off DECLFILENAME */

/// One share of the result. The product with the other domain's share is masked anew before its register.
module masked_and_domain (
    input  logic       clk,
    input  logic [7:0] a_i,
    input  logic [7:0] own_b_i,
    input  logic [7:0] other_b_i,
    input  logic [7:0] fresh_i,
    output logic [7:0] c_o
);
  logic [7:0] inner_q, cross_q;

  always_ff @(posedge clk) begin
    inner_q <= a_i & own_b_i;
    cross_q <= (a_i & other_b_i) ^ fresh_i;
  end

  assign c_o = inner_q ^ cross_q;
endmodule
