/// Gives every key of the encapsulation checks to modulus_check. It runs in the folder of hex files.
module modulus_check_tb;
  /* verilator lint_off UNUSEDPARAM */
  `include "checks.svh"
  /* verilator lint_on UNUSEDPARAM */

  localparam int BeatBytes = 24;
  localparam int Beats = (ENCAPS_PK_LENGTH - 32) / BeatBytes;  // The last 32 bytes are rho.

  logic [7:0] pk[ENCAPS_PK_BYTES];
  logic [31:0] check[ENCAPS_CALLS];
  logic refused[ENCAPS_CALLS];

  logic clk, is_first, is_refused;
  logic [8*BeatBytes-1:0] beat;

  modulus_check dut (
      .clk_i(clk),
      .valid_i(1'b1),
      .first_i(is_first),
      .beat_i(beat),
      .is_refused_o(is_refused)
  );

  initial begin
    $readmemh("encaps_pk.hex", pk);
    $readmemh("encaps_check.hex", check);
    $readmemh("encaps_refused.hex", refused);

    for (int call = 0; call < ENCAPS_CALLS; call++) begin
      for (int n = 0; n < Beats; n++) begin
        for (int lane = 0; lane < BeatBytes; lane++) begin
          beat[8*lane+:8] = pk[call*ENCAPS_PK_LENGTH+n*BeatBytes+lane];
        end
        is_first = n == 0;
        clk = 1'b0;
        #1 clk = 1'b1;
        #1;
      end
      if (is_refused != refused[call]) $fatal(1, "check %0d fails", check[call]);
    end
    $display("%0d calls pass", ENCAPS_CALLS);
    $finish;
  end
endmodule
