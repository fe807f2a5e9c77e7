/// Checks Compress, Decompress and the binomial sampler on every input (FIPS 203, equations 4.7 and 4.8, and
/// Algorithm 8).
module pqcha_compression_tb
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);
  localparam int Widths[5] = '{1, 4, 5, 10, 11};

  coeff_t x, compressed, decompressed;
  logic [23:0] group;
  logic [3:0] bits;
  form_e form;

  pqcha_mlkem_compressor compressor (
      .clk_i,
      .x_i(x),
      .d_i(bits),
      .y_o(compressed)
  );

  pqcha_mlkem_decompressor #(
      .Lanes(2),
      .Lane(1)
  ) decompressor (
      .clk_i,
      .form_i(form),
      .bits_i(bits),
      .group_i(group),
      .x_o(decompressed)
  );

  /// Gives `value` to both blocks, and waits for their results. The decompressor gets it as the second
  /// field of `d` bits, with ones on both sides.
  task automatic apply(form_e kind, int d, int value);
    form = kind;
    bits = 4'(d);
    x = 12'(value);
    group = ~(24'(~value & ((1 << d) - 1)) << d);
    repeat (4) @(negedge clk_i);
  endtask

  initial begin
    done_o = 0;
    for (int n = 0; n < Q; n++) begin
      foreach (Widths[w]) begin
        automatic int d = Widths[w];
        apply(Decompress, d, n);
        assert (int'(compressed) >> (12 - d) == ((n << (d + 1)) + Q) / (2 * Q) % (1 << d));
        if (d > 1 && n < 1 << d) assert (int'(decompressed) == (2 * Q * n + (1 << d)) >> (d + 1));
      end

      apply(ByteDecode, 12, n);
      assert (compressed == x && decompressed == x);

      for (int eta = 2; eta <= 3 && n < 64; eta++) begin
        apply(SampleCbd, 2 * eta, n);
        assert (int'(decompressed) == (Q + $countones(n % (1 << eta)) - $countones((n >> eta) % (1 << eta))) % Q);
      end
    end
    done_o = 1;
  end
endmodule
