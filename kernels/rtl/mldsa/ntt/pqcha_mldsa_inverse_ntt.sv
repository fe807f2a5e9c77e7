`include "pqcha_assert.svh"

/// The inverse NTT (FIPS 204, Algorithm 42). It takes and gives reduced coefficients, and both may have gaps.
///
/// With one lane it is folded onto two butterflies. With more it is a pipeline of 4 Lanes butterflies, which
/// always has room. That cannot wait, so a queue takes the gaps out.
///
/// Latency: with four lanes, about 160 cycles from a polynomial's last group to its result's last. Rate: one
/// group a cycle as a pipeline, with no back-pressure.
module pqcha_mldsa_inverse_ntt
  import pqcha_mldsa_field_pkg::*;
#(
    parameter int Lanes = 4  // 1, 2 or 4.
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,     // From pqcha_wiper.
    output logic is_busy_o,

    output logic               has_room_o,
    input  logic               claim_i,      // A polynomial will follow.
    input  logic               valid_i,
    input  coeff_t [Lanes-1:0] group_i,      // Zero during a wipe.
    input  logic               may_begin_i,  // Once a polynomial: a reader of one group a cycle cannot overtake it now.

    output logic               valid_o,
    output coeff_t [Lanes-1:0] group_o
);
  localparam int Groups = 256 / Lanes;
  localparam int DividedBits = InverseBits - 7;

  logic [Lanes-1:0][InverseBits-1:0] unscaled;
  coeff_t [Lanes-1:0] reduced;
  logic has_unscaled, has_reduced;

  // A Montgomery step of eight bits is the division by 256. With x = 2^8 h + l, it gives h + 2^5 l - 2^15 l.
  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    logic [DividedBits-1:0] partial_q, divided_q;
    logic [7:0] low_q;

    always_ff @(posedge clk_i) begin
      low_q <= unscaled[n][7:0];
      partial_q <= DividedBits'($signed(unscaled[n][InverseBits-1:8])) + DividedBits'({unscaled[n][7:0], 5'd0});

      divided_q <= {partial_q[DividedBits-1:15] - (DividedBits - 15)'(low_q), partial_q[14:0]};
    end

    pqcha_mldsa_reducer #(.Bits(DividedBits)) reducer (
        .clk_i,
        .x_i(divided_q),
        .x_o(reduced[n])
    );
  end

  pqcha_delay #(.Cycles(2 + reducer_cycles(DividedBits))) valid_delay (
      .clk_i,
      .rst_ni,
      .data_i(has_unscaled),
      .data_o(has_reduced)
  );

  if (Lanes == 1) begin : gen_folded
    logic unused;

    assign unused = may_begin_i;
    assign valid_o = has_reduced;
    assign group_o = reduced;

    pqcha_mldsa_folded_ntt #(.Inverse(1)) ntt (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .is_busy_o,
        .has_room_o,
        .claim_i,
        .valid_i,
        .coeff_i(group_i),
        .valid_o(has_unscaled),
        .coeff_o(unscaled)
    );
  end else begin : gen_pipelined
    logic [$clog2(Groups)-1:0] groups_read_q, groups_given_q, unused_level;
    coeff_t [Lanes-1:0] queued;
    logic [1:0] may_begin_q;
    logic has_queued, is_due_q, is_reading_q, is_free, unused;

    assign unused = claim_i ^ has_queued;
    assign has_room_o = 1'b1;
    assign is_busy_o = is_reading_q;
    assign is_free = !is_reading_q || groups_read_q == '1;

    pqcha_fifo #(
        .Bits(Lanes * CoeffBits),
        .Words(Groups)
    ) input_queue (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .push_i(valid_i),
        .data_i(group_i),
        .level_o(unused_level),
        .valid_o(has_queued),
        .ready_i(is_reading_q),
        .data_o(queued)
    );

    // The reader begins as much later as the queue takes.
    always_ff @(posedge clk_i) begin
      may_begin_q <= {may_begin_q[0], may_begin_i};
      is_due_q <= (is_due_q || may_begin_q[1]) && !is_free;
      if (is_free) is_reading_q <= is_due_q || may_begin_q[1];
      if (is_reading_q) groups_read_q <= groups_read_q + 1;
      if (valid_o) groups_given_q <= groups_given_q + 1;

      if (!rst_ni) begin
        may_begin_q <= '0;
        is_due_q <= 1'b0;
        is_reading_q <= 1'b0;
        groups_read_q <= '0;
        groups_given_q <= '0;
      end
    end

    pqcha_mldsa_ntt_pipeline #(
        .Inverse(1),
        .Lanes(Lanes)
    ) ntt (
        .clk_i,
        .rst_ni,
        .valid_i(is_reading_q),
        .group_i(queued),
        .valid_o(has_unscaled),
        .group_o(unscaled)
    );

    // The last layer gives both halves of the polynomial side by side. They leave one after the other.
    coeff_t [1:0][Lanes-1:0] halves;
    logic [1:0] has_half;
    logic half;

    assign half = groups_given_q[$clog2(Groups)-1];
    assign valid_o = has_half[half];
    assign group_o = halves[half];

    for (genvar n = 0; n < 2; n++) begin : gen_half
      logic [$clog2(Groups)-1:0] unused_half_level;

      pqcha_resizing_fifo #(
          .InBits(Lanes / 2 * CoeffBits),
          .OutBits(Lanes * CoeffBits),
          .Rows(Groups)
      ) queue (
          .clk_i,
          .rst_ni,
          .wipe_i,
          .push_i(has_reduced),
          .data_i(reduced[n*Lanes/2+:Lanes/2]),
          .level_o(unused_half_level),
          .valid_o(has_half[n]),
          .ready_i(half == 1'(n)),
          .data_o(halves[n])
      );
    end

    `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
    `PQCHA_ASSERT(the_reader_does_not_overtake, is_reading_q |-> has_queued)
    `PQCHA_ASSERT(at_most_one_polynomial_is_due, may_begin_q[1] |-> !is_due_q)
  end
endmodule
