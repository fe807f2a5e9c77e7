`include "pqcha_assert.svh"

/// Two registers of a 32-bit control port, through which the host moves data in place of the master.
///
/// It stands between the control port and the shell. Every two writes to InOffset become one 64-bit word,
/// and every two reads of OutOffset take one. The lower half comes first. It keeps no word of a job
/// that has ended, and none that the host has read.
///
/// Latency: one cycle in each direction. Rate: that of the control port.
module pqcha_word_port #(
    parameter logic [11:0] InOffset      = 12'hc0,
    parameter logic [11:0] OutOffset     = 12'hd0,
    parameter int          CountBits     = 13,
    parameter type         control_req_t = logic,  // Both types are from PQCHA_CONTROL_TYPES(32).
    parameter type         control_rsp_t = logic
) (
    input logic clk_i,
    input logic rst_ni,
    input logic is_open_i,  // While this is low, both registers ignore writes and read as zero.
    input logic restart_i,  // Sets `writes_o` and `in_word_o` back to zero.

    input  control_req_t control_req_i,
    input  control_rsp_t shell_rsp_i,
    output control_rsp_t control_rsp_o,

    // The words from the host. They have no back-pressure.
    output logic [CountBits-1:0] writes_o,    // The 32-bit writes so far. It stops at its greatest value.
    output logic                 in_valid_o,
    output logic [63:0]          in_word_o,

    // The words for the host.
    input  logic        out_valid_i,
    output logic        out_ready_o,
    input  logic [63:0] out_word_i
);
  logic host_writes, takes_read_address, host_reads;
  logic answers_read_q, is_upper_half_q;
  logic [31:0] read_data_q;

  logic unused;
  assign unused = ^control_req_i;

  assign host_writes = shell_rsp_i.aw_ready && control_req_i.aw_addr == InOffset && is_open_i;
  assign takes_read_address = control_req_i.ar_valid && shell_rsp_i.ar_ready;
  assign host_reads = takes_read_address && control_req_i.ar_addr == OutOffset && is_open_i;
  assign out_ready_o = host_reads && is_upper_half_q;

  always_comb begin
    control_rsp_o = shell_rsp_i;
    if (answers_read_q) control_rsp_o.r_data = read_data_q;
  end

  always_ff @(posedge clk_i) begin
    if (host_writes) in_word_o <= {control_req_i.w_data, in_word_o[63:32]};
    if (host_writes && writes_o != '1) writes_o <= writes_o + 1;
    in_valid_o <= host_writes && writes_o[0];

    if (!rst_ni || restart_i) begin
      writes_o <= '0;
      in_valid_o <= 1'b0;
      in_word_o <= '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (takes_read_address) answers_read_q <= host_reads;
    if (host_reads) begin
      read_data_q <= is_upper_half_q ? out_word_i[63:32] : out_word_i[31:0];
      is_upper_half_q <= !is_upper_half_q;
    end
    if (!out_valid_i) is_upper_half_q <= 1'b0;
    if (!rst_ni || (shell_rsp_i.r_valid && control_req_i.r_ready)) read_data_q <= '0;
    if (!rst_ni) answers_read_q <= 1'b0;
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(r, control_rsp_o.r_valid, control_req_i.r_ready, control_rsp_o.r_data)
endmodule
