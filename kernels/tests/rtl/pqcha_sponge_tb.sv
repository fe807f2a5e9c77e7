/// Checks the lane sponge on messages whose lane n is n. The expected lanes are from Python's hashlib.
module pqcha_sponge_tb (
    input  logic clk_i,
    output logic done_o
);
  logic [63:0] input_lane, output_lane;
  logic [4:0] last_lane;
  logic clear, input_valid, input_ready, is_tail, output_valid, unused_permuting;
  logic pauses;

  pqcha_lane_sponge sponge (
      .clk_i,
      .clear_i(clear),
      .last_lane_i(last_lane),
      .is_permuting_o(unused_permuting),
      .valid_i(input_valid),
      .ready_o(input_ready),
      .lane_i(input_lane),
      .is_tail_i(is_tail),
      .valid_o(output_valid),
      .ready_i(1'b1),
      .lane_o(output_lane)
  );

  /// Hashes a message of `lanes` lanes, and compares lane `index` of the output with `expected`.
  task automatic check(logic [4:0] rate, int lanes, logic [7:0] suffix, int index, logic [63:0] expected);
    clear = 1;
    input_valid = 0;
    last_lane = rate - 5'd1;
    repeat (2) @(negedge clk_i);
    clear = 0;

    for (int n = 0; n <= lanes; n++) begin
      // In a pause the lane is no part of the message, and must not reach the state.
      input_valid = 0;
      input_lane = '1;
      while (pauses && $urandom % 3 == 0) @(negedge clk_i);
      input_valid = 1;
      is_tail = n == lanes;
      input_lane = is_tail ? 64'(suffix) : 64'(n);
      while (!input_ready) @(negedge clk_i);
      @(negedge clk_i);
    end
    input_valid = 0;

    // A message of one block has its first lane 27 cycles after its tail.
    for (int cycle = 1; !output_valid; cycle++) begin
      @(negedge clk_i);
      if (lanes < int'(rate)) assert (output_valid == (cycle + 1 == 27));
    end
    repeat (index) begin
      do @(negedge clk_i); while (!output_valid);
    end
    assert (output_lane == expected);
  endtask

  initial begin
    done_o = 0;
    for (int pass = 0; pass < 2; pass++) begin
      pauses = pass == 1;
      check(9, 8, 8'h06, 0, 64'h442ec732f2088e67);  // SHA3-512, with all its padding in one lane.
      check(17, 17, 8'h06, 0, 64'h8bfe399b272d71cd);  // SHA3-256, with a whole block of padding.
      check(17, 148, 8'h06, 3, 64'hec07bfc42e90b9d5);  // SHA3-256, with blocks that wait for a permutation.
      check(21, 4, 8'h1f, 45, 64'h8f7c497d6bf102d7);  // SHAKE128, in its third block of output.
    end
    done_o = 1;
  end
endmodule
