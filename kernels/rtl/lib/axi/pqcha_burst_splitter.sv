`include "pqcha_assert.svh"

/// Cuts a transfer into AXI4 bursts of whole words at rising addresses.
///
/// A burst ends at a multiple of MaxBeats words, so none crosses a 4 KiB boundary. An empty transfer
/// has no burst.
///
/// Latency: one cycle to the first burst. Rate: one burst a cycle, with no gap between transfers.
module pqcha_burst_splitter
  import pqcha_axi_pkg::*;
#(
    parameter int DataWidth  = 64,
    parameter int MaxBeats   = 32,  // A power of two from 2 to 256. A burst has at most 4 KiB.
    parameter int LengthBits = 32   // 9 or more.
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                  valid_i,
    output logic                  ready_o,
    input  logic [63:0]           address_i,  // A multiple of the size of a word.
    input  logic [LengthBits-1:0] bytes_i,

    output logic   valid_o,
    input  logic   ready_i,
    output burst_t burst_o,
    output logic   last_o    // This is the last burst of its transfer.
);
  localparam int ByteBits = $clog2(DataWidth / 8);
  localparam int BeatBits = $clog2(MaxBeats);
  localparam logic [63:0] BoundaryMask = (64'(MaxBeats) << ByteBits) - 1;

  // A block is the memory between two of the boundaries at which a burst ends. This is the place of a
  // transfer's last byte, counted from the start of its first block.
  localparam int BlockBits = ByteBits + BeatBits;
  localparam int EndBits = (LengthBits > BlockBits ? LengthBits : BlockBits) + 1;

  logic [EndBits-1:0] last_byte;
  logic [EndBits-BlockBits-1:0] further_blocks_q;
  logic [BeatBits-1:0] last_beat_q, len;
  logic [63:0] address_q;

  logic unused;
  assign unused = ^last_byte;

  assign last_byte = EndBits'(address_i[BlockBits-1:0]) + EndBits'(bytes_i) - 1;
  assign len = (last_o ? last_beat_q : '1) - address_q[ByteBits+:BeatBits];
  assign ready_o = !valid_o || (ready_i && last_o);
  assign burst_o = '{addr: address_q, len: 8'(len), size: 3'(ByteBits), burst: BurstIncr};

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      valid_o <= valid_i && bytes_i != 0;
      address_q <= address_i;
      last_beat_q <= last_byte[ByteBits+:BeatBits];
      further_blocks_q <= last_byte[EndBits-1:BlockBits];
      last_o <= last_byte[EndBits-1:BlockBits] == 0;
    end else if (ready_i) begin
      address_q <= (address_q | BoundaryMask) + 1;
      further_blocks_q <= further_blocks_q - 1;
      last_o <= further_blocks_q == 1;
    end
    if (!rst_ni) valid_o <= 1'b0;
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(transfer, valid_i, ready_o, {address_i, bytes_i})
  `PQCHA_ASSERT_HANDSHAKE(burst, valid_o, ready_i, burst_o)
  `PQCHA_ASSERT(address_is_aligned, valid_i && bytes_i != 0 |-> (address_i & ((64'd1 << ByteBits) - 1)) == 0)
  `PQCHA_ASSERT_RANGE(end_within_4_kib, valid_o, int'(address_q[11:0]) + ((int'(burst_o.len) + 1) << ByteBits), 1, 4096)
endmodule
