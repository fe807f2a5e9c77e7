/// Checks that the sequencer repeats a line, skips one, takes the key's line only in the first operation, and
/// tells where in the batch an operation stands.
module pqcha_sequencer_tb
  import pqcha_pe_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);
  // The hexadecimal digits of a step are its operation's place, its line and its iteration. In the first
  // digit, 4 stands for the first operation, 2 for the last, and 1 for the second.
  localparam logic [10:0] Expected[7] = '{'h400, 'h420, 'h421, 'h120, 'h121, 'h220, 'h221};

  position_t position;
  repeat_t repeats;
  logic [2:0][16:0] lines;
  logic [10:0] step;
  logic rst_n, valid, step_done, has_ended;

  logic unused;
  assign unused = position.drops_key;

  always_comb begin
    case (position.line)
      0:       repeats = '{is_last: 1'b0, times: 5'(position.new_key)};
      1:       repeats = '{is_last: 1'b0, times: 5'd0};
      2:       repeats = '{is_last: 1'b0, times: 5'd2};
      default: repeats = '{is_last: 1'b1, times: 5'd0};
    endcase
    // The other two tables never end.
    lines = '0;
    lines[1] = {repeats, position.is_first, position.is_last, position.is_even, position.line, position.iteration};
  end

  pqcha_sequencer #(.step_t(logic [10:0])) sequencer (
      .clk_i,
      .rst_ni(rst_n),
      .batch_i('{same_key: 1, count: 3}),
      .table_i(2'd1),
      .position_o(position),
      .lines_i(lines),
      .valid_o(valid),
      .step_o(step),
      .done_i(step_done),
      .has_ended_o(has_ended)
  );

  initial begin
    done_o = 0;
    rst_n = 0;
    step_done = 0;
    repeat (3) @(negedge clk_i);
    rst_n = 1;
    foreach (Expected[n]) begin
      while (!valid || $urandom % 3 != 0) @(negedge clk_i);
      assert (step == Expected[n] && !has_ended);
      step_done = 1;
      @(negedge clk_i);
      step_done = 0;
    end
    repeat (9) @(negedge clk_i);
    assert (has_ended);
    done_o = 1;
  end
endmodule
