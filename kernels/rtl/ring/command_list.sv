/// Steps through a job's commands, and refuses one that would read an empty slot or overwrite its own operand.
///
/// Only slots below `filled_o` can be read, so no job sees what an earlier one has left.
module command_list
  import command_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic                    start_i,
    input slot_t                   loaded_i,
    input command_t [Commands-1:0] commands_i,

    output command_t command_o,  // steady from `begin_o` to `done_i`
    output logic     begin_o,
    input  logic     done_i,

    output logic  ended_o,  // one of these two is high for a cycle
    output logic  refused_o,
    output slot_t filled_o
);
  typedef logic [8:0] end_t;  // the slot after a run

  logic [$clog2(Commands):0] next_q;
  logic fetching, is_fetched_q, is_measured_q, is_valid, writes_behind_a, spares_b;
  end_t to_end_q, a_end_q, b_end_q, a_slots, count;

  assign fetching = start_i || done_i;
  assign count = end_t'(command_o.count);
  assign a_slots = !multiplies(command_o.op) ? count
      : command_o.terms[2] ? count << 2 : (command_o.terms[1] ? count << 1 : '0) + (command_o.terms[0] ? count : '0);

  // Results are written in rising order, each word after its operands were read. Every row of a product
  // reads all of b again.
  assign writes_behind_a = command_o.to <= command_o.a || end_t'(command_o.to) >= a_end_q;
  assign spares_b = end_t'(command_o.to) >= b_end_q
      || (multiplies(command_o.op) ? to_end_q <= end_t'(command_o.b) : command_o.to <= command_o.b);
  assign is_valid = command_o.op <= Difference && command_o.count != 0
      && (!multiplies(command_o.op) || (command_o.terms != 0 && command_o.terms <= 4'(MostTerms)))
      && command_o.to <= filled_o && to_end_q <= end_t'(Slots)
      && a_end_q <= end_t'(filled_o) && b_end_q <= end_t'(filled_o) && writes_behind_a && spares_b;

  always_ff @(posedge clk_i) begin
    if (fetching) begin
      command_o <= next_q[$clog2(Commands)] ? '0 : commands_i[next_q[$clog2(Commands)-1:0]];
      next_q <= next_q + 1;
    end
    to_end_q <= end_t'(command_o.to) + count;
    a_end_q <= end_t'(command_o.a) + a_slots;
    b_end_q <= multiplies(command_o.op) ? end_t'(command_o.b) + end_t'(command_o.terms)
        : adds(command_o.op) ? end_t'(command_o.b) + count : '0;

    {is_fetched_q, is_measured_q} <= {fetching, is_fetched_q && command_o.op != Stop};
    ended_o <= is_fetched_q && command_o.op == Stop;
    {begin_o, refused_o} <= {is_measured_q && is_valid, is_measured_q && !is_valid};

    if (start_i) filled_o <= loaded_i;
    if (begin_o && to_end_q > end_t'(filled_o)) filled_o <= slot_t'(to_end_q);
    if (!rst_ni || ended_o || refused_o) next_q <= '0;
    if (!rst_ni) {is_fetched_q, is_measured_q, begin_o, ended_o, refused_o} <= '0;
  end
endmodule
