/// Takes a unit through its table, once for each operation of the job, from the end of the reset.
///
/// It holds the next step ready while the unit works on the one before.
module sequencer
  import mlkem_pkg::*;
#(
    parameter type step_t = logic
) (
    input logic clk_i,
    input logic rst_ni,
    input job_t job_i,

    output place_t                                         place_o,
    input  logic   [4:2][$bits(repeat_t)+$bits(step_t)-1:0] lines_i,  // the table at that place, for each k

    output logic  valid_o,
    output step_t step_o,
    input  logic  done_i,
    output logic  has_ended_o
);
  logic [15:0] calls_q;  // that have begun
  logic is_running_q, has_line_q, is_last_call_q, passing;
  logic unused;
  repeat_t times_q;
  step_t next_q;

  // A line takes one cycle to look up, and one to pass on.
  assign passing = has_line_q && (!valid_o || done_i || times_q.times == 0);
  assign has_ended_o = !is_running_q && !valid_o;
  assign place_o.drops_key = !job_i.same_key;
  assign unused = ^{job_i.op, job_i.round3, job_i.k[1]};

  always_ff @(posedge clk_i) begin
    {times_q, next_q} <= job_i.k[2] ? lines_i[4] : job_i.k[0] ? lines_i[3] : lines_i[2];
    has_line_q <= is_running_q && !passing;
    is_last_call_q <= calls_q == job_i.count;

    if (done_i) valid_o <= 1'b0;
    if (passing && times_q.times != 0) {valid_o, step_o} <= {1'b1, next_q};
    if (passing) begin
      place_o.turn <= place_o.turn + 1;
      if (5'(place_o.turn) + 1 >= times_q.times) begin
        {place_o.line, place_o.turn} <= {times_q.is_last ? 4'd0 : place_o.line + 4'd1, 4'd0};
        if (times_q.is_last)
          {calls_q, is_running_q, place_o.new_key} <= {calls_q + 16'd1, !is_last_call_q, !job_i.same_key};
      end
    end

    if (!rst_ni) begin
      {valid_o, has_line_q, place_o.line, place_o.turn} <= '0;
      {calls_q, is_running_q, place_o.new_key} <= {16'd1, 2'b11};
    end
  end
endmodule
