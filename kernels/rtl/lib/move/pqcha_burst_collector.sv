/// Collects 64-bit words at rising addresses into bursts for memory. It asks for a burst only once it
/// holds all of its words, so a writer that is slow never holds up a shared interconnect.
///
/// Latency: one cycle from a burst's last word to its request. Rate: 32 words in 33 cycles.
module pqcha_burst_collector (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i = 1'b0,  // From pqcha_wiper. The queue takes 64 cycles, with zeros at `word_i` and `strobes_i`.

    input  logic        word_valid_i,
    output logic        word_ready_o,
    input  logic [60:0] address_i,     // It counts words.
    input  logic [63:0] word_i,
    input  logic [7:0]  strobes_i,
    input  logic        last_i,        // The next word may have any address.
    output logic        idle_o,        // Every word has gone to the shell.

    // To the PE shell's writer. The strobes take the place of that writer's own.
    output logic        write_valid_o,
    input  logic        write_ready_i,
    output logic [63:0] write_address_o,
    output logic [8:0]  write_bytes_o,
    output logic        write_word_valid_o,
    input  logic        write_word_ready_i,
    output logic [63:0] write_word_o,
    output logic [7:0]  write_strobes_o
);
  logic [5:0] level;
  logic [4:0] collected_q;
  logic takes_word, ends_burst;

  assign word_ready_o = !write_valid_o && level != '1;
  assign takes_word = word_valid_i && word_ready_o;
  assign ends_burst = last_i || address_i[4:0] == '1;
  assign idle_o = level == 0;

  always_ff @(posedge clk_i) begin
    if (write_ready_i) write_valid_o <= 1'b0;
    if (takes_word) collected_q <= ends_burst ? '0 : collected_q + 1;
    if (takes_word && ends_burst) begin
      write_valid_o <= 1'b1;
      write_address_o <= {address_i[60:5], address_i[4:0] - collected_q, 3'b000};
      write_bytes_o <= {6'(collected_q) + 6'd1, 3'b000};
    end

    if (!rst_ni) begin
      write_valid_o <= 1'b0;
      collected_q <= '0;
    end
  end

  pqcha_fifo #(
      .Bits (8 + 64),
      .Words(64)
  ) queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i (takes_word),
      .data_i ({strobes_i, word_i}),
      .level_o(level),
      .valid_o(write_word_valid_o),
      .ready_i(write_word_ready_i),
      .data_o ({write_strobes_o, write_word_o})
  );
endmodule
