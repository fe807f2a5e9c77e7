/// Cuts a transfer into AXI4 bursts.
///
/// A burst ends at a multiple of MaxBeats words, so none crosses 4 KiB. An empty transfer has none.
module burst_splitter #(
    parameter int DataWidth = 64,
    parameter int MaxBeats  = 32, // a power of two, 2 to 256, of at most 4 KiB
    parameter int LengthBits = 32  // 9 or more
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        valid_i,
    output logic        ready_o,
    input  logic [63:0] address_i,  // a multiple of the word's size
    input  logic [LengthBits-1:0] bytes_i,

    output logic        valid_o,
    input  logic        ready_i,
    output logic [63:0] address_o,
    output logic [ 7:0] len_o,      // beats less one, as in AXI
    output logic        last_o      // of the transfer
);
  localparam int ByteBits = $clog2(DataWidth / 8);
  localparam int BeatBits = $clog2(MaxBeats);

  logic [LengthBits-1:0] left_q;  // beats less one
  logic [BeatBits-1:0] room;  // beats less one, up to the next boundary

  assign room = ~address_o[ByteBits+:BeatBits];
  assign last_o = left_q <= LengthBits'(room);
  assign len_o = last_o ? 8'(left_q) : 8'(room);
  assign ready_o = !valid_o || (ready_i && last_o);

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      valid_o <= valid_i && bytes_i != 0;
      address_o <= address_i;
      left_q <= (bytes_i - 1) >> ByteBits;
    end else if (ready_i) begin
      address_o <= (address_o | (64'(MaxBeats) << ByteBits) - 1) + 1;
      left_q <= left_q - LengthBits'(room) - 1;
    end
    if (!rst_ni) valid_o <= 1'b0;
  end
endmodule
