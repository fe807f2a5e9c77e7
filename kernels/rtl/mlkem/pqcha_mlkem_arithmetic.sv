/// The way of a polynomial from the decoder to the encoder: the NTT, the multiplier, the inverse NTT, and
/// the queues beside them.
///
/// Latency and rate: those of its three units, which work on different polynomials at the same time.
module pqcha_mlkem_arithmetic
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter  int Width     = 8,  // The butterflies in each NTT, and the coefficients in a word.
    parameter  int Samplers  = 1,  // The queues that the matrix is dealt out to: 1 or 2.
    localparam int IndexBits = $clog2(256 / Width)
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,  // From pqcha_wiper.
    input  job_t job_i,
    output logic ntt_is_busy_o,
    output logic multiplier_is_busy_o,
    output logic intt_is_busy_o,

    // The decoder writes one queue for each `decoded_queue_e`.
    output logic [2:0]         decoded_has_room_o,
    input  logic [2:0]         decoded_claim_i,
    input  logic [2:0]         decoded_write_i,
    input  coeff_t [Width-1:0] decoded_i,

    // The multiplier reads the queues of the matrix.
    input  logic [Samplers-1:0][4:0]         matrix_count_i,
    output logic [3:0]                       matrix_poly_o,
    output logic [IndexBits-1:0]             matrix_index_o,
    input  coeff_t [Samplers-1:0][Width-1:0] matrix_i,
    output logic [Samplers-1:0][4:0]         matrix_free_o,

    // The encoder reads the first polynomial of one queue for each `encoder_queue_e`.
    output logic [2:0]              has_result_o,
    input  logic [IndexBits-1:0]    result_index_i,
    output coeff_t [2:0][Width-1:0] results_o,
    input  logic [2:0]              result_free_i
);
  // With 16 butterflies, one polynomial alone would leave an NTT idle in five of 13 cycles.
  // The inverse has fewer slots, since its results should reach the encoder one by one.
  localparam int ForwardSlots = Width == 16 ? 3 : 1;
  localparam int InverseSlots = Width == 16 ? 2 : 1;

  coeff_t [Width-1:0] key_word, vector_word, product_word;
  logic [IndexBits-1:0] term_index;
  logic [4:0] keys_count, keys_free, vector_count, vector_free;
  logic [3:0] keys_poly, vector_poly;
  logic [1:0] product_has_room, product_claim, product_write;
  logic [2:0][4:0] result_counts;

  assign matrix_index_o = term_index;

  for (genvar n = 0; n < 3; n++) begin : gen_has_result
    assign has_result_o[n] = result_counts[n] != 0;
  end

  // The keys are already in the NTT domain. They are kept as they came, with coefficients up to 4095.
  pqcha_poly_queue #(
      .Width(Width),
      .Polys(8),
      .IsReduced(0)
  ) keys (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .has_room_o(decoded_has_room_o[ToKeys]),
      .claim_i(decoded_claim_i[ToKeys]),
      .write_i(decoded_write_i[ToKeys]),
      .data_i(decoded_i),
      .count_o(keys_count),
      .poly_i(keys_poly),
      .index_i(term_index),
      .data_o(key_word),
      .free_i(keys_free)
  );

  pqcha_ntt #(
      .Width(Width),
      .Results(8),
      .CountsEarly(1),
      .Slots(ForwardSlots)
  ) ntt (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .is_busy_o(ntt_is_busy_o),
      .has_room_o(decoded_has_room_o[ToNtt]),
      .claim_i(decoded_claim_i[ToNtt]),
      .write_i(decoded_write_i[ToNtt]),
      .data_i(decoded_i),
      .count_o(vector_count),
      .poly_i(vector_poly),
      .index_i(term_index),
      .data_o(vector_word),
      .free_i(vector_free)
  );

  pqcha_mlkem_multiplier #(
      .Width(Width),
      .Samplers(Samplers)
  ) multiplier (
      .clk_i,
      .rst_ni,
      .job_i,
      .is_busy_o(multiplier_is_busy_o),
      .index_o(term_index),
      .vector_count_i(vector_count),
      .vector_poly_o(vector_poly),
      .vector_i(vector_word),
      .vector_free_o(vector_free),
      .keys_count_i(keys_count),
      .keys_poly_o(keys_poly),
      .keys_i(key_word),
      .keys_free_o(keys_free),
      .matrix_count_i,
      .matrix_poly_o,
      .matrix_i,
      .matrix_free_o,
      .has_room_i(product_has_room),
      .claim_o(product_claim),
      .write_o(product_write),
      .data_o(product_word)
  );

  pqcha_ntt #(
      .Width(Width),
      .Inverse(1),
      .Results(2 * InverseSlots),
      .CountsEarly(1),
      .Slots(InverseSlots)
  ) intt (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .is_busy_o(intt_is_busy_o),
      .has_room_o(product_has_room[0]),
      .claim_i(product_claim[0]),
      .write_i(product_write[0]),
      .data_i(product_word),
      .count_o(result_counts[InttQueue]),
      .poly_i('0),
      .index_i(result_index_i),
      .data_o(results_o[InttQueue]),
      .free_i(5'(result_free_i[InttQueue]))
  );

  pqcha_poly_queue #(.Width(Width)) ntt_domain_results (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .has_room_o(product_has_room[1]),
      .claim_i(product_claim[1]),
      .write_i(product_write[1]),
      .data_i(product_word),
      .count_o(result_counts[NttDomainQueue]),
      .poly_i('0),
      .index_i(result_index_i),
      .data_o(results_o[NttDomainQueue]),
      .free_i(5'(result_free_i[NttDomainQueue]))
  );

  pqcha_poly_queue #(
      .Width(Width),
      .Polys(8)
  ) addends (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .has_room_o(decoded_has_room_o[ToAddends]),
      .claim_i(decoded_claim_i[ToAddends]),
      .write_i(decoded_write_i[ToAddends]),
      .data_i(decoded_i),
      .count_o(result_counts[AddendQueue]),
      .poly_i('0),
      .index_i(result_index_i),
      .data_o(results_o[AddendQueue]),
      .free_i(5'(result_free_i[AddendQueue]))
  );
endmodule
