/// Copies n bytes from a to b through our reader and writer, and returns n in both halves of the register.
module copier #(
    parameter int ControlWidth = 32,
    parameter int DataWidth = 64
) (
    `include "ports.svh"
);
  logic [63:0] a, b, n;
  logic start, busy_q, is_written, valid, ready;
  logic [DataWidth-1:0] word;
  logic [3:0] unused;

  control_registers #(.Arguments(3), .DataWidth(ControlWidth)) control (
      `include "control.svh"
      .start_o(start), .arguments_o({n, b, a}), .done_i(busy_q && is_written), .result_i(n << 32 | n)
  );
  burst_reader #(.DataWidth(DataWidth), .MaxBeats(16), .Outstanding(4)) reader (
      .clk_i, .rst_ni, .transfer_valid_i(start), .transfer_ready_o(unused[0]), .address_i(a), .bytes_i(n[31:0]),
      .word_valid_o(valid), .word_ready_i(ready), .word_o(word), .error_o(unused[1]),
      .arvalid_o(mem_ar_valid_o), .arready_i(mem_ar_ready_i), .araddr_o(mem_ar_addr_o), .arlen_o(mem_ar_len_o),
      .rvalid_i(mem_r_valid_i), .rready_o(mem_r_ready_o), .rdata_i(mem_r_data_i), .rresp_i('0), .rlast_i(mem_r_last_i)
  );
  burst_writer #(.DataWidth(DataWidth), .MaxBeats(64), .Outstanding(2)) writer (
      .clk_i, .rst_ni, .transfer_valid_i(start), .transfer_ready_o(unused[2]), .address_i(b), .bytes_i(n[31:0]),
      .idle_o(is_written), .error_o(unused[3]), .word_valid_i(valid), .word_ready_o(ready), .word_i(word),
      .awvalid_o(mem_aw_valid_o), .awready_i(mem_aw_ready_i), .awaddr_o(mem_aw_addr_o), .awlen_o(mem_aw_len_o),
      .wvalid_o(mem_w_valid_o), .wready_i(mem_w_ready_i), .wdata_o(mem_w_data_o), .wstrb_o(mem_w_strb_o),
      .wlast_o(mem_w_last_o), .bvalid_i(mem_b_valid_i), .bready_o(mem_b_ready_o), .bresp_i('0)
  );
  assign {mem_ar_size_o, mem_aw_size_o, mem_ar_burst_o} = {{2{3'($clog2(DataWidth / 8))}}, 2'b01};

  always_ff @(posedge clk_i) busy_q <= rst_ni && (start || (busy_q && !is_written));
endmodule
