`include "pqcha_assert.svh"

/// A memory for any order of accesses, with registers on both sides. It keeps its words through a reset, and
/// `wipe_i` overwrites them with zeros.
///
/// A word must not be read in the cycle in which it is written, or in the next.
///
/// Latency: two cycles from an address to its word. Rate: one write and one read a cycle.
module pqcha_wiped_ram #(
    parameter  int Bits        = 64,
    parameter  int Words       = 32,    // A power of two.
    parameter  int WipeCycles  = 2048,  // A deeper memory is made of banks, which are wiped side by side.
    localparam int AddressBits = $clog2(Words)
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i,  // From pqcha_wiper.

    input logic                   write_i,
    input logic [AddressBits-1:0] write_address_i,
    input logic [Bits-1:0]        data_i,

    input  logic [AddressBits-1:0] read_address_i,
    output logic [Bits-1:0]        data_o
);
  localparam int BankWords = Words < WipeCycles ? Words : WipeCycles;
  localparam int BankBits = $clog2(BankWords);
  localparam int Banks = Words / BankWords;

  logic [BankBits-1:0] write_address_q;
  logic [Bits-1:0] written_q, chosen_word;
  logic [Banks-1:0] writes_q, is_read_q;
  logic [Banks-1:0][Bits-1:0] words;

  always_ff @(posedge clk_i) begin
    write_address_q <= wipe_i ? write_address_q + 1 : write_address_i[BankBits-1:0];
    written_q <= data_i;
    data_o <= chosen_word;

    for (int n = 0; n < Banks; n++) begin
      writes_q[n] <= wipe_i || (rst_ni && write_i && int'(write_address_i) >> BankBits == n);
      is_read_q[n] <= Banks == 1 || int'(read_address_i) >> BankBits == n;
    end

    if (!rst_ni) begin
      written_q <= '0;
      data_o <= '0;
    end
  end

  always_comb begin
    chosen_word = '0;
    for (int n = 0; n < Banks; n++) chosen_word |= is_read_q[n] ? words[n] : '0;
  end

  for (genvar n = 0; n < Banks; n++) begin : gen_bank
    pqcha_ram #(
        .Bits(Bits),
        .Words(BankWords)
    ) ram (
        .clk_i,
        .write_i(writes_q[n]),
        .write_address_i(write_address_q),
        .data_i(written_q),
        .read_i(1'b1),
        .read_address_i(read_address_i[BankBits-1:0]),
        .data_o(words[n])
    );
  end

  `PQCHA_ASSERT_WIPE(wipe_i, rst_ni, written_q)
endmodule
