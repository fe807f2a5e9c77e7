`include "pqcha_assert.svh"

/// Cuts a piece of memory of any length into chunks that fit a queue. The last chunk may be empty.
///
/// Latency: one cycle to the first chunk. Rate: one chunk a cycle, and a cycle's pause between pieces.
module pqcha_mldsa_chunker #(
    parameter  int ChunkBytes = 256,  // A power of two.
    localparam int ChunkBits  = $clog2(ChunkBytes)
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        valid_i,
    output logic        ready_o,
    input  logic [63:0] address_i,
    input  logic [31:0] bytes_i,

    output logic               valid_o,
    input  logic               ready_i,
    output logic [63:0]        address_o,
    output logic [ChunkBits:0] bytes_o,
    output logic               is_first_o,
    output logic               is_last_o
);
  // A piece that ends with a whole chunk has an empty one behind that. So the bits of its length say all.
  logic [31-ChunkBits:0] whole_chunks_q;
  logic [ChunkBits-1:0] rest_q;

  assign ready_o = !valid_o;
  assign bytes_o = is_last_o ? {1'b0, rest_q} : (ChunkBits + 1)'(ChunkBytes);

  always_ff @(posedge clk_i) begin
    if (!valid_o) begin
      valid_o <= valid_i;
      address_o <= address_i;
      whole_chunks_q <= bytes_i[31:ChunkBits];
      rest_q <= bytes_i[ChunkBits-1:0];
      is_first_o <= 1'b1;
      is_last_o <= bytes_i[31:ChunkBits] == 0;
    end else if (ready_i) begin
      valid_o <= !is_last_o;
      address_o <= address_o + 64'(ChunkBytes);
      whole_chunks_q <= whole_chunks_q - 1;
      is_first_o <= 1'b0;
      is_last_o <= whole_chunks_q == 1;
    end
    if (!rst_ni) valid_o <= 1'b0;
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(chunk, valid_o, ready_i, {address_o, bytes_o})
endmodule
