`include "pqcha_assert.svh"

/// Sums the pointwise products of a row, quad by quad. Each term takes one cycle.
///
/// The factor is split in two, and each half has a DSP that keeps its own sum.
///
/// Latency: seven cycles from a quad's last term. Rate: 4 Lanes products a cycle, with no back-pressure.
module pqcha_mldsa_multiplier
  import pqcha_mldsa_field_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter  int Lanes    = 4,
    localparam int QuadBits = 6 - $clog2(Lanes)
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       verifies_i,  // Then a row has c times the key as a last term.
    input  logic [2:0] l_i,
    output logic       is_busy_o,   // It sums a term.

    output logic     is_idle_o,  // It rises before a row has ended, so that the next start can follow at once.
    input  logic     start_i,
    input  product_t product_i,

    // The operands come two cycles after their addresses.
    output logic [QuadBits-1:0]      quad_index_o,
    output logic [2:0]               row_o,
    output logic [2:0]               column_o,
    input  logic [4*Lanes-1:0][22:0] matrix_i,
    output slot_t                    challenge_slot_o,
    input  coeff_t [4*Lanes-1:0]     challenge_i,
    output factor_t                  factor_o,
    input  coeff_t [4*Lanes-1:0]     factor_i,

    // As pqcha_mldsa_sum_queue takes them.
    output logic                     valid_o,
    output logic                     is_leading_o,
    output split_sum_t [4*Lanes-1:0] quad_o
);
  localparam int Quads = 2 ** QuadBits;

  /// Finds the quad with which a polynomial may begin to leave, if each takes `cycles` to sum and
  /// four to leave.
  function automatic logic [QuadBits-1:0] leading_quad(int cycles);
    return QuadBits'(Quads - 1 - 4 * (Quads - 1) / cycles);
  endfunction

  product_t product_q;
  logic [2:0] last_term_q, row_terms_less_one;
  logic [QuadBits-1:0] leading_quad_q;
  logic is_running_q, is_row, uses_challenge, ends_quad;

  assign row_terms_less_one = l_i - 3'(!verifies_i);
  assign is_row = product_q.kind == RowProduct;
  assign uses_challenge = !is_row || column_o == l_i;
  assign ends_quad = column_o == last_term_q;
  assign is_busy_o = is_running_q;

  assign row_o = product_q.index;
  assign challenge_slot_o = product_q.slot;
  assign factor_o.is_key = uses_challenge;
  assign factor_o.half = uses_challenge ? product_q.kind == HintProduct : product_q.slot[0];
  assign factor_o.index = uses_challenge ? product_q.index : column_o;

  always_ff @(posedge clk_i) begin
    if (is_running_q) column_o <= ends_quad ? '0 : column_o + 1;
    if (is_running_q && ends_quad) quad_index_o <= quad_index_o + 1;
    if (quad_index_o == '1 && column_o + 3'd2 == last_term_q) is_idle_o <= 1'b1;
    if (quad_index_o == '1 && ends_quad) begin
      is_idle_o <= 1'b1;
      is_running_q <= 1'b0;
    end

    if (start_i) begin
      is_idle_o <= 1'b0;
      is_running_q <= 1'b1;
      product_q <= product_i;
      last_term_q <= product_i.kind == RowProduct ? row_terms_less_one : 3'd0;
      leading_quad_q <= '0;
      for (int terms = 5; terms <= 8; terms++) begin
        if (product_i.kind == RowProduct && row_terms_less_one == 3'(terms - 1)) leading_quad_q <= leading_quad(terms);
      end
    end

    if (!rst_ni) begin
      is_idle_o <= 1'b1;
      is_running_q <= 1'b0;
      product_q <= '0;
      column_o <= '0;
      quad_index_o <= '0;
    end
  end

  // What each stage of the pipeline needs to know.
  logic takes_challenge, begins_sum, gives_sums;

  assign gives_sums = is_running_q && ends_quad;

  pqcha_delay #(.Cycles(2)) choice_delay (
      .clk_i,
      .rst_ni,
      .data_i(uses_challenge),
      .data_o(takes_challenge)
  );

  pqcha_delay #(.Cycles(5)) begin_delay (
      .clk_i,
      .rst_ni(1'b1),
      .data_i(column_o == 0),
      .data_o(begins_sum)
  );

  pqcha_delay #(
      .Bits(2),
      .Cycles(7)
  ) end_delay (
      .clk_i,
      .rst_ni,
      .data_i({gives_sums, gives_sums && quad_index_o == leading_quad_q}),
      .data_o({valid_o, is_leading_o})
  );

  for (genvar n = 0; n < 4 * Lanes; n++) begin : gen_multiplier
    coeff_t chosen_q, factor_q, left_q;
    logic [1:0][HalfSumBits-1:0] sums_q;

    assign quad_o[n] = sums_q;

    always_ff @(posedge clk_i) begin
      chosen_q <= takes_challenge ? challenge_i[n] : CoeffBits'(matrix_i[n]);
      factor_q <= factor_i[n];
      left_q <= chosen_q;
    end

    for (genvar half = 0; half < 2; half++) begin : gen_half
      logic signed [SplitBits:0] right_q;
      logic signed [HalfSumBits-1:0] term_q, sum_q;

      always_ff @(posedge clk_i) begin
        right_q <= {half == 1 && factor_q[CoeffBits-1], factor_q[half*SplitBits+:SplitBits]};
        term_q <= HalfSumBits'(left_q) * HalfSumBits'(right_q);
        sum_q <= (begins_sum ? '0 : sum_q) + term_q;
        sums_q[half] <= rst_ni ? sum_q : '0;
      end
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(a_start_waits_for_the_last_quad, start_i |-> !is_running_q || (quad_index_o == '1 && ends_quad))
endmodule
