// The control port's connections.
.clk_i, .rst_ni, .interrupt_o(irq_o),
.awvalid_i(cfg_aw_valid_i), .awready_o(cfg_aw_ready_o), .awaddr_i(cfg_aw_addr_i),
.wvalid_i(cfg_w_valid_i), .wready_o(cfg_w_ready_o), .wdata_i(cfg_w_data_i), .wstrb_i(cfg_w_strb_i),
.bvalid_o(cfg_b_valid_o), .bready_i(cfg_b_ready_i),
.arvalid_i(cfg_ar_valid_i), .arready_o(cfg_ar_ready_o), .araddr_i(cfg_ar_addr_i),
.rvalid_o(cfg_r_valid_o), .rready_i(cfg_r_ready_i), .rdata_o(cfg_r_data_o),
