`include "pqcha_assert.svh"

/// A queue of words. Its input has no back-pressure: the writer watches `level_o`, and stops in time.
///
/// During a reset, `wipe_i` overwrites one word a cycle with `data_i`, which the writer keeps at zero.
///
/// Latency: three cycles from a push to `valid_o`. Rate: one word a cycle, in and out.
module pqcha_fifo #(
    parameter int Bits  = 64,
    parameter int Words = 32   // A power of two. The queue holds one word fewer.
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i = 1'b0,  // From pqcha_wiper.

    input  logic                     push_i,
    input  logic [Bits-1:0]          data_i,
    output logic [$clog2(Words)-1:0] level_o,  // The words that were pushed and not yet popped.

    output logic            valid_o,
    input  logic            ready_i,
    output logic [Bits-1:0] data_o
);
  localparam int AddressBits = $clog2(Words);

  logic [AddressBits-1:0] read_pointer_q, write_pointer_q;
  logic [Bits-1:0] ram_data;
  logic ram_data_valid_q, ram_has_word;
  logic pops, loads_output, reads_ram;

  // A block RAM's output is slow, so a word passes through one more register on its way out.
  assign pops = valid_o && ready_i;
  assign loads_output = !valid_o || ready_i;
  assign reads_ram = !ram_data_valid_q || loads_output;
  assign ram_has_word = read_pointer_q != write_pointer_q;

  pqcha_ram #(
      .Bits(Bits),
      .Words(Words)
  ) ram (
      .clk_i,
      .write_i(push_i || wipe_i),
      .write_address_i(write_pointer_q),
      .data_i,
      .read_i(reads_ram),
      .read_address_i(read_pointer_q),
      .data_o(ram_data)
  );

  always_ff @(posedge clk_i) begin
    if (push_i || wipe_i) write_pointer_q <= write_pointer_q + 1;
    if (reads_ram) ram_data_valid_q <= ram_has_word;
    if (reads_ram && ram_has_word) read_pointer_q <= read_pointer_q + 1;
    if (loads_output) begin
      valid_o <= ram_data_valid_q;
      data_o <= ram_data;
    end
    // Adding all ones subtracts one, so one adder serves both directions.
    if (push_i != pops) level_o <= level_o + (push_i ? 1 : '1);

    if (!rst_ni && !wipe_i) write_pointer_q <= '0;
    if (!rst_ni) begin
      read_pointer_q <= '0;
      level_o <= '0;
      ram_data_valid_q <= 1'b0;
      valid_o <= 1'b0;
      data_o <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(never_overflows, push_i |-> level_o != '1)
  `PQCHA_ASSERT(never_underflows, valid_o |-> level_o != 0)
  `PQCHA_ASSERT_HANDSHAKE(head, valid_o, ready_i, data_o)
  `PQCHA_ASSERT_WIPE(wipe_i, rst_ni, data_i)
endmodule
