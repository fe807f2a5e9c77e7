/// A queue from the bus's beats to single words, each with the range of its bytes that count.
///
/// Latency: three cycles. Rate: one beat a cycle in, and one word out.
module pqcha_mldsa_byte_queue
  import pqcha_mldsa_pkg::*;
#(
    parameter int DataWidth = 128
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i,  // From pqcha_wiper.

    output logic                      has_room_o,  // For ReadAheadBytes.
    input  logic                      push_i,
    input  bytes_t [DataWidth/64-1:0] beat_i,      // Zero during a reset.

    output logic   valid_o,
    input  logic   ready_i,
    output bytes_t bytes_o
);
  localparam int Rows = 512;

  logic [$clog2(Rows)-1:0] level;

  // Each chunk may bring a marker too.
  always_ff @(posedge clk_i) has_room_o <= level < 9'(Rows - 8 * ReadAheadBytes / DataWidth - MostChunks);

  pqcha_resizing_fifo #(
      .InBits($bits(beat_i)),
      .OutBits($bits(bytes_t)),
      .Rows(Rows)
  ) queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i,
      .data_i(beat_i),
      .level_o(level),
      .valid_o,
      .ready_i,
      .data_o(bytes_o)
  );
endmodule
