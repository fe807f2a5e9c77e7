`include "pqcha_assert.svh"

/// Judges an attempt by its products with c, and makes z and the hints (FIPS 204, Algorithm 7, lines 18 to 28).
///
/// It keeps to the low bits w0 of w. Since c s2 is at most beta, w0 - c s2 is within its bound exactly if the low
/// bits of w - c s2 are. A hint is then needed where adding c t0 takes that difference beyond gamma2.
///
/// It gives its verdict at the end of a polynomial, whichever coefficient has failed and why. It ignores the
/// products of a rejected attempt that were already under way.
///
/// Latency: two cycles to the low bits, four to z and the hints, and seven from a polynomial's last group to the
/// verdict. Rate: one group a cycle, with no back-pressure.
module pqcha_mldsa_responder
  import pqcha_mldsa_field_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes = 4
) (
    input logic clk_i,
    input logic rst_ni,
    input job_t job_i,

    input logic                           valid_i,
    input logic                           is_hint_i,    // The product is c t0.
    input logic [2:0]                     index_i,
    input logic                           ends_poly_i,
    input coeff_t [Lanes-1:0]             group_i,      // Reduced, and so the small numbers themselves.
    input logic [Lanes-1:0][MaskBits-1:0] y_i,          // Packed.
    input remainder_t [Lanes-1:0]         remainders_i,

    // These have c s2 taken off. They take the place of those above.
    output remainder_t [Lanes-1:0] remainders_o,

    output logic                           z_valid_o,
    output logic [Lanes-1:0][MaskBits-1:0] z_o,        // Packed.

    output logic             hints_valid_o,
    output logic [Lanes-1:0] hints_o,
    input  logic             has_too_many_hints_i,  // Two cycles after them.

    output logic has_judged_poly_o,
    output logic accepts_o,
    output logic rejects_o
);
  typedef struct packed {
    logic is_valid;
    logic is_hint;
    logic has_z;           // s1 has fewer polynomials than s2.
    logic is_first_poly;
    logic is_last_poly;
    logic ends_poly;
  } step_t;

  step_t [6:1] steps_q;  // The step at each stage of the pipeline.
  logic unused;

  assign unused = ^{job_i, group_i, steps_q};

  always_ff @(posedge clk_i) begin
    steps_q[1] <= '{
        is_valid: valid_i,
        is_hint: is_hint_i,
        has_z: !is_hint_i && index_i < job_i.set.l,
        is_first_poly: !is_hint_i && index_i == 0,
        is_last_poly: is_hint_i && index_i == job_i.set.k[2:0] - 3'd1,
        ends_poly: valid_i && ends_poly_i
    };
    steps_q[6:2] <= steps_q[5:1];
    if (!rst_ni) steps_q <= '0;
  end

  // The greatest size that the low bits may have without a rejection, or without a hint.
  logic signed [19:0] gamma2, bound_q, negated_bound_q, response_bound_q;

  assign gamma2 = job_i.set.is_narrow ? 20'(NarrowGamma2) : 20'(WideGamma2);

  always_ff @(posedge clk_i) begin
    response_bound_q <= gamma2 + ~20'(job_i.set.beta);
    bound_q <= steps_q[1].is_hint ? gamma2 : response_bound_q;
    negated_bound_q <= -(steps_q[1].is_hint ? gamma2 : response_bound_q);
  end

  logic [Lanes-1:0] z_fails_q, ct0_fails_q, is_outside_q;
  logic [Lanes-1:0][MaskBits-1:0] z_q;

  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    logic signed [8:0] cs1, minus_cs2;
    logic signed [18:0] addend_q;
    logic signed [19:0] low_q;
    logic [20:0] z_field_q;
    remainder_t remainder_q;
    logic has_high_bits_q, z_exceeds_q, ct0_exceeds_q;

    // The product is c s1 + 512 c s2. A negative c s1 has borrowed from the bits above it.
    assign cs1 = group_i[n][8:0];
    assign minus_cs2 = ~group_i[n][17:9] + 9'(!cs1[8]);
    assign remainders_o[n] = '{has_high_bits: has_high_bits_q, low: low_q[18:0]};

    logic [MaskBits-1:0] checked_z_q;

    always_ff @(posedge clk_i) begin
      z_field_q <= 21'(y_i[n]) - 21'(cs1);
      addend_q <= is_hint_i ? group_i[n][18:0] : 19'(minus_cs2);
      remainder_q <= remainders_i[n];

      checked_z_q <= z_field_q[MaskBits-1:0];
      z_exceeds_q <= exceeds_z_bound(z_field_q, job_i.set.beta, job_i.set.z_field_limit);
      low_q <= 20'(remainder_q.low) + 20'(addend_q);
      has_high_bits_q <= remainder_q.has_high_bits;
      // tau 2^12 is below the wide gamma2.
      ct0_exceeds_q <= addend_q >= 19'(NarrowGamma2) || addend_q <= -19'(NarrowGamma2);

      // With no high bits, -gamma2 is still the low bits of q - gamma2.
      is_outside_q[n] <= low_q > bound_q
          || $signed({low_q, !(steps_q[2].is_hint && has_high_bits_q)}) <= $signed({negated_bound_q, 1'b0});
      z_q[n] <= checked_z_q;
      z_fails_q[n] <= z_exceeds_q && steps_q[2].has_z;
      ct0_fails_q[n] <= ct0_exceeds_q && job_i.set.is_narrow;

      z_o[n] <= z_q[n];
    end
  end

  // An attempt is live from its first product to its verdict. That is told at stage 4, since the next attempt may
  // follow right behind a product that is ignored.
  logic [6:4] has_failed_q;
  logic [6:5] ends_live_poly_q;
  logic is_live_q, is_in_poly_q, has_failed_in_poly_q, fails;

  assign fails = has_failed_in_poly_q || has_failed_q[6] || has_too_many_hints_i;
  assign z_valid_o = is_live_q && steps_q[4].is_valid && steps_q[4].has_z;
  assign hints_valid_o = is_live_q && steps_q[4].is_valid && steps_q[4].is_hint;

  always_ff @(posedge clk_i) begin
    hints_o <= is_outside_q;
    has_failed_q[4] <= steps_q[3].is_valid && (steps_q[3].is_hint ? |ct0_fails_q : |(z_fails_q | is_outside_q));
    has_failed_q[6:5] <= has_failed_q[5:4];
    has_failed_in_poly_q <= (has_failed_in_poly_q || has_failed_q[6]) && !steps_q[6].ends_poly;

    ends_live_poly_q <= {ends_live_poly_q[5], is_live_q && steps_q[4].ends_poly};
    has_judged_poly_o <= ends_live_poly_q[6];
    rejects_o <= ends_live_poly_q[6] && fails;
    accepts_o <= ends_live_poly_q[6] && !fails && steps_q[6].is_last_poly;

    if (steps_q[3].is_valid) is_in_poly_q <= !steps_q[3].ends_poly;
    if (ends_live_poly_q[6] && (fails || steps_q[6].is_last_poly)) is_live_q <= 1'b0;
    if (steps_q[3].is_valid && steps_q[3].is_first_poly && !is_in_poly_q) is_live_q <= 1'b1;

    if (!rst_ni) begin
      has_failed_q <= '0;
      ends_live_poly_q <= '0;
      has_failed_in_poly_q <= 1'b0;
      has_judged_poly_o <= 1'b0;
      rejects_o <= 1'b0;
      accepts_o <= 1'b0;
      is_in_poly_q <= 1'b0;
      is_live_q <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)

  for (genvar n = 0; n < Lanes; n++) begin : gen_range
    `PQCHA_ASSERT_RANGE(ct0, is_live_q && valid_i && is_hint_i, group_i[n], -60 * 4096, 60 * 4096)
  end
endmodule
