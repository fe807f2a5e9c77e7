`include "pqcha_assert.svh"

/// Steps through a job's commands, and refuses one that would read an empty slot or overwrite its own operand.
///
/// Only the slots below `filled_o` can be read, so no job sees what an earlier one has left.
///
/// Latency: three cycles from `start_i` or `done_i` to `issue_o`. Rate: one command at a time.
module pqcha_ring_command_list
  import pqcha_ring_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic                    start_i,
    input slot_t                   loaded_i,    // The slots that the job has loaded.
    input command_t [Commands-1:0] commands_i,

    output command_t command_o,  // Steady from `issue_o` to `done_i`.
    output logic     issue_o,
    input  logic     done_i,

    // At the end of the list, one of these two is high for a cycle.
    output logic ended_o,
    output logic refused_o,

    output slot_t filled_o  // The slots that the job has loaded or computed.
);
  localparam int IndexBits = $clog2(Commands);

  /// The slot after a run. It is wide enough for the runs of any invalid command.
  typedef logic [8:0] end_t;

  // A command is fetched in one cycle, the ends of its runs are found in the next, and it is checked in the third.
  logic [IndexBits:0] next_index_q;
  logic fetches, is_fetched_q, has_ends_q;
  end_t to_end_q, a_end_q, b_end_q;
  end_t count, a_slots;
  logic is_product;

  assign fetches = start_i || done_i;
  assign is_product = multiplies(command_o.op);
  assign count = end_t'(command_o.count);

  // A product reads `count` times `terms` slots of a. For at most four terms, that needs no multiplier.
  always_comb begin
    if (!is_product) a_slots = count;
    else if (command_o.terms[2]) a_slots = count << 2;
    else a_slots = (command_o.terms[1] ? count << 1 : '0) + (command_o.terms[0] ? count : '0);
  end

  logic is_well_formed, results_fit, operands_are_filled, spares_a, spares_b, is_valid;

  assign is_well_formed = command_o.op <= Difference && command_o.count != 0
      && (!is_product || (command_o.terms != 0 && command_o.terms <= 4'(MaxTerms)));
  assign results_fit = command_o.to <= filled_o && to_end_q <= end_t'(Slots);
  assign operands_are_filled = a_end_q <= end_t'(filled_o) && b_end_q <= end_t'(filled_o);

  // Results are written in rising order, each row after its operands were read. So they may overwrite an
  // operand from its start or from below. Only a product reads all of b again for each result.
  assign spares_a = command_o.to <= command_o.a || end_t'(command_o.to) >= a_end_q;
  assign spares_b = end_t'(command_o.to) >= b_end_q
      || (is_product ? to_end_q <= end_t'(command_o.b) : command_o.to <= command_o.b);
  assign is_valid = is_well_formed && results_fit && operands_are_filled && spares_a && spares_b;

  always_ff @(posedge clk_i) begin
    if (fetches) begin
      // A full list ends with a Stop of its own.
      command_o <= next_index_q[IndexBits] ? '0 : commands_i[next_index_q[IndexBits-1:0]];
      next_index_q <= next_index_q + 1;
    end
    is_fetched_q <= fetches;

    to_end_q <= end_t'(command_o.to) + count;
    a_end_q <= end_t'(command_o.a) + a_slots;
    if (is_product) b_end_q <= end_t'(command_o.b) + end_t'(command_o.terms);
    else if (adds_or_subtracts(command_o.op)) b_end_q <= end_t'(command_o.b) + count;
    else b_end_q <= '0;
    has_ends_q <= is_fetched_q && command_o.op != Stop;
    ended_o <= is_fetched_q && command_o.op == Stop;

    issue_o <= has_ends_q && is_valid;
    refused_o <= has_ends_q && !is_valid;

    if (start_i) filled_o <= loaded_i;
    if (issue_o && to_end_q > end_t'(filled_o)) filled_o <= slot_t'(to_end_q);

    if (!rst_ni || ended_o || refused_o) next_index_q <= '0;
    if (!rst_ni) begin
      is_fetched_q <= 1'b0;
      has_ends_q <= 1'b0;
      issue_o <= 1'b0;
      ended_o <= 1'b0;
      refused_o <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(one_command_at_a_time, fetches |-> !is_fetched_q && !has_ends_q && !issue_o)
  `PQCHA_ASSERT_RANGE(next_index, fetches, next_index_q, 0, Commands)
  `PQCHA_ASSERT_RANGE(filled, issue_o || ended_o, filled_o, 0, Slots)
endmodule
