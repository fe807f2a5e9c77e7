/// The units of the ML-KEM core, and the queues between them. It runs one job from the end of its reset.
module mlkem_engine
  import ring_pkg::*;
  import mlkem_pkg::*;
#(
    parameter int Butterflies = 8,
    parameter int KeccakUnits = 3
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  job_t       job_i,
    output logic [7:0] busy_o,  // three sponges, decoder, NTT, multiplier, inverse NTT, encoder

    // For each `reader_e`.
    input  logic  [2:0] fetched_valid_i,
    output logic  [2:0] fetched_ready_o,
    input  word_t [2:0] fetched_i,

    // From the encoder, and from the hasher.
    input  logic  [1:0] has_room_i,
    output logic  [1:0] push_o,
    output word_t [1:0] words_o,
    output logic        key_checked_o,
    output logic        key_is_wrong_o
);
  localparam int Width = Butterflies, Lanes = Width < 4 ? Width : 4;
  localparam int Samplers = KeccakUnits > 1 ? KeccakUnits - 1 : 1;

  typedef coeff_t [Width-1:0] coeffs_t;
  typedef logic [$clog2(256/Width)-1:0] index_t;

  // Bytes.
  word_t noise, message, encoded;
  logic [5:0] noise_level, encoded_level;
  logic [4:0] message_level, takers;
  logic [1:0] seeds_have_room;
  logic noise_valid, noise_ready, message_valid, message_ready, encoded_valid, encoded_ready, hashes;
  logic compared, differs, unused;
  logic [1:0] key_checked, key_is_wrong;

  assign {key_checked_o, key_is_wrong_o} = {key_checked != 0, (key_checked & key_is_wrong) != 0};
  assign push_o[1] = (takers & ToStorer) != 0;

  fifo #(.Words(64)) noise_words (
      .clk_i, .rst_ni, .push_i((takers & ToNoise) != 0), .data_i(words_o[1]), .level_o(noise_level),
      .valid_o(noise_valid), .ready_i(noise_ready), .data_o(noise)
  );
  fifo #(.Words(32)) message_words (
      .clk_i, .rst_ni, .push_i((takers & ToMessage) != 0), .data_i(words_o[1]), .level_o(message_level),
      .valid_o(message_valid), .ready_i(message_ready), .data_o(message)
  );
  fifo #(.Words(64)) encoded_words (
      .clk_i, .rst_ni, .push_i(hashes), .data_i(words_o[0]), .level_o(encoded_level),
      .valid_o(encoded_valid), .ready_i(encoded_ready), .data_o(encoded)
  );

  // The matrix.
  coeff_t [KeccakUnits-1:0][Lanes-1:0] samples;
  logic [KeccakUnits-1:0] has_samples, matrix_claim;
  logic [Samplers-1:0] matrix_has_room;
  logic [Samplers-1:0][4:0] matrix_count, matrix_free;
  coeffs_t [Samplers-1:0] matrix;
  logic [3:0] matrix_poly;
  index_t term_index, encoder_index;

  hasher #(.Units(KeccakUnits), .Lanes(Lanes)) hash (
      .clk_i, .rst_ni, .job_i, .is_permuting_o(busy_o[0]),
      .fetched_valid_i(fetched_valid_i[0]), .fetched_ready_o(fetched_ready_o[0]), .fetched_i(fetched_i[0]),
      .encoded_valid_i(encoded_valid), .encoded_ready_o(encoded_ready), .encoded_i(encoded),
      .compared_i(compared), .differs_i(differs),
      .has_room_i({1'b1, seeds_have_room == '1, message_level < 28, noise_level < 60, has_room_i[1]}),
      .takers_o(takers), .word_o(words_o[1]), .key_checked_o(key_checked[0]), .key_is_wrong_o(key_is_wrong[0]),
      .matrix_has_room_i(matrix_has_room[0]), .matrix_claim_o(matrix_claim[0]),
      .coeffs_valid_o(has_samples[0]), .coeffs_o(samples[0])
  );

  for (genvar n = 1; n < 3; n++) begin : gen_hasher
    if (n < KeccakUnits) begin : gen_present
      word_t seed, unused_word;
      logic [4:0] level, unused_takers;
      logic [2:0] unused_flags;
      logic seed_valid, seed_ready;

      assign seeds_have_room[n-1] = level < 28;
      fifo #(.Words(32)) seeds (
          .clk_i, .rst_ni, .push_i((takers & ToMatrix) != 0), .data_i(words_o[1]), .level_o(level),
          .valid_o(seed_valid), .ready_i(seed_ready), .data_o(seed)
      );
      hasher #(.Unit(n), .Units(KeccakUnits), .Lanes(Lanes)) hash (
          .clk_i, .rst_ni, .job_i, .is_permuting_o(busy_o[n]),
          .fetched_valid_i(seed_valid), .fetched_ready_o(seed_ready), .fetched_i(seed),
          .encoded_valid_i(1'b0), .encoded_ready_o(unused_flags[0]), .encoded_i('0), .compared_i(1'b0),
          .differs_i(1'b0),
          .has_room_i('1), .takers_o(unused_takers), .word_o(unused_word),
          .key_checked_o(unused_flags[1]), .key_is_wrong_o(unused_flags[2]),
          .matrix_has_room_i(matrix_has_room[n-1]), .matrix_claim_o(matrix_claim[n]),
          .coeffs_valid_o(has_samples[n]), .coeffs_o(samples[n])
      );
    end else begin : gen_absent
      assign {busy_o[n], seeds_have_room[n-1]} = 2'b01;
    end
  end

  for (genvar n = 0; n < Samplers; n++) begin : gen_matrix
    localparam int Unit = KeccakUnits - Samplers + n;
    coeffs_t word;
    logic has_word, unused_ready;

    regrouper #(.InBits(12 * Lanes), .OutBits(12 * Width)) gather (
        .clk_i, .rst_ni, .valid_i(has_samples[Unit]), .ready_o(unused_ready), .data_i(samples[Unit]),
        .valid_o(has_word), .ready_i(1'b1), .data_o(word)
    );
    poly_queue #(.Width(Width), .Polys(16)) entries (
        .clk_i, .rst_ni, .has_room_o(matrix_has_room[n]), .claim_i(matrix_claim[Unit]), .write_i(has_word),
        .data_i(word),
        .count_o(matrix_count[n]), .poly_i(matrix_poly), .index_i(term_index), .data_o(matrix[n]),
        .free_i(matrix_free[n])
    );
  end
  assign unused = ^{has_samples[0], samples[0], matrix_claim[0], fetched_valid_i[2]};

  // The other polynomials.
  coeffs_t decoded, key, vector, product;
  coeffs_t [2:0] results;
  logic [2:0] decoded_has_room, decoded_claim, decoded_write, results_free;
  logic [1:0] product_has_room, product_claim, product_write;
  logic [2:0][4:0] results_count;
  logic [4:0] keys_count, keys_free, vector_count, vector_free;
  logic [3:0] keys_poly, vector_poly;

  decoder #(.Lanes(Lanes), .Width(Width)) decode (
      .clk_i, .rst_ni, .job_i, .is_busy_o(busy_o[3]),
      .fetched_valid_i(fetched_valid_i[1]), .fetched_ready_o(fetched_ready_o[1]), .fetched_i(fetched_i[1]),
      .noise_valid_i(noise_valid), .noise_ready_o(noise_ready), .noise_i(noise),
      .has_room_i(decoded_has_room), .claim_o(decoded_claim), .write_o(decoded_write), .data_o(decoded),
      .key_checked_o(key_checked[1]), .key_is_wrong_o(key_is_wrong[1])
  );
  poly_queue #(.Width(Width), .Polys(8)) keys (
      .clk_i, .rst_ni, .has_room_o(decoded_has_room[ToKeys]), .claim_i(decoded_claim[ToKeys]),
      .write_i(decoded_write[ToKeys]), .data_i(decoded),
      .count_o(keys_count), .poly_i(keys_poly), .index_i(term_index), .data_o(key), .free_i(keys_free)
  );
  ntt #(.Width(Width), .Results(8)) forward (
      .clk_i, .rst_ni, .is_busy_o(busy_o[4]), .has_room_o(decoded_has_room[ToNtt]), .claim_i(decoded_claim[ToNtt]),
      .write_i(decoded_write[ToNtt]), .data_i(decoded),
      .count_o(vector_count), .poly_i(vector_poly), .index_i(term_index), .data_o(vector), .free_i(vector_free)
  );
  multiplier #(.Width(Width), .Samplers(Samplers)) multiply (
      .clk_i, .rst_ni, .job_i, .is_busy_o(busy_o[5]), .index_o(term_index),
      .vector_count_i(vector_count), .vector_poly_o(vector_poly), .vector_i(vector), .vector_free_o(vector_free),
      .keys_count_i(keys_count), .keys_poly_o(keys_poly), .keys_i(key), .keys_free_o(keys_free),
      .matrix_count_i(matrix_count), .matrix_poly_o(matrix_poly), .matrix_i(matrix), .matrix_free_o(matrix_free),
      .has_room_i(product_has_room), .claim_o(product_claim), .write_o(product_write), .data_o(product)
  );
  ntt #(.Width(Width), .Inverse(1)) inverse (
      .clk_i, .rst_ni, .is_busy_o(busy_o[6]), .has_room_o(product_has_room[0]), .claim_i(product_claim[0]),
      .write_i(product_write[0]), .data_i(product),
      .count_o(results_count[0]), .poly_i('0), .index_i(encoder_index), .data_o(results[0]),
      .free_i(5'(results_free[0]))
  );
  poly_queue #(.Width(Width)) finals (
      .clk_i, .rst_ni, .has_room_o(product_has_room[1]), .claim_i(product_claim[1]), .write_i(product_write[1]),
      .data_i(product),
      .count_o(results_count[1]), .poly_i('0), .index_i(encoder_index), .data_o(results[1]),
      .free_i(5'(results_free[1]))
  );
  poly_queue #(.Width(Width), .Polys(8)) addends (
      .clk_i, .rst_ni, .has_room_o(decoded_has_room[ToAddends]), .claim_i(decoded_claim[ToAddends]),
      .write_i(decoded_write[ToAddends]), .data_i(decoded),
      .count_o(results_count[2]), .poly_i('0), .index_i(encoder_index), .data_o(results[2]),
      .free_i(5'(results_free[2]))
  );
  encoder #(.Lanes(Lanes), .Width(Width)) encode (
      .clk_i, .rst_ni, .job_i, .is_busy_o(busy_o[7]),
      .has_poly_i({results_count[2] != 0, results_count[1] != 0, results_count[0] != 0}),
      .index_o(encoder_index), .data_i(results), .free_o(results_free),
      .message_valid_i(message_valid), .message_ready_o(message_ready), .message_i(message),
      .ciphertext_ready_o(fetched_ready_o[2]), .ciphertext_i(fetched_i[2]), .compared_o(compared), .differs_o(differs),
      .has_room_i(has_room_i[0] && encoded_level < 52), .stores_o(push_o[0]), .hashes_o(hashes), .word_o(words_o[0])
  );
endmodule
