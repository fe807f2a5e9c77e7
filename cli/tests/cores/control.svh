  // The control registers of a test core, behind the ports of `ports.svh`. The core declares the number of
  // its Arguments before this, and drives `done` and `result`.
  `PQCHA_CONTROL_TYPES(ControlWidth)

  control_req_t control_req;
  control_rsp_t control_rsp;
  logic [Arguments-1:0][63:0] arguments;
  logic [63:0] result;
  logic start, done;

  assign control_req = '{
      aw_valid: cfg_aw_valid_i,
      aw_addr: cfg_aw_addr_i,
      w_valid: cfg_w_valid_i,
      w_data: cfg_w_data_i,
      w_strb: cfg_w_strb_i,
      b_ready: cfg_b_ready_i,
      ar_valid: cfg_ar_valid_i,
      ar_addr: cfg_ar_addr_i,
      r_ready: cfg_r_ready_i
  };
  assign cfg_aw_ready_o = control_rsp.aw_ready;
  assign cfg_w_ready_o = control_rsp.w_ready;
  assign cfg_b_valid_o = control_rsp.b_valid;
  assign cfg_ar_ready_o = control_rsp.ar_ready;
  assign cfg_r_valid_o = control_rsp.r_valid;
  assign cfg_r_data_o = control_rsp.r_data;

  // A core may lack the ports for these.
  logic unused_responses;
  assign unused_responses = ^{control_rsp.b_resp, control_rsp.r_resp};

  pqcha_control_registers #(
      .Arguments(Arguments),
      .DataWidth(ControlWidth),
      .control_req_t(control_req_t),
      .control_rsp_t(control_rsp_t)
  ) control (
      .clk_i,
      .rst_ni,
      .req_i(control_req),
      .rsp_o(control_rsp),
      .interrupt_o(irq_o),
      .start_o(start),
      .arguments_o(arguments),
      .done_i(done),
      .result_i(result)
  );
