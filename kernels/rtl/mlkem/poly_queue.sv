/// A queue of whole polynomials between two units.
///
/// The writer claims a place and fills it in order. The reader may read any word of any polynomial that is
/// complete, as often as it likes, and frees them from the front.
module poly_queue
  import ring_pkg::*;
#(
    parameter  int      Width      = 8,        // coefficients in a word
    parameter  int      Polys      = 2,        // a power of two, 2 to 16
    parameter  access_e Writes     = OneWord,
    parameter  access_e Reads      = OneWord,  // at most one of the two moves two words
    localparam int      WriteWords = Writes == OneWord ? 1 : 2,
    localparam int      ReadWords  = Reads == OneWord ? 1 : 2,
    localparam int      IndexBits  = $clog2(256 / Width / ReadWords)
) (
    input logic clk_i,
    input logic rst_ni,

    output logic                               has_room_o,  // two cycles behind a claim
    input  logic                               claim_i,
    input  logic                               write_i,
    input  coeff_t [WriteWords-1:0][Width-1:0] data_i,

    output logic   [                     4:0] count_o,
    input  logic   [                     3:0] poly_i,   // from the front
    input  logic   [           IndexBits-1:0] index_i,
    output coeff_t [ReadWords-1:0][Width-1:0] data_o,   // in the next cycle
    input  logic   [                     4:0] free_i
);
  localparam int Banks = WriteWords * ReadWords;
  localparam int PolyBits = $clog2(Polys);
  localparam int StepBits = $clog2(256 / Width / WriteWords);
  localparam int RowBits = $clog2(256 / Width / Banks);

  logic [PolyBits:0] claimed_q, filled_q, freed_q;
  logic [StepBits-1:0] step_q;
  logic [RowBits-1:0] write_row, read_row;
  logic [Banks-1:0] writing;
  coeff_t [Banks-1:0][Width-1:0] rows;
  logic unused;

  assign count_o = 5'((PolyBits + 1)'(filled_q - freed_q));
  assign unused = ^{poly_i, free_i};

  // The two words of a cycle lie in two banks, between which the other side chooses.
  if (Reads == OneWord) begin : gen_any_write
    assign {writing, write_row} = {{Banks{write_i}}, step_q};
  end else begin : gen_banked_write
    logic bank;
    assign {bank, write_row} = Reads == Halves ? step_q : {step_q[0], step_q[StepBits-1:1]};
    assign writing = {write_i && bank, write_i && !bank};
  end
  if (Writes == OneWord) begin : gen_any_read
    assign {read_row, data_o} = {index_i, rows};
  end else begin : gen_banked_read
    logic bank, bank_q;
    assign {bank, read_row} = Writes == Halves ? index_i : {index_i[0], index_i[IndexBits-1:1]};
    always_ff @(posedge clk_i) bank_q <= bank;
    assign data_o = rows[bank_q];
  end

  for (genvar n = 0; n < Banks; n++) begin : gen_bank
    ram #(.Bits(12 * Width), .Words(Polys << RowBits)) bank (
        .clk_i, .write_i(writing[n]), .write_address_i({filled_q[PolyBits-1:0], write_row}),
        .data_i(data_i[n%WriteWords]),
        .read_i(1'b1), .read_address_i({PolyBits'(freed_q) + PolyBits'(poly_i), read_row}), .data_o(rows[n])
    );
  end

  always_ff @(posedge clk_i) begin
    has_room_o <= claimed_q != (freed_q ^ (PolyBits + 1)'(Polys));
    if (claim_i) claimed_q <= claimed_q + 1;
    if (write_i) {filled_q, step_q} <= {filled_q, step_q} + 1;
    freed_q <= freed_q + (PolyBits + 1)'(free_i);
    if (!rst_ni) {claimed_q, filled_q, freed_q, step_q} <= '0;
  end
endmodule
