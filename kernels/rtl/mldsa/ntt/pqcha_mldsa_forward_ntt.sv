`include "pqcha_assert.svh"

/// The NTT (FIPS 204, Algorithm 41). It takes any `coeff_t`, and gives reduced ones.
///
/// With one lane it is folded onto two butterflies. With more it is a pipeline of 4 Lanes butterflies, which
/// always has room. Then a polynomial must come with no gap.
///
/// Latency: about 160 cycles with four lanes. Rate: one group a cycle as a pipeline, with no back-pressure.
module pqcha_mldsa_forward_ntt
  import pqcha_mldsa_field_pkg::*;
#(
    parameter int Lanes = 4  // 1, 2 or 4.
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,     // From pqcha_wiper.
    output logic is_busy_o,

    output logic               has_room_o,
    input  logic               claim_i,     // A polynomial will follow.
    input  logic               valid_i,
    input  coeff_t [Lanes-1:0] group_i,     // Zero during a reset.

    output logic               valid_o,
    output coeff_t [Lanes-1:0] group_o
);
  logic [Lanes-1:0][ForwardBits-1:0] unreduced;
  logic has_unreduced;

  if (Lanes == 1) begin : gen_folded
    pqcha_mldsa_folded_ntt ntt (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .is_busy_o,
        .has_room_o,
        .claim_i,
        .valid_i,
        .coeff_i(group_i),
        .valid_o(has_unreduced),
        .coeff_o(unreduced)
    );
  end else begin : gen_pipelined
    localparam int Groups = 256 / Lanes;

    logic [$clog2(Groups)-1:0] groups_q;
    logic [1:0][Lanes/2*CoeffBits-1:0] halves;
    logic [1:0] has_half;
    logic unused;

    assign unused = claim_i ^ has_half[0];
    assign has_room_o = 1'b1;
    assign is_busy_o = has_half[1];

    always_ff @(posedge clk_i) begin
      if (valid_i) groups_q <= groups_q + 1;
      if (!rst_ni) groups_q <= '0;
    end

    // The first layer needs both halves of the polynomial side by side. It begins when the second one does.
    for (genvar n = 0; n < 2; n++) begin : gen_half
      logic [$clog2(Groups)-1:0] unused_level;

      pqcha_resizing_fifo #(
          .InBits(Lanes * CoeffBits),
          .OutBits(Lanes / 2 * CoeffBits),
          .Rows(Groups)
      ) queue (
          .clk_i,
          .rst_ni,
          .wipe_i,
          .push_i(valid_i && groups_q[$clog2(Groups)-1] == 1'(n)),
          .data_i(group_i),
          .level_o(unused_level),
          .valid_o(has_half[n]),
          .ready_i(has_half[1]),
          .data_o(halves[n])
      );
    end

    pqcha_mldsa_ntt_pipeline #(.Lanes(Lanes)) ntt (
        .clk_i,
        .rst_ni,
        .valid_i(has_half[1]),
        .group_i(halves),
        .valid_o(has_unreduced),
        .group_o(unreduced)
    );

    `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
    `PQCHA_ASSERT(a_polynomial_has_no_gap, groups_q != 0 |-> valid_i)
    `PQCHA_ASSERT(the_first_half_is_ahead, has_half[1] |-> has_half[0])
  end

  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    pqcha_mldsa_reducer #(.Bits(ForwardBits)) reducer (
        .clk_i,
        .x_i(unreduced[n]),
        .x_o(group_o[n])
    );
  end

  pqcha_delay #(.Cycles(reducer_cycles(ForwardBits))) valid_delay (
      .clk_i,
      .rst_ni,
      .data_i(has_unreduced),
      .data_o(valid_o)
  );
endmodule
