`include "pqcha_assert.svh"

/// Does all hashing with SHAKE256 that is no expansion of a seed. pqcha_mldsa_routines_pkg has its schedule.
///
/// Each word passes from its source into one register, and from there to its sinks. Only the sponge can make it
/// wait there.
///
/// Latency: that of pqcha_lane_sponge, and a cycle or two for each line. Rate: one word a cycle.
module pqcha_mldsa_hasher
  import pqcha_mldsa_pkg::*;
  import pqcha_mldsa_routines_pkg::*;
(
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,          // From pqcha_wiper.
    input  job_t job_i,
    output logic is_permuting_o,

    // As in pqcha_mldsa_hash_sequencer.
    input  count_t            opened_i,
    input  count_t            begun_i,
    input  slot_t [Slots-1:0] operation_of_i,
    output count_t            seeded_o,
    output count_t            hashed_o,
    output logic [Slots-1:0]  differs_o,       // A verification has given another c~ than its signature has.

    input  logic  fetched_valid_i,
    output logic  fetched_ready_o,
    input  word_t fetched_i,
    input  logic  fetched_is_tail_i,

    input  logic  commitment_valid_i,
    output logic  commitment_ready_o,
    input  word_t commitment_i,

    // The word for the other units, which have room for it.
    output word_t      word_o,
    output logic [2:0] index_o,
    output slot_t      operation_o,
    output logic       to_matrix_o,
    output logic       to_sampler_o,
    output logic       to_storer_o,

    output logic  ball_valid_o,
    input  logic  ball_ready_i,
    output word_t ball_word_o,
    input  logic  ball_done_i
);
  localparam int Rate = 17;
  localparam int AddressBits = $bits(slot_t) + $bits(area_e) + 3;

  line_t line;
  slot_t operation;
  logic has_line, line_done, unused;

  assign unused = ^{job_i, line.is_last};

  pqcha_mldsa_hash_sequencer sequencer (
      .clk_i,
      .rst_ni,
      .job_i,
      .opened_i,
      .begun_i,
      .operation_of_i,
      .has_fetched_i(fetched_valid_i),
      .has_commitment_i(commitment_valid_i),
      .seeded_o,
      .hashed_o,
      .valid_o(has_line),
      .line_o(line),
      .operation_o(operation),
      .done_i(line_done)
  );

  // The source.
  word_t store_q[2**AddressBits];
  word_t squeezed, stored, suffix_word, source_word, expected_q;
  logic [8:0] number_q;  // That of the line's next word, from 1.
  logic [2:0] index_q;
  logic [AddressBits-1:0] address, address_q;
  logic [5:0] sinks_q;
  logic is_tail_q, is_first_input_q, clears_q;
  logic has_squeezed, sponge_ready, source_has_word, has_room, moves;

  assign address = {line.area inside {MuArea, ChallengeArea} ? operation : slot_t'(0), line.area, index_q};
  assign stored = store_q[address];

  // ML-DSA's key generation hashes k and l behind its seed.
  assign suffix_word = job_i.op == Keygen && !job_i.round3 && is_first_input_q
      ? 64'({8'h1f, 8'(job_i.set.l), 8'(job_i.set.k)}) : 64'h1f;

  always_comb begin
    case (line.source)
      Fetched, Message: source_word = fetched_i;
      Stored:           source_word = stored;
      Commitment:       source_word = commitment_i;
      Suffix:           source_word = suffix_word;
      default:          source_word = squeezed;
    endcase
    case (line.source)
      Fetched, Message: source_has_word = fetched_valid_i;
      Commitment:       source_has_word = commitment_valid_i;
      Squeezed:         source_has_word = has_squeezed;
      ToBall:           source_has_word = ball_done_i;
      default:          source_has_word = 1'b1;
    endcase
  end

  assign has_room = (sinks_q & ToSponge) == 0 || sponge_ready;
  assign moves = has_line && has_room && source_has_word;
  assign line_done = moves && (line.source == Message ? fetched_is_tail_i : number_q == line.words);
  assign fetched_ready_o = has_line && has_room && line.source inside {Fetched, Message};
  assign commitment_ready_o = has_line && has_room && line.source == Commitment;
  assign ball_valid_o = has_line && line.source == ToBall && has_squeezed;
  assign ball_word_o = squeezed;

  logic [5:0] sinks;  // Those that take the register's word in this cycle.
  assign sinks = has_room ? sinks_q : '0;

  always_ff @(posedge clk_i) begin
    if (moves) begin
      number_q <= number_q + 1;
      index_q <= index_q + 1;
    end
    if (!has_line) begin
      number_q <= 9'd1;
      index_q <= '0;
    end

    if (has_room) begin
      sinks_q <= moves ? line.sinks : '0;
      word_o <= source_word;
      expected_q <= stored;
      address_q <= address;
      operation_o <= operation;
      is_tail_q <= line.source == Suffix || (line.source == Message && fetched_is_tail_i);
    end
    clears_q <= moves && line.source == Clear;
    if (moves && line.source == Clear) is_first_input_q <= 1'b0;
    if (wipe_i) address_q <= address_q + 1;

    if (!rst_ni) begin
      sinks_q <= '0;
      word_o <= '0;
      expected_q <= '0;
      clears_q <= 1'b1;
      is_first_input_q <= 1'b1;
    end
  end

  // The sinks.
  assign index_o = address_q[2:0];
  assign to_matrix_o = (sinks & ToMatrix) != 0;
  assign to_sampler_o = (sinks & ToSampler) != 0;
  assign to_storer_o = (sinks & ToStorer) != 0;

  always_ff @(posedge clk_i) begin
    if ((sinks_q & ToStore) != 0 || wipe_i) store_q[address_q] <= word_o;
  end

  always_ff @(posedge clk_i) begin
    if ((sinks_q & ToCompare) != 0) begin
      differs_o[operation_o] <= (index_o != 0 && differs_o[operation_o]) || word_o != expected_q;
    end
    if (!rst_ni) differs_o <= '0;
  end

  pqcha_lane_sponge #(.LargestRate(Rate)) sponge (
      .clk_i,
      .clear_i(clears_q),
      .last_lane_i(5'(Rate - 1)),
      .is_permuting_o,
      .valid_i((sinks_q & ToSponge) != 0),
      .ready_o(sponge_ready),
      .lane_i(word_o),
      .is_tail_i(is_tail_q),
      .valid_o(has_squeezed),
      .ready_i(has_line && (line.source == ToBall ? ball_ready_i : line.source == Squeezed)),
      .lane_o(squeezed)
  );

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(nothing_is_absorbed_during_a_clear, clears_q |-> (sinks_q & ToSponge) == 0)
  `PQCHA_ASSERT(only_a_message_has_a_tail, moves && line.source == Fetched |-> !fetched_is_tail_i)
  `PQCHA_ASSERT_WIPE(wipe_i, rst_ni, word_o)
endmodule
