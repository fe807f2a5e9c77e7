/// Reduces coefficients of 16 bits modulo q, and writes them to the scratchpad from its first row on.
module row_loader
  import ring_pkg::*;
  import command_pkg::*;
#(
    parameter  int Width       = 16,
    localparam int AddressBits = $clog2(Slots * 256 / Width)
) (
    input logic clk_i,
    input logic rst_ni,  // also between two jobs

    input logic             valid_i,
    input logic [3:0][15:0] word_i,

    output logic                     write_o,
    output logic   [AddressBits-1:0] address_o,
    output coeff_t [      Width-1:0] data_o,
    output slot_t                    loaded_o    // whole polynomials
);
  localparam int Words = Width / 4;

  coeff_t [3:0] reduced;
  logic [AddressBits:0] rows_q;
  logic [1:0] part_q;
  logic is_reduced;

  assign address_o = rows_q[AddressBits-1:0];
  assign loaded_o = rows_q[AddressBits-:$bits(slot_t)];

  for (genvar c = 0; c < 4; c++) begin : gen_coefficient
    reducer #(.Bits(19)) reduce (.clk_i, .x_i(19'(word_i[c])), .x_o(reduced[c]));
  end
  delay #(.Cycles(3)) to_reduced (.clk_i, .rst_ni, .data_i(valid_i), .data_o(is_reduced));

  always_ff @(posedge clk_i) begin
    if (is_reduced) begin
      data_o <= (12 * Width)'({reduced, data_o} >> 48);
      part_q <= (part_q + 1) & 2'(Words - 1);
    end
    write_o <= is_reduced && part_q == 2'(Words - 1);
    if (write_o) rows_q <= rows_q + 1;
    if (!rst_ni) {rows_q, part_q, write_o} <= '0;
  end
endmodule
