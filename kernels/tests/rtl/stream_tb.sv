/// A string of random bits goes through the packer, a queue, two regroupers and the unpacker, with random pauses.
module stream_tb #(
    parameter int Unit = 4,
    parameter int Bus  = 32
) (
    input  logic clk_i,
    output logic done_o
);
  localparam int Bits = 1 << 16;

  logic bits[Bits+1024];
  logic [12*Unit-1:0] group, taken;
  logic [63:0] packed_word, queued, word;
  logic [Bus-1:0] beat;
  logic [4:0] level;
  logic [3:0] units, wanted;
  logic [2:0] valid, ready;
  logic rst_n, gives, has_word, wants, taking, took_q;
  int sent, received;

  packer #(.Unit(Unit)) pack (
      .clk_i, .rst_ni(rst_n), .valid_i(gives), .units_i(units), .bits_i(group), .valid_o(has_word), .word_o(packed_word)
  );
  fifo words (
      .clk_i, .rst_ni(rst_n), .push_i(has_word), .data_i(packed_word), .level_o(level),
      .valid_o(valid[0]), .ready_i(ready[0]), .data_o(queued)
  );
  regrouper #(.InBits(64), .OutBits(Bus)) there (
      .clk_i, .rst_ni(rst_n), .valid_i(valid[0]), .ready_o(ready[0]), .data_i(queued),
      .valid_o(valid[1]), .ready_i(ready[1]), .data_o(beat)
  );
  regrouper #(.InBits(Bus), .OutBits(64)) back (
      .clk_i, .rst_ni(rst_n), .valid_i(valid[1]), .ready_o(ready[1]), .data_i(beat),
      .valid_o(valid[2]), .ready_i(ready[2]), .data_o(word)
  );
  unpacker #(.Unit(Unit)) unpack (
      .clk_i, .rst_ni(rst_n), .valid_i(valid[2]), .ready_o(ready[2]), .word_i(valid[2] ? word : ~word),
      .want_i(wants), .units_i(wanted), .taking_o(taking), .bits_o(taken)
  );

  always_ff @(posedge clk_i) took_q <= taking;

  initial begin
    {done_o, rst_n, gives, wants, sent, received} = '0;
    foreach (bits[n]) bits[n] = 1'($urandom);
    repeat (3) @(negedge clk_i);
    rst_n = 1;
    for (int cycle = 0; received < Bits; cycle++) begin
      if (took_q) for (int n = 0; n < Unit * wanted; n++) assert (taken[n] == bits[received+n]);
      if (took_q) received += Unit * wanted;
      // The two ends take turns at being the faster.
      {units, wanted} = {4'(1 + $urandom % 12), 4'(1 + $urandom % 12)};
      gives = level < 28 && sent < Bits + 512 && (cycle[9] || $urandom % 4 == 0);
      wants = !cycle[9] || $urandom % 4 == 0;
      for (int n = 0; n < 12 * Unit; n++) group[n] = n < Unit * units && bits[sent+n];
      if (gives) sent += Unit * units;
      @(negedge clk_i);
    end
    {done_o, gives} = 2'b10;
  end
endmodule
