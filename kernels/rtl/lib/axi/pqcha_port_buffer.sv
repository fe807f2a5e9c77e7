`include "pqcha_assert.svh"

/// Connects a kernel that makes one access at a time to a 64-bit AXI4 master, and hides the memory's latency.
///
/// A read fetches its whole line of 64 bytes in one burst. A write is answered at once, and is merged
/// with later writes to the same word. The kernel's data lies in the lowest lanes whatever its address,
/// as Bambu puts it, and no access crosses a word.
///
/// Latency: one cycle for a write, and for a read from the line that it holds. Rate: one access every
/// two cycles.
module pqcha_port_buffer
  import pqcha_axi_pkg::*;
#(
    parameter int  Width       = 64,     // The bits of the kernel's data: 8, 16, 32 or 64.
    parameter type read_rsp_t  = logic,  // Both types are from PQCHA_MASTER_TYPES(64).
    parameter type write_req_t = logic
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic flush_i,  // Writes out the word that is held, and forgets the line.
    output logic idle_o,   // No word is held, and the memory has answered everything.
    output logic error_o,  // The memory refuses an access in this cycle.

    // The kernel's reads, and their data.
    input  logic             read_valid_i,
    output logic             read_ready_o,
    input  logic [63:0]      read_address_i,
    output logic             data_valid_o,
    input  logic             data_ready_i,
    output logic [Width-1:0] data_o,

    // The kernel's writes, and their answers.
    input  logic               write_valid_i,
    output logic               write_ready_o,
    input  logic [63:0]        write_address_i,
    input  logic [Width-1:0]   write_data_i,
    input  logic [Width/8-1:0] write_strobes_i,
    output logic               written_valid_o,
    input  logic               written_ready_i,

    // The memory.
    output read_req_t  read_req_o,
    input  read_rsp_t  read_rsp_i,
    output write_req_t write_req_o,
    input  write_rsp_t write_rsp_i
);
  localparam int LineWords = 8;

  // The line that was read last.
  logic [63:0] line_q[LineWords];
  logic [63:6] line_address_q;
  logic [3:0] arrived_words_q;
  logic has_line_q, ar_valid_q;
  logic is_fetching, is_hit, starts_fetch;

  // The word that is being merged. It is empty while it has no strobes.
  logic [63:3] word_address_q;
  logic [63:0] word_q, shifted_data;
  logic [7:0] strobes_q, shifted_strobes;
  logic [4:0] unanswered_q;
  logic aw_valid_q, w_valid_q;
  logic has_word, is_sending, is_same_word, must_send, starts_send, ends_send, takes_write;

  logic unused;
  assign unused = read_rsp_i.r_last;

  assign idle_o = !has_word && unanswered_q == 0 && !is_fetching;
  assign error_o = (read_rsp_i.r_valid && read_rsp_i.r_resp != RespOkay)
      || (write_rsp_i.b_valid && write_rsp_i.b_resp != RespOkay);

  // A write drops the line, so a hit is never stale. A miss waits until the memory has every write.
  assign is_fetching = arrived_words_q != 4'(LineWords);
  assign is_hit = has_line_q && read_address_i[63:6] == line_address_q;
  assign starts_fetch = read_valid_i && !is_hit && idle_o && !write_valid_i;
  assign read_ready_o = is_hit && 4'(read_address_i[5:3]) < arrived_words_q && !data_valid_o;
  assign read_req_o = '{
      ar_valid: ar_valid_q,
      ar: '{addr: {line_address_q, 6'b0}, len: 8'(LineWords - 1), size: 3'd3, burst: BurstIncr},
      r_ready: 1'b1
  };

  always_ff @(posedge clk_i) begin
    if (read_rsp_i.ar_ready) ar_valid_q <= 1'b0;
    if (starts_fetch) begin
      ar_valid_q <= 1'b1;
      has_line_q <= 1'b1;
      line_address_q <= read_address_i[63:6];
      arrived_words_q <= '0;
    end
    if (read_rsp_i.r_valid) begin
      line_q[arrived_words_q[2:0]] <= read_rsp_i.r_data;
      arrived_words_q <= arrived_words_q + 1;
    end
    if (takes_write || flush_i) has_line_q <= 1'b0;

    if (data_ready_i) data_valid_o <= 1'b0;
    if (read_valid_i && read_ready_o) begin
      data_valid_o <= 1'b1;
      data_o <= Width'(line_q[read_address_i[5:3]] >> 8 * read_address_i[2:0]);
    end

    if (!rst_ni) begin
      ar_valid_q <= 1'b0;
      has_line_q <= 1'b0;
      arrived_words_q <= 4'(LineWords);
      data_valid_o <= 1'b0;
    end
  end

  assign has_word = strobes_q != 0;
  assign is_sending = aw_valid_q || w_valid_q;
  assign is_same_word = write_address_i[63:3] == word_address_q;
  assign must_send = flush_i || read_valid_i || strobes_q == '1 || (write_valid_i && !is_same_word);
  assign starts_send = has_word && must_send && !is_sending && unanswered_q != '1;
  assign ends_send = is_sending && (write_rsp_i.aw_ready || !aw_valid_q) && (write_rsp_i.w_ready || !w_valid_q);
  assign write_ready_o = (!has_word || is_same_word) && !is_sending && !starts_send && !written_valid_o;
  assign takes_write = write_valid_i && write_ready_o;
  assign shifted_data = 64'(write_data_i) << 8 * write_address_i[2:0];
  assign shifted_strobes = 8'(write_strobes_i) << write_address_i[2:0];
  assign write_req_o = '{
      aw_valid: aw_valid_q,
      aw: '{addr: {word_address_q, 3'b0}, len: 8'd0, size: 3'd3, burst: BurstIncr},
      w_valid: w_valid_q,
      w_data: word_q,
      w_strb: strobes_q,
      w_last: 1'b1,
      b_ready: 1'b1
  };

  always_ff @(posedge clk_i) begin
    if (write_rsp_i.aw_ready) aw_valid_q <= 1'b0;
    if (write_rsp_i.w_ready) w_valid_q <= 1'b0;
    if (starts_send) begin
      aw_valid_q <= 1'b1;
      w_valid_q <= 1'b1;
    end
    if (ends_send) strobes_q <= '0;
    unanswered_q <= unanswered_q + 5'(starts_send) - 5'(write_rsp_i.b_valid);

    if (written_ready_i) written_valid_o <= 1'b0;
    if (takes_write) begin
      written_valid_o <= 1'b1;
      word_address_q <= write_address_i[63:3];
      strobes_q <= strobes_q | shifted_strobes;
      for (int b = 0; b < 8; b++) begin
        if (shifted_strobes[b]) word_q[8*b+:8] <= shifted_data[8*b+:8];
      end
    end

    if (!rst_ni) begin
      aw_valid_q <= 1'b0;
      w_valid_q <= 1'b0;
      strobes_q <= '0;
      unanswered_q <= '0;
      written_valid_o <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(read, read_valid_i, read_ready_o, read_address_i)
  `PQCHA_ASSERT_HANDSHAKE(data, data_valid_o, data_ready_i, data_o)
  `PQCHA_ASSERT_HANDSHAKE(write, write_valid_i, write_ready_o, {write_address_i, write_data_i, write_strobes_i})
  `PQCHA_ASSERT_HANDSHAKE(written, written_valid_o, written_ready_i, 1'b0)
  `PQCHA_ASSERT_HANDSHAKE(ar, ar_valid_q, read_rsp_i.ar_ready, read_req_o.ar)
  `PQCHA_ASSERT_HANDSHAKE(aw, aw_valid_q, write_rsp_i.aw_ready, write_req_o.aw)
  `PQCHA_ASSERT_HANDSHAKE(w, w_valid_q, write_rsp_i.w_ready, {word_q, strobes_q})
  `PQCHA_ASSERT(data_was_requested, read_rsp_i.r_valid |-> is_fetching)
  `PQCHA_ASSERT(response_was_requested, write_rsp_i.b_valid |-> unanswered_q != 0)
  `PQCHA_ASSERT(write_stays_in_its_word, write_valid_i |-> (16'(write_strobes_i) << write_address_i[2:0]) < 256)
endmodule
