`include "pqcha_assert.svh"

/// Keeps what leaves the NTT: the vectors of two attempts, the key, and each attempt's challenge.
///
/// Each RAM has a bank for each group of a quad, so it takes a group and gives a quad.
///
/// Latency: two cycles from an address to its quad. Rate: one group in and one quad of each RAM out in a cycle.
module pqcha_mldsa_operands
  import pqcha_mldsa_field_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter  int Lanes    = 4,
    parameter  int SlotBits = 2,  // Those that tell the attempts in flight apart.
    localparam int QuadBits = 6 - $clog2(Lanes)
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i,  // From pqcha_wiper.

    // The decoder announces each polynomial as it enters the NTT.
    input logic               announces_i,
    input packed_t            announced_i,
    input logic               valid_i,
    input coeff_t [Lanes-1:0] group_i,

    output count_t     vectors_o,
    output count_t     challenges_o,
    output logic [4:0] key_polys_o,

    input  logic [QuadBits-1:0]  quad_index_i,
    input  factor_t              factor_i,
    output coeff_t [4*Lanes-1:0] factor_o,
    input  slot_t                challenge_slot_i,
    output coeff_t [4*Lanes-1:0] challenge_o
);
  packed_t poly;
  factor_t factor;
  logic [QuadBits+1:0] group_q;
  logic [2:0] unused_level;
  logic has_poly, ends_poly, is_challenge, unused;

  assign unused = ^{has_poly, poly, challenge_slot_i};
  assign ends_poly = valid_i && group_q == '1;
  assign is_challenge = poly.kind == Challenge;
  assign factor.is_key = poly.kind inside {KeyS2, KeyT0, KeyT1};
  assign factor.half = factor.is_key ? poly.kind == KeyT0 : poly.slot[0];
  assign factor.index = poly.index;

  pqcha_fifo #(
      .Bits($bits(packed_t)),
      .Words(8)
  ) polys (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(announces_i),
      .data_i(announced_i),
      .level_o(unused_level),
      .valid_o(has_poly),
      .ready_i(ends_poly),
      .data_o(poly)
  );

  always_ff @(posedge clk_i) begin
    if (valid_i) group_q <= group_q + 1;
    if (ends_poly) begin
      if (is_challenge) challenges_o <= challenges_o + 1;
      else if (factor.is_key) key_polys_o <= key_polys_o + 1;
      else if (poly.is_last) vectors_o <= vectors_o + 1;
    end

    if (!rst_ni) begin
      group_q <= '0;
      vectors_o <= '0;
      challenges_o <= '0;
      key_polys_o <= '0;
    end
  end

  for (genvar n = 0; n < 4; n++) begin : gen_bank
    logic writes;

    assign writes = valid_i && group_q[1:0] == 2'(n);

    pqcha_wiped_ram #(
        .Bits(Lanes * CoeffBits),
        .Words(2 ** ($bits(factor_t) + QuadBits))
    ) factors (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .write_i(writes && !is_challenge),
        .write_address_i({factor, group_q[2+:QuadBits]}),
        .data_i(group_i),
        .read_address_i({factor_i, quad_index_i}),
        .data_o(factor_o[n*Lanes+:Lanes])
    );

    pqcha_wiped_ram #(
        .Bits(Lanes * CoeffBits),
        .Words(2 ** (SlotBits + QuadBits))
    ) challenges (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .write_i(writes && is_challenge),
        .write_address_i({poly.slot[SlotBits-1:0], group_q[2+:QuadBits]}),
        .data_i(group_i),
        .read_address_i({challenge_slot_i[SlotBits-1:0], quad_index_i}),
        .data_o(challenge_o[n*Lanes+:Lanes])
    );
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(each_polynomial_was_announced, valid_i |-> has_poly)
endmodule
