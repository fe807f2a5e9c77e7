/// One word of a sum of products of polynomials in the NTT domain (FIPS 203, Algorithm 11).
///
/// `is_first_i` and `index_i` come when a term's words are addressed in their memories. The words
/// themselves come two cycles later.
///
/// Latency: ProductLatency cycles from the words of the last term. Rate: one term a cycle.
module pqcha_word_product
  import pqcha_poly_pkg::*;
#(
    parameter  int Width     = 8,  // The coefficients in a word.
    localparam int IndexBits = $clog2(256 / Width)
) (
    input logic clk_i,
    input logic rst_ni,

    input logic                 is_first_i,  // This term begins a new sum.
    input logic [IndexBits-1:0] index_i,     // Which word of the polynomials this is.

    input  coeff_t [Width-1:0] a_i,
    input  coeff_t [Width-1:0] b_i,
    output coeff_t [Width-1:0] sum_o
);
  localparam int Pairs = Width / 2;

  logic is_first;
  logic [IndexBits-1:0] gamma_index;

  pqcha_delay #(.Cycles(2)) first_delay (
      .clk_i,
      .rst_ni,
      .data_i(is_first_i),
      .data_o(is_first)
  );

  // Gamma is needed six cycles after the words, and its table takes one of them.
  pqcha_delay #(
      .Bits(IndexBits),
      .Cycles(2 + 5)
  ) index_delay (
      .clk_i,
      .rst_ni,
      .data_i(index_i),
      .data_o(gamma_index)
  );

  for (genvar p = 0; p < Pairs; p++) begin : gen_pair
    coeff_t gamma_q;

    always_ff @(posedge clk_i) gamma_q <= Gammas[7'(Pairs*gamma_index+p)];

    pqcha_pair_product product (
        .clk_i,
        .rst_ni,
        .is_first_i(is_first),
        .a_i(a_i[2*p+:2]),
        .b_i(b_i[2*p+:2]),
        .gamma_i(gamma_q),
        .sum_o(sum_o[2*p+:2])
    );
  end
endmodule
