`include "pqcha_assert.svh"

/// Exchanges the upper half of each word with the lower half of the word that comes Distance cycles later.
///
/// The words come in runs of 2 Distance, with no gap inside a run.
///
/// Latency: Distance + 1 cycles. Rate: one word a cycle.
module pqcha_mldsa_commutator #(
    parameter int HalfBits = 58,
    parameter int Distance = 1    // A power of two.
) (
    input logic clk_i,
    input logic rst_ni,

    input logic                     valid_i,
    input logic [1:0][HalfBits-1:0] halves_i,

    output logic                     valid_o,
    output logic [1:0][HalfBits-1:0] halves_o
);
  logic [$clog2(Distance):0] count_q;
  logic [HalfBits-1:0] earlier_upper, lower_q, upper_q;
  logic exchanges;

  assign exchanges = count_q[$clog2(Distance)];
  assign halves_o[1] = upper_q;

  pqcha_delay #(
      .Bits(HalfBits),
      .Cycles(Distance)
  ) upper_delay (
      .clk_i,
      .rst_ni(1'b1),
      .data_i(halves_i[1]),
      .data_o(earlier_upper)
  );

  always_ff @(posedge clk_i) begin
    lower_q <= exchanges ? earlier_upper : halves_i[0];
    upper_q <= exchanges ? halves_i[0] : earlier_upper;
    if (valid_i) count_q <= count_q + 1;
    if (!rst_ni) count_q <= '0;
  end

  pqcha_delay #(
      .Bits(HalfBits),
      .Cycles(Distance)
  ) lower_delay (
      .clk_i,
      .rst_ni(1'b1),
      .data_i(lower_q),
      .data_o(halves_o[0])
  );

  pqcha_delay #(.Cycles(Distance + 1)) valid_delay (
      .clk_i,
      .rst_ni,
      .data_i(valid_i),
      .data_o(valid_o)
  );

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(a_run_has_no_gap, count_q != 0 |-> valid_i)
endmodule
