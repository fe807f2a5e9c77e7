/// Turns a stream of SHAKE128 words into 256 coefficients below q (FIPS 203, Algorithm 7).
module uniform_sampler
  import ring_pkg::*;
#(
    parameter int Lanes = 4  // candidates a cycle: 2 or 4
) (
    input  logic clk_i,
    input  logic run_i,  // falls for at least a cycle between polynomials
    output logic done_o,

    input  logic        valid_i,
    output logic        ready_o,
    input  logic [63:0] word_i,

    output logic               valid_o,
    output coeff_t [Lanes-1:0] coeffs_o
);
  localparam int LaneBits = $clog2(Lanes);

  coeff_t [Lanes-1:0] candidates, candidates_q, held_q, arriving;
  logic [Lanes-1:0] accepted_q;
  logic [7-LaneBits:0] groups_q;
  logic [LaneBits-1:0] fill_q;
  logic [LaneBits:0] fill;
  logic [Lanes-1:0][LaneBits-1:0] origin;
  logic taking, has_candidates_q;

  unpacker #(.Unit(Lanes)) unpack (
      .clk_i, .rst_ni(run_i), .valid_i, .ready_o, .word_i,
      .want_i(1'b1), .units_i(4'd12), .taking_o(taking), .bits_o(candidates)
  );

  // Each accepted candidate goes to the next free lane, round and round.
  always_comb begin
    origin = '0;
    fill = (LaneBits + 1)'(fill_q);
    for (int c = 0; c < Lanes; c++) begin
      for (int n = 0; n < Lanes; n++) if (accepted_q[c] && fill[LaneBits-1:0] == LaneBits'(n)) origin[n] = LaneBits'(c);
      fill += (LaneBits + 1)'(accepted_q[c]);
    end
    for (int n = 0; n < Lanes; n++) arriving[n] = candidates_q[origin[n]];
  end

  always_ff @(posedge clk_i) begin
    has_candidates_q <= taking;
    candidates_q <= candidates;
    for (int n = 0; n < Lanes; n++) begin
      accepted_q[n] <= has_candidates_q && candidates[n] < 12'(Q);
      coeffs_o[n]   <= n < int'(fill_q) ? held_q[n] : arriving[n];
      if (fill[LaneBits] || n >= int'(fill_q)) held_q[n] <= arriving[n];
    end
    fill_q  <= fill[LaneBits-1:0];
    valid_o <= fill[LaneBits] && !done_o;
    if (fill[LaneBits] && !done_o) {done_o, groups_q} <= {1'b0, groups_q} + 1;
    if (!run_i) {has_candidates_q, accepted_q, fill_q, valid_o, done_o, groups_q} <= '0;
  end
endmodule
