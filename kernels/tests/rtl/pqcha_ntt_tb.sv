/// Checks the NTT and its queues against the residues that define it (FIPS 203, equation 4.12). The inverse
/// NTT must turn those residues back into the polynomial. In the end, a wipe must clear all memories.
module pqcha_ntt_tb
  import pqcha_poly_pkg::*;
#(
    parameter int Width   = 8,
    parameter bit Inverse = 0,
    parameter int Slots   = 1   // With several, results are also counted early, and are read as soon as they are.
) (
    input  logic clk_i,
    output logic done_o
);
  localparam int Polys = 11;
  localparam int Results = Slots > 1 ? 4 : 2;
  localparam int Words = 256 / Width;

  coeff_t [Polys-1:0][255:0] polys, transforms;
  coeff_t [Width-1:0] input_word, output_word;
  logic [$clog2(Words)-1:0] index;
  logic [4:0] count;
  logic rst_n, has_room, claim, write, frees, unused_busy;
  logic has_read_all, wipe;

  pqcha_wiper #(.Words(2 * Words)) wiper (
      .clk_i,
      .rst_ni(rst_n),
      .in_use_i(!has_read_all),
      .wipe_o(wipe)
  );

  pqcha_ntt #(
      .Width(Width),
      .Inverse(Inverse),
      .Results(Results),
      .CountsEarly(Slots > 1),
      .Slots(Slots)
  ) ntt (
      .clk_i,
      .rst_ni(rst_n && !has_read_all),
      .wipe_i(wipe),
      .is_busy_o(unused_busy),
      .has_room_o(has_room),
      .claim_i(claim),
      .write_i(write),
      .data_i(input_word),
      .count_o(count),
      .poly_i('0),
      .index_i(index),
      .data_o(output_word),
      .free_i(5'(frees))
  );

  function automatic logic is_wiped();
    logic is_zero = 1;
    for (int row = 0; row < Words; row++) begin
      is_zero &= ntt.input_queue.gen_bank[0].bank.words_q[row] == 0;
      is_zero &= ntt.input_queue.gen_bank[1].bank.words_q[row] == 0;
    end
    for (int row = 0; row < (Slots > 2 ? 2 : 1) * Words; row++) begin
      is_zero &= ntt.gen_bank[0].bank.words_q[row] == 0;
      is_zero &= ntt.gen_bank[1].bank.words_q[row] == 0;
    end
    for (int row = 0; row < Results / 2 * Words; row++) begin
      is_zero &= ntt.output_queue.gen_bank[0].bank.words_q[row] == 0;
      is_zero &= ntt.output_queue.gen_bank[1].bank.words_q[row] == 0;
    end
    return is_zero;
  endfunction

  // The writer.
  initial begin
    rst_n = 0;
    claim = 0;
    write = 0;
    for (int p = 0; p < Polys; p++) begin
      for (int n = 0; n < 256; n++) polys[p][n] = p == 0 ? 12'(Q - 1) : 12'($urandom % Q);
      // Coefficient n of the transform is the even or the odd half of the polynomial, evaluated at the
      // point 17^(2 BitRev7(n / 2) + 1).
      for (int n = 0; n < 256; n++) begin
        automatic int point = 17;
        automatic int value = 0;
        for (int b = 0; b < 7; b++) begin
          if (n[1+b]) repeat (128 >> b) point = point * 17 % Q;
        end
        for (int j = 127; j >= 0; j--) value = (value * point + int'(polys[p][2*j+n%2])) % Q;
        transforms[p][n] = 12'(value);
      end
    end

    repeat (3) @(negedge clk_i);
    rst_n = 1;
    for (int p = 0; p < Polys; p++) begin
      while (!has_room) @(negedge clk_i);
      for (int w = 0; w < Words; w++) begin
        claim = w == 0;
        write = 1;
        input_word = Inverse ? transforms[p][Width*w+:Width] : polys[p][Width*w+:Width];
        @(negedge clk_i);
      end
      write = 0;
      input_word = '0;
    end
  end

  // The reader. It waits at first, so that both queues fill.
  initial begin
    done_o = 0;
    has_read_all = 0;
    frees = 0;
    repeat (2000) @(negedge clk_i);
    for (int p = 0; p < Polys; p++) begin
      while (count == 0) @(negedge clk_i);
      for (int w = 0; w < Words; w++) begin
        index = $bits(index)'(w);
        frees = w == Words - 1;
        @(negedge clk_i);
        assert (output_word == (Inverse ? polys[p][Width*w+:Width] : transforms[p][Width*w+:Width]));
      end
      frees = 0;
    end

    assert (!is_wiped());
    has_read_all = 1;
    @(negedge wipe);
    repeat (2) @(negedge clk_i);
    assert (is_wiped() && output_word == 0);
    done_o = 1;
  end
endmodule
