/// Sends a string of random bits through the packer, a queue that changes their width to that of a bus, a width
/// converter and the unpacker, with random pauses at both ends. The same bits must come out.
module pqcha_stream_tb #(
    parameter int Unit     = 4,
    parameter int WordBits = 64,
    parameter int BusWidth = 32
) (
    input  logic clk_i,
    output logic done_o
);
  localparam int Bits = 1 << 16;

  logic bits[Bits+1024];
  logic [12*Unit-1:0] sent_group, received_group;
  logic [WordBits-1:0] packed_word, word;
  logic [BusWidth-1:0] beat;
  logic [4:0] level;
  logic [3:0] sent_units, requested_units;
  logic beat_valid, beat_ready, word_valid, word_ready;
  logic rst_n, sends, packed_valid, requests, grant, was_granted_q;
  int sent, received;

  pqcha_packer #(
      .Unit(Unit),
      .WordBits(WordBits)
  ) packer (
      .clk_i,
      .rst_ni(rst_n),
      .valid_i(sends),
      .units_i(sent_units),
      .bits_i(sent_group),
      .valid_o(packed_valid),
      .word_o(packed_word)
  );

  // This queue leaves `wipe_i` out, as a core may that does not wipe.
  pqcha_resizing_fifo #(
      .InBits(WordBits),
      .OutBits(BusWidth)
  ) fifo (
      .clk_i,
      .rst_ni(rst_n),
      .push_i(packed_valid),
      .data_i(packed_word),
      .level_o(level),
      .valid_o(beat_valid),
      .ready_i(beat_ready),
      .data_o(beat)
  );

  pqcha_width_converter #(
      .InBits(BusWidth),
      .OutBits(WordBits)
  ) from_bus (
      .clk_i,
      .rst_ni(rst_n),
      .valid_i(beat_valid),
      .ready_o(beat_ready),
      .data_i(beat),
      .valid_o(word_valid),
      .ready_i(word_ready),
      .data_o(word)
  );

  // A word that is not valid is inverted, so that the unpacker cannot use it unnoticed.
  pqcha_unpacker #(
      .Unit(Unit),
      .WordBits(WordBits)
  ) unpacker (
      .clk_i,
      .rst_ni(rst_n),
      .valid_i(word_valid),
      .ready_o(word_ready),
      .word_i(word_valid ? word : ~word),
      .request_i(requests),
      .units_i(requested_units),
      .grant_o(grant),
      .bits_o(received_group)
  );

  always_ff @(posedge clk_i) was_granted_q <= grant;

  initial begin
    done_o = 0;
    rst_n = 0;
    sends = 0;
    requests = 0;
    sent = 0;
    received = 0;
    foreach (bits[n]) bits[n] = 1'($urandom);
    repeat (3) @(negedge clk_i);
    rst_n = 1;

    for (int cycle = 0; received < Bits; cycle++) begin
      if (was_granted_q) begin
        for (int n = 0; n < Unit * requested_units; n++) assert (received_group[n] == bits[received+n]);
        received += Unit * requested_units;
      end

      // Every 512 cycles, the other end becomes the faster one.
      sent_units = 4'(1 + $urandom % 12);
      requested_units = 4'(1 + $urandom % 12);
      sends = level < 28 && sent < Bits + 512 && (cycle[9] || $urandom % 4 == 0);
      requests = !cycle[9] || $urandom % 4 == 0;
      for (int n = 0; n < 12 * Unit; n++) sent_group[n] = n < Unit * sent_units && bits[sent+n];
      if (sends) sent += Unit * sent_units;
      @(negedge clk_i);
    end
    sends = 0;
    done_o = 1;
  end
endmodule
