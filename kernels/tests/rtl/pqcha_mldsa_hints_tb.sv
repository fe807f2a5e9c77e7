/// Checks the hint decoder against HintBitUnpack (FIPS 204, Algorithm 21), on valid encodings and on ones with a
/// changed byte. The encoder must give each valid one back.
module pqcha_mldsa_hints_tb
  import pqcha_mldsa_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);
  localparam int Lanes = 4;
  localparam int K = 6;
  localparam int Omega = 55;

  logic [63:0][7:0] bytes;
  logic [127:0] beat;
  logic [Lanes-1:0] hints;
  logic [Slots-1:0] is_malformed;
  logic [7:0] encoded;
  count_t begun, hinted;
  place_t place;
  logic rst_n, encoder_rst_n, has_room, pushes, is_last, has_hints, sends, has_encoded, has_too_many, has_sent;

  pqcha_mldsa_hint_decoder #(.Lanes(Lanes)) decoder (
      .clk_i,
      .rst_ni(rst_n),
      .wipe_i(1'b0),
      .k_i(4'(K)),
      .omega_i(7'(Omega)),
      .has_room_o(has_room),
      .push_i(pushes),
      .is_last_i(is_last),
      .beat_i(beat),
      .begun_i(begun),
      .hinted_o(hinted),
      .is_malformed_o(is_malformed),
      .valid_o(has_hints),
      .place_o(place),
      .hints_o(hints)
  );

  pqcha_mldsa_hint_encoder #(.Lanes(Lanes)) encoder (
      .clk_i,
      .rst_ni(encoder_rst_n),
      .wipe_i(1'b0),
      .k_i(4'(K)),
      .omega_i(7'(Omega)),
      .valid_i(has_hints),
      .hints_i(hints),
      .has_too_many_o(has_too_many),
      .sends_i(sends),
      .valid_o(has_encoded),
      .ready_i(1'b1),
      .byte_o(encoded),
      .has_sent_o(has_sent)
  );

  logic [K-1:0][255:0] expected;

  /// Sets `expected` from `bytes`, and tells whether those are valid.
  function automatic bit unpack();
    int index = 0;
    expected = '0;
    for (int row = 0; row < K; row++) begin
      int limit = int'(bytes[Omega+row]);
      if (limit < index || limit > Omega) return 0;
      for (int first = index; index < limit; index++) begin
        if (index > first && bytes[index-1] >= bytes[index]) return 0;
        expected[row][bytes[index]] = 1;
      end
    end
    for (; index < Omega; index++) if (bytes[index] != 0) return 0;
    return 1;
  endfunction

  /// Draws up to Omega hints, which often are neighbours or lie at the ends of a row.
  function automatic void draw(int rarity);
    int index = 0;
    bytes = '0;
    for (int row = 0; row < K; row++) begin
      for (int position = 0; position < 256 && index < Omega; position++) begin
        if ($urandom % (position < 6 || position > 250 ? rarity : 40 * rarity) == 0) begin
          bytes[index] = 8'(position);
          index++;
        end
      end
      bytes[Omega+row] = 8'(index);
    end
  endfunction

  initial begin
    automatic int refused = 0;
    done_o = 0;
    rst_n = 0;
    pushes = 0;
    begun = '0;
    for (int round = 0; round < 150; round++) begin
      automatic int changed = round % 3 == 1 ? $urandom % Omega : Omega + $urandom % K;
      bit is_valid;
      draw(1 + round / 3 % 5);
      if (round % 3 != 0) bytes[changed] += $urandom % 4 == 0 ? 8'($urandom) : $urandom % 2 == 0 ? 8'd1 : 8'hff;
      is_valid = unpack();
      refused += int'(!is_valid);

      sends = 0;
      encoder_rst_n = 0;
      repeat (3) @(negedge clk_i);
      rst_n = 1;
      encoder_rst_n = 1;
      for (int n = 0; n < 4; n++) begin
        assert (has_room);
        pushes = 1;
        is_last = n == 3;
        beat = bytes[16*n+:16];
        @(negedge clk_i);
      end
      pushes = 0;
      begun++;
      while (hinted != begun) begin
        @(negedge clk_i);
        if (has_hints && is_valid) assert (hints == expected[place.index][place.position+:Lanes]);
        if (has_hints) assert (place.slot == slot_t'(begun - 4'd1));
      end
      assert (is_malformed[slot_t'(begun-4'd1)] == !is_valid);

      repeat (6) @(negedge clk_i);
      sends = is_valid;
      for (int n = 0; n < Omega + K && is_valid; n++) begin
        @(negedge clk_i);
        assert (has_encoded && encoded == bytes[n] && has_sent == (n == Omega + K - 1) && !has_too_many);
      end
    end
    assert (refused > 30 && refused < 100);
    done_o = 1;
  end
endmodule
