`include "pqcha_assert.svh"

/// Turns the statuses of a batch into writes to an array of 32-bit numbers, through a pqcha_burst_writer.
///
/// That writer starts only at a whole word of the bus. So with each new status, the earlier ones in its
/// word are written again.
///
/// Latency: none to the request, and one cycle from there to the word. Rate: one status every two cycles.
module pqcha_status_writer
  import pqcha_pe_pkg::*;
#(
    parameter int DataWidth  = 64,  // 32 or more.
    parameter int LengthBits = 32
) (
    input logic        clk_i,
    input logic        rst_ni,   // Low between two batches.
    input logic [63:0] array_i,  // The first status's address, a multiple of a word's size. Taken in the reset.

    input  logic    valid_i,
    output logic    ready_o,
    input  status_e status_i,

    output logic                  transfer_valid_o,
    input  logic                  transfer_ready_i,
    output logic [63:0]           address_o,
    output logic [LengthBits-1:0] bytes_o,
    output logic                  word_valid_o,
    input  logic                  word_ready_i,
    output logic [DataWidth-1:0]  word_o
);
  localparam int Lanes = DataWidth / 32;

  logic [$clog2(Lanes+1)-1:0] statuses_in_word_q;  // With the next one.
  logic [Lanes-1:0][$bits(status_e)-1:0] lanes_q;
  logic fills_word;

  assign fills_word = int'(statuses_in_word_q) == Lanes;
  assign transfer_valid_o = valid_i && !word_valid_o;
  assign bytes_o = LengthBits'({statuses_in_word_q, 2'd0});
  assign ready_o = word_valid_o && word_ready_i;

  always_comb begin
    for (int n = 0; n < Lanes; n++) word_o[32*n+:32] = 32'($signed(lanes_q[n]));
  end

  always_ff @(posedge clk_i) begin
    if (transfer_valid_o && transfer_ready_i) word_valid_o <= 1'b1;
    for (int n = 0; n < Lanes; n++) begin
      if (valid_i && int'(statuses_in_word_q) == n + 1) lanes_q[n] <= status_i;
    end
    if (ready_o) begin
      word_valid_o <= 1'b0;
      statuses_in_word_q <= fills_word ? 1 : statuses_in_word_q + 1;
      if (fills_word) address_o <= address_o + 64'(DataWidth / 8);
    end

    if (!rst_ni) begin
      word_valid_o <= 1'b0;
      statuses_in_word_q <= 1;
      address_o <= array_i;
      lanes_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(status, valid_i, ready_o, status_i)
endmodule
