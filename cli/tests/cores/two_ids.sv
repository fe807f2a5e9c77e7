`include "pqcha_axi.svh"

/// Copies 32 bytes from a to b as two bursts each way, with the ids 0 and 1.
///
/// With Fault "none" it goes by RID and BID. Each other value counts on an order that AXI does not promise.
///
/// Latency: both reads end before the writes begin. Rate: one beat a cycle.
module two_ids #(
    parameter  string Fault        = "none",
    localparam int    ControlWidth = 32,
    localparam int    DataWidth    = 32
) (
    output logic mem_ar_id_o,
    input  logic mem_r_id_i,
    output logic mem_aw_id_o,
    input  logic mem_b_id_i,
    `include "ports.svh"
);
  localparam int Arguments = 2;
  `include "control.svh"

  logic [63:0] a, b;
  logic [31:0] words_q[8];
  logic [1:0][2:0] received_q;  // The beats that each id has brought.
  logic [1:0] reads_q, writes_q, answered_q;
  logic [3:0] sent_q;
  logic is_running_q, has_all, is_in_burst_q, burst_id_q, id;

  assign a = arguments[0];
  assign b = arguments[1];
  assign result = '0;

  assign mem_ar_valid_o = is_running_q && reads_q != 2;
  assign mem_ar_id_o = reads_q[0];
  assign mem_ar_addr_o = a + 64'({reads_q[0], 4'd0});
  assign mem_ar_len_o = 3;
  assign mem_ar_size_o = 2;
  assign mem_ar_burst_o = 1;
  assign mem_r_ready_o = 1'b1;
  assign id = Fault == "whole_bursts" && is_in_burst_q ? burst_id_q : mem_r_id_i;

  assign has_all = is_running_q && 4'(received_q[0]) + 4'(received_q[1]) == 8;
  assign mem_aw_valid_o = has_all && writes_q != 2;
  assign mem_aw_id_o = writes_q[0];
  assign mem_aw_addr_o = b + 64'({writes_q[0], 4'd0});
  assign mem_aw_len_o = 3;
  assign mem_aw_size_o = 2;
  assign mem_w_valid_o = has_all && sent_q != 8;
  assign mem_w_data_o = words_q[sent_q[2:0]];
  assign mem_w_strb_o = '1;
  assign mem_w_last_o = sent_q[1:0] == 3;
  assign mem_b_ready_o = Fault != "ordered_responses" || mem_b_id_i == answered_q[0];
  assign done = answered_q == 2;

  always_ff @(posedge clk_i) begin
    if (start) is_running_q <= 1'b1;
    if (mem_ar_valid_o && mem_ar_ready_i) reads_q <= reads_q + 1;
    if (mem_r_valid_i) begin
      words_q[{id, received_q[id][1:0]}] <= mem_r_data_i;
      received_q[id] <= received_q[id] + 1;
      is_in_burst_q <= !mem_r_last_i;
      burst_id_q <= id;
    end
    if (mem_aw_valid_o && mem_aw_ready_i) writes_q <= writes_q + 1;
    if (mem_w_valid_o && mem_w_ready_i) sent_q <= sent_q + 1;
    if (mem_b_valid_i && mem_b_ready_o) answered_q <= answered_q + 1;
    if (!rst_ni || done) begin
      is_running_q <= 1'b0;
      is_in_burst_q <= 1'b0;
      received_q <= '0;
      reads_q <= '0;
      writes_q <= '0;
      answered_q <= '0;
      sent_q <= '0;
    end
  end
endmodule
