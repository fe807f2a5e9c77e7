/// Holds the address of each buffer of a batch's current operation.
///
/// The items of a buffer lie at the smallest multiple of 64 bytes that holds one.
///
/// Latency: one cycle. Rate: one operation a cycle.
module pqcha_mldsa_cursor
  import pqcha_mldsa_pkg::*;
(
    input logic                     clk_i,
    input job_t                     job_i,
    input logic                     rewinds_i,  // High between two jobs.
    input logic [Buffers-1:0][63:0] first_i,

    input  logic                     moves_on_i,  // No sooner than three cycles after the job is steady.
    output logic [Buffers-1:0][63:0] addresses_o
);
  logic [Buffers-1:0][31:0] sizes_q;
  logic [31:0] message_bytes, signed_bytes_q, public_key_bytes;
  logic unused;

  assign unused = ^job_i;
  assign message_bytes = 32'(job_i.message_bytes);
  assign public_key_bytes = 32'(job_i.set.t1_bytes) + 32'(8 * SeedWords);

  always_ff @(posedge clk_i) begin
    signed_bytes_q <= message_bytes + 32'(job_i.set.signature_bytes);

    sizes_q[OutputBuffer] <= job_i.op == Keygen ? public_key_bytes : job_i.op == Sign ? signed_bytes_q : message_bytes;
    sizes_q[KeyBuffer] <= job_i.op == Verify ? public_key_bytes : 32'(job_i.set.secret_key_bytes);
    sizes_q[DataBuffer] <= job_i.op == Verify ? signed_bytes_q : message_bytes;
    sizes_q[CoinsBuffer] <= 32'(8 * SeedWords);
    sizes_q[PrefixBuffer] <= 32'(job_i.prefix_bytes);
  end

  // An address moves on in blocks of 64 bytes, and a part of a block counts as a whole one.
  for (genvar n = 0; n < Buffers; n++) begin : gen_buffer
    logic [57:0] block_q;

    assign addresses_o[n] = {block_q, first_i[n][5:0]};

    always_ff @(posedge clk_i) begin
      if (moves_on_i) block_q <= block_q + 58'(sizes_q[n][31:6]) + 58'(sizes_q[n][5:0] != 0);
      if (rewinds_i) block_q <= first_i[n][63:6];
    end
  end
endmodule
