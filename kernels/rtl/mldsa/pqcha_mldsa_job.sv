/// Reads a job out of the PE's arguments, and checks them. An argument that the operation does not have is ignored.
///
/// Latency: two cycles.
module pqcha_mldsa_job
  import pqcha_pe_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter int DataWidth = 128
) (
    input logic                     clk_i,
    input logic [Buffers-1:0][63:0] addresses_i,
    input logic [63:0]              data_bytes_i,    // mlen or smlen.
    input logic [63:0]              prefix_bytes_i,
    input logic [63:0]              mode_i,          // 1 if the message is mu.
    input logic [63:0]              operation_i,     // From the lowest hexadecimal digit: the call, k, 1 for round 3.
    input batch_t                   batch_i,

    output job_t        job_o,
    output logic [15:0] keys_o,
    output logic        is_valid_o
);
  localparam int ByteBits = $clog2(DataWidth / 8);
  localparam int MuBytes = 8 * LongSeedWords;

  logic [3:0] op, k;
  logic [Buffers-1:0] is_used, is_aligned;
  logic round3, has_message, has_framing, has_prefix, shares_key, unused;

  assign unused = ^addresses_i;
  assign op = operation_i[3:0];
  assign k = operation_i[7:4];
  assign round3 = operation_i[8];
  assign has_message = op[1:0] != Keygen;
  assign has_framing = has_message && !round3;
  assign has_prefix = has_framing && !mode_i[0];
  assign shares_key = has_message && batch_i.same_key;

  always_comb begin
    is_used = '1;
    is_used[DataBuffer] = has_message;
    is_used[CoinsBuffer] = op[1:0] == Keygen || (op[1:0] == Sign && !round3);
    is_used[PrefixBuffer] = has_prefix;
    for (int n = 0; n < Buffers; n++) is_aligned[n] = addresses_i[n][ByteBits-1:0] == 0;
  end

  logic [12:0] before_message;
  logic [LengthBits-1:0] data_bytes;
  logic has_known_operation_q, has_aligned_buffers_q, has_allowed_lengths_q, has_known_mode_q, is_short, has_mu;

  assign before_message = job_o.op == Verify ? job_o.set.signature_bytes : '0;
  assign data_bytes = data_bytes_i[LengthBits-1:0];
  assign is_short = data_bytes < LengthBits'(before_message);
  assign has_mu = data_bytes == LengthBits'(13'(before_message + 13'(MuBytes)));

  always_ff @(posedge clk_i) begin
    job_o.op <= op_e'(op[1:0]);
    job_o.round3 <= round3;
    job_o.has_external_mu <= has_framing && mode_i[0];
    job_o.set <= parameter_set(k, round3, op[1:0] == Keygen);
    job_o.prefix_bytes <= has_prefix ? prefix_bytes_i[LengthBits-1:0] : '0;
    job_o.operations <= shares_key ? batch_i.count : 16'd1;
    keys_o <= shares_key ? 16'd1 : batch_i.count;

    has_known_operation_q <= operation_i[63:9] == 0 && k inside {4, 6, 8} && op <= 4'(Verify);
    has_aligned_buffers_q <= (is_used & ~is_aligned) == 0;
    has_known_mode_q <= !has_framing || mode_i[63:1] == 0;
    has_allowed_lengths_q <= (!has_message || data_bytes_i[63:LengthBits] == 0)
        && (!has_prefix || prefix_bytes_i[63:LengthBits] == 0);

    job_o.message_bytes <= data_bytes - LengthBits'(before_message);
    job_o.is_too_short <= is_short;
    is_valid_o <= has_known_operation_q && has_aligned_buffers_q && has_known_mode_q && has_allowed_lengths_q
        && (!job_o.has_external_mu || is_short || has_mu);
  end
endmodule
