`include "pqcha_assert.svh"

/// Joins ranges of bytes into whole words, with no gaps.
///
/// A marker makes it give a *tail*: the bytes that are left, then Suffix, and then zeros. The next byte begins a new
/// word.
///
/// Latency: three cycles. Rate: one range a cycle.
module pqcha_mldsa_byte_joiner
  import pqcha_mldsa_pkg::*;
#(
    parameter logic [7:0] Suffix = 8'h00
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic   valid_i,
    output logic   ready_o,
    input  bytes_t bytes_i,  // A marker's range is empty.

    output logic  valid_o,
    input  logic  ready_i,
    output word_t word_o,
    output logic  is_tail_o
);
  assign ready_o = !valid_o || ready_i;

  // Stage 1 finds the place of the range's first byte in the word that is being filled.
  logic [7:0][7:0] word_q;
  logic [2:0] fill_q, start_q, rotation_q;
  logic [3:0] count, end_q;
  logic is_marker_q;

  assign count = valid_i ? bytes_i.limit - 4'(bytes_i.first) : '0;

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      word_q <= bytes_i.word;
      rotation_q <= bytes_i.first - fill_q;
      start_q <= fill_q;
      end_q <= 4'(fill_q) + count;
      is_marker_q <= valid_i && bytes_i.is_marker;
      fill_q <= valid_i && bytes_i.is_marker ? '0 : fill_q + count[2:0];
    end

    if (!rst_ni) begin
      word_q <= '0;
      fill_q <= '0;
      start_q <= '0;
      end_q <= '0;
      is_marker_q <= 1'b0;
    end
  end

  // Stage 2 rotates the range there. Its bytes beyond the word's end come round to the start, for the next word.
  logic [7:0][7:0] rotated_q;
  logic [7:0] is_held_q, is_new_q, is_suffix_q;
  logic completes_q, is_tail_q;

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      for (int n = 0; n < 8; n++) begin
        rotated_q[n] <= word_q[3'(n)+rotation_q];
        is_held_q[n] <= n < int'(start_q);
        is_new_q[n] <= n >= int'(start_q) && !is_marker_q;
        is_suffix_q[n] <= n == int'(start_q) && is_marker_q;
      end
      completes_q <= end_q >= 8;
      is_tail_q <= is_marker_q;
    end

    if (!rst_ni) begin
      rotated_q <= '0;
      completes_q <= 1'b0;
      is_tail_q <= 1'b0;
    end
  end

  // Stage 3 puts it behind the bytes that are held. Only those below the fill mean anything.
  logic [7:0][7:0] held_q;

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      for (int n = 0; n < 8; n++) begin
        word_o[8*n+:8] <= is_held_q[n] ? held_q[n] : is_new_q[n] ? rotated_q[n] : is_suffix_q[n] ? Suffix : '0;
        if (completes_q || !is_held_q[n]) held_q[n] <= rotated_q[n];
      end
      valid_o <= completes_q || is_tail_q;
      is_tail_o <= is_tail_q;
    end

    if (!rst_ni) begin
      word_o <= '0;
      held_q <= '0;
      valid_o <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(joined, valid_o, ready_i, {word_o, is_tail_o})
  `PQCHA_ASSERT_RANGE(limit, valid_i, bytes_i.limit, int'(bytes_i.first), bytes_i.is_marker ? int'(bytes_i.first) : 8)
endmodule
