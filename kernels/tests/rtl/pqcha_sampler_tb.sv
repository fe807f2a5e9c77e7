/// Checks that the sampler keeps the first 256 candidates below q, when it must reject from 0 to 70 % of them.
module pqcha_sampler_tb
  import pqcha_poly_pkg::*;
#(
    parameter int Lanes = 4
) (
    input  logic clk_i,
    output logic done_o
);
  coeff_t [4095:0] candidates;
  coeff_t [Lanes-1:0] coeffs;
  int group_index_q;
  logic runs, group_valid, coeffs_valid, is_done;

  pqcha_mlkem_sampler #(.Lanes(Lanes)) sampler (
      .clk_i,
      .run_i(runs),
      .done_o(is_done),
      .valid_i(group_valid),
      .candidates_i(candidates[Lanes*group_index_q+:Lanes]),
      .valid_o(coeffs_valid),
      .coeffs_o(coeffs)
  );

  always_ff @(posedge clk_i) group_index_q <= runs ? group_index_q + int'(group_valid) : 0;

  initial begin
    done_o = 0;
    for (int rejected_tenths = 0; rejected_tenths < 8; rejected_tenths++) begin
      automatic int next = 0;
      automatic int kept = 0;
      for (int n = 0; n < 4096; n++) begin
        if ($urandom % 10 < rejected_tenths) candidates[n] = $urandom % 2 == 0 ? 12'(Q) : 12'd4095;
        else candidates[n] = 12'(Q - 1 - $urandom % 999);
      end
      runs = 0;
      repeat (2) @(negedge clk_i);

      // It runs on for five cycles after the end, in which no more coefficients may come.
      for (int cycles_after = 0; cycles_after < 5; cycles_after += int'(is_done)) begin
        runs = 1;
        group_valid = $urandom % 4 != 0;
        @(negedge clk_i);
        for (int n = 0; n < Lanes && coeffs_valid; n++) begin
          while (candidates[next] >= 12'(Q)) next++;
          assert (coeffs[n] == candidates[next]);
          next++;
          kept++;
        end
      end
      assert (kept == 256);
    end
    done_o = 1;
  end
endmodule
