/// Runs the testbench of every block side by side, and fails if one of them does not end.
module pqcha_blocks_tb;
  localparam int MaxEdges = 1_000_000;

  logic clk;
  logic [33:0] done;

  pqcha_arithmetic_tb arithmetic (
      .clk_i(clk),
      .done_o(done[0])
  );

  pqcha_compression_tb compression (
      .clk_i(clk),
      .done_o(done[1])
  );

  pqcha_sponge_tb sponge (
      .clk_i(clk),
      .done_o(done[2])
  );

  pqcha_sequencer_tb sequencer (
      .clk_i(clk),
      .done_o(done[3])
  );

  pqcha_assertions_tb assertions (
      .clk_i(clk),
      .done_o(done[4])
  );

  pqcha_wipe_tb wiping (
      .clk_i(clk),
      .done_o(done[5])
  );

  pqcha_ring_wipe_tb ring_wiping (
      .clk_i(clk),
      .done_o(done[6])
  );

  pqcha_seed_sponge_tb seed_sponge (
      .clk_i(clk),
      .done_o(done[7])
  );

  for (genvar n = 0; n < 3; n++) begin : gen_lanes
    pqcha_stream_tb #(
        .Unit(2 << n),
        .WordBits(n == 2 ? 128 : 64),
        .BusWidth(n == 0 ? 32 : n == 1 ? 256 : 64)
    ) stream (
        .clk_i(clk),
        .done_o(done[8+n])
    );

    pqcha_sampler_tb #(.Lanes(2 << n)) sampler (
        .clk_i(clk),
        .done_o(done[11+n])
    );
  end

  // Both directions, with 2, 4, 8 and 16 butterflies.
  for (genvar n = 0; n < 8; n++) begin : gen_ntt
    pqcha_ntt_tb #(
        .Width(2 << n / 2),
        .Inverse(n % 2 == 1)
    ) ntt (
        .clk_i(clk),
        .done_o(done[14+n])
    );
  end

  for (genvar slots = 2; slots <= 4; slots++) begin : gen_ntt_slots
    pqcha_ntt_tb #(
        .Width(16),
        .Inverse(slots == 2),
        .Slots(slots)
    ) ntt (
        .clk_i(clk),
        .done_o(done[20+slots])
    );
  end

  // The ML-DSA core's NTT in both directions, with 1, 2 and 4 lanes.
  for (genvar n = 0; n < 6; n++) begin : gen_mldsa_ntt
    pqcha_mldsa_ntt_tb #(
        .Lanes(1 << n / 2),
        .Inverse(n % 2 == 1)
    ) ntt (
        .clk_i(clk),
        .done_o(done[25+n])
    );
  end

  pqcha_mldsa_rounding_tb mldsa_rounding (
      .clk_i(clk),
      .done_o(done[31])
  );

  pqcha_mldsa_hints_tb mldsa_hints (
      .clk_i(clk),
      .done_o(done[32])
  );

  pqcha_mldsa_joiner_tb mldsa_joiner (
      .clk_i(clk),
      .done_o(done[33])
  );

  initial begin
    clk = 0;
    // In the first edges, not every testbench has lowered its `done_o` yet.
    for (int edges = 0; edges < 10 || done != '1; edges++) begin
      if (edges > MaxEdges) $fatal(1, "only these testbenches have ended: %b", done);
      #1 clk = !clk;
    end
    $display("Every block has passed.");
    $finish;
  end
endmodule
