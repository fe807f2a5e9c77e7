`include "pqcha_axi.svh"

/// SHA-3 and SHAKE as a TaPaSCo PE. `core.toml` has its arguments.
///
/// Buffers start at multiples of 8 bytes, and are shorter than 4 GiB. The PE returns 0, -4 for an argument
/// that it cannot take, or -5 if the memory refused an access. No job leaves data behind in it.
///
/// Latency: about 50 cycles for a short message, beside the memory's for one read and one write. Rate: a
/// block in 24 cycles.
module pqcha_sha3_pe
  import pqcha_keccak_pkg::*;
#(
    parameter int ControlWidth = 32  // 32 or 64.
) (
    `PQCHA_CONTROL_PORTS(ControlWidth),
    `PQCHA_MASTER_PORTS(m_axi, 64)
);
  `PQCHA_CONTROL_TYPES(ControlWidth)
  `PQCHA_MASTER_TYPES(64)
  `PQCHA_CONTROL_BUS
  `PQCHA_MASTER_BUS(m_axi)

  logic [4:0][63:0] arguments;
  logic [63:0] out, outlen, m, mlen, mode;
  logic is_valid;

  assign out = arguments[0];
  assign outlen = arguments[1];
  assign m = arguments[2];
  assign mlen = arguments[3];
  assign mode = arguments[4];
  assign is_valid = mode < 6 && mlen[63:32] == 0 && outlen[63:32] == 0 && m[2:0] == 0 && out[2:0] == 0;

  // The rate in lanes and the suffix of each function (FIPS 202, section 6).
  logic [4:0] rate;
  logic [7:0] suffix;

  always_comb begin
    case (mode[2:0])
      0:       rate = 18;  // SHA3-224
      1:       rate = 17;  // SHA3-256
      2:       rate = 13;  // SHA3-384
      3:       rate = 9;  // SHA3-512
      4:       rate = 21;  // SHAKE128
      default: rate = 17;  // SHAKE256
    endcase
  end

  assign suffix = mode[2:0] < 4 ? 8'h06 : 8'h1f;

  lane_t message_word, output_lane;
  lane_t [MaxRate-1:0] block;
  logic core_rst_n, start, running;
  logic message_valid, message_ready, block_valid, block_ready, block_last, output_valid, output_ready;
  logic absorbs_last_block, is_absorbed_q;

  // A job makes one read and one write, so the master is always ready for them.
  logic unused_read_ready, unused_write_ready;
  logic unused_done, unused_writes_answered, unused_status_ready;
  pqcha_pe_pkg::batch_t unused_batch;

  // The write is requested only after the last read, so that it never holds up a shared interconnect.
  assign absorbs_last_block = block_valid && block_ready && block_last;

  always_ff @(posedge clk) begin
    if (absorbs_last_block) is_absorbed_q <= 1'b1;
    if (!running) is_absorbed_q <= 1'b0;
  end

  pqcha_pe_shell #(
      .Arguments(5),
      .ControlWidth(ControlWidth),
      .control_req_t(control_req_t),
      .control_rsp_t(control_rsp_t),
      .read_rsp_t(read_rsp_t),
      .write_req_t(write_req_t)
  ) shell (
      .clk_i(clk),
      .rst_ni(rst_n),
      .interrupt_o(irq),
      .control_req_i(control_req),
      .control_rsp_o(control_rsp),
      .read_req_o(m_axi_read_req),
      .read_rsp_i(m_axi_read_rsp),
      .write_req_o(m_axi_write_req),
      .write_rsp_i(m_axi_write_rsp),
      .rst_no(core_rst_n),
      .arguments_o(arguments),
      .batch_o(unused_batch),
      .start_o(start),
      .running_o(running),
      .refuse_i(!is_valid),
      .finish_i(is_absorbed_q),
      .result_i(64'd0),
      .done_o(unused_done),
      .read_valid_i(start),
      .read_ready_o(unused_read_ready),
      .read_address_i(m),
      .read_bytes_i(mlen[31:0]),
      .read_word_valid_o(message_valid),
      .read_word_ready_i(message_ready),
      .read_word_o(message_word),
      .write_valid_i(absorbs_last_block),
      .write_ready_o(unused_write_ready),
      .write_address_i(out),
      .write_bytes_i(outlen[31:0]),
      .write_word_valid_i(output_valid),
      .write_word_ready_o(output_ready),
      .write_word_i(output_lane),
      .writes_answered_o(unused_writes_answered),
      .status_valid_i(1'b0),
      .status_ready_o(unused_status_ready),
      .status_i(pqcha_pe_pkg::StatusDone)
  );

  pqcha_sha3_padder padder (
      .clk_i(clk),
      .rst_ni(core_rst_n),
      .start_i(start),
      .bytes_i(mlen[31:0]),
      .rate_i(rate),
      .suffix_i(suffix),
      .word_valid_i(message_valid),
      .word_ready_o(message_ready),
      .word_i(message_word),
      .block_valid_o(block_valid),
      .block_ready_i(block_ready),
      .block_o(block),
      .block_last_o(block_last)
  );

  pqcha_sha3_sponge sponge (
      .clk_i(clk),
      .clear_i(!running),
      .rate_i(rate),
      .block_valid_i(block_valid),
      .block_ready_o(block_ready),
      .block_i(block),
      .block_last_i(block_last),
      .lane_valid_o(output_valid),
      .lane_ready_i(output_ready),
      .lane_o(output_lane)
  );
endmodule
