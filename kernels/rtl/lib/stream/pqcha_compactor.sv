/// The core of a rejection sampler: it keeps the first 256 candidates that are accepted, and gives them in full
/// groups.
///
/// Latency: three cycles from a group of candidates to the group that it completes, and two to `done_o`.
/// Rate: Lanes candidates a cycle. Neither side has back-pressure.
module pqcha_compactor #(
    parameter int Bits  = 12,
    parameter int Lanes = 4    // 2, 4 or 8.
) (
    input  logic clk_i,
    input  logic run_i,   // It may fall in the cycle after `done_o` has risen, and is then low for one or more.
    output logic done_o,

    input logic [Lanes-1:0]           is_accepted_i,
    input logic [Lanes-1:0][Bits-1:0] candidates_i,

    output logic                       valid_o,
    output logic [Lanes-1:0][Bits-1:0] group_o
);
  localparam int LaneBits = $clog2(Lanes);

  // Cycle 1 takes the candidates.
  logic [Lanes-1:0][Bits-1:0] compared_q;
  logic [Lanes-1:0] accepted_q;

  always_ff @(posedge clk_i) begin
    compared_q <= candidates_i;
    accepted_q <= run_i ? is_accepted_i : '0;
  end

  // Cycle 2 gives each accepted one the next free lane. After the last lane comes the first again.
  logic [Lanes-1:0][Bits-1:0] placed_q;
  logic [Lanes-1:0][LaneBits-1:0] candidate_of_lane, candidate_of_lane_q;
  logic [Lanes-1:0] lane_is_held_q;
  logic [LaneBits-1:0] fill_q;  // The lanes of the next group that are taken.
  logic [LaneBits:0] fill;
  logic [7-LaneBits:0] groups_q;
  logic completes_group, completes_group_q;

  always_comb begin
    candidate_of_lane = '0;
    fill = (LaneBits + 1)'(fill_q);
    for (int c = 0; c < Lanes; c++) begin
      for (int n = 0; n < Lanes; n++) begin
        if (accepted_q[c] && fill[LaneBits-1:0] == LaneBits'(n)) candidate_of_lane[n] |= LaneBits'(c);
      end
      fill += (LaneBits + 1)'(accepted_q[c]);
    end
  end

  assign completes_group = fill[LaneBits] && !done_o;

  always_ff @(posedge clk_i) begin
    placed_q <= compared_q;
    candidate_of_lane_q <= candidate_of_lane;
    for (int n = 0; n < Lanes; n++) lane_is_held_q[n] <= n < int'(fill_q);
    fill_q <= fill[LaneBits-1:0];
    completes_group_q <= completes_group;
    if (completes_group) begin
      groups_q <= groups_q + 1;
      done_o <= groups_q == '1;
    end

    if (!run_i) begin
      fill_q <= '0;
      completes_group_q <= 1'b0;
      groups_q <= '0;
      done_o <= 1'b0;
    end
  end

  // Cycle 3 moves them there. Those of a group that is not yet complete wait in `held_q`.
  logic [Lanes-1:0][Bits-1:0] held_q;

  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    logic [Bits-1:0] arriving;

    assign arriving = placed_q[candidate_of_lane_q[n]];

    always_ff @(posedge clk_i) begin
      group_o[n] <= lane_is_held_q[n] ? held_q[n] : arriving;
      if (completes_group_q || !lane_is_held_q[n]) held_q[n] <= arriving;
    end
  end

  always_ff @(posedge clk_i) valid_o <= completes_group_q && run_i;
endmodule
