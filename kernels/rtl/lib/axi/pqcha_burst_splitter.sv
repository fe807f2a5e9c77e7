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

  logic [63:0] address_q;

  // These two are counted like AxLEN, as the number of beats less one.
  logic [LengthBits-1:0] len_to_end_q;
  logic [BeatBits-1:0] len_to_boundary;

  assign len_to_boundary = ~address_q[ByteBits+:BeatBits];
  assign last_o = len_to_end_q <= LengthBits'(len_to_boundary);
  assign ready_o = !valid_o || (ready_i && last_o);
  assign burst_o = '{
      addr: address_q,
      len: last_o ? 8'(len_to_end_q) : 8'(len_to_boundary),
      size: 3'(ByteBits),
      burst: BurstIncr
  };

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      valid_o <= valid_i && bytes_i != 0;
      address_q <= address_i;
      len_to_end_q <= (bytes_i - 1) >> ByteBits;
    end else if (ready_i) begin
      address_q <= (address_q | BoundaryMask) + 1;
      len_to_end_q <= len_to_end_q - LengthBits'(len_to_boundary) - 1;
    end
    if (!rst_ni) valid_o <= 1'b0;
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(transfer, valid_i, ready_o, {address_i, bytes_i})
  `PQCHA_ASSERT_HANDSHAKE(burst, valid_o, ready_i, burst_o)
  `PQCHA_ASSERT(address_is_aligned, valid_i && bytes_i != 0 |-> (address_i & ((64'd1 << ByteBits) - 1)) == 0)
  `PQCHA_ASSERT_RANGE(end_within_4_kib, valid_o, int'(address_q[11:0]) + ((int'(burst_o.len) + 1) << ByteBits), 1, 4096)
endmodule
