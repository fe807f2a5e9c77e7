/// Checks that the byte joiner gives each byte once and in order, for any ranges and under back-pressure, and that a
/// tail has the suffix and then zeros.
module pqcha_mldsa_joiner_tb
  import pqcha_mldsa_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);
  bytes_t range;
  word_t word;
  logic rst_n, valid, ready, has_word, takes_word, is_tail;

  pqcha_mldsa_byte_joiner #(.Suffix(8'h1f)) joiner (
      .clk_i,
      .rst_ni(rst_n),
      .valid_i(valid),
      .ready_o(ready),
      .bytes_i(range),
      .valid_o(has_word),
      .ready_i(takes_word),
      .word_o(word),
      .is_tail_o(is_tail)
  );

  // Each expected byte has a flag above it, which is set from a tail's suffix on.
  logic [8:0] expected[$];

  initial begin
    automatic int fill = 0;
    done_o = 0;
    rst_n = 0;
    valid = 0;
    repeat (3) @(negedge clk_i);
    rst_n = 1;

    for (int cycle = 0; cycle < 5000; cycle++) begin
      valid = cycle < 4900 && $urandom % 4 != 0;
      takes_word = $urandom % 3 != 0;
      range.word = {$urandom, $urandom};
      range.is_marker = $urandom % 16 == 0;
      range.first = 3'($urandom);
      range.limit = 4'(range.first) + (range.is_marker ? 4'd0 : 4'($urandom % (9 - int'(range.first))));

      if (has_word && takes_word) begin
        assert (expected.size() >= 8 && is_tail == expected[7][8]);
        for (int n = 0; n < 8; n++) assert (word[8*n+:8] == expected[n][7:0]);
        repeat (8) void'(expected.pop_front());
      end
      if (valid && (takes_word || !has_word)) begin
        for (int n = int'(range.first); n < int'(range.limit); n++) expected.push_back(9'(range.word[8*n+:8]));
        fill = (fill + int'(range.limit) - int'(range.first)) % 8;
        for (int n = fill; n < 8 && range.is_marker; n++) expected.push_back(n == fill ? 9'h11f : 9'h100);
        if (range.is_marker) fill = 0;
      end
      @(negedge clk_i);
      assert (ready == (takes_word || !has_word));
    end
    assert (expected.size() == fill);
    done_o = 1;
  end
endmodule
