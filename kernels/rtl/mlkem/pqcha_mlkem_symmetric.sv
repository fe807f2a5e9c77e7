/// All hashing of the ML-KEM core: the hashers, and the queues for their words and for the matrix.
///
/// The first hasher passes rho on to the others, which take turns at the entries of the matrix. Each
/// hasher that samples has a queue of its own for its entries.
///
/// Latency and rate: those of pqcha_mlkem_hasher, of which KeccakUnits work side by side.
module pqcha_mlkem_symmetric
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter  int KeccakUnits = 3,
    parameter  int Lanes       = 4,  // The candidates that a hasher samples in a cycle.
    parameter  int Width       = 8,  // The coefficients in a word of the matrix.
    localparam int Samplers    = KeccakUnits > 1 ? KeccakUnits - 1 : 1
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       wipe_i,  // From pqcha_wiper.
    input  job_t       job_i,
    output logic [2:0] is_permuting_o,

    // From the fetcher.
    input  logic  fetched_valid_i,
    output logic  fetched_ready_o,
    input  word_t fetched_i,

    // From the encoder.
    output logic  encoded_has_room_o,
    input  logic  encoded_push_i,
    input  word_t encoded_i,
    input  logic  compared_i,
    input  logic  differs_i,

    // To the storer.
    input  logic  store_has_room_i,
    output logic  store_push_o,
    output word_t store_word_o,
    output logic  key_checked_o,
    output logic  key_is_wrong_o,

    // To the decoder.
    output logic  noise_valid_o,
    input  logic  noise_ready_i,
    output word_t noise_o,

    // To the encoder.
    output logic  message_valid_o,
    input  logic  message_ready_i,
    output word_t message_o,

    // The reader's side of each queue of the matrix, as in pqcha_poly_queue.
    output logic [Samplers-1:0][4:0]         matrix_count_o,
    input  logic [3:0]                       matrix_poly_i,
    input  logic [$clog2(256/Width)-1:0]     matrix_index_i,
    output coeff_t [Samplers-1:0][Width-1:0] matrix_o,
    input  logic [Samplers-1:0][4:0]         matrix_free_i
);
  word_t hashed_word, encoded_word;
  logic [4:0] sinks;
  logic [5:0] noise_level, encoded_level;
  logic [4:0] message_level;
  logic [2:1] seeds_have_room;
  logic encoded_valid, encoded_ready, sinks_have_room;

  assign store_push_o = (sinks & ToStorer) != 0;
  assign store_word_o = hashed_word;
  assign sinks_have_room = store_has_room_i && seeds_have_room == '1
      && noise_level < 6'(64 - HasherMargin) && message_level < 5'(32 - HasherMargin);
  assign encoded_has_room_o = encoded_level < 6'(64 - EncoderMargin);

  pqcha_fifo #(.Words(64)) encoded_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(encoded_push_i),
      .data_i(encoded_i),
      .level_o(encoded_level),
      .valid_o(encoded_valid),
      .ready_i(encoded_ready),
      .data_o(encoded_word)
  );

  pqcha_fifo #(.Words(64)) noise_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i((sinks & ToNoise) != 0),
      .data_i(hashed_word),
      .level_o(noise_level),
      .valid_o(noise_valid_o),
      .ready_i(noise_ready_i),
      .data_o(noise_o)
  );

  pqcha_fifo #(.Words(32)) message_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i((sinks & ToMessage) != 0),
      .data_i(hashed_word),
      .level_o(message_level),
      .valid_o(message_valid_o),
      .ready_i(message_ready_i),
      .data_o(message_o)
  );

  coeff_t [KeccakUnits-1:0][Lanes-1:0] samples;
  logic [KeccakUnits-1:0] samples_valid, matrix_claim;
  logic [Samplers-1:0] matrix_has_room;

  // The first hasher samples only if it is alone.
  logic unused;
  assign unused = ^{samples_valid[0], samples[0], matrix_claim[0]};

  pqcha_mlkem_hasher #(
      .Unit(0),
      .Units(KeccakUnits),
      .Lanes(Lanes)
  ) first_hasher (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .job_i,
      .is_permuting_o(is_permuting_o[0]),
      .fetched_valid_i,
      .fetched_ready_o,
      .fetched_i,
      .encoded_valid_i(encoded_valid),
      .encoded_ready_o(encoded_ready),
      .encoded_i(encoded_word),
      .compared_i,
      .differs_i,
      .has_room_i(sinks_have_room),
      .sinks_o(sinks),
      .word_o(hashed_word),
      .key_checked_o,
      .key_is_wrong_o,
      .matrix_has_room_i(matrix_has_room[0]),
      .matrix_claim_o(matrix_claim[0]),
      .coeffs_valid_o(samples_valid[0]),
      .coeffs_o(samples[0])
  );

  for (genvar n = 1; n < 3; n++) begin : gen_further_hasher
    if (n < KeccakUnits) begin : gen_present
      word_t seed;
      logic [4:0] seed_level;
      logic seed_valid, seed_ready;

      word_t unused_word;
      logic [4:0] unused_sinks;
      logic unused_encoded_ready, unused_key_checked, unused_key_is_wrong;

      assign seeds_have_room[n] = seed_level < 5'(32 - HasherMargin);

      pqcha_fifo #(.Words(32)) seed_queue (
          .clk_i,
          .rst_ni,
          .wipe_i,
          .push_i((sinks & ToMatrix) != 0),
          .data_i(hashed_word),
          .level_o(seed_level),
          .valid_o(seed_valid),
          .ready_i(seed_ready),
          .data_o(seed)
      );

      pqcha_mlkem_hasher #(
          .Unit(n),
          .Units(KeccakUnits),
          .Lanes(Lanes)
      ) hasher (
          .clk_i,
          .rst_ni,
          .wipe_i,
          .job_i,
          .is_permuting_o(is_permuting_o[n]),
          .fetched_valid_i(seed_valid),
          .fetched_ready_o(seed_ready),
          .fetched_i(seed),
          .encoded_valid_i(1'b0),
          .encoded_ready_o(unused_encoded_ready),
          .encoded_i('0),
          .compared_i(1'b0),
          .differs_i(1'b0),
          .has_room_i(1'b1),
          .sinks_o(unused_sinks),
          .word_o(unused_word),
          .key_checked_o(unused_key_checked),
          .key_is_wrong_o(unused_key_is_wrong),
          .matrix_has_room_i(matrix_has_room[n-1]),
          .matrix_claim_o(matrix_claim[n]),
          .coeffs_valid_o(samples_valid[n]),
          .coeffs_o(samples[n])
      );
    end else begin : gen_absent
      assign is_permuting_o[n] = 1'b0;
      assign seeds_have_room[n] = 1'b1;
    end
  end

  for (genvar n = 0; n < Samplers; n++) begin : gen_matrix
    localparam int Unit = KeccakUnits - Samplers + n;

    coeff_t [Width-1:0] word;
    logic word_valid, unused_ready;

    pqcha_width_converter #(
        .InBits(12 * Lanes),
        .OutBits(12 * Width)
    ) converter (
        .clk_i,
        .rst_ni,
        .valid_i(samples_valid[Unit]),
        .ready_o(unused_ready),
        .data_i(samples[Unit]),
        .valid_o(word_valid),
        .ready_i(1'b1),
        .data_o(word)
    );

    pqcha_poly_queue #(
        .Width(Width),
        .Polys(MatrixPolys)
    ) queue (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .has_room_o(matrix_has_room[n]),
        .claim_i(matrix_claim[Unit]),
        .write_i(word_valid),
        .data_i(word),
        .count_o(matrix_count_o[n]),
        .poly_i(matrix_poly_i),
        .index_i(matrix_index_i),
        .data_o(matrix_o[n]),
        .free_i(matrix_free_i[n])
    );
  end
endmodule
