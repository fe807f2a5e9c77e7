`include "pqcha_assert.svh"

/// Runs H, G, J, the PRF and the XOF on one sponge, and keeps the 32-byte values between them.
///
/// A step goes through several phases. Each phase moves some words from one source into `word_o`, from
/// where they go to the sponge, to a register, or to the step's sinks.
///
/// A reset clears the sponge and `word_o`. `wipe_i` then writes that word to all registers, in 33 cycles.
///
/// Latency and rate: those of pqcha_lane_sponge, and otherwise one word a cycle.
module pqcha_mlkem_hasher
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter int Units = 1,  // All hashers of the core. This one does whatever the others do not.
    parameter int Lanes = 4   // The candidates that are sampled in a cycle.
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,  // From pqcha_wiper.
    input  job_t job_i,
    output logic is_permuting_o,

    input  logic  fetched_valid_i,
    output logic  fetched_ready_o,
    input  word_t fetched_i,

    input  logic  encoded_valid_i,
    output logic  encoded_ready_o,
    input  word_t encoded_i,

    input  logic       has_room_i,  // Every sink can take a few more words.
    output logic [5:0] sinks_o,     // The set of `hash_sink_e` that takes `word_o` in this cycle.
    output word_t      word_o,

    output logic key_checked_o,   // High for one cycle, when H(ek) has been compared with that in the key.
    output logic key_is_wrong_o,

    input  logic               matrix_has_room_i,
    output logic               matrix_claim_o,
    output logic               coeffs_valid_o,
    output coeff_t [Lanes-1:0] coeffs_o
);
  localparam bit HasSampler = Units == 1;
  localparam bit PassesSigmaOn = Units == 4;

  pqcha_pe_pkg::position_t position;
  pqcha_mlkem_schedule_pkg::hash_line_t [4:2] lines;
  hash_t step;
  logic has_step, step_done, unused_ended;

  always_comb begin
    for (int k = 2; k <= 4; k++) lines[k] = pqcha_mlkem_schedule_pkg::hasher_line(job_i, k, position, Units);
  end

  pqcha_sequencer #(.step_t(hash_t)) sequencer (
      .clk_i,
      .rst_ni,
      .batch_i(job_i.batch),
      .table_i(job_i.parameter_set),
      .position_o(position),
      .lines_i(lines),
      .valid_o(has_step),
      .step_o(step),
      .done_i(step_done),
      .has_ended_o(unused_ended)
  );

  typedef enum logic [2:0] {
    Idle,
    FirstInput,
    SecondInput,
    Tail,
    Output,
    SigmaOutput,  // The second half of G.
    Sampling
  } phase_e;

  /// Where the words of a phase come from. If two bits are set, the two sources are xored.
  typedef struct packed {
    logic stored;  // One of the registers of 32 bytes.
    logic fetched;
    logic encoded;
    logic sponge;
    logic tail;
  } source_t;

  phase_e phase_q, next_phase;
  source_t source_q;
  logic [2:0] source_register_q;
  logic [7:0] words_left_q;  // After the current one.
  logic is_last_word_q;

  logic is_idle_q, is_sampling_q, absorbs_q, is_tail_q, has_room_q;
  logic sponge_ready, lane_valid, sampler_ready, has_sampled;
  word_t lane;

  logic can_begin, may_move, source_is_valid, moves, ends_phase;

  assign can_begin = has_step && (!HasSampler || step.fn != Xof || matrix_has_room_i);
  assign matrix_claim_o = HasSampler && is_idle_q && can_begin && step.fn == Xof;

  assign may_move = has_room_q && (!absorbs_q || sponge_ready);
  assign fetched_ready_o = source_q.fetched && may_move;
  assign encoded_ready_o = source_q.encoded && may_move;
  assign source_is_valid = (source_q.stored && !source_q.sponge) || source_q.tail
      || (source_q.fetched && fetched_valid_i)
      || (source_q.encoded && encoded_valid_i)
      || (source_q.sponge && lane_valid);
  assign moves = may_move && source_is_valid;
  assign step_done = ends_phase && next_phase == Idle;

  always_comb begin
    case (phase_q)
      Idle:     ends_phase = can_begin;
      Sampling: ends_phase = has_sampled;
      default:  ends_phase = moves && is_last_word_q;
    endcase
  end

  always_comb begin
    case (phase_q)
      Idle:        next_phase = FirstInput;
      FirstInput:  next_phase = step.fn == Copy ? Idle : step.second != Nowhere ? SecondInput : Tail;
      SecondInput: next_phase = Tail;
      Tail:        next_phase = HasSampler && step.fn == Xof ? Sampling : Output;
      Output:      next_phase = step.fn == G ? SigmaOutput : Idle;
      default:     next_phase = Idle;
    endcase
  end

  value_e next_input;
  logic next_is_input, next_is_stream, checks_key;

  assign next_input = is_idle_q ? step.first : step.second;
  assign next_is_input = next_phase == FirstInput || next_phase == SecondInput;
  assign next_is_stream = next_input == Fetched || next_input == Encoded;
  assign checks_key = (step.sinks & ToKeyCheck) != 0;

  // The phases.
  always_ff @(posedge clk_i) begin
    has_room_q <= has_room_i;
    if (moves) begin
      words_left_q <= words_left_q - 1;
      is_last_word_q <= words_left_q == 1;
    end

    if (ends_phase) begin
      phase_q <= next_phase;
      is_idle_q <= next_phase == Idle;
      is_sampling_q <= next_phase == Sampling;
      // The key check xors its output with the hash from the key, so a right key gives zeros.
      source_register_q <= next_is_input ? next_input[2:0] : KeyHash[2:0];
      source_q <= '{
          stored: next_is_input ? !next_is_stream : next_phase == Output && checks_key,
          fetched: next_is_input && next_input == Fetched,
          encoded: next_is_input && next_input == Encoded,
          sponge: next_phase == Output || next_phase == SigmaOutput,
          tail: next_phase == Tail
      };
      if (next_is_input && next_is_stream) words_left_q <= step.stream_words - 1;
      else if (next_phase == Output) words_left_q <= 8'(step.output_words) - 1;
      else words_left_q <= 8'd3;
      is_last_word_q <= next_phase == Tail;
    end

    if (!rst_ni) begin
      phase_q <= Idle;
      is_idle_q <= 1'b1;
      is_sampling_q <= 1'b0;
      source_q <= '0;
      source_register_q <= '0;
    end
  end

  // The words. Each register has four, and they are moved in rising order.
  word_t registers_q[32];
  word_t source_word;
  value_e target_register_q;
  logic [1:0] word_index, word_index_q;
  logic [4:0] target_word, next_wiped_word;
  logic gives_result, is_key_check_word;

  assign word_index = ~words_left_q[1:0];
  assign target_word = {target_register_q[2:0], word_index_q};
  assign next_wiped_word = target_word + 1;
  assign gives_result = step.fn == Copy || phase_q == Output;
  assign is_key_check_word = (sinks_o & ToKeyCheck) != 0;
  assign source_word = (source_q.stored ? registers_q[{source_register_q, word_index}] : '0)
      ^ (source_q.sponge ? lane : '0)
      ^ (source_q.fetched ? fetched_i : '0)
      ^ (source_q.encoded ? encoded_i : '0)
      ^ (source_q.tail ? 64'(step.tail) : '0);

  always_ff @(posedge clk_i) begin
    sinks_o <= '0;
    target_register_q <= Nowhere;
    if (sponge_ready) absorbs_q <= 1'b0;

    if (moves) begin
      word_o <= source_word;
      word_index_q <= word_index;
      absorbs_q <= !gives_result && phase_q != SigmaOutput;
      is_tail_q <= source_q.tail;
      if (gives_result) begin
        sinks_o <= step.sinks;
        target_register_q <= step.to;
      end
      if (phase_q == SigmaOutput && PassesSigmaOn) sinks_o <= ToNoise;
      if (phase_q == SigmaOutput && !PassesSigmaOn) target_register_q <= Sigma;
    end
    if (target_register_q != Nowhere) registers_q[target_word] <= word_o;

    key_checked_o <= is_key_check_word && word_index_q == 3;
    if (is_key_check_word) key_is_wrong_o <= word_o != 0 || (key_is_wrong_o && word_index_q != 0);

    if (!rst_ni) begin
      sinks_o <= '0;
      target_register_q <= Nowhere;
      absorbs_q <= 1'b0;
      word_o <= '0;
      key_checked_o <= 1'b0;
      key_is_wrong_o <= 1'b0;
      word_index_q <= '0;
    end
    if (wipe_i) begin
      // The count also passes `Nowhere`, whose four words are never written.
      target_register_q <= value_e'({1'b0, next_wiped_word[4:2]});
      word_index_q <= next_wiped_word[1:0];
    end
  end

  // SHAKE128 has a rate of 21 lanes, SHA3-512 one of 9, and both SHA3-256 and SHAKE256 one of 17.
  logic [4:0] last_lane_q;
  always_ff @(posedge clk_i) last_lane_q <= HasSampler && step.fn == Xof ? 5'd20 : step.fn == G ? 5'd8 : 5'd16;

  pqcha_lane_sponge #(.LargestRate(HasSampler ? 21 : 17)) sponge (
      .clk_i,
      .clear_i(is_idle_q),
      .last_lane_i(last_lane_q),
      .is_permuting_o,
      .valid_i(absorbs_q),
      .ready_o(sponge_ready),
      .lane_i(word_o),
      .is_tail_i(is_tail_q),
      .valid_o(lane_valid),
      .ready_i(sampler_ready || (source_q.sponge && has_room_q)),
      .lane_o(lane)
  );

  if (HasSampler) begin : gen_sampler
    coeff_t [Lanes-1:0] candidates;
    logic unpacks, has_candidates_q;

    pqcha_unpacker #(.Unit(Lanes)) unpacker (
        .clk_i,
        .rst_ni(is_sampling_q),
        .valid_i(lane_valid),
        .ready_o(sampler_ready),
        .word_i(lane),
        .request_i(is_sampling_q),
        .units_i(4'd12),
        .grant_o(unpacks),
        .bits_o(candidates)
    );

    always_ff @(posedge clk_i) has_candidates_q <= unpacks;

    pqcha_mlkem_sampler #(.Lanes(Lanes)) sampler (
        .clk_i,
        .run_i(is_sampling_q),
        .done_o(has_sampled),
        .valid_i(has_candidates_q),
        .candidates_i(candidates),
        .valid_o(coeffs_valid_o),
        .coeffs_o
    );
  end else begin : gen_no_sampler
    logic unused;
    assign unused = is_sampling_q;
    assign has_sampled = 1'b0;
    assign sampler_ready = 1'b0;
    assign coeffs_valid_o = 1'b0;
    assign coeffs_o = '0;
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(fetched, fetched_valid_i, fetched_ready_o, fetched_i)
  `PQCHA_ASSERT_HANDSHAKE(encoded, encoded_valid_i, encoded_ready_o, encoded_i)
  `PQCHA_ASSERT_RANGE(target_register, 1'b1, target_register_q, int'(Rho), int'(Nowhere))
  `PQCHA_ASSERT_WIPE(wipe_i, rst_ni, word_o)
endmodule
