`include "pqcha_assert.svh"

/// Takes a unit through its schedule, once for each operation of a batch. It begins when the reset ends.
///
/// A schedule is a table whose lines hold a step and the number of times that it is taken. The sequencer
/// gives its position, and the unit answers with the line that stands there.
///
/// Latency: two cycles to the first step. Rate: at most one step every two cycles. The next step is
/// looked up while the unit works on the one before.
module pqcha_sequencer
  import pqcha_pe_pkg::*;
#(
    parameter  type step_t   = logic,
    parameter  int  Tables   = 3,  // One for each parameter set of the scheme, and at most four.
    localparam int  LineBits = $bits(repeat_t) + $bits(step_t)
) (
    input logic       clk_i,
    input logic       rst_ni,
    input batch_t     batch_i,
    input logic [1:0] table_i,

    // Each table's line at the position is a `repeat_t` followed by a `step_t`.
    output position_t                       position_o,
    input  logic [Tables-1:0][LineBits-1:0] lines_i,

    output logic  valid_o,
    output step_t step_o,
    input  logic  done_i,      // The unit has finished `step_o`.
    output logic  has_ended_o  // The unit has finished the last step of the batch.
);
  logic [LineBits-1:0] line;
  logic [3:0] line_index_q, iteration_q;
  logic [15:0] operations_begun_q;
  logic new_key_q, is_running_q, is_last_operation_q;

  // The line that was looked up in the last cycle.
  repeat_t repeat_q;
  step_t next_step_q;
  logic has_line_q, is_skipped, advances, ends_line;

  always_comb begin
    line = lines_i[0];
    for (int n = 1; n < Tables; n++) begin
      if (table_i == 2'(n)) line = lines_i[n];
    end
  end

  assign position_o = '{line: line_index_q, iteration: iteration_q, new_key: new_key_q, drops_key: !batch_i.same_key};
  assign is_skipped = repeat_q.times == 0;
  assign advances = has_line_q && (!valid_o || done_i || is_skipped);
  assign ends_line = advances && 5'(iteration_q) + 1 >= repeat_q.times;
  assign has_ended_o = !is_running_q && !valid_o;

  always_ff @(posedge clk_i) begin
    repeat_q <= line[LineBits-1-:$bits(repeat_t)];
    next_step_q <= line[$bits(step_t)-1:0];
    has_line_q <= is_running_q && !advances;
    is_last_operation_q <= operations_begun_q == batch_i.count;

    if (done_i) valid_o <= 1'b0;
    if (advances && !is_skipped) begin
      valid_o <= 1'b1;
      step_o <= next_step_q;
    end

    if (advances) iteration_q <= iteration_q + 1;
    if (ends_line) begin
      line_index_q <= repeat_q.is_last ? 4'd0 : line_index_q + 4'd1;
      iteration_q <= '0;
    end
    if (ends_line && repeat_q.is_last) begin
      operations_begun_q <= operations_begun_q + 1;
      is_running_q <= !is_last_operation_q;
      new_key_q <= !batch_i.same_key;
    end

    if (!rst_ni) begin
      valid_o <= 1'b0;
      has_line_q <= 1'b0;
      line_index_q <= '0;
      iteration_q <= '0;
      operations_begun_q <= 16'd1;
      is_running_q <= 1'b1;
      new_key_q <= 1'b1;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(step, valid_o, done_i, step_o)
  `PQCHA_ASSERT(only_a_valid_step_is_done, done_i |-> valid_o)
  `PQCHA_ASSERT_RANGE(table_index, 1'b1, table_i, 0, Tables - 1)
  `PQCHA_ASSERT_RANGE(times, has_line_q, repeat_q.times, 0, 16)
  `PQCHA_ASSERT_RANGE(operation, is_running_q, operations_begun_q, 1, int'(batch_i.count))
endmodule
