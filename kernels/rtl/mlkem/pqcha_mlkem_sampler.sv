`include "pqcha_assert.svh"

/// Turns a stream of SHAKE128 words into 256 coefficients below q (FIPS 203, Algorithm 7).
///
/// Latency: three cycles from a word to the coefficients that it completes. Rate: Lanes candidates a
/// cycle. The output has no back-pressure.
module pqcha_mlkem_sampler
  import pqcha_poly_pkg::*;
#(
    parameter int Lanes = 4  // 2 or 4.
) (
    input  logic clk_i,
    input  logic run_i,   // Low for at least a cycle between two polynomials.
    output logic done_o,

    input  logic        valid_i,
    output logic        ready_o,
    input  logic [63:0] word_i,

    output logic               valid_o,
    output coeff_t [Lanes-1:0] coeffs_o
);
  localparam int LaneBits = $clog2(Lanes);

  coeff_t [Lanes-1:0] candidates, candidates_q;
  logic [Lanes-1:0] accepted_q;
  logic unpacks, has_candidates_q;

  pqcha_unpacker #(.Unit(Lanes)) unpacker (
      .clk_i,
      .rst_ni(run_i),
      .valid_i,
      .ready_o,
      .word_i,
      .request_i(1'b1),
      .units_i(4'd12),
      .grant_o(unpacks),
      .bits_o(candidates)
  );

  // Coefficients leave in groups of Lanes. The first `fill_q` lanes of the next group wait in `held_q`.
  coeff_t [Lanes-1:0] held_q, arriving;
  logic [LaneBits-1:0] fill_q;
  logic [LaneBits:0] fill;
  logic [Lanes-1:0][LaneBits-1:0] candidate_of_lane;
  logic [7-LaneBits:0] groups_q;
  logic completes_group;

  // Each accepted candidate goes to the next free lane. After the last lane comes the first again.
  always_comb begin
    candidate_of_lane = '0;
    fill = (LaneBits + 1)'(fill_q);
    for (int c = 0; c < Lanes; c++) begin
      for (int n = 0; n < Lanes; n++) begin
        if (accepted_q[c] && fill[LaneBits-1:0] == LaneBits'(n)) candidate_of_lane[n] = LaneBits'(c);
      end
      fill += (LaneBits + 1)'(accepted_q[c]);
    end
    for (int n = 0; n < Lanes; n++) arriving[n] = candidates_q[candidate_of_lane[n]];
  end

  assign completes_group = fill[LaneBits];

  always_ff @(posedge clk_i) begin
    has_candidates_q <= unpacks;
    candidates_q <= candidates;
    for (int n = 0; n < Lanes; n++) begin
      accepted_q[n] <= has_candidates_q && candidates[n] < 12'(Q);
      coeffs_o[n] <= n < int'(fill_q) ? held_q[n] : arriving[n];
      if (completes_group || n >= int'(fill_q)) held_q[n] <= arriving[n];
    end
    fill_q <= fill[LaneBits-1:0];
    valid_o <= completes_group && !done_o;
    if (completes_group && !done_o) begin
      groups_q <= groups_q + 1;
      done_o <= groups_q == '1;
    end

    if (!run_i) begin
      has_candidates_q <= 1'b0;
      accepted_q <= '0;
      fill_q <= '0;
      groups_q <= '0;
      valid_o <= 1'b0;
      done_o <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(run_i)

  for (genvar n = 0; n < Lanes; n++) begin : gen_range
    `PQCHA_ASSERT_RANGE(coefficient, valid_o, coeffs_o[n], 0, Q - 1)
  end
endmodule
