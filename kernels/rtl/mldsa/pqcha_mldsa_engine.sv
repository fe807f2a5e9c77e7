/// Computes: it takes the beats that are read, and gives results and the orders to store them.
///
/// It runs the operations under one key, and is reset before the next key.
///
/// Latency and rate: those of its units.
module pqcha_mldsa_engine
  import pqcha_pe_pkg::*;
  import pqcha_mldsa_field_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes          = 4,
    parameter int MatrixSamplers = 4,
    parameter int Attempts       = 4,
    parameter int DataWidth      = 128
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       wipe_i,            // From pqcha_wiper.
    input  job_t       job_i,
    input  logic       has_read_all_i,
    input  logic       has_read_error_i,
    output logic [9:0] busy_o,            // The first bits of the profile.

    input  count_t opened_i,
    output count_t closed_o,
    output logic   has_ended_o,

    // The hasher's inputs, as whole words.
    input  logic  fetched_valid_i,
    output logic  fetched_ready_o,
    input  word_t fetched_i,
    input  logic  fetched_is_tail_i,

    // The other inputs, as pqcha_mldsa_reader gives them.
    output logic                 vector_has_room_o,
    output logic                 key_has_room_o,
    output logic                 hints_have_room_o,
    input  sinks_t               pushes_i,
    input  logic                 ends_chunk_i,
    input  logic [DataWidth-1:0] beat_i,

    // As pqcha_mldsa_storer takes them.
    output logic                 has_order_o,
    output order_e               order_o,
    output slot_t                order_operation_o,
    output status_e              status_o,
    input  logic                 order_done_i,
    input  logic                 discard_i,
    output logic                 hashed_push_o,
    output word_t                hashed_o,
    output logic                 secrets_push_o,
    output logic [DataWidth-1:0] secrets_o,
    output logic                 packed_push_o,
    output logic [32*Lanes-1:0]  packed_o,
    output logic                 hints_valid_o,
    output logic [Lanes-1:0]     hints_o,
    input  logic                 has_too_many_hints_i
);
  localparam int SlotBits = Attempts > 2 ? 2 : 1;

  // How far each stage has come.
  count_t seeded, begun, hinted, multiplied, hashed, challenged;
  slot_t [Slots-1:0] operation_of;
  slot_t oldest, mask_operation;
  logic [12:0] kappa;
  logic [Slots-1:0] challenge_differs, z_is_wrong, hints_are_malformed;
  logic sampler_is_idle, samples_mask, key_is_checked, key_is_wrong;
  logic is_judging, has_judged_poly, accepts, rejects, unused;

  assign unused = ^pushes_i;

  pqcha_mldsa_scheduler #(.Attempts(Attempts)) scheduler (
      .clk_i,
      .rst_ni,
      .job_i,
      .opened_i,
      .seeded_i(seeded),
      .closed_o,
      .has_ended_o,
      .begun_o(begun),
      .operation_of_o(operation_of),
      .hashed_i(hashed),
      .challenged_i(challenged),
      .oldest_o(oldest),
      .sampler_is_idle_i(sampler_is_idle),
      .samples_mask_o(samples_mask),
      .mask_operation_o(mask_operation),
      .kappa_o(kappa),
      .has_read_all_i,
      .has_read_error_i,
      .key_is_checked_i(key_is_checked),
      .key_is_wrong_i(key_is_wrong),
      .is_forged_i(challenge_differs | z_is_wrong | hints_are_malformed),
      .is_judging_o(is_judging),
      .accepts_i(accepts),
      .rejects_i(rejects),
      .has_order_o,
      .order_o,
      .order_operation_o,
      .status_o,
      .order_done_i
  );

  word_t commitment;
  logic [Lanes-1:0][1:0] challenge;
  logic has_rho_word, has_commitment, has_sampled, has_challenge, reads_challenge;

  assign secrets_push_o = has_sampled && job_i.op == Keygen;

  pqcha_mldsa_symmetric #(
      .Lanes(Lanes),
      .DataWidth(DataWidth),
      .Attempts(Attempts)
  ) symmetric (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .job_i,
      .busy_o(busy_o[1:0]),
      .opened_i,
      .begun_i(begun),
      .operation_of_i(operation_of),
      .seeded_o(seeded),
      .hashed_o(hashed),
      .differs_o(challenge_differs),
      .fetched_valid_i,
      .fetched_ready_o,
      .fetched_i,
      .fetched_is_tail_i,
      .word_o(hashed_o),
      .to_matrix_o(has_rho_word),
      .to_storer_o(hashed_push_o),
      .commitment_push_i(has_commitment),
      .commitment_i(commitment),
      .sampler_is_idle_o(sampler_is_idle),
      .samples_mask_i(samples_mask),
      .mask_operation_i(mask_operation),
      .kappa_i(kappa),
      .sampled_has_room_i(vector_has_room_o),
      .sampled_push_o(has_sampled),
      .sampled_o(secrets_o),
      .has_challenge_o(has_challenge),
      .reads_challenge_i(reads_challenge),
      .challenge_o(challenge)
  );

  logic [4*Lanes-1:0][22:0] matrix_quad;
  logic [5-$clog2(Lanes):0] quad_index;
  logic [MatrixSamplers-1:0] matrix_is_busy;
  logic [3:0] matrix_rows;
  logic [2:0] row, column;

  assign busy_o[5:2] = 4'(matrix_is_busy);

  pqcha_mldsa_matrix #(
      .Samplers(MatrixSamplers),
      .Lanes(Lanes)
  ) matrix (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .k_i(job_i.set.k),
      .l_i(job_i.set.l),
      .is_permuting_o(matrix_is_busy),
      .seed_push_i(has_rho_word),
      .seed_word_i(hashed_o),
      .complete_rows_o(matrix_rows),
      .row_i(row),
      .column_i(column),
      .quad_index_i(quad_index),
      .quad_o(matrix_quad)
  );

  coeff_t [Lanes-1:0] decoded;
  packed_t claimed;
  logic [Lanes-1:0][MaskBits-1:0] addends;
  place_t addends_place;
  logic [3:0] kept_s2;
  logic ntt_has_room, claims_ntt, has_decoded, keeps_addends;

  pqcha_mldsa_decoder #(
      .Lanes(Lanes),
      .DataWidth(DataWidth)
  ) decoder (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .job_i,
      .is_busy_o(busy_o[6]),
      .begun_i(begun),
      .multiplied_i(multiplied),
      .has_room_o({key_has_room_o, vector_has_room_o}),
      .push_i({pushes_i.key, pushes_i.vector || has_sampled}),
      .beats_i({beat_i, job_i.op == Verify ? beat_i : secrets_o}),
      .has_challenge_i(has_challenge),
      .reads_challenge_o(reads_challenge),
      .challenge_i(challenge),
      .ntt_has_room_i(ntt_has_room),
      .claims_ntt_o(claims_ntt),
      .claimed_o(claimed),
      .valid_o(has_decoded),
      .group_o(decoded),
      .keeps_o(keeps_addends),
      .kept_place_o(addends_place),
      .kept_o(addends),
      .kept_s2_o(kept_s2),
      .key_is_checked_o(key_is_checked),
      .key_is_wrong_o(key_is_wrong),
      .z_is_wrong_o(z_is_wrong)
  );

  logic [Lanes-1:0] decoded_hints;
  place_t hints_place;
  logic has_decoded_hints;

  pqcha_mldsa_hint_decoder #(
      .Lanes(Lanes),
      .DataWidth(DataWidth)
  ) hint_decoder (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .k_i(job_i.set.k),
      .omega_i(job_i.set.omega),
      .has_room_o(hints_have_room_o),
      .push_i(pushes_i.hints),
      .is_last_i(ends_chunk_i),
      .beat_i,
      .begun_i(begun),
      .hinted_o(hinted),
      .is_malformed_o(hints_are_malformed),
      .valid_o(has_decoded_hints),
      .place_o(hints_place),
      .hints_o(decoded_hints)
  );

  coeff_t [Lanes-1:0] results;
  product_t product;
  logic announces_product, has_results;

  pqcha_mldsa_arithmetic #(
      .Lanes(Lanes),
      .SlotBits(SlotBits)
  ) arithmetic (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .job_i,
      .busy_o(busy_o[9:7]),
      .has_room_o(ntt_has_room),
      .claim_i(claims_ntt),
      .claimed_i(claimed),
      .valid_i(has_decoded),
      .group_i(decoded),
      .matrix_rows_i(matrix_rows),
      .row_o(row),
      .column_o(column),
      .quad_index_o(quad_index),
      .matrix_i(matrix_quad),
      .kept_s2_i(kept_s2),
      .hinted_i(hinted),
      .is_judging_i(is_judging),
      .oldest_i(oldest),
      .has_judged_poly_i(has_judged_poly),
      .challenged_o(challenged),
      .multiplied_o(multiplied),
      .announces_o(announces_product),
      .announced_o(product),
      .valid_o(has_results),
      .group_o(results)
  );

  pqcha_mldsa_checker #(
      .Lanes(Lanes),
      .SlotBits(SlotBits)
  ) result_checker (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .job_i,
      .announces_i(announces_product),
      .announced_i(product),
      .valid_i(has_results),
      .group_i(results),
      .keeps_addends_i(keeps_addends),
      .addends_place_i(addends_place),
      .addends_i(addends),
      .keeps_hints_i(has_decoded_hints),
      .hints_place_i(hints_place),
      .hints_i(decoded_hints),
      .commitment_valid_o(has_commitment),
      .commitment_o(commitment),
      .discard_i,
      .packed_valid_o(packed_push_o),
      .packed_o,
      .hints_valid_o,
      .hints_o,
      .has_too_many_hints_i,
      .has_judged_poly_o(has_judged_poly),
      .accepts_o(accepts),
      .rejects_o(rejects)
  );
endmodule
