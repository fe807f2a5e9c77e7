/// Runs H, G, J, the PRF and the XOF on one sponge, and keeps the 32-byte values between them.
module hasher
  import ring_pkg::*;
  import mlkem_pkg::*;
#(
    parameter int Unit  = 0,  // 0 is the first hasher; the others only sample the matrix
    parameter int Units = 1,
    parameter int Lanes = 4
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  job_t job_i,
    output logic is_permuting_o,

    input  logic  fetched_valid_i,
    output logic  fetched_ready_o,
    input  word_t fetched_i,
    input  logic  encoded_valid_i,
    output logic  encoded_ready_o,
    input  word_t encoded_i,
    input  logic  compared_i,       // high for one cycle, when the ciphertexts have been compared
    input  logic  differs_i,

    input  logic  [4:0] has_room_i,      // for each `taker_e`
    output logic  [4:0] takers_o,
    output word_t       word_o,
    output logic        key_checked_o,
    output logic        key_is_wrong_o,

    input  logic               matrix_has_room_i,
    output logic               matrix_claim_o,
    output logic               coeffs_valid_o,
    output coeff_t [Lanes-1:0] coeffs_o
);
  localparam bit IsFirst = Unit == 0, Samples = !IsFirst || Units == 1;

  place_t place;
  schedule_pkg::hash_line_t [4:2] lines;
  hash_t step;
  logic has_step, done, unused_ended;

  always_comb begin
    for (int k = 2; k <= 4; k++)
      lines[k] = IsFirst ? schedule_pkg::hasher_line(job_i, k, place, Samples)
          : schedule_pkg::sampler_line(job_i, k, place, Unit - 1, Units > 1 ? Units - 1 : 1);
  end
  sequencer #(.step_t(hash_t)) steps (
      .clk_i, .rst_ni, .job_i, .place_o(place), .lines_i(lines),
      .valid_o(has_step), .step_o(step), .done_i(done), .has_ended_o(unused_ended)
  );

  // Each phase moves some words from one source, through `word_o`, to the sponge or to the step's takers.
  typedef enum logic [2:0] {Idle, First, Second, Tail, Closing, Output, Seed, Sample} phase_e;
  typedef struct packed {
    logic held, fetched, encoded, sponge, tail, closing;
  } source_t;

  phase_e phase_q, phase_d;
  source_t source_q;
  word_t registers_q[32], lane;
  value_e value, to_q;
  logic [7:0] left_q;  // words less one
  logic [2:0] from_q;
  logic [1:0] index_q;
  logic absorbs_q, is_tail_q, is_closing_q, is_last_word_q, has_verdict_q, differs_q, has_room_q;
  logic can_begin, gives, may_move, moving, ends_phase, sponge_ready, lane_valid, sampler_ready, sampled;

  assign can_begin = has_step && (step.fn != Xof || matrix_has_room_i) && (step.first != Chosen || has_verdict_q);
  assign matrix_claim_o = phase_q == Idle && can_begin && step.fn == Xof;

  assign gives = step.fn == Copy || phase_q == Output;
  assign may_move = has_room_q && (!absorbs_q || sponge_ready);
  assign fetched_ready_o = source_q.fetched && may_move;
  assign encoded_ready_o = source_q.encoded && may_move;
  assign moving = may_move && (source_q.held && !source_q.sponge || source_q.tail || source_q.closing
      || source_q.fetched && fetched_valid_i || source_q.encoded && encoded_valid_i || source_q.sponge && lane_valid);
  assign ends_phase = phase_q == Idle ? can_begin : phase_q == Sample ? sampled : moving && is_last_word_q;
  assign done = ends_phase && phase_d == Idle;

  always_comb begin
    case (phase_q)
      Idle:    phase_d = First;
      First:   phase_d = step.fn == Copy ? Idle : IsFirst && step.second != Nowhere ? Second : Tail;
      Second:  phase_d = Tail;
      Tail:    phase_d = Closing;
      Closing: phase_d = !IsFirst || (Samples && step.fn == Xof) ? Sample : Output;
      Output:  phase_d = step.fn == G ? Seed : Idle;
      default: phase_d = Idle;
    endcase
    value = phase_q == Idle ? step.first : step.second;
    // Only an address depends on the comparison, so both outcomes take the same cycles.
    if (value == Chosen) value = !differs_q ? K : job_i.round3 ? Z : Spare;
  end

  logic is_input, is_register;
  assign is_input = phase_d == First || phase_d == Second;
  assign is_register = value != Fetched && value != Encoded;

  always_ff @(posedge clk_i) begin
    has_room_q <= has_room_i == '1;
    if (moving) {left_q, is_last_word_q} <= {left_q - 8'd1, left_q == 1};
    if (ends_phase) begin
      phase_q <= phase_d;
      from_q <= is_input ? value[2:0] : KeyHash[2:0];
      source_q <= '{
          // The key check gives the difference between the hash and the one in the key.
          held: is_input ? is_register : phase_d == Output && (step.takers & ToKeyCheck) != 0,
          fetched: is_input && value == Fetched,
          encoded: IsFirst && is_input && value == Encoded,
          sponge: IsFirst && (phase_d == Output || phase_d == Seed),
          tail: phase_d == Tail,
          closing: phase_d == Closing
      };
      left_q <= is_input && !is_register ? step.words - 1 : phase_d == Output ? 8'(step.length) - 1 : 8'd3;
      is_last_word_q <= phase_d == Tail || phase_d == Closing;
    end

    {takers_o, to_q} <= {5'd0, Nowhere};
    if (sponge_ready) absorbs_q <= 1'b0;
    if (moving) begin
      word_o <= (source_q.held ? registers_q[{from_q, ~left_q[1:0]}] : '0) ^ (source_q.sponge ? lane : '0)
          ^ (source_q.fetched ? fetched_i : '0) ^ (source_q.encoded ? encoded_i : '0)
          ^ {source_q.closing, 39'd0, source_q.tail ? step.tail : 24'd0};
      index_q <= ~left_q[1:0];
      {absorbs_q, is_tail_q, is_closing_q} <= {!gives && phase_q != Seed, source_q.tail, source_q.closing};
      if (gives) {takers_o, to_q} <= {step.takers, step.to};
      if (phase_q == Seed) to_q <= Sigma;
    end
    if (to_q != Nowhere) registers_q[{to_q[2:0], index_q}] <= word_o;

    key_checked_o <= (takers_o & ToKeyCheck) != 0 && index_q == 3;
    if ((takers_o & ToKeyCheck) != 0) key_is_wrong_o <= word_o != 0 || (key_is_wrong_o && index_q != 0);
    if (compared_i) {has_verdict_q, differs_q} <= {1'b1, differs_i};
    if (done && step.first == Chosen) has_verdict_q <= 1'b0;

    if (!rst_ni) begin
      {phase_q, to_q} <= {Idle, Nowhere};
      {source_q, absorbs_q, takers_o, word_o, key_checked_o, has_verdict_q, differs_q} <= '0;
    end
  end

  lane_sponge sponge (
      .clk_i, .clear_i(phase_q == Idle), .is_permuting_o,
      .last_lane_i(!IsFirst || step.fn == Xof ? 5'd20 : step.fn == G ? 5'd8 : 5'd16),
      .valid_i(absorbs_q), .ready_o(sponge_ready), .lane_i(word_o), .is_tail_i(is_tail_q), .is_closing_i(is_closing_q),
      .valid_o(lane_valid), .ready_i(phase_q == Sample ? sampler_ready : source_q.sponge && has_room_q), .lane_o(lane)
  );

  if (Samples) begin : gen_sampler
    uniform_sampler #(.Lanes(Lanes)) sampler (
        .clk_i, .run_i(phase_q == Sample), .done_o(sampled),
        .valid_i(lane_valid), .ready_o(sampler_ready), .word_i(lane), .valid_o(coeffs_valid_o), .coeffs_o
    );
  end else begin : gen_no_sampler
    assign {sampled, sampler_ready, coeffs_valid_o, coeffs_o} = '0;
  end
endmodule
