/// Chooses the multiplier's next product.
///
/// The oldest attempt's products with c go first, since they decide whether anything else is needed. But most
/// attempts fail early, and a product behind the failing one is wasted. So while rows of later attempts wait, only
/// MostAhead are ahead of the responder, until all but two polynomials of z and r0 have passed.
///
/// Latency: one cycle from an idle multiplier to its start. Rate: one product at a time.
module pqcha_mldsa_dispatcher
  import pqcha_mldsa_pkg::*;
#(
    parameter int MostAhead = 3
) (
    input logic clk_i,
    input logic rst_ni,
    input job_t job_i,

    // What is ready.
    input logic [3:0] matrix_rows_i,
    input count_t     vectors_i,
    input count_t     challenges_i,
    input logic [4:0] key_polys_i,
    input logic [3:0] kept_s2_i,
    input count_t     hinted_i,       // The verifications whose hints are decoded.

    input logic  is_judging_i,
    input slot_t oldest_i,
    input logic  has_judged_poly_i,

    input  logic     is_idle_i,       // The multiplier is, and there is room behind it.
    output logic     starts_o,
    output product_t product_o,
    output count_t   multiplied_o     // The attempts whose rows are all multiplied.
);
  count_t attempt_q;
  logic [2:0] row_q, judged_index_q;
  logic [4:0] with_challenge_q;  // The oldest attempt's products with c so far.
  logic [3:0] ahead_q;
  logic [4:0] passed_q;
  logic is_in_hints_q, has_row_q, has_response_q, is_far_ahead_q;
  logic row_has_its_terms, is_free, starts_response, starts_row, unused;

  assign unused = ^job_i;

  function automatic logic is_last_row(logic [2:0] index);
    return index == job_i.set.k[2:0] - 3'd1;
  endfunction

  always_comb begin
    case (job_i.op)
      Keygen:  row_has_its_terms = kept_s2_i > 4'(row_q);
      Verify:  row_has_its_terms = key_polys_i > 5'(row_q) && challenges_i != attempt_q && hinted_i != attempt_q;
      default: row_has_its_terms = 1'b1;
    endcase
  end

  assign is_free = is_idle_i && !starts_o;
  assign starts_response = is_free && has_response_q && is_judging_i && !(has_row_q && is_far_ahead_q);
  assign starts_row = is_free && has_row_q && !starts_response;

  always_ff @(posedge clk_i) begin
    has_row_q <= vectors_i != attempt_q && matrix_rows_i > 4'(row_q) && row_has_its_terms;
    has_response_q <= is_judging_i && key_polys_i > with_challenge_q;
    is_far_ahead_q <= ahead_q >= 4'(MostAhead) && passed_q + 5'd2 < 5'(job_i.set.k);
    passed_q <= passed_q + 5'(has_judged_poly_i);
    ahead_q <= ahead_q + 4'(starts_response) - 4'(has_judged_poly_i);
    starts_o <= starts_response || starts_row;
    if (is_free) multiplied_o <= attempt_q;

    if (starts_response) begin
      product_o <= '{kind: is_in_hints_q ? HintProduct : ResponseProduct, slot: oldest_i, index: judged_index_q};
      with_challenge_q <= with_challenge_q + 1;
      judged_index_q <= is_last_row(judged_index_q) ? '0 : judged_index_q + 1;
      if (is_last_row(judged_index_q)) is_in_hints_q <= 1'b1;
    end
    if (starts_row) begin
      product_o <= '{kind: RowProduct, slot: slot_t'(attempt_q), index: row_q};
      row_q <= is_last_row(row_q) ? '0 : row_q + 1;
      if (is_last_row(row_q)) attempt_q <= attempt_q + 1;
    end

    if (!rst_ni || !is_judging_i) begin
      with_challenge_q <= '0;
      judged_index_q <= '0;
      is_in_hints_q <= 1'b0;
      ahead_q <= '0;
      passed_q <= '0;
    end
    if (!rst_ni) begin
      has_row_q <= 1'b0;
      has_response_q <= 1'b0;
      starts_o <= 1'b0;
      product_o <= '0;
      multiplied_o <= '0;
      attempt_q <= '0;
      row_q <= '0;
    end
  end
endmodule
