/// All that runs on SHAKE256: the hasher, and the samplers of the secrets and of the challenge.
///
/// Latency and rate: those of its units.
module pqcha_mldsa_symmetric
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes     = 4,
    parameter int DataWidth = 128,
    parameter int Attempts  = 4
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       wipe_i,  // From pqcha_wiper.
    input  job_t       job_i,
    output logic [1:0] busy_o,  // The sponges of the hasher and of the secret sampler.

    // As in pqcha_mldsa_hasher.
    input  count_t            opened_i,
    input  count_t            begun_i,
    input  slot_t [Slots-1:0] operation_of_i,
    output count_t            seeded_o,
    output count_t            hashed_o,
    output logic [Slots-1:0]  differs_o,
    input  logic              fetched_valid_i,
    output logic              fetched_ready_o,
    input  word_t             fetched_i,
    input  logic              fetched_is_tail_i,
    output word_t             word_o,
    output logic              to_matrix_o,
    output logic              to_storer_o,

    // w1 or t1. The queue holds that of every attempt in flight.
    input logic  commitment_push_i,
    input word_t commitment_i,

    // y, or s1 and s2.
    output logic                 sampler_is_idle_o,
    input  logic                 samples_mask_i,
    input  slot_t                mask_operation_i,
    input  logic [12:0]          kappa_i,
    input  logic                 sampled_has_room_i,
    output logic                 sampled_push_o,
    output logic [DataWidth-1:0] sampled_o,           // Zero during a reset.

    output logic                  has_challenge_o,
    input  logic                  reads_challenge_i,
    output logic [Lanes-1:0][1:0] challenge_o
);
  localparam int CommitmentWords = Attempts < 4 ? 512 : 1024;

  word_t commitment, ball_word, sampled_word;
  slot_t operation;
  logic [2:0] index;
  logic [$clog2(CommitmentWords)-1:0] unused_level;
  logic has_commitment, takes_commitment, to_sampler, has_sampled_word, unused_ready;
  logic ball_valid, ball_ready, ball_done;

  pqcha_fifo #(.Words(CommitmentWords)) commitments (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(commitment_push_i),
      .data_i(commitment_i),
      .level_o(unused_level),
      .valid_o(has_commitment),
      .ready_i(takes_commitment),
      .data_o(commitment)
  );

  pqcha_mldsa_hasher hasher (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .job_i,
      .is_permuting_o(busy_o[0]),
      .opened_i,
      .begun_i,
      .operation_of_i,
      .seeded_o,
      .hashed_o,
      .differs_o,
      .fetched_valid_i,
      .fetched_ready_o,
      .fetched_i,
      .fetched_is_tail_i,
      .commitment_valid_i(has_commitment),
      .commitment_ready_o(takes_commitment),
      .commitment_i(commitment),
      .word_o,
      .index_o(index),
      .operation_o(operation),
      .to_matrix_o,
      .to_sampler_o(to_sampler),
      .to_storer_o,
      .ball_valid_o(ball_valid),
      .ball_ready_i(ball_ready),
      .ball_word_o(ball_word),
      .ball_done_i(ball_done)
  );

  // A key generation has one seed, in slot 0. Its sampler reads each word of it just after the hasher has written that.
  logic is_keygen;
  assign is_keygen = job_i.op == Keygen;

  pqcha_mldsa_secret_sampler #(.Lanes(Lanes)) secret_sampler (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .job_i,
      .is_permuting_o(busy_o[1]),
      .seed_write_i(to_sampler),
      .seed_operation_i(operation),
      .seed_index_i(index),
      .seed_word_i(word_o),
      .is_idle_o(sampler_is_idle_o),
      .start_i(is_keygen ? to_sampler && index == 2 : samples_mask_i),
      .operation_i(is_keygen ? '0 : mask_operation_i),
      .nonce_i(is_keygen ? '0 : kappa_i),
      .has_room_i(sampled_has_room_i),
      .valid_o(has_sampled_word),
      .word_o(sampled_word)
  );

  pqcha_width_converter #(
      .InBits(64),
      .OutBits(DataWidth)
  ) to_beats (
      .clk_i,
      .rst_ni,
      .valid_i(has_sampled_word),
      .ready_o(unused_ready),
      .data_i(sampled_word),
      .valid_o(sampled_push_o),
      .ready_i(1'b1),
      .data_o(sampled_o)
  );

  pqcha_mldsa_ball_sampler #(.Lanes(Lanes)) ball_sampler (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .tau_i(job_i.set.tau),
      .valid_i(ball_valid),
      .ready_o(ball_ready),
      .word_i(ball_word),
      .done_o(ball_done),
      .is_full_o(has_challenge_o),
      .read_i(reads_challenge_i),
      .fields_o(challenge_o)
  );
endmodule
