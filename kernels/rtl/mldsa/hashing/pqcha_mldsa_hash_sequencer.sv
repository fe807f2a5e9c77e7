/// Chooses the hasher's next routine, and steps through its lines.
///
/// An opening goes before a commitment, so that there are always attempts to begin. Neither begins before its first
/// words are there.
///
/// Latency: three cycles to a routine's first line. Rate: one line every two cycles.
module pqcha_mldsa_hash_sequencer
  import pqcha_mldsa_pkg::*;
  import pqcha_mldsa_routines_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,
    input job_t job_i,

    input  count_t            opened_i,
    input  count_t            begun_i,
    input  slot_t [Slots-1:0] operation_of_i,
    input  logic              has_fetched_i,
    input  logic              has_commitment_i,
    output count_t            seeded_o,          // The openings that have ended.
    output count_t            hashed_o,          // The commitments that have ended.

    output logic  valid_o,
    output line_t line_o,
    output slot_t operation_o,
    input  logic  done_i
);
  line_t line, next_line_q;
  logic [4:0] index_q;
  logic is_first_q, is_in_routine_q, is_opening_q, looks_up_q, has_next_line_q, may_open_q;
  logic hands_over, unused;

  assign unused = ^job_i;

  always_comb begin
    logic [8:0] tr, challenge;
    tr = 9'(job_i.set.tr_words);
    challenge = 9'(job_i.set.challenge_words);

    if (!is_opening_q) begin
      line = commitment_line(index_q, job_i.op == Sign, job_i.set.commitment_words, challenge);
    end else if (job_i.op == Sign) begin
      line = signing_line(index_q, is_first_q, !job_i.has_external_mu, !job_i.round3, tr);
    end else if (job_i.op == Verify) begin
      line = verifying_line(index_q, is_first_q, !job_i.has_external_mu, job_i.set.t1_bytes[11:3], tr, challenge);
    end else begin
      line = keygen_line(index_q, job_i.set.commitment_words, tr);
    end
  end

  assign hands_over = has_next_line_q && !valid_o;

  always_ff @(posedge clk_i) begin
    // A verification's challenge needs a slot.
    may_open_q <= seeded_o != (job_i.op == Verify ? begun_i : opened_i);

    if (!is_in_routine_q) begin
      is_opening_q <= may_open_q && has_fetched_i;
      is_in_routine_q <= (may_open_q && has_fetched_i) || has_commitment_i;
      looks_up_q <= (may_open_q && has_fetched_i) || has_commitment_i;
      index_q <= '0;
    end

    if (looks_up_q && (!has_next_line_q || hands_over)) begin
      next_line_q <= line;
      has_next_line_q <= 1'b1;
      index_q <= index_q + 1;
      looks_up_q <= !line.is_last;
    end else if (hands_over) begin
      has_next_line_q <= 1'b0;
    end

    if (hands_over) begin
      line_o <= next_line_q;
      valid_o <= next_line_q.words != 0;
      operation_o <= is_opening_q ? slot_t'(seeded_o) : operation_of_i[slot_t'(hashed_o)];
    end
    if (done_i) valid_o <= 1'b0;

    if (done_i && line_o.is_last) begin
      is_in_routine_q <= 1'b0;
      is_first_q <= 1'b0;
      if (is_opening_q) seeded_o <= seeded_o + 1;
      else hashed_o <= hashed_o + 1;
      if (is_opening_q) may_open_q <= 1'b0;
    end

    if (!rst_ni) begin
      may_open_q <= 1'b0;
      is_first_q <= 1'b1;
      is_in_routine_q <= 1'b0;
      looks_up_q <= 1'b0;
      has_next_line_q <= 1'b0;
      next_line_q <= End;
      valid_o <= 1'b0;
      line_o <= End;
      operation_o <= '0;
      seeded_o <= '0;
      hashed_o <= '0;
    end
  end
endmodule
