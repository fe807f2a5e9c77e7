`include "pqcha_assert.svh"

/// Takes a unit through its schedule, once for each operation of a batch. It begins when the reset ends.
///
/// A schedule is a table whose lines hold a step and the number of times that it is taken. The sequencer
/// gives its position, and the unit answers with the line that stands there.
///
/// The position runs one step ahead of the unit. So `done_i`, which comes late in its cycle, only moves the
/// step that was looked up to the output, and reaches none of the counters.
///
/// Latency: two cycles to the first step. Rate: at most one step every two cycles.
module pqcha_sequencer
  import pqcha_pe_pkg::*;
#(
    parameter  type step_t   = logic,
    parameter  int  Tables   = 3,  // One for each parameter set of the scheme, and at most four.
    localparam int  LineBits = $bits(repeat_t) + $bits(step_t)
) (
    input logic       clk_i,
    input logic       rst_ni,
    input batch_t     batch_i,  // Steady from the last cycle of the reset on.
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
  repeat_t repeats;

  always_comb begin
    line = lines_i[0];
    for (int n = 1; n < Tables; n++) begin
      if (table_i == 2'(n)) line = lines_i[n];
    end
  end

  assign repeats = line[LineBits-1-:$bits(repeat_t)];

  // A line is looked up in one cycle, and the position moves past it in the next.
  repeat_t repeats_q;
  step_t next_step_q;
  logic is_running_q, has_looked_up_q, has_next_step_q;
  logic looks_up, has_room;

  assign looks_up = is_running_q && !has_looked_up_q && !has_next_step_q;
  assign has_room = !valid_o || done_i;
  assign has_ended_o = !is_running_q && !has_next_step_q && !valid_o;

  always_ff @(posedge clk_i) begin
    has_looked_up_q <= looks_up;
    repeats_q <= repeats;
    if (!has_next_step_q) next_step_q <= line[$bits(step_t)-1:0];
    has_next_step_q <= looks_up ? repeats.times != 0 : has_next_step_q && !has_room;

    if (has_room) valid_o <= has_next_step_q;
    if (has_room && has_next_step_q) step_o <= next_step_q;

    if (!rst_ni) begin
      has_looked_up_q <= 1'b0;
      has_next_step_q <= 1'b0;
      valid_o <= 1'b0;
    end
  end

  // The position.
  logic [3:0] line_index_q;
  logic [4:0] times_taken_q;  // The current line's, with the step that is looked up.
  logic [3:0] iteration_q;
  logic [15:0] operation_q;   // From 1.
  logic is_first_q, is_last_q, next_is_last_q, ends_line;

  assign ends_line = times_taken_q >= repeats_q.times;
  assign position_o = '{
      line: line_index_q,
      iteration: iteration_q,
      new_key: is_first_q || !batch_i.same_key,
      drops_key: !batch_i.same_key,
      is_first: is_first_q,
      is_last: is_last_q,
      is_even: !operation_q[0]
  };

  always_ff @(posedge clk_i) begin
    times_taken_q <= 5'(iteration_q) + 5'd1;
    next_is_last_q <= operation_q + 16'd1 == batch_i.count;

    if (has_looked_up_q) iteration_q <= ends_line ? 4'd0 : times_taken_q[3:0];
    if (has_looked_up_q && ends_line) line_index_q <= repeats_q.is_last ? 4'd0 : line_index_q + 4'd1;
    if (has_looked_up_q && ends_line && repeats_q.is_last) begin
      operation_q <= operation_q + 1;
      is_running_q <= !is_last_q;
      is_first_q <= 1'b0;
      is_last_q <= next_is_last_q;
    end

    if (!rst_ni) begin
      line_index_q <= '0;
      iteration_q <= '0;
      operation_q <= 16'd1;
      is_running_q <= 1'b1;
      is_first_q <= 1'b1;
      is_last_q <= batch_i.count == 1;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(step, valid_o, done_i, step_o)
  `PQCHA_ASSERT(only_a_valid_step_is_done, done_i |-> valid_o)
  `PQCHA_ASSERT_RANGE(table_index, 1'b1, table_i, 0, Tables - 1)
  `PQCHA_ASSERT_RANGE(times, has_looked_up_q, repeats_q.times, 0, 16)
  `PQCHA_ASSERT_RANGE(operation, is_running_q, operation_q, 1, int'(batch_i.count))
endmodule
