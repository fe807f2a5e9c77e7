/// The units of the ML-KEM core between the fetcher and the storer. It runs one job from the end of its reset.
///
/// Latency and rate: those of its units. Each goes on to the next operation of a batch as soon as its
/// queues let it.
module pqcha_mlkem_engine
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter int  Butterflies = 8,
    parameter int  KeccakUnits = 3,
    parameter int  Lanes       = 4,  // The coefficients that are sampled, decoded or encoded in a cycle.
    parameter type chunk_t     = word_t
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i,  // These two are from pqcha_wiper.
    input logic arithmetic_wipe_i,
    input job_t job_i,

    // From bit 0: four sponges, the decoder, the NTT, the multiplier, the inverse NTT and the encoder.
    output logic [8:0] busy_o,

    // From the fetcher, one stream for each `fetch_queue_e`.
    input  logic [2:0]   fetched_valid_i,
    output logic [2:0]   fetched_ready_o,
    input  chunk_t [2:0] fetched_i,

    // To the storer.
    input  logic       encoded_has_room_i,
    output logic       encoded_push_o,
    output chunk_t     encoded_o,
    output logic       compared_o,
    output logic       differs_o,
    input  logic       hashed_has_room_i,
    output logic [1:0] hashed_push_o,
    output word_t      hashed_o,
    output logic       key_checked_o,
    output logic       key_is_wrong_o
);
  localparam int Width = Butterflies;  // The coefficients in a word of a polynomial.
  localparam int Samplers = KeccakUnits > 2 ? 2 : 1;

  // Between the hashers and the other units.
  chunk_t noise;
  word_t message;
  logic noise_valid, noise_ready, message_valid, message_ready;
  logic hasher_has_room, hash_push;

  coeff_t [Samplers-1:0][Width-1:0] matrix;
  logic [Samplers-1:0][4:0] matrix_count, matrix_free;
  logic [3:0] matrix_poly;
  logic [$clog2(256/Width)-1:0] matrix_index;

  // Into the arithmetic, and out of it.
  coeff_t [Width-1:0] decoded;
  logic [2:0] decoded_has_room, decoded_claim, decoded_write;

  coeff_t [2:0][Width-1:0] results;
  logic [2:0] has_result, result_free;
  logic [$clog2(256/Width)-1:0] result_index;

  // An encapsulation has the modulus check, and a decapsulation the hash check (FIPS 203, section 7).
  logic modulus_checked, modulus_is_wrong, hash_checked, hash_is_wrong;

  assign key_checked_o = modulus_checked || hash_checked;
  assign key_is_wrong_o = (modulus_checked && modulus_is_wrong) || (hash_checked && hash_is_wrong);

  pqcha_mlkem_symmetric #(
      .KeccakUnits(KeccakUnits),
      .Lanes(Lanes),
      .Width(Width),
      .chunk_t(chunk_t)
  ) symmetric (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .job_i,
      .is_permuting_o(busy_o[3:0]),
      .fetched_valid_i(fetched_valid_i[HasherQueue]),
      .fetched_ready_o(fetched_ready_o[HasherQueue]),
      .fetched_i(word_t'(fetched_i[HasherQueue])),
      .encoded_has_room_o(hasher_has_room),
      .encoded_push_i(hash_push),
      .encoded_i(encoded_o),
      .store_has_room_i(hashed_has_room_i),
      .store_push_o(hashed_push_o),
      .store_word_o(hashed_o),
      .key_checked_o(hash_checked),
      .key_is_wrong_o(hash_is_wrong),
      .noise_valid_o(noise_valid),
      .noise_ready_i(noise_ready),
      .noise_o(noise),
      .message_valid_o(message_valid),
      .message_ready_i(message_ready),
      .message_o(message),
      .matrix_count_o(matrix_count),
      .matrix_poly_i(matrix_poly),
      .matrix_index_i(matrix_index),
      .matrix_o(matrix),
      .matrix_free_i(matrix_free)
  );

  pqcha_mlkem_decoder #(
      .Lanes(Lanes),
      .Width(Width),
      .chunk_t(chunk_t)
  ) decoder (
      .clk_i,
      .rst_ni,
      .job_i,
      .is_busy_o(busy_o[4]),
      .fetched_valid_i(fetched_valid_i[DecoderQueue]),
      .fetched_ready_o(fetched_ready_o[DecoderQueue]),
      .fetched_i(fetched_i[DecoderQueue]),
      .noise_valid_i(noise_valid),
      .noise_ready_o(noise_ready),
      .noise_i(noise),
      .has_room_i(decoded_has_room),
      .claim_o(decoded_claim),
      .write_o(decoded_write),
      .data_o(decoded),
      .key_checked_o(modulus_checked),
      .key_is_wrong_o(modulus_is_wrong)
  );

  pqcha_mlkem_arithmetic #(
      .Width(Width),
      .Samplers(Samplers)
  ) arithmetic (
      .clk_i,
      .rst_ni,
      .wipe_i(arithmetic_wipe_i),
      .job_i,
      .ntt_is_busy_o(busy_o[5]),
      .multiplier_is_busy_o(busy_o[6]),
      .intt_is_busy_o(busy_o[7]),
      .decoded_has_room_o(decoded_has_room),
      .decoded_claim_i(decoded_claim),
      .decoded_write_i(decoded_write),
      .decoded_i(decoded),
      .matrix_count_i(matrix_count),
      .matrix_poly_o(matrix_poly),
      .matrix_index_o(matrix_index),
      .matrix_i(matrix),
      .matrix_free_o(matrix_free),
      .has_result_o(has_result),
      .result_index_i(result_index),
      .results_o(results),
      .result_free_i(result_free)
  );

  pqcha_mlkem_encoder #(
      .Lanes(Lanes),
      .Width(Width),
      .chunk_t(chunk_t)
  ) encoder (
      .clk_i,
      .rst_ni,
      .job_i,
      .is_busy_o(busy_o[8]),
      .has_poly_i(has_result),
      .index_o(result_index),
      .data_i(results),
      .free_o(result_free),
      .message_valid_i(message_valid),
      .message_ready_o(message_ready),
      .message_i(message),
      .ciphertext_valid_i(fetched_valid_i[ComparisonQueue]),
      .ciphertext_ready_o(fetched_ready_o[ComparisonQueue]),
      .ciphertext_i(fetched_i[ComparisonQueue]),
      .compared_o,
      .differs_o,
      .has_room_i(encoded_has_room_i && hasher_has_room),
      .store_push_o(encoded_push_o),
      .hash_push_o(hash_push),
      .word_o(encoded_o)
  );
endmodule
