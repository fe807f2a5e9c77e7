/// Reads a run of slots from the scratchpad, as a stream of words with four coefficients of 16 bits.
module row_storer
  import ring_pkg::*;
  import command_pkg::*;
#(
    parameter  int Width       = 16,
    localparam int AddressBits = $clog2(Slots * 256 / Width)
) (
    input logic  clk_i,
    input logic  rst_ni,   // also to drop what nobody has fetched
    input logic  start_i,
    input slot_t first_i,
    input slot_t count_i,

    output logic                     read_o,  // low keeps the row
    output logic   [AddressBits-1:0] address_o,
    input  coeff_t [      Width-1:0] row_i,

    output logic             valid_o,
    input  logic             ready_i,
    output logic [3:0][15:0] word_o    // 0 while it is not valid
);
  localparam int Words = Width / 4, WordBits = $bits(slot_t) + 6;

  logic [WordBits-1:0] next_q, end_q;
  logic [1:0] part_q;
  logic has_row_q, moving;

  // A block RAM is slow to answer, so a register stands behind it.
  assign moving = !valid_o || ready_i;
  assign read_o = !has_row_q || moving;
  assign address_o = AddressBits'(next_q >> $clog2(Words));

  always_ff @(posedge clk_i) begin
    if (read_o) {has_row_q, part_q} <= {next_q != end_q, 2'(next_q) & 2'(Words - 1)};
    if (read_o && next_q != end_q) next_q <= next_q + 1;
    if (moving) begin
      valid_o <= has_row_q;
      for (int c = 0; c < 4; c++) word_o[c] <= has_row_q ? 16'(row_i[4*part_q+c]) : '0;
    end
    if (start_i) {next_q, end_q} <= {first_i, 6'd0, first_i + count_i, 6'd0};
    if (!rst_ni) {next_q, end_q, has_row_q, valid_o, word_o} <= '0;
  end
endmodule
