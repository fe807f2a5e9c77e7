`include "pqcha_assert.svh"

/// A queue of whole polynomials between two units.
///
/// The writer claims a place, and then fills it in order. The reader may read any word of any complete
/// polynomial as often as it likes, and frees polynomials from the front.
///
/// With CountsEarly, a polynomial is counted from its first write on. Its writer must then write it without a
/// pause, and its reader must read it from word 0 upwards, and at most one word a cycle.
///
/// During a reset, `wipe_i` overwrites every place with `data_i`, which the writer keeps at zero. That
/// takes as long as writing Polys polynomials.
///
/// Latency: a polynomial is counted one cycle after its last write, or its first, and a read takes one cycle.
/// Rate: one write and one read a cycle, each of one or two words.
module pqcha_poly_queue
  import pqcha_poly_pkg::*;
#(
    parameter  int      Width       = 8,        // The coefficients in a word.
    parameter  int      Polys       = 2,        // A power of two from 2 to 16.
    parameter  access_e Writes      = OneWord,
    parameter  access_e Reads       = OneWord,  // At most one of the two ports moves two words.
    parameter  bit      IsReduced   = 1,        // Every coefficient is below q.
    parameter  bit      CountsEarly = 0,
    localparam int      WriteWords  = Writes == OneWord ? 1 : 2,
    localparam int      ReadWords   = Reads == OneWord ? 1 : 2,
    localparam int      IndexBits   = $clog2(256 / Width / ReadWords)
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i = 1'b0,  // From pqcha_wiper.

    output logic                               has_room_o,  // It takes account of a claim after two cycles.
    input  logic                               claim_i,
    input  logic                               write_i,
    input  coeff_t [WriteWords-1:0][Width-1:0] data_i,

    output logic [4:0]                        count_o,  // The complete polynomials.
    input  logic [3:0]                        poly_i,   // Which one is read, from the front.
    input  logic [IndexBits-1:0]              index_i,
    output coeff_t [ReadWords-1:0][Width-1:0] data_o,
    input  logic [4:0]                        free_i    // How many leave the queue in this cycle.
);
  localparam int Banks = WriteWords * ReadWords;
  localparam int PolyBits = $clog2(Polys);
  localparam int StepBits = $clog2(256 / Width / WriteWords);
  localparam int RowBits = $clog2(256 / Width / Banks);

  // These count polynomials since the reset. Their extra bit tells a full queue from an empty one.
  logic [PolyBits:0] claimed_q, filled_q, freed_q;
  logic [PolyBits:0] count_q;
  logic is_full, counts;

  logic [StepBits-1:0] write_step_q;
  logic [RowBits-1:0] write_row, read_row;
  logic [Banks-1:0] bank_writes;
  logic writes;
  coeff_t [Banks-1:0][Width-1:0] bank_words;

  // A short queue ignores the upper bits of these.
  logic unused;
  assign unused = ^{poly_i, free_i};

  assign writes = write_i || wipe_i;
  assign counts = write_i && write_step_q == (CountsEarly ? '0 : '1);
  assign count_o = 5'(count_q);
  assign is_full = claimed_q == (freed_q ^ (PolyBits + 1)'(Polys));

  // If one port moves two words, those lie in two banks, and the other port chooses between the banks.
  if (Reads == OneWord) begin : gen_write_all_banks
    assign bank_writes = {Banks{writes}};
    assign write_row = write_step_q;
  end else begin : gen_write_one_bank
    logic bank;

    assign bank = Reads == Halves ? write_step_q[StepBits-1] : write_step_q[0];
    assign write_row = Reads == Halves ? write_step_q[StepBits-2:0] : write_step_q[StepBits-1:1];
    assign bank_writes = {writes && bank, writes && !bank};
  end

  if (Writes == OneWord) begin : gen_read_all_banks
    assign read_row = index_i;
    assign data_o = bank_words;
  end else begin : gen_read_one_bank
    logic bank_q;

    always_ff @(posedge clk_i) bank_q <= Writes == Halves ? index_i[IndexBits-1] : index_i[0];
    assign read_row = Writes == Halves ? index_i[IndexBits-2:0] : index_i[IndexBits-1:1];
    assign data_o = bank_words[bank_q];
  end

  for (genvar n = 0; n < Banks; n++) begin : gen_bank
    pqcha_ram #(
        .Bits(12 * Width),
        .Words(Polys << RowBits)
    ) bank (
        .clk_i,
        .write_i(bank_writes[n]),
        .write_address_i({filled_q[PolyBits-1:0], write_row}),
        .data_i(data_i[n%WriteWords]),
        .read_i(1'b1),
        .read_address_i({PolyBits'(freed_q) + PolyBits'(poly_i), read_row}),
        .data_o(bank_words[n])
    );
  end

  always_ff @(posedge clk_i) begin
    has_room_o <= !is_full;
    if (claim_i) claimed_q <= claimed_q + 1;
    if (writes) write_step_q <= write_step_q + 1;
    if (writes && write_step_q == '1) filled_q <= filled_q + 1;
    freed_q <= freed_q + (PolyBits + 1)'(free_i);
    count_q <= count_q - (PolyBits + 1)'(free_i) + (PolyBits + 1)'(counts);

    if (!rst_ni) begin
      claimed_q <= '0;
      freed_q <= '0;
      count_q <= '0;
    end
    if (!rst_ni && !wipe_i) begin
      filled_q <= '0;
      write_step_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(never_overflows, claim_i |-> !is_full)
  `PQCHA_ASSERT(never_underflows, free_i <= count_o)
  `PQCHA_ASSERT(only_a_claimed_place_is_written, write_i |-> claim_i || claimed_q != filled_q)
  `PQCHA_ASSERT(an_early_count_is_made_good, CountsEarly && write_step_q != 0 |-> write_i)
  `PQCHA_ASSERT_WIPE(wipe_i, rst_ni, data_i)

  for (genvar n = 0; n < (IsReduced ? WriteWords * Width : 0); n++) begin : gen_range
    `PQCHA_ASSERT_RANGE(coefficient, write_i, data_i[n/Width][n%Width], 0, Q - 1)
  end
endmodule
