/// Checks that a wiper clears a queue after a reset and after each job, in the cycles that it promises. A job
/// may start in any cycle of a wipe, and must get its words back.
module pqcha_wipe_tb (
    input  logic clk_i,
    output logic done_o
);
  localparam int Words = 16;
  localparam int FlushCycles = 3;

  logic [63:0] pushed_word, popped_word;
  logic [3:0] unused_level;
  logic rst_n, start, running, wipe, pushes, valid;

  pqcha_wiper #(
      .Words(Words),
      .FlushCycles(FlushCycles)
  ) wiper (
      .clk_i,
      .rst_ni(rst_n),
      .in_use_i(start || running),
      .wipe_o(wipe)
  );

  pqcha_fifo #(.Words(Words)) fifo (
      .clk_i,
      .rst_ni(running),
      .wipe_i(wipe),
      .push_i(pushes),
      .data_i(pushed_word),
      .level_o(unused_level),
      .valid_o(valid),
      .ready_i(1'b1),
      .data_o(popped_word)
  );

  /// Counts the words of the queue's memory that are not zero.
  function automatic int words_left();
    int count = 0;
    for (int n = 0; n < Words; n++) count += int'(fifo.ram.words_q[n] != 0);
    return count;
  endfunction

  /// Passes enough words through the queue to fill its memory, and to leave its pointers in the middle.
  task automatic run_job();
    logic [63:0] expected[$];

    start = 1;
    @(negedge clk_i);
    start = 0;
    running = 1;
    for (int cycle = 0; cycle < Words + 10; cycle++) begin
      pushes = cycle < Words + 5;
      pushed_word = pushes ? {$urandom, $urandom} | 64'd1 : '0;
      if (pushes) expected.push_back(pushed_word);
      @(negedge clk_i);
      if (valid) begin
        assert (popped_word == expected[0]);
        expected.delete(0);
      end
    end
    assert (expected.size() == 0 && words_left() == Words);
    running = 0;
  endtask

  /// Idles for as long as a wipe takes. Only its last cycle may clear the last word.
  task automatic expect_wipe();
    repeat (FlushCycles + Words - 1) @(negedge clk_i);
    assert (words_left() == 1);
    @(negedge clk_i);
    assert (words_left() == 0 && fifo.ram.data_o == 0 && popped_word == 0);
    repeat (4 * Words) begin
      assert (!wipe);
      @(negedge clk_i);
    end
  endtask

  initial begin
    done_o = 0;
    rst_n = 0;
    start = 0;
    running = 0;
    pushes = 0;
    pushed_word = '0;
    repeat (3) @(negedge clk_i);
    rst_n = 1;

    for (int gap = 1; gap < FlushCycles + Words + 3; gap++) begin
      run_job();
      repeat (gap) @(negedge clk_i);
      run_job();
      expect_wipe();
    end

    run_job();
    rst_n = 0;
    repeat (2 * Words) @(negedge clk_i);
    rst_n = 1;
    expect_wipe();
    done_o = 1;
  end
endmodule
