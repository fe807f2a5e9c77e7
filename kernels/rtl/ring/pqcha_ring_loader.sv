`include "pqcha_assert.svh"

/// Reduces 16-bit coefficients modulo q, and writes them to the scratchpad from its first row on.
///
/// Latency: four cycles from the last word of a row. Rate: one word of four coefficients a cycle, with
/// no back-pressure.
module pqcha_ring_loader
  import pqcha_poly_pkg::*;
  import pqcha_ring_pkg::*;
#(
    parameter  int Width       = 16,  // The coefficients in a row.
    localparam int AddressBits = $clog2(Slots * 256 / Width)
) (
    input logic clk_i,
    input logic rst_ni,  // Also low between two jobs.

    input logic             valid_i,
    input logic [3:0][15:0] word_i,

    output logic                   write_o,
    output logic [AddressBits-1:0] address_o,
    output coeff_t [Width-1:0]     row_o,
    output slot_t                  loaded_o    // The complete polynomials.
);
  localparam int WordsInRow = Width / 4;

  coeff_t [3:0] reduced;
  logic is_reduced;
  logic [AddressBits:0] rows_written_q;
  logic [1:0] word_in_row_q;

  assign address_o = rows_written_q[AddressBits-1:0];
  assign loaded_o = rows_written_q[AddressBits-:$bits(slot_t)];

  for (genvar c = 0; c < 4; c++) begin : gen_coefficient
    pqcha_reducer #(.Bits(19)) reducer (
        .clk_i,
        .x_i(19'(word_i[c])),
        .x_o(reduced[c])
    );
  end

  pqcha_delay #(.Cycles(3)) valid_delay (
      .clk_i,
      .rst_ni,
      .data_i(valid_i),
      .data_o(is_reduced)
  );

  always_ff @(posedge clk_i) begin
    if (is_reduced) begin
      // The new coefficients shift into the row from the top.
      row_o <= (12 * Width)'({reduced, row_o} >> $bits(reduced));
      word_in_row_q <= (word_in_row_q + 1) & 2'(WordsInRow - 1);
    end
    write_o <= is_reduced && word_in_row_q == 2'(WordsInRow - 1);
    if (write_o) rows_written_q <= rows_written_q + 1;

    if (!rst_ni) begin
      rows_written_q <= '0;
      word_in_row_q <= '0;
      write_o <= 1'b0;
      row_o <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)

  for (genvar c = 0; c < 4; c++) begin : gen_range
    `PQCHA_ASSERT_RANGE(coefficient, is_reduced, reduced[c], 0, Q - 1)
  end
endmodule
