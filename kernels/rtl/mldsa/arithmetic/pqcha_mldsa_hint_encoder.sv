`include "pqcha_assert.svh"

/// Counts the hints of an attempt, and packs those of an accepted one (FIPS 204, Algorithm 20).
///
/// Latency: two cycles from a group to `has_too_many_o`. Rate: it takes one group a cycle, and gives one byte.
module pqcha_mldsa_hint_encoder #(
    parameter int Lanes = 4
) (
    input logic       clk_i,
    input logic       rst_ni,   // It is reset between two attempts.
    input logic       wipe_i,   // From pqcha_wiper.
    input logic [3:0] k_i,
    input logic [6:0] omega_i,

    // All groups of all rows, in order.
    input  logic             valid_i,
    input  logic [Lanes-1:0] hints_i,
    output logic             has_too_many_o,

    // The bytes follow once `sends_i` is high.
    input  logic       sends_i,
    output logic       valid_o,
    input  logic       ready_i,
    output logic [7:0] byte_o,
    output logic       has_sent_o
);
  /// A group that has a hint.
  typedef struct packed {
    logic [7:0]       position;
    logic [Lanes-1:0] hints;
  } entry_t;

  entry_t entry_q, oldest;
  logic [7:0][6:0] totals_q;  // The hints up to the end of each row.
  logic [7:0] position_q;
  logic [6:0] total_q, unused_level;
  logic pushes_q, ends_row_q;

  // The bytes.
  logic [6:0] sent_q;
  logic [2:0] row_q;
  logic [Lanes-1:0] hints_sent_q, hints_left, lowest_hint;
  logic [7:0] position;
  logic has_entry, is_in_totals_q, advances, sends_position;

  assign hints_left = oldest.hints & ~hints_sent_q;
  assign lowest_hint = hints_left & -hints_left;
  assign advances = sends_i && !has_sent_o && (!valid_o || ready_i);
  assign sends_position = advances && has_entry;

  always_comb begin
    position = oldest.position;
    for (int n = 0; n < Lanes; n++) position |= lowest_hint[n] ? 8'(n) : '0;
  end

  pqcha_fifo #(
      .Bits($bits(entry_t)),
      .Words(128)
  ) entries (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(pushes_q),
      .data_i(entry_q),
      .level_o(unused_level),
      .valid_o(has_entry),
      .ready_i(advances && hints_left == lowest_hint),
      .data_o(oldest)
  );

  logic [2:0] rows_q;

  always_ff @(posedge clk_i) begin
    entry_q <= '{position: position_q, hints: hints_i};
    pushes_q <= valid_i && hints_i != 0 && !has_too_many_o;
    ends_row_q <= valid_i && position_q == 8'(256 - Lanes);
    if (valid_i) position_q <= (position_q + 8'(Lanes)) & ~8'(Lanes - 1);
    if (valid_i) total_q <= total_q + 7'($countones(hints_i));
    if (total_q > omega_i) has_too_many_o <= 1'b1;
    if (ends_row_q) begin
      totals_q[rows_q] <= total_q;
      rows_q <= rows_q + 1;
    end

    if (sends_position) hints_sent_q <= hints_left == lowest_hint ? '0 : hints_sent_q | lowest_hint;
    if (ready_i) valid_o <= 1'b0;
    if (advances) begin
      valid_o <= 1'b1;
      byte_o <= is_in_totals_q ? 8'(totals_q[row_q]) : has_entry ? position : '0;
      sent_q <= sent_q + 1;
      if (sent_q == omega_i) is_in_totals_q <= 1'b1;
      if (is_in_totals_q) row_q <= row_q + 1;
      if (is_in_totals_q && 4'(row_q) == k_i - 4'd1) has_sent_o <= 1'b1;
    end

    if (!rst_ni) begin
      entry_q <= '0;
      pushes_q <= 1'b0;
      ends_row_q <= 1'b0;
      position_q <= '0;
      total_q <= '0;
      totals_q <= '0;
      rows_q <= '0;
      has_too_many_o <= 1'b0;
      hints_sent_q <= '0;
      valid_o <= 1'b0;
      byte_o <= '0;
      sent_q <= 7'd1;
      row_q <= '0;
      is_in_totals_q <= 1'b0;
      has_sent_o <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(encoded, valid_o, ready_i, byte_o)
  `PQCHA_ASSERT(only_few_enough_hints_are_sent, sends_i |-> !has_too_many_o && !valid_i)
  `PQCHA_ASSERT(the_positions_come_before_the_totals, is_in_totals_q |-> !has_entry)
endmodule
