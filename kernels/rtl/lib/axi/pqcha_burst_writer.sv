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
  localparam int ByteBits = $clog2(WordBytes);
  localparam int BeatBits = $clog2(MaxBeats);
  localparam int CountBits = $clog2(Outstanding + 1);

  // AXI lets neither the AW nor the W channel wait for the other, so each follows the transfer by itself.
  pqcha_axi_pkg::burst_t aw_burst;
  logic [CountBits-1:0] outstanding_q;
  logic has_aw_burst, splitter_ready, takes_transfer, may_issue, sends_address, unused_last;

  pqcha_burst_splitter #(
      .DataWidth(DataWidth),
      .MaxBeats(MaxBeats),
      .LengthBits(LengthBits)
  ) splitter (
      .clk_i,
      .rst_ni,
      .valid_i(takes_transfer),
      .ready_o(splitter_ready),
      .address_i,
      .bytes_i,
      .valid_o(has_aw_burst),
      .ready_i(rsp_i.aw_ready && may_issue),
      .burst_o(aw_burst),
      .last_o(unused_last)
  );

  assign may_issue = outstanding_q != CountBits'(Outstanding);
  assign sends_address = has_aw_burst && may_issue && rsp_i.aw_ready;

  always_ff @(posedge clk_i) begin
    outstanding_q <= outstanding_q + CountBits'(sends_address) - CountBits'(rsp_i.b_valid);
    if (!rst_ni) outstanding_q <= '0;
  end

  // A burst on the W channel ends with the transfer, or where the splitter ends it: at a multiple of MaxBeats.
  logic [LengthBits-1:0] further_words_q;
  logic [BeatBits-1:0] beat_q;
  logic [WordBytes-1:0] last_strobes_q;
  logic has_words_q, is_last_word_q, sends_word, is_out_of_words;

  assign word_ready_o = has_words_q && rsp_i.w_ready;
  assign sends_word = word_valid_i && word_ready_o;
  assign is_out_of_words = !has_words_q || (sends_word && is_last_word_q);
  assign transfer_ready_o = splitter_ready && is_out_of_words;
  assign takes_transfer = transfer_valid_i && transfer_ready_o;

  always_ff @(posedge clk_i) begin
    if (is_out_of_words) begin
      has_words_q <= takes_transfer && bytes_i != 0;
      further_words_q <= (bytes_i - 1) >> ByteBits;
      is_last_word_q <= bytes_i <= LengthBits'(WordBytes);
      beat_q <= address_i[ByteBits+:BeatBits];
      // The shift is the number of bytes that the transfer lacks to a whole word.
      last_strobes_q <= {WordBytes{1'b1}} >> (-bytes_i & LengthBits'(WordBytes - 1));
    end else if (sends_word) begin
      further_words_q <= further_words_q - 1;
      is_last_word_q <= further_words_q == 1;
      beat_q <= beat_q + 1;
    end
    if (!rst_ni) has_words_q <= 1'b0;
  end

  assign req_o = '{
      aw_valid: has_aw_burst && may_issue,
      aw: aw_burst,
      w_valid: has_words_q && word_valid_i,
      w_data: word_i,
      w_strb: is_last_word_q ? last_strobes_q : {WordBytes{1'b1}},
      w_last: is_last_word_q || beat_q == '1,
      b_ready: 1'b1
  };
  assign idle_o = !has_aw_burst && !has_words_q && outstanding_q == 0;
  assign error_o = rsp_i.b_valid && rsp_i.b_resp != pqcha_axi_pkg::RespOkay;

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(transfer, transfer_valid_i, transfer_ready_o, {address_i, bytes_i})
  `PQCHA_ASSERT_HANDSHAKE(aw, req_o.aw_valid, rsp_i.aw_ready, req_o.aw)
  `PQCHA_ASSERT_HANDSHAKE(w, req_o.w_valid, rsp_i.w_ready, {req_o.w_data, req_o.w_strb, req_o.w_last})
  `PQCHA_ASSERT(response_was_requested, rsp_i.b_valid |-> outstanding_q != 0)
  `PQCHA_ASSERT_RANGE(outstanding, 1'b1, outstanding_q, 0, Outstanding)
endmodule
