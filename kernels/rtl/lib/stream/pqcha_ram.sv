/// A memory with one write port and one read port.
///
/// A word that is read in the cycle in which it is written is undefined, and its reader must not use it.
///
/// Latency: one cycle. Rate: one write and one read a cycle.
module pqcha_ram #(
    parameter int Bits  = 64,
    parameter int Words = 32
) (
    input logic clk_i,

    input logic                     write_i,
    input logic [$clog2(Words)-1:0] write_address_i,
    input logic [Bits-1:0]          data_i,

    input  logic                     read_i,          // While this is low, `data_o` keeps its value.
    input  logic [$clog2(Words)-1:0] read_address_i,
    output logic [Bits-1:0]          data_o
);
  // A memory of 8 Kibit or less, or of 64 words or fewer, would leave most of its block RAMs empty.
  (* no_rw_check, ram_style = Bits * Words > 8192 && Words > 64 ? "block" : "distributed" *)
  logic [Bits-1:0] words_q[Words];

  always_ff @(posedge clk_i) begin
    if (write_i) words_q[write_address_i] <= data_i;
    if (read_i) data_o <= words_q[read_address_i];
  end
endmodule
