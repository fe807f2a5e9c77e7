/// The sponge, on messages whose lane n is n. The expected lanes are from Python's hashlib.
module sponge_tb (
    input  logic clk_i,
    output logic done_o
);
  logic [63:0] given, taken;
  logic [4:0] last_lane;
  logic clear, gives, is_tail, is_closing, ready, valid, unused_permuting;

  lane_sponge sponge (
      .clk_i, .clear_i(clear), .last_lane_i(last_lane), .is_permuting_o(unused_permuting),
      .valid_i(gives), .ready_o(ready), .lane_i(given), .is_tail_i(is_tail), .is_closing_i(is_closing),
      .valid_o(valid), .ready_i(1'b1), .lane_o(taken)
  );

  task automatic check(logic [4:0] rate, int lanes, logic [7:0] suffix, int index, logic [63:0] expected);
    {clear, gives, last_lane} = {2'b10, rate - 5'd1};
    repeat (2) @(negedge clk_i);
    for (int n = 0; n < lanes + 2; n++) begin
      {clear, gives, is_tail, is_closing} = {2'b01, n == lanes, n > lanes};
      given = is_tail ? 64'(suffix) : is_closing ? 64'd1 << 63 : 64'(n);
      while (!ready) @(negedge clk_i);
      @(negedge clk_i);
    end
    gives = 0;
    for (int n = 0; n <= index; n++) do @(negedge clk_i); while (!valid);
    assert (taken == expected);
  endtask

  initial begin
    done_o = 0;
    check(9, 8, 8'h06, 0, 64'h442ec732f2088e67);  // SHA3-512, with all padding in one lane
    check(17, 17, 8'h06, 0, 64'h8bfe399b272d71cd);  // SHA3-256, with a block of padding
    check(21, 4, 8'h1f, 45, 64'h8f7c497d6bf102d7);  // SHAKE128, in its third block
    done_o = 1;
  end
endmodule
