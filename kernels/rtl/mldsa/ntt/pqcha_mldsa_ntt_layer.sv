/// The butterflies of one layer of a pipelined NTT.
///
/// In the layers that pair different groups, the commutators have brought each pair together: one partner is in
/// the lower half of the lanes, and one in the upper half. The cycles of a polynomial count through its zetas.
///
/// Latency: ButterflyCycles. Rate: one group a cycle.
module pqcha_mldsa_ntt_layer
  import pqcha_mldsa_field_pkg::*;
#(
    parameter bit Inverse = 0,
    parameter int Layer   = 0,  // It pairs coefficients that are 128 / 2^Layer apart.
    parameter int Lanes   = 4,
    parameter int Bits    = ForwardBits
) (
    input logic clk_i,
    input logic rst_ni,

    input logic                       valid_i,
    input logic [Lanes-1:0][Bits-1:0] group_i,

    output logic                       valid_o,
    output logic [Lanes-1:0][Bits-1:0] group_o
);
  localparam int Distance = 128 >> Layer < Lanes ? 128 >> Layer : Lanes / 2;

  // The position of the group's first lane, and that in the next cycle.
  logic [7:0] position_q, next_position;

  assign next_position = (position_q + (valid_i ? 8'(Lanes) : '0)) & ~8'(Lanes - 1);

  always_ff @(posedge clk_i) position_q <= rst_ni ? next_position : '0;

  pqcha_delay #(.Cycles(ButterflyCycles)) valid_delay (
      .clk_i,
      .rst_ni,
      .data_i(valid_i),
      .data_o(valid_o)
  );

  for (genvar n = 0; n < Lanes / 2; n++) begin : gen_butterfly
    localparam int Lane = n / Distance * 2 * Distance + n % Distance;

    pqcha_mldsa_butterfly #(
        .Inverse(Inverse),
        .Bits(Bits)
    ) butterfly (
        .clk_i,
        .zeta_index_i(8'({1'b1, next_position | 8'(Lane)} >> (8 - Layer))),
        .a_i(group_i[Lane]),
        .b_i(group_i[Lane+Distance]),
        .a_o(group_o[Lane]),
        .b_o(group_o[Lane+Distance])
    );
  end
endmodule
