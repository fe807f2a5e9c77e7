`include "pqcha_axi.svh"

/// Returns what its module `value` makes of the parameter P. The tests bring that module.
///
/// Latency: it is done one cycle after its start. Rate: one job at a time.
module teller #(
    parameter logic [63:0] P = 1
) (
    `PQCHA_CONTROL_PORTS(32)
);
  `PQCHA_CONTROL_TYPES(32)
  `PQCHA_CONTROL_BUS

  logic start, done_q;
  logic [63:0] unused_argument, result;

  pqcha_control_registers #(
      .control_req_t(control_req_t),
      .control_rsp_t(control_rsp_t)
  ) control (
      .clk_i(clk),
      .rst_ni(rst_n),
      .req_i(control_req),
      .rsp_o(control_rsp),
      .interrupt_o(irq),
      .start_o(start),
      .arguments_o(unused_argument),
      .done_i(done_q),
      .result_i(result)
  );

  value value (
      .p(P),
      .y(result)
  );

  always_ff @(posedge clk) done_q <= rst_n && start;
endmodule
