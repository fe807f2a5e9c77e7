/// Runs the test of every block, and fails if one does not end.
module blocks_tb;
  logic clk;
  logic [15:0] done;

  arithmetic_tb arithmetic (.clk_i(clk), .done_o(done[0]));
  compression_tb compression (.clk_i(clk), .done_o(done[1]));
  sponge_tb sponge (.clk_i(clk), .done_o(done[2]));
  sequencer_tb sequence_of_steps (.clk_i(clk), .done_o(done[3]));
  for (genvar n = 0; n < 2; n++) begin : gen_lanes
    stream_tb #(.Unit(2 << n), .Bus(32 << 3 * n)) stream (.clk_i(clk), .done_o(done[4+n]));
    sampler_tb #(.Lanes(2 << n)) sampler (.clk_i(clk), .done_o(done[6+n]));
  end
  for (genvar n = 0; n < 8; n++) begin : gen_ntt
    ntt_tb #(.Width(2 << n / 2), .Inverse(n % 2 == 1)) transform (.clk_i(clk), .done_o(done[8+n]));
  end

  initial begin
    clk = 0;
    for (int edges = 0; edges < 10 || done != '1; edges++) begin
      if (edges > 1_000_000) $fatal(1, "these tests have ended: %b", done);
      #1 clk = !clk;
    end
    $display("Every block has passed.");
    $finish;
  end
endmodule
