/// The inverse NTT (FIPS 204, Algorithm 42). It takes and gives reduced coefficients.
///
/// With one lane it is folded onto two butterflies. With more it is a pipeline of 4 Lanes butterflies, which
/// always has room. Then a polynomial must come with no gap, and its result has some.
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
    input  logic               claim_i,     // A polynomial will follow.
    input  logic               valid_i,
    input  coeff_t [Lanes-1:0] group_i,     // Zero during a reset.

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
    logic [$clog2(Groups)-1:0] groups_given_q;
    logic unused;

    assign unused = claim_i;
    assign has_room_o = 1'b1;
    assign is_busy_o = valid_i;

    always_ff @(posedge clk_i) begin
      if (valid_o) groups_given_q <= groups_given_q + 1;
      if (!rst_ni) groups_given_q <= '0;
    end

    pqcha_mldsa_ntt_pipeline #(
        .Inverse(1),
        .Lanes(Lanes)
    ) ntt (
        .clk_i,
        .rst_ni,
        .valid_i,
        .group_i,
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
      logic [$clog2(Groups)-1:0] unused_level;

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
          .level_o(unused_level),
          .valid_o(has_half[n]),
          .ready_i(half == 1'(n)),
          .data_o(halves[n])
      );
    end
  end
endmodule
