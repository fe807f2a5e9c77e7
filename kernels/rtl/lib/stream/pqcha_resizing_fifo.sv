/// A pqcha_fifo that takes words of one width and gives words of another, the lowest bits first.
///
/// Its rows have the greater of the two widths, so neither side slows the other down. Its input has no
/// back-pressure: the writer watches `level_o`, and stops in time.
///
/// Latency: three cycles from the push that completes a row to `valid_o`, and one more if the output is the
/// wider side. Rate: one word a cycle, in and out.
module pqcha_resizing_fifo #(
    parameter int InBits  = 64,
    parameter int OutBits = 64,  // The ratio of the two widths is a power of two.
    parameter int Rows    = 32   // A power of two. The queue holds one row fewer.
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i = 1'b0,  // From pqcha_wiper.

    input  logic                    push_i,
    input  logic [InBits-1:0]       data_i,
    output logic [$clog2(Rows)-1:0] level_o,  // The complete rows of which a word is left.

    output logic               valid_o,
    input  logic               ready_i,
    output logic [OutBits-1:0] data_o
);
  localparam int RowBits = InBits > OutBits ? InBits : OutBits;

  logic [RowBits-1:0] new_row, oldest_row;
  logic pushes_row, has_row, pops_row, unused_ready;

  pqcha_width_converter #(
      .InBits(InBits),
      .OutBits(RowBits)
  ) to_rows (
      .clk_i,
      .rst_ni,
      .valid_i(push_i),
      .ready_o(unused_ready),
      .data_i,
      .valid_o(pushes_row),
      .ready_i(1'b1),
      .data_o(new_row)
  );

  pqcha_fifo #(
      .Bits(RowBits),
      .Words(Rows)
  ) fifo (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(pushes_row),
      .data_i(new_row),
      .level_o,
      .valid_o(has_row),
      .ready_i(pops_row),
      .data_o(oldest_row)
  );

  pqcha_width_converter #(
      .InBits(RowBits),
      .OutBits(OutBits)
  ) from_rows (
      .clk_i,
      .rst_ni,
      .valid_i(has_row),
      .ready_o(pops_row),
      .data_i(oldest_row),
      .valid_o,
      .ready_i,
      .data_o
  );
endmodule
