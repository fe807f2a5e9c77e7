`include "pqcha_assert.svh"

/// Writes a stream of words to memory over AXI4, one transfer after another.
///
/// Of a transfer's last word it writes only the bytes that belong to the transfer.
///
/// Latency: one cycle from a request to AWVALID, and none from a word to WVALID. Rate: one word a cycle.
module pqcha_burst_writer #(
    parameter int  DataWidth   = 64,
    parameter int  MaxBeats    = 32,
    parameter int  LengthBits  = 32,
    parameter int  Outstanding = 8,     // Bursts that the memory has not yet answered.
    parameter type write_req_t = logic  // From PQCHA_MASTER_TYPES(DataWidth).
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                  transfer_valid_i,
    output logic                  transfer_ready_o,
    input  logic [63:0]           address_i,         // A multiple of the size of a word.
    input  logic [LengthBits-1:0] bytes_i,

    input  logic                 word_valid_i,
    output logic                 word_ready_o,
    input  logic [DataWidth-1:0] word_i,

    output logic idle_o,   // The memory has answered every write.
    output logic error_o,  // The memory refuses a burst in this cycle.

    output write_req_t                req_o,
    input  pqcha_axi_pkg::write_rsp_t rsp_i
);
  localparam int WordBytes = DataWidth / 8;
  localparam int CountBits = $clog2(Outstanding + 1);

  pqcha_axi_pkg::burst_t aw_burst, w_burst;
  logic has_aw_burst, aw_splitter_ready;
  logic has_w_burst, w_splitter_ready, is_last_w_burst;
  logic takes_transfer, may_issue, sends_address, sends_word, is_last_beat;
  logic [CountBits-1:0] outstanding_q;
  logic [7:0] beat_q;
  logic [WordBytes-1:0] last_strobes_q;

  logic unused_last, unused_w_burst;
  assign unused_w_burst = ^{w_burst.addr, w_burst.size, w_burst.burst};

  // AXI lets neither the AW nor the W channel wait for the other, so each has its own splitter.
  pqcha_burst_splitter #(
      .DataWidth(DataWidth),
      .MaxBeats(MaxBeats),
      .LengthBits(LengthBits)
  ) aw_splitter (
      .clk_i,
      .rst_ni,
      .valid_i(takes_transfer),
      .ready_o(aw_splitter_ready),
      .address_i,
      .bytes_i,
      .valid_o(has_aw_burst),
      .ready_i(rsp_i.aw_ready && may_issue),
      .burst_o(aw_burst),
      .last_o(unused_last)
  );

  pqcha_burst_splitter #(
      .DataWidth(DataWidth),
      .MaxBeats(MaxBeats),
      .LengthBits(LengthBits)
  ) w_splitter (
      .clk_i,
      .rst_ni,
      .valid_i(takes_transfer),
      .ready_o(w_splitter_ready),
      .address_i,
      .bytes_i,
      .valid_o(has_w_burst),
      .ready_i(sends_word && is_last_beat),
      .burst_o(w_burst),
      .last_o(is_last_w_burst)
  );

  assign transfer_ready_o = aw_splitter_ready && w_splitter_ready;
  assign takes_transfer = transfer_valid_i && transfer_ready_o;
  assign may_issue = outstanding_q != CountBits'(Outstanding);
  assign sends_address = has_aw_burst && may_issue && rsp_i.aw_ready;
  assign word_ready_o = has_w_burst && rsp_i.w_ready;
  assign sends_word = word_valid_i && word_ready_o;
  assign is_last_beat = beat_q == w_burst.len;

  assign req_o = '{
      aw_valid: has_aw_burst && may_issue,
      aw: aw_burst,
      w_valid: has_w_burst && word_valid_i,
      w_data: word_i,
      w_strb: is_last_beat && is_last_w_burst ? last_strobes_q : {WordBytes{1'b1}},
      w_last: is_last_beat,
      b_ready: 1'b1
  };
  assign idle_o = !has_aw_burst && !has_w_burst && outstanding_q == 0;
  assign error_o = rsp_i.b_valid && rsp_i.b_resp != pqcha_axi_pkg::RespOkay;

  always_ff @(posedge clk_i) begin
    // The shift is the number of bytes that the transfer lacks to a whole word.
    if (takes_transfer) last_strobes_q <= {WordBytes{1'b1}} >> (-bytes_i & LengthBits'(WordBytes - 1));
    if (sends_word) beat_q <= is_last_beat ? '0 : beat_q + 1;
    outstanding_q <= outstanding_q + CountBits'(sends_address) - CountBits'(rsp_i.b_valid);

    if (!rst_ni) begin
      beat_q <= '0;
      outstanding_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(transfer, transfer_valid_i, transfer_ready_o, {address_i, bytes_i})
  `PQCHA_ASSERT_HANDSHAKE(aw, req_o.aw_valid, rsp_i.aw_ready, req_o.aw)
  `PQCHA_ASSERT_HANDSHAKE(w, req_o.w_valid, rsp_i.w_ready, {req_o.w_data, req_o.w_strb, req_o.w_last})
  `PQCHA_ASSERT(response_was_requested, rsp_i.b_valid |-> outstanding_q != 0)
  `PQCHA_ASSERT_RANGE(outstanding, 1'b1, outstanding_q, 0, Outstanding)
endmodule
