`include "pqcha_assert.svh"

/// Says which step of which layer a pqcha_ntt takes in each cycle, and for which polynomial.
///
/// Each polynomial that is under way has a slot. The slots take turns, a layer at a time, so the polynomials
/// end in the order in which they began. Two layers of one polynomial are at least Pause cycles apart.
///
/// Latency: one cycle from `starts_o` to the first step. Rate: one step a cycle.
module pqcha_ntt_scheduler #(
    parameter int Steps = 16,  // In a layer. A power of two.
    parameter int Pause = 1,   // At most 7, and at most Steps.
    parameter int Slots = 1    // 1 to 4.
) (
    input logic clk_i,
    input logic rst_ni,

    // A polynomial waits, and has a place for its result. This is ignored during a first layer, since that
    // layer's polynomial leaves the input queue only at its end.
    input  logic may_start_i,
    output logic starts_o,

    output logic                     valid_o,
    output logic [1:0]               slot_o,
    output logic [2:0]               layer_o,
    output logic [$clog2(Steps)-1:0] step_o
);
  localparam logic [2:0] LastLayer = 6;

  function automatic logic [1:0] slot_after(logic [1:0] slot, int distance);
    logic [1:0] found = '0;
    for (int n = 0; n < Slots; n++) begin
      if (slot == 2'(n)) found = 2'((n + distance) % Slots);
    end
    return found;
  endfunction

  logic [3:0][2:0] next_layers_q;  // One for each slot. A slot whose next layer is 0 is empty.
  logic [1:0] newest_slot_q;
  logic [1:0] chosen_slot_q, next_in_turn;
  logic [2:0] pause_q, chosen_layer;
  logic [3:0] has_work;
  logic may_start, is_last_step_q, has_paused, begins_layer;

  assign may_start = may_start_i && !(valid_o && layer_o == 0);

  always_comb begin
    has_work = '0;
    for (int n = 0; n < Slots; n++) begin
      has_work[n] = next_layers_q[n] != 0 || (may_start && slot_after(newest_slot_q, 1) == 2'(n));
    end

    // The turn goes to the nearest slot with work. While none has any, it waits at the one that is filled next.
    next_in_turn = slot_after(newest_slot_q, 1);
    for (int distance = Slots; distance > 0; distance--) begin
      if (has_work[slot_after(slot_o, distance)]) next_in_turn = slot_after(slot_o, distance);
    end
  end

  assign chosen_layer = next_layers_q[chosen_slot_q];
  assign has_paused = Pause == 0 || chosen_layer == 0 || chosen_slot_q != slot_o || (!valid_o && pause_q <= 1);
  assign begins_layer = (!valid_o || is_last_step_q) && has_work[chosen_slot_q] && has_paused;
  assign starts_o = begins_layer && chosen_layer == 0;

  always_ff @(posedge clk_i) begin
    chosen_slot_q <= next_in_turn;
    if (valid_o) pause_q <= 3'(Pause);
    else if (pause_q != 0) pause_q <= pause_q - 1;

    if (valid_o) step_o <= step_o + 1;
    is_last_step_q <= step_o == $bits(step_o)'(Steps - 2);
    if (is_last_step_q) valid_o <= 1'b0;

    if (begins_layer) begin
      valid_o <= 1'b1;
      slot_o <= chosen_slot_q;
      layer_o <= chosen_layer;
      next_layers_q[chosen_slot_q] <= chosen_layer == LastLayer ? '0 : chosen_layer + 1;
    end
    if (starts_o) newest_slot_q <= chosen_slot_q;

    if (!rst_ni) begin
      valid_o <= 1'b0;
      slot_o <= '0;
      layer_o <= '0;
      step_o <= '0;
      next_layers_q <= '0;
      newest_slot_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_RANGE(slot, valid_o, slot_o, 0, Slots - 1)
  `PQCHA_ASSERT_RANGE(layer, valid_o, layer_o, 0, int'(LastLayer))
endmodule
