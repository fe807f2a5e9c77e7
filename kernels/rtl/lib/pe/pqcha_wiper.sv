`include "pqcha_assert.svh"

/// Tells a core when to overwrite its memories with zeros: after each use, and after a reset.
///
/// The core holds its units in reset while it is idle, so zeros flow down their pipelines. Once those have
/// reached the write port of every memory, `wipe_o` is high for one cycle for each word of the deepest.
///
/// A wipe never delays a job. It gives way at once, and begins anew when the core is idle again.
///
/// Latency: FlushCycles from the first idle cycle to `wipe_o`, which is then high for Words cycles.
module pqcha_wiper #(
    parameter int Words       = 512,  // Of the deepest memory.
    parameter int FlushCycles = 16    // Zeros reach every write port within so many cycles. At least 1.
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic in_use_i,  // It rises at least one cycle before the units leave their reset.
    output logic wipe_o
);
  localparam int Cycles = FlushCycles + Words;
  localparam int CountBits = $clog2(Cycles + 1);

  logic [CountBits-1:0] idle_cycles_q;  // It stops at the end of the wipe.
  logic is_wiping_q;

  assign wipe_o = is_wiping_q && !in_use_i;

  always_ff @(posedge clk_i) begin
    if (idle_cycles_q != CountBits'(Cycles)) idle_cycles_q <= idle_cycles_q + 1;
    if (idle_cycles_q == CountBits'(FlushCycles - 1)) is_wiping_q <= 1'b1;
    if (idle_cycles_q == CountBits'(Cycles - 1)) is_wiping_q <= 1'b0;

    if (!rst_ni || in_use_i) begin
      idle_cycles_q <= '0;
      is_wiping_q <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_RANGE(idle_cycles, wipe_o, idle_cycles_q, FlushCycles, Cycles - 1)
endmodule
