`include "pqcha_assert.svh"

/// Takes the multiplier's sums quad by quad, and gives them reduced, group by group and with no gap in a polynomial.
///
/// A row is summed more slowly than it leaves, and a product with c faster. The queue evens that out, so the inverse
/// NTT stays busy.
///
/// Latency: 15 cycles from the leading quad to the first group. Rate: one group a cycle, with no back-pressure.
module pqcha_mldsa_sum_queue
  import pqcha_mldsa_field_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes = 4
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i,  // From pqcha_wiper.

    output logic                     has_room_o,
    input  logic                     claim_i,       // A polynomial will follow.
    input  logic                     valid_i,
    input  logic                     is_leading_i,  // From this quad on, the reader cannot overtake the polynomial.
    input  split_sum_t [4*Lanes-1:0] quad_i,        // Zero during a wipe.

    output logic               valid_o,
    output coeff_t [Lanes-1:0] group_o   // Zero during a reset.
);
  localparam int QuadBits = 6 - $clog2(Lanes);
  localparam int Quads = 2 ** QuadBits;
  localparam int SumBits = 50;  // Eight terms, each below 2^23 times 3 2^21.

  split_sum_t [3:0][Lanes-1:0] oldest;
  logic [QuadBits+1:0] group_index_q;
  logic [QuadBits:0] claimed_quads_q, unused_level;
  logic [1:0] due_polys_q;
  logic has_oldest, is_reading_q, is_free, becomes_due, begins, pops;

  assign pops = group_index_q[1:0] == '1;
  assign is_free = !is_reading_q || group_index_q == '1;
  assign begins = is_free && due_polys_q != 0;
  assign has_room_o = !claimed_quads_q[QuadBits];

  pqcha_fifo #(
      .Bits($bits(quad_i)),
      .Words(2 * Quads)
  ) quads (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(valid_i),
      .data_i(quad_i),
      .level_o(unused_level),
      .valid_o(has_oldest),
      .ready_i(pops),
      .data_o(oldest)
  );

  // With the two registers behind it, this is as long as the queue takes.
  pqcha_delay lead_delay (
      .clk_i,
      .rst_ni,
      .data_i(valid_i && is_leading_i),
      .data_o(becomes_due)
  );

  always_ff @(posedge clk_i) begin
    claimed_quads_q <= claimed_quads_q + {claim_i, QuadBits'(0)} - (QuadBits + 1)'(pops);
    due_polys_q <= due_polys_q + 2'(becomes_due) - 2'(begins);
    if (is_free) is_reading_q <= begins;
    if (is_reading_q) group_index_q <= group_index_q + 1;

    if (!rst_ni) begin
      claimed_quads_q <= '0;
      due_polys_q <= '0;
      is_reading_q <= 1'b0;
      group_index_q <= '0;
    end
  end

  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    split_sum_t halves_q;
    logic signed [SumBits-1:0] sum_q;
    coeff_t reduced;

    always_ff @(posedge clk_i) begin
      halves_q <= oldest[group_index_q[1:0]][n];
      sum_q <= {(SumBits - SplitBits)'(halves_q.high + (halves_q.low >>> SplitBits)), halves_q.low[SplitBits-1:0]};
      group_o[n] <= rst_ni ? reduced : '0;
    end

    pqcha_mldsa_reducer #(.Bits(SumBits)) reducer (
        .clk_i,
        .x_i(sum_q),
        .x_o(reduced)
    );
  end

  pqcha_delay #(.Cycles(3 + reducer_cycles(SumBits))) valid_delay (
      .clk_i,
      .rst_ni,
      .data_i(is_reading_q),
      .data_o(valid_o)
  );

  logic unused;
  assign unused = has_oldest;

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(only_free_room_is_claimed, claim_i |-> has_room_o)
  `PQCHA_ASSERT(the_reader_does_not_overtake, is_reading_q |-> has_oldest)
endmodule
