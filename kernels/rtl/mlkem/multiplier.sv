/// Sums the products of a row of the matrix, or of a key, with the vector (FIPS 203, Algorithm 11).
///
/// It takes all terms of one word before the next word, so the sums need no memory.
module multiplier
  import ring_pkg::*;
  import mlkem_pkg::*;
#(
    parameter  int Width     = 8,
    parameter  int Samplers  = 1,  // queues that the matrix is dealt out to: 1 or 2
    localparam int IndexBits = $clog2(256 / Width)
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  job_t job_i,
    output logic is_busy_o,

    output logic   [IndexBits-1:0]            index_o,
    input  logic   [          4:0]            vector_count_i,
    output logic   [          3:0]            vector_poly_o,
    input  coeff_t [    Width-1:0]            vector_i,
    output logic   [          4:0]            vector_free_o,
    input  logic   [          4:0]            keys_count_i,
    output logic   [          3:0]            keys_poly_o,
    input  coeff_t [    Width-1:0]            keys_i,
    output logic   [          4:0]            keys_free_o,
    input  logic   [ Samplers-1:0][      4:0] matrix_count_i,
    output logic   [          3:0]            matrix_poly_o,
    input  coeff_t [ Samplers-1:0][Width-1:0] matrix_i,
    output logic   [ Samplers-1:0][      4:0] matrix_free_o,

    input  logic   [      1:0] has_room_i,  // the inverse NTT's queue, and the encoder's
    output logic   [      1:0] claim_o,
    output logic   [      1:0] write_o,
    output coeff_t [Width-1:0] data_o
);
  localparam int Pairs = Width / 2;

  place_t place;
  schedule_pkg::multiply_line_t [4:2] lines;
  multiply_t step;
  logic has_step, done, unused_ended;

  always_comb for (int k = 2; k <= 4; k++) lines[k] = schedule_pkg::multiplier_line(job_i, k, place);
  sequencer #(.step_t(multiply_t)) steps (
      .clk_i, .rst_ni, .job_i, .place_o(place), .lines_i(lines),
      .valid_o(has_step), .step_o(step), .done_i(done), .has_ended_o(unused_ended)
  );

  logic [2:0] term_q, last_term_q;
  logic [4:0] entries_q;  // up to the last term's
  logic [3:0] entry, vectors_q;
  logic [Samplers-1:0] has_share;
  logic is_known_q, can_begin_q, beginning, is_added, ends_word;

  assign beginning = can_begin_q && !is_busy_o;
  assign claim_o = 2'(beginning) << step.is_final;
  assign is_added = term_q == step.terms;
  assign ends_word = is_busy_o && term_q == last_term_q;
  assign done = ends_word && index_o == '1;

  assign entry = step.first + 4'(term_q);
  assign {keys_poly_o, matrix_poly_o} = {entry, entry >> (Samplers - 1)};
  assign vector_poly_o = 4'(is_added ? step.added : term_q);
  assign vector_free_o = done ? 5'(step.frees_vector) : '0;
  assign keys_free_o = done ? 5'(step.frees_keys) : '0;
  for (genvar n = 0; n < Samplers; n++) begin : gen_share
    logic [4:0] share;
    assign share = (entries_q + 5'(Samplers - 1 - n)) >> (Samplers - 1);
    assign has_share[n] = matrix_count_i[n] >= share;
    assign matrix_free_o[n] = done && step.frees_matrix ? share : '0;
  end

  always_ff @(posedge clk_i) begin
    last_term_q <= step.terms - 3'(!step.adds);
    entries_q <= 5'(step.first) + 5'(step.terms);
    vectors_q <= step.adds ? 4'(step.added) + 1 : 4'(step.terms);
    is_known_q <= has_step && !done;
    can_begin_q <= is_known_q && !done && has_room_i[step.is_final] && vector_count_i >= 5'(vectors_q)
        && (step.of_matrix ? has_share == '1 : keys_count_i >= entries_q);

    if (beginning) is_busy_o <= 1'b1;
    if (is_busy_o) term_q <= term_q + 1;
    if (ends_word) {term_q, index_o} <= {3'd0, index_o + 1'b1};
    if (done) is_busy_o <= 1'b0;
    if (!rst_ni) {is_known_q, can_begin_q, is_busy_o, term_q, index_o} <= '0;
  end

  // The words come a cycle after their addresses, and are operands in the next.
  pair_t [Pairs-1:0] a_q, b_q;
  logic [IndexBits-1:0] gamma_index;
  logic is_first, was_added_q, of_matrix_q, sampler_q;

  always_ff @(posedge clk_i) begin
    {was_added_q, of_matrix_q, sampler_q} <= {is_added, step.of_matrix, Samplers > 1 && entry[0]};
    a_q <= was_added_q ? {Pairs{24'd1}} : of_matrix_q ? matrix_i[sampler_q] : keys_i;
    b_q <= vector_i;
  end

  delay #(.Cycles(2)) to_operands (.clk_i, .rst_ni, .data_i(term_q == 0), .data_o(is_first));
  delay #(.Bits(IndexBits), .Cycles(2 + 5)) to_gamma (.clk_i, .rst_ni, .data_i(index_o), .data_o(gamma_index));
  delay #(.Bits(2), .Cycles(2 + 11)) to_sum (
      .clk_i, .rst_ni, .data_i(2'(ends_word) << step.is_final), .data_o(write_o)
  );

  for (genvar p = 0; p < Pairs; p++) begin : gen_pair
    coeff_t gamma_q;
    always_ff @(posedge clk_i) gamma_q <= Gammas[7'(Pairs*gamma_index+p)];
    pair_product product (
        .clk_i, .rst_ni, .is_first_i(is_first), .a_i(a_q[p]), .b_i(b_q[p]), .gamma_i(gamma_q), .sum_o(data_o[2*p+:2])
    );
  end
endmodule
