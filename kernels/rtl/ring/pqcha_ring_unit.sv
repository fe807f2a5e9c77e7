`include "pqcha_assert.svh"

/// Carries out one command: from the scratchpad, through the arithmetic, and back.
///
/// Operands stream in as fast as the NTTs have room, and results go to rising addresses as they come.
///
/// A reset sends zeros through the arithmetic. `wipe_i` then writes those to the memories of the NTTs, and
/// counts `write_address_o` through the scratchpad, with zeros at `write_row_o`.
///
/// Latency from a row's address to its write: 3 cycles for a sum, and 14 for a product. A transform adds
/// that of pqcha_ntt. Rate: one row of each operand a cycle.
module pqcha_ring_unit
  import pqcha_poly_pkg::*;
  import pqcha_ring_pkg::*;
#(
    parameter  int Width       = 16,  // The coefficients in a row.
    localparam int IndexBits   = $clog2(256 / Width),
    localparam int AddressBits = $clog2(Slots) + IndexBits
) (
    input  logic     clk_i,
    input  logic     rst_ni,
    input  logic     wipe_i,  // From pqcha_wiper.
    input  command_t command_i,  // Steady from `issue_i` to `done_o`.
    input  logic     issue_i,
    output logic     done_o,     // High with the last write.

    // The rows come one cycle after their addresses.
    output logic [AddressBits-1:0] a_address_o,
    output logic [AddressBits-1:0] b_address_o,
    input  coeff_t [Width-1:0]     a_row_i,
    input  coeff_t [Width-1:0]     b_row_i,

    output logic                   write_o,
    output logic [AddressBits-1:0] write_address_o,
    output coeff_t [Width-1:0]     write_row_o
);
  localparam int SlotBits = $clog2(Slots);

  // These have one bit for the forward NTT, and one for the inverse NTT above it.
  logic [1:0] uses_ntt_q, ntt_has_room, ntt_has_result, ntt_gives_row_q;

  // The operands are read result by result, row by row, and term by term.
  slot_t results_left_q;
  logic [SlotBits-1:0] a_slot_q, b_slot_q;
  logic [IndexBits-1:0] row_index_q;
  logic [1:0] term_q, last_term_q;
  logic [AddressBits-1:0] last_address_q;
  logic is_product_q, is_reading_q, begins_poly, ends_row, ends_poly;

  assign begins_poly = results_left_q != 0 && !is_reading_q && (ntt_has_room & uses_ntt_q) == uses_ntt_q;
  assign ends_row = is_reading_q && term_q == last_term_q;
  assign ends_poly = ends_row && row_index_q == '1;
  assign a_address_o = {a_slot_q + SlotBits'(term_q), row_index_q};
  assign b_address_o = {b_slot_q + SlotBits'(term_q), row_index_q};
  assign done_o = write_o && write_address_o == last_address_q;

  always_ff @(posedge clk_i) begin
    if (begins_poly) begin
      is_reading_q <= 1'b1;
      results_left_q <= results_left_q - 1;
    end
    if (is_reading_q) term_q <= term_q + 1;
    if (ends_row) begin
      term_q <= '0;
      row_index_q <= row_index_q + 1;
    end
    if (ends_poly) begin
      is_reading_q <= 1'b0;
      a_slot_q <= a_slot_q + SlotBits'(last_term_q) + 1;
      b_slot_q <= b_slot_q + SlotBits'(!is_product_q);
    end
    if (write_o || wipe_i) write_address_o <= write_address_o + 1;

    if (issue_i) begin
      results_left_q <= command_i.count;
      a_slot_q <= SlotBits'(command_i.a);
      b_slot_q <= SlotBits'(command_i.b);
      is_product_q <= multiplies(command_i.op);
      last_term_q <= multiplies(command_i.op) ? 2'(command_i.terms - 1) : '0;
      uses_ntt_q[0] <= command_i.op == Forward;
      uses_ntt_q[1] <= command_i.op == Inverse || command_i.op == InverseProduct;
      write_address_o <= {SlotBits'(command_i.to), IndexBits'(0)};
      last_address_q <= {SlotBits'(command_i.to + command_i.count - 1'b1), {IndexBits{1'b1}}};
    end

    if (!rst_ni && !wipe_i) write_address_o <= '0;
    if (!rst_ni) begin
      results_left_q <= '0;
      is_reading_q <= 1'b0;
      term_q <= '0;
      row_index_q <= '0;
    end
  end

  // The rows are registered once more, and so are operands two cycles after their addresses.
  coeff_t [Width-1:0] a_q, b_q, products, sums;
  logic has_operands, has_products, has_row;

  always_ff @(posedge clk_i) begin
    a_q <= a_row_i;
    b_q <= b_row_i;

    if (!rst_ni) begin
      a_q <= '0;
      b_q <= '0;
    end
  end

  pqcha_delay #(.Cycles(2)) operands_delay (
      .clk_i,
      .rst_ni,
      .data_i(is_reading_q && !is_product_q),
      .data_o(has_operands)
  );

  pqcha_delay #(.Cycles(2 + ProductLatency)) products_delay (
      .clk_i,
      .rst_ni,
      .data_i(ends_row && is_product_q),
      .data_o(has_products)
  );

  pqcha_word_product #(.Width(Width)) product (
      .clk_i,
      .rst_ni,
      .is_first_i(term_q == 0),
      .index_i(row_index_q),
      .a_i(a_q),
      .b_i(b_q),
      .sum_o(products)
  );

  for (genvar c = 0; c < Width; c++) begin : gen_sum
    assign sums[c] = command_i.op == Sum ? add(a_q[c], b_q[c]) : subtract(a_q[c], b_q[c]);
  end

  // Such a row goes into an NTT if the command has one, and otherwise straight to the scratchpad.
  assign has_row = has_operands || has_products;

  coeff_t [1:0][Width-1:0] transformed;
  logic [IndexBits-1:0] result_index_q;

  for (genvar n = 0; n < 2; n++) begin : gen_ntt
    logic [4:0] results;
    logic unused_busy;

    assign ntt_has_result[n] = results != 0;

    pqcha_ntt #(
        .Width(Width),
        .Inverse(n)
    ) ntt (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .is_busy_o(unused_busy),
        .has_room_o(ntt_has_room[n]),
        .claim_i(begins_poly && uses_ntt_q[n]),
        .write_i(has_row && uses_ntt_q[n]),
        .data_i(n == 1 && is_product_q ? products : a_q),
        .count_o(results),
        .poly_i('0),
        .index_i(result_index_q),
        .data_o(transformed[n]),
        .free_i(5'(ntt_has_result[n] && result_index_q == '1))
    );
  end

  always_ff @(posedge clk_i) begin
    if (ntt_has_result != 0) result_index_q <= result_index_q + 1;
    ntt_gives_row_q <= ntt_has_result;

    write_o <= ntt_gives_row_q != 0 || (has_row && uses_ntt_q == 0);
    if (uses_ntt_q != 0) write_row_o <= transformed[uses_ntt_q[1]];
    else write_row_o <= is_product_q ? products : sums;

    if (!rst_ni) begin
      result_index_q <= '0;
      ntt_gives_row_q <= '0;
      write_o <= 1'b0;
      write_row_o <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(issued_only_when_idle, issue_i |-> results_left_q == 0 && !is_reading_q && !write_o)
  `PQCHA_ASSERT_RANGE(terms, issue_i && multiplies(command_i.op), command_i.terms, 1, MaxTerms)
  `PQCHA_ASSERT_RANGE(written_slot, write_o, write_address_o[IndexBits+:SlotBits],
                      int'(command_i.to), int'(command_i.to) + int'(command_i.count) - 1)
  `PQCHA_ASSERT_WIPE(wipe_i, rst_ni, write_row_o)

  for (genvar c = 0; c < Width; c++) begin : gen_range
    `PQCHA_ASSERT_RANGE(coefficient, write_o, write_row_o[c], 0, Q - 1)
  end
endmodule
