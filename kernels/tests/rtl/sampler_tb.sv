/// The uniform sampler keeps the first 256 candidates below q, at any rate of rejection.
module sampler_tb
  import ring_pkg::*;
#(
    parameter int Lanes = 4
) (
    input  logic clk_i,
    output logic done_o
);
  coeff_t [4095:0] candidates;
  coeff_t [Lanes-1:0] coeffs;
  logic [767:0][63:0] words;
  logic [9:0] word_q;
  logic runs, has_word, ready, valid, is_done;

  assign words = candidates;
  uniform_sampler #(.Lanes(Lanes)) sampler (
      .clk_i, .run_i(runs), .done_o(is_done), .valid_i(has_word), .ready_o(ready), .word_i(words[word_q]),
      .valid_o(valid), .coeffs_o(coeffs)
  );

  always_ff @(posedge clk_i) word_q <= runs ? word_q + 10'(has_word && ready) : '0;

  initial begin
    done_o = 0;
    for (int rejected = 0; rejected < 8; rejected++) begin
      automatic int next = 0, kept = 0;
      for (int n = 0; n < 4096; n++)
        candidates[n] = 12'($urandom % 10 < rejected ? Q + $urandom % 2 * 766 : Q - 1 - $urandom % 999);
      runs = 0;
      repeat (2) @(negedge clk_i);
      for (int after = 0; after < 5; after += int'(is_done)) begin
        {runs, has_word} = {1'b1, $urandom % 4 != 0};
        @(negedge clk_i);
        for (int n = 0; n < Lanes && valid; n++) begin
          while (candidates[next] >= 12'(Q)) next++;
          assert (coeffs[n] == candidates[next]);
          {next, kept} = {next + 32'd1, kept + 32'd1};
        end
      end
      assert (kept == 256);
    end
    done_o = 1;
  end
endmodule
