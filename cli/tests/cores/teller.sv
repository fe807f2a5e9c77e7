/// Returns what its module `value` makes of the parameter P. The tests bring that module.
module teller #(
    parameter logic [63:0] P = 1
) (
    input logic clk_i, rst_ni,
    output logic irq_o,
    input logic cfg_aw_valid_i, cfg_w_valid_i, cfg_b_ready_i, cfg_ar_valid_i, cfg_r_ready_i,
    output logic cfg_aw_ready_o, cfg_w_ready_o, cfg_b_valid_o, cfg_ar_ready_o, cfg_r_valid_o,
    input logic [11:0] cfg_aw_addr_i, cfg_ar_addr_i,
    input logic [31:0] cfg_w_data_i,
    input logic [3:0] cfg_w_strb_i,
    output logic [31:0] cfg_r_data_o
);
  logic start, done_q;
  logic [63:0] unused_argument, result;

  control_registers #(.Arguments(1)) control (
      .clk_i, .rst_ni, .interrupt_o(irq_o),
      .awvalid_i(cfg_aw_valid_i), .awready_o(cfg_aw_ready_o), .awaddr_i(cfg_aw_addr_i),
      .wvalid_i(cfg_w_valid_i), .wready_o(cfg_w_ready_o), .wdata_i(cfg_w_data_i), .wstrb_i(cfg_w_strb_i),
      .bvalid_o(cfg_b_valid_o), .bready_i(cfg_b_ready_i),
      .arvalid_i(cfg_ar_valid_i), .arready_o(cfg_ar_ready_o), .araddr_i(cfg_ar_addr_i),
      .rvalid_o(cfg_r_valid_o), .rready_i(cfg_r_ready_i), .rdata_o(cfg_r_data_o),
      .start_o(start), .arguments_o(unused_argument), .done_i(done_q), .result_i(result)
  );
  value value (.p(P), .y(result));

  always_ff @(posedge clk_i) done_q <= rst_ni && start;
endmodule
