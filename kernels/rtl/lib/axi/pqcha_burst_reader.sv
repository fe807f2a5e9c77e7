`include "pqcha_assert.svh"

/// Reads transfers from memory over AXI4, and gives their words as one stream.
///
/// The next transfer may be requested while the words of earlier ones are still arriving. In a
/// transfer's last word, the bytes beyond its end are undefined.
///
/// Latency: one cycle from a request to ARVALID, and none from RVALID to the word. Rate: one word a cycle.
module pqcha_burst_reader #(
    parameter int  DataWidth   = 64,
    parameter int  MaxBeats    = 32,
    parameter int  LengthBits  = 32,
    parameter int  Outstanding = 8,     // Bursts under way. Enough of them hide the memory's latency.
    parameter type read_rsp_t  = logic  // From PQCHA_MASTER_TYPES(DataWidth).
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                  transfer_valid_i,
    output logic                  transfer_ready_o,
    input  logic [63:0]           address_i,         // A multiple of the size of a word.
    input  logic [LengthBits-1:0] bytes_i,

    output logic                 word_valid_o,
    input  logic                 word_ready_i,
    output logic [DataWidth-1:0] word_o,

    output logic idle_o,   // Every word that was requested has been taken.
    output logic error_o,  // The memory refused the word that is taken in this cycle.

    output pqcha_axi_pkg::read_req_t req_o,
    input  read_rsp_t                rsp_i
);
  localparam int CountBits = $clog2(Outstanding + 1);

  pqcha_axi_pkg::burst_t burst;
  logic [CountBits-1:0] outstanding_q;
  logic has_burst, may_issue, unused_last;
  logic sends_address, takes_word;

  pqcha_burst_splitter #(
      .DataWidth(DataWidth),
      .MaxBeats(MaxBeats),
      .LengthBits(LengthBits)
  ) splitter (
      .clk_i,
      .rst_ni,
      .valid_i(transfer_valid_i),
      .ready_o(transfer_ready_o),
      .address_i,
      .bytes_i,
      .valid_o(has_burst),
      .ready_i(rsp_i.ar_ready && may_issue),
      .burst_o(burst),
      .last_o(unused_last)
  );

  assign may_issue = outstanding_q != CountBits'(Outstanding);
  assign sends_address = has_burst && may_issue && rsp_i.ar_ready;
  assign takes_word = rsp_i.r_valid && word_ready_i;

  assign req_o = '{ar_valid: has_burst && may_issue, ar: burst, r_ready: word_ready_i};
  assign word_valid_o = rsp_i.r_valid;
  assign word_o = rsp_i.r_data;
  assign idle_o = !has_burst && outstanding_q == 0;
  assign error_o = takes_word && rsp_i.r_resp != pqcha_axi_pkg::RespOkay;

  always_ff @(posedge clk_i) begin
    outstanding_q <= outstanding_q + CountBits'(sends_address) - CountBits'(takes_word && rsp_i.r_last);
    if (!rst_ni) outstanding_q <= '0;
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(ar, req_o.ar_valid, rsp_i.ar_ready, req_o.ar)
  `PQCHA_ASSERT_HANDSHAKE(r, rsp_i.r_valid, req_o.r_ready, {rsp_i.r_data, rsp_i.r_resp, rsp_i.r_last})
  `PQCHA_ASSERT(data_was_requested, rsp_i.r_valid |-> outstanding_q != 0)
  `PQCHA_ASSERT_RANGE(outstanding, 1'b1, outstanding_q, 0, Outstanding)
endmodule
