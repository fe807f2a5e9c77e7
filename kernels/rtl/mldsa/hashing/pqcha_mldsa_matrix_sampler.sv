`include "pqcha_assert.svh"

/// Samples every Samplers-th entry of the matrix A from rho (FIPS 204, Algorithms 30 and 32).
///
/// It permutes on until an entry is complete, so a sixth block is no special case.
///
/// Latency and rate: about 135 cycles for an entry with four lanes, and 190 with two.
module pqcha_mldsa_matrix_sampler
  import pqcha_mldsa_pkg::*;
#(
    parameter int Sampler  = 0,  // Which one this is,
    parameter int Samplers = 1,  // of one to four.
    parameter int Lanes    = 4   // The candidates that are sampled in a cycle: 2 or 4.
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic [3:0] k_i,
    input  logic [2:0] l_i,
    output logic       is_permuting_o,

    input logic                  has_rho_i,
    input word_t [SeedWords-1:0] rho_i,      // Zero during a reset.

    // The entry whose coefficients these are. It changes some cycles after the last of them.
    output logic [3:0]             row_o,
    output logic [2:0]             column_o,
    output logic                   valid_o,
    output logic [Lanes-1:0][22:0] group_o
);
  localparam int Rate = 21;
  localparam int Groups = 64 * Rate / (24 * Lanes);

  // This is longer than the way of a coefficient into the matrix, and shorter than a permutation.
  localparam int HandoverCycles = 12;

  logic [Lanes-1:0][23:0] bytes;
  logic [Lanes-1:0][22:0] candidates;
  logic [Lanes-1:0] is_accepted;
  logic [3:0] next_row_q, row_in_work_q, column_sum;
  logic [2:0] next_column_q, column_in_work_q;
  logic is_running_q, has_started_q, has_entry_q, hands_over;
  logic starts, sends, has_block, has_candidates, has_sampled, unused_idle;

  assign starts = has_entry_q && !has_started_q && (!is_running_q || has_sampled);
  assign sends = has_block && is_running_q && !has_sampled;
  assign column_sum = 4'(next_column_q) + 4'(Samplers);

  always_ff @(posedge clk_i) begin
    has_entry_q <= has_rho_i && next_row_q < k_i;
    has_started_q <= starts;
    if (has_sampled) is_running_q <= 1'b0;
    if (has_started_q) is_running_q <= 1'b1;

    if (has_started_q) begin
      next_column_q <= column_sum < 4'(l_i) ? column_sum[2:0] : column_sum[2:0] - l_i;
      if (column_sum >= 4'(l_i)) next_row_q <= next_row_q + 1;
    end
    if (has_sampled && is_running_q) begin
      row_in_work_q <= next_row_q;
      column_in_work_q <= next_column_q;
    end
    if (hands_over) begin
      row_o <= row_in_work_q;
      column_o <= column_in_work_q;
    end

    if (!rst_ni) begin
      has_entry_q <= 1'b0;
      has_started_q <= 1'b0;
      is_running_q <= 1'b0;
      next_row_q <= '0;
      next_column_q <= 3'(Sampler);
      row_in_work_q <= '0;
      column_in_work_q <= '0;
      row_o <= '0;
      column_o <= 3'(Sampler);
    end
  end

  pqcha_delay #(.Cycles(HandoverCycles)) handover (
      .clk_i,
      .rst_ni,
      .data_i(has_sampled && is_running_q),
      .data_o(hands_over)
  );

  pqcha_seed_sponge #(
      .Rate(Rate),
      .SeedLanes(SeedWords),
      .GroupBits(24 * Lanes)
  ) sponge (
      .clk_i,
      .rst_ni,
      .is_permuting_o,
      .is_idle_o(unused_idle),
      .start_i(starts),
      .seed_i(rho_i),
      .tail_i(64'({8'h1f, 8'(next_row_q), 8'(next_column_q)})),
      .resume_i(sends),
      .has_block_o(has_block),
      .send_i(sends),
      .last_group_i($clog2(Groups)'(Groups - 1)),
      .stop_i(has_sampled),
      .valid_o(has_candidates),
      .group_o(bytes)
  );

  // CoeffFromThreeBytes (Algorithm 14) drops the top bit.
  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    logic unused;

    assign unused = bytes[n][23];
    assign candidates[n] = bytes[n][22:0];
    assign is_accepted[n] = has_candidates && candidates[n] < 23'(pqcha_mldsa_field_pkg::Q);
  end

  pqcha_compactor #(
      .Bits(23),
      .Lanes(Lanes)
  ) compactor (
      .clk_i,
      .run_i(is_running_q),
      .done_o(has_sampled),
      .is_accepted_i(is_accepted),
      .candidates_i(candidates),
      .valid_o,
      .group_o
  );

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(candidates_belong_to_an_entry, has_candidates |-> is_running_q)
  `PQCHA_ASSERT_RANGE(row, valid_o, row_o, 0, int'(k_i) - 1)
endmodule
