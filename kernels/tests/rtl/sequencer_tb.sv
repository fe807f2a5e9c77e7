/// The sequencer repeats a line, passes one over, and takes the key's line only in the first operation.
module sequencer_tb
  import mlkem_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);
  localparam logic [7:0] Expected[7] = '{'h00, 'h20, 'h21, 'h22, 'h20, 'h21, 'h22};

  place_t place;
  repeat_t times;
  logic [7:0] step;
  logic rst_n, valid, finishes, has_ended, unused;

  assign times = place.line == 0 ? 6'(place.new_key) : place.line == 2 ? 6'd3 : {place.line == 3, 5'd0};
  assign unused = place.drops_key;
  sequencer #(.step_t(logic [7:0])) steps (
      .clk_i, .rst_ni(rst_n), .job_i('{op: Encaps, round3: 0, k: 3, same_key: 1, count: 2}), .place_o(place),
      .lines_i({14'd0, times, place.line, place.turn, 14'd0}),
      .valid_o(valid), .step_o(step), .done_i(finishes), .has_ended_o(has_ended)
  );

  initial begin
    {done_o, rst_n, finishes} = '0;
    repeat (3) @(negedge clk_i);
    rst_n = 1;
    foreach (Expected[n]) begin
      while (!valid || $urandom % 3 != 0) @(negedge clk_i);
      assert (step == Expected[n] && !has_ended);
      finishes = 1;
      @(negedge clk_i) finishes = 0;
    end
    repeat (9) @(negedge clk_i);
    assert (has_ended);
    done_o = 1;
  end
endmodule
