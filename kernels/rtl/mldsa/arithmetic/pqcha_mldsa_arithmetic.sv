/// The way of a polynomial from the NTT through the multiplier to the end of the inverse NTT.
///
/// Latency and rate: those of its units.
module pqcha_mldsa_arithmetic
  import pqcha_mldsa_field_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter  int Lanes    = 4,
    parameter  int SlotBits = 2,
    localparam int QuadBits = 6 - $clog2(Lanes)
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       wipe_i,  // From pqcha_wiper.
    input  job_t       job_i,
    output logic [2:0] busy_o,  // The NTT, the multiplier and the inverse NTT.

    // From the decoder.
    output logic               has_room_o,
    input  logic               claim_i,
    input  packed_t            claimed_i,
    input  logic               valid_i,
    input  coeff_t [Lanes-1:0] group_i,

    // The matrix.
    input  logic [3:0]               matrix_rows_i,
    output logic [2:0]               row_o,
    output logic [2:0]               column_o,
    output logic [QuadBits-1:0]      quad_index_o,
    input  logic [4*Lanes-1:0][22:0] matrix_i,

    // As in pqcha_mldsa_dispatcher.
    input  logic [3:0] kept_s2_i,
    input  count_t     hinted_i,
    input  logic       is_judging_i,
    input  slot_t      oldest_i,
    input  logic       has_judged_poly_i,
    output count_t     challenged_o,
    output count_t     multiplied_o,

    // To the checker.
    output logic               announces_o,
    output product_t           announced_o,
    output logic               valid_o,
    output coeff_t [Lanes-1:0] group_o
);
  coeff_t [Lanes-1:0] transformed, sums;
  coeff_t [4*Lanes-1:0] factors, challenges;
  split_sum_t [4*Lanes-1:0] quad;
  factor_t factor;
  slot_t challenge_slot;
  count_t vectors;
  logic [4:0] key_polys;
  logic has_transformed, has_quad, is_leading, has_sums, multiplier_is_idle, queue_has_room, inverse_has_room;

  pqcha_mldsa_forward_ntt #(.Lanes(Lanes)) ntt (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .is_busy_o(busy_o[0]),
      .has_room_o,
      .claim_i,
      .valid_i,
      .group_i,
      .valid_o(has_transformed),
      .group_o(transformed)
  );

  pqcha_mldsa_operands #(
      .Lanes(Lanes),
      .SlotBits(SlotBits)
  ) operands (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .announces_i(claim_i),
      .announced_i(claimed_i),
      .valid_i(has_transformed),
      .group_i(transformed),
      .vectors_o(vectors),
      .challenges_o(challenged_o),
      .key_polys_o(key_polys),
      .quad_index_i(quad_index_o),
      .factor_i(factor),
      .factor_o(factors),
      .challenge_slot_i(challenge_slot),
      .challenge_o(challenges)
  );

  // A pipelined inverse NTT holds about three polynomials, and a folded one two.
  pqcha_mldsa_dispatcher #(.MostAhead(Lanes == 1 ? 2 : 3)) dispatcher (
      .clk_i,
      .rst_ni,
      .job_i,
      .matrix_rows_i,
      .vectors_i(vectors),
      .challenges_i(challenged_o),
      .key_polys_i(key_polys),
      .kept_s2_i,
      .hinted_i,
      .is_judging_i,
      .oldest_i,
      .has_judged_poly_i,
      .is_idle_i(multiplier_is_idle && queue_has_room && inverse_has_room),
      .starts_o(announces_o),
      .product_o(announced_o),
      .multiplied_o
  );

  pqcha_mldsa_multiplier #(.Lanes(Lanes)) multiplier (
      .clk_i,
      .rst_ni,
      .verifies_i(job_i.op == Verify),
      .l_i(job_i.set.l),
      .is_busy_o(busy_o[1]),
      .is_idle_o(multiplier_is_idle),
      .start_i(announces_o),
      .product_i(announced_o),
      .quad_index_o,
      .row_o,
      .column_o,
      .matrix_i,
      .challenge_slot_o(challenge_slot),
      .challenge_i(challenges),
      .factor_o(factor),
      .factor_i(factors),
      .valid_o(has_quad),
      .is_leading_o(is_leading),
      .quad_o(quad)
  );

  pqcha_mldsa_sum_queue #(.Lanes(Lanes)) sum_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .has_room_o(queue_has_room),
      .claim_i(announces_o),
      .valid_i(has_quad),
      .is_leading_i(is_leading),
      .quad_i(quad),
      .valid_o(has_sums),
      .group_o(sums)
  );

  pqcha_mldsa_inverse_ntt #(.Lanes(Lanes)) inverse_ntt (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .is_busy_o(busy_o[2]),
      .has_room_o(inverse_has_room),
      .claim_i(announces_o),
      .valid_i(has_sums),
      .group_i(sums),
      .valid_o,
      .group_o
  );
endmodule
