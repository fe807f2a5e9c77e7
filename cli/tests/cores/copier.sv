`include "pqcha_axi.svh"

/// Copies n bytes from a to b through our reader and writer, and returns n in both halves of the register.
///
/// Latency: that of the memory, once for the first read and once for the last write. Rate: one word a cycle.
module copier #(
    parameter int ControlWidth = 32,
    parameter int DataWidth    = 64
) (
    `include "ports.svh"
);
  localparam int Arguments = 3;
  // This declares `start`, `arguments`, `done` and `result`, behind TaPaSCo's registers.
  `include "control.svh"
  `PQCHA_MASTER_TYPES(DataWidth)

  logic [63:0] a, b, n;
  logic [DataWidth-1:0] word;
  logic is_busy_q, writer_is_idle, word_valid, word_ready;
  logic unused_read_ready, unused_read_idle, unused_read_error, unused_write_ready, unused_write_error;

  assign a = arguments[0];
  assign b = arguments[1];
  assign n = arguments[2];
  assign done = is_busy_q && writer_is_idle;
  assign result = n << 32 | n;

  always_ff @(posedge clk_i) begin
    if (done) is_busy_q <= 1'b0;
    if (start) is_busy_q <= 1'b1;
    if (!rst_ni) is_busy_q <= 1'b0;
  end

  pqcha_axi_pkg::read_req_t read_req;
  read_rsp_t read_rsp;

  pqcha_burst_reader #(
      .DataWidth(DataWidth),
      .MaxBeats(16),
      .Outstanding(4),
      .read_rsp_t(read_rsp_t)
  ) reader (
      .clk_i,
      .rst_ni,
      .transfer_valid_i(start),
      .transfer_ready_o(unused_read_ready),
      .address_i(a),
      .bytes_i(n[31:0]),
      .word_valid_o(word_valid),
      .word_ready_i(word_ready),
      .word_o(word),
      .idle_o(unused_read_idle),
      .error_o(unused_read_error),
      .req_o(read_req),
      .rsp_i(read_rsp)
  );

  assign mem_ar_valid_o = read_req.ar_valid;
  assign mem_ar_addr_o = read_req.ar.addr;
  assign mem_ar_len_o = read_req.ar.len;
  assign mem_ar_size_o = read_req.ar.size;
  assign mem_ar_burst_o = read_req.ar.burst;
  assign mem_r_ready_o = read_req.r_ready;
  assign read_rsp = '{
      ar_ready: mem_ar_ready_i,
      r_valid: mem_r_valid_i,
      r_data: mem_r_data_i,
      r_resp: pqcha_axi_pkg::RespOkay,
      r_last: mem_r_last_i
  };

  write_req_t write_req;
  pqcha_axi_pkg::write_rsp_t write_rsp;

  pqcha_burst_writer #(
      .DataWidth(DataWidth),
      .MaxBeats(64),
      .Outstanding(2),
      .write_req_t(write_req_t)
  ) writer (
      .clk_i,
      .rst_ni,
      .transfer_valid_i(start),
      .transfer_ready_o(unused_write_ready),
      .address_i(b),
      .bytes_i(n[31:0]),
      .word_valid_i(word_valid),
      .word_ready_o(word_ready),
      .word_i(word),
      .idle_o(writer_is_idle),
      .error_o(unused_write_error),
      .req_o(write_req),
      .rsp_i(write_rsp)
  );

  // The core has no port for AWBURST.
  logic [1:0] unused_aw_burst;
  assign unused_aw_burst = write_req.aw.burst;

  assign mem_aw_valid_o = write_req.aw_valid;
  assign mem_aw_addr_o = write_req.aw.addr;
  assign mem_aw_len_o = write_req.aw.len;
  assign mem_aw_size_o = write_req.aw.size;
  assign mem_w_valid_o = write_req.w_valid;
  assign mem_w_data_o = write_req.w_data;
  assign mem_w_strb_o = write_req.w_strb;
  assign mem_w_last_o = write_req.w_last;
  assign mem_b_ready_o = write_req.b_ready;
  assign write_rsp = '{
      aw_ready: mem_aw_ready_i,
      w_ready: mem_w_ready_i,
      b_valid: mem_b_valid_i,
      b_resp: pqcha_axi_pkg::RespOkay
  };
endmodule
