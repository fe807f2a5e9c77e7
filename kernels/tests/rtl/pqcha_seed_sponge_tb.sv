/// Checks the seed sponge as SHAKE128 of the lanes 0, 1, 2 and 3 and a tail. The expected lanes are from
/// Python's hashlib.
module pqcha_seed_sponge_tb (
    input  logic clk_i,
    output logic done_o
);
  logic [63:0] tail, lane;
  logic [63:0] lanes[$];
  logic [4:0] last_group;
  logic rst_n, start, resume, send, stop, has_block, valid, is_idle, unused_permuting;

  pqcha_seed_sponge sponge (
      .clk_i,
      .rst_ni(rst_n),
      .is_permuting_o(unused_permuting),
      .is_idle_o(is_idle),
      .start_i(start),
      .seed_i({64'd3, 64'd2, 64'd1, 64'd0}),
      .tail_i(tail),
      .resume_i(resume),
      .has_block_o(has_block),
      .send_i(send),
      .last_group_i(last_group),
      .stop_i(stop),
      .valid_o(valid),
      .group_o(lane)
  );

  always @(posedge clk_i) if (rst_n && valid) lanes.push_back(lane);

  /// Ends the requests of this cycle, and checks that the next block comes `cycles` after them.
  task automatic await_block(int cycles);
    for (int cycle = 1; cycle <= cycles; cycle++) begin
      @(negedge clk_i);
      start = 0;
      resume = 0;
      send = 0;
      assert (has_block == (cycle == cycles));
    end
  endtask

  initial begin
    done_o = 0;
    rst_n = 0;
    start = 0;
    resume = 0;
    send = 0;
    stop = 0;
    repeat (3) @(negedge clk_i);
    rst_n = 1;

    // A seed that is given up in the middle leaves no trace.
    tail = 64'h1f;
    start = 1;
    @(negedge clk_i);
    start = 0;
    repeat (9) @(negedge clk_i);

    // One whole block, and then five lanes of the second, during which the next seed begins.
    tail = 64'h1f0201;
    start = 1;
    await_block(25);
    last_group = 20;
    send = 1;
    resume = 1;
    await_block(24);
    last_group = 4;
    send = 1;
    tail = 64'h1f07;
    start = 1;
    await_block(25);
    assert (lanes.size() == 26);
    assert (lanes[0] == 64'h3c6ae1ee0534d1a2 && lanes[20] == 64'h04739914ce510977);
    assert (lanes[21] == 64'h5da419a499433b91 && lanes[25] == 64'h36b5ce37a462d8a1);

    // A block waits until it is sent, and a stop cuts it short. Later the sponge can still go on.
    repeat (40) @(negedge clk_i);
    last_group = 20;
    send = 1;
    @(negedge clk_i);
    send = 0;
    repeat (3) @(negedge clk_i);
    stop = 1;
    @(negedge clk_i);
    stop = 0;
    assert (is_idle && lanes.size() == 28 && lanes[26] == 64'h81c688673c479ec4);

    resume = 1;
    await_block(24);
    last_group = 0;
    send = 1;
    @(negedge clk_i);
    send = 0;
    while (!is_idle) @(negedge clk_i);
    assert (lanes.size() == 29 && lanes[28] == 64'hb37407169cb5c383);
    done_o = 1;
  end
endmodule
