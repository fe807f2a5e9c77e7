/// All hashing of the ML-KEM core: the hashers, and the queues for their words and for the matrix.
///
/// The first hasher can do everything. The second and the third Keccak unit take the matrix off it, and the
/// fourth the noise. It passes the seeds on to them. Each hasher that samples has a queue of its own for its
/// entries of the matrix.
///
/// Latency and rate: those of the hashers, which work side by side.
module pqcha_mlkem_symmetric
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter  int  KeccakUnits = 3,
    parameter  int  Lanes       = 4,  // The most candidates that a hasher samples in a cycle.
    parameter  int  Width       = 8,  // The coefficients in a word of the matrix.
    parameter  type chunk_t     = word_t,
    localparam int  Samplers    = KeccakUnits > 2 ? 2 : 1
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       wipe_i,  // From pqcha_wiper.
    input  job_t       job_i,
    output logic [3:0] is_permuting_o,

    // From the fetcher.
    input  logic  fetched_valid_i,
    output logic  fetched_ready_o,
    input  word_t fetched_i,

    // From the encoder.
    output logic   encoded_has_room_o,
    input  logic   encoded_push_i,
    input  chunk_t encoded_i,

    // To the storer. Bit 1 of the push is for the value that stands in for K.
    input  logic       store_has_room_i,
    output logic [1:0] store_push_o,
    output word_t      store_word_o,
    output logic       key_checked_o,
    output logic       key_is_wrong_o,

    // To the decoder.
    output logic   noise_valid_o,
    input  logic   noise_ready_i,
    output chunk_t noise_o,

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
  word_t hashed_word, encoded_word, noise_word;
  logic [5:0] sinks, noise_level, encoded_level;
  logic [4:0] message_level;
  logic [1:0] rho_has_room;
  logic encoded_valid, encoded_ready, noise_push, noise_sink_has_room, sinks_have_room;

  assign store_push_o = {(sinks & ToRejection) != 0, (sinks & ToStorer) != 0};
  assign store_word_o = hashed_word;
  assign sinks_have_room = store_has_room_i && rho_has_room == '1 && noise_sink_has_room
      && message_level < 5'(32 - HasherMargin);
  assign encoded_has_room_o = encoded_level < 6'(64 - EncoderMargin);

  pqcha_resizing_fifo #(
      .InBits($bits(chunk_t)),
      .Rows(64)
  ) encoded_queue (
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

  pqcha_resizing_fifo #(
      .OutBits($bits(chunk_t)),
      .Rows(64)
  ) noise_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(noise_push),
      .data_i(noise_word),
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

  // The first hasher samples only if it is alone. It squeezes a word a cycle, which feeds at most four lanes.
  localparam int SamplerLanes = KeccakUnits == 1 && Lanes > 4 ? 4 : Lanes;

  coeff_t [SamplerLanes-1:0] first_samples;
  logic first_samples_valid, first_claims;

  coeff_t [Samplers-1:0][SamplerLanes-1:0] samples;
  logic [Samplers-1:0] samples_valid, matrix_claim, matrix_has_room;

  pqcha_mlkem_hasher #(
      .Units(KeccakUnits),
      .Lanes(SamplerLanes)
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
      .has_room_i(sinks_have_room),
      .sinks_o(sinks),
      .word_o(hashed_word),
      .key_checked_o,
      .key_is_wrong_o,
      .matrix_has_room_i(matrix_has_room[0]),
      .matrix_claim_o(first_claims),
      .coeffs_valid_o(first_samples_valid),
      .coeffs_o(first_samples)
  );

  if (KeccakUnits == 1) begin : gen_first_samples
    assign matrix_claim = first_claims;
    assign samples_valid = first_samples_valid;
    assign samples = first_samples;
  end else begin : gen_others_sample
    logic unused;
    assign unused = ^{first_claims, first_samples_valid, first_samples};
  end

  for (genvar n = 0; n < 2; n++) begin : gen_matrix_hasher
    if (n < KeccakUnits - 1) begin : gen_present
      pqcha_mlkem_matrix_hasher #(
          .Hasher(n),
          .Hashers(Samplers),
          .Lanes(SamplerLanes)
      ) hasher (
          .clk_i,
          .rst_ni,
          .wipe_i,
          .job_i,
          .is_permuting_o(is_permuting_o[1+n]),
          .seed_has_room_o(rho_has_room[n]),
          .seed_push_i((sinks & ToMatrix) != 0),
          .seed_word_i(hashed_word),
          .has_room_i(matrix_has_room[n]),
          .claim_o(matrix_claim[n]),
          .coeffs_valid_o(samples_valid[n]),
          .coeffs_o(samples[n])
      );
    end else begin : gen_absent
      assign is_permuting_o[1+n] = 1'b0;
      assign rho_has_room[n] = 1'b1;
    end
  end

  if (KeccakUnits == 4) begin : gen_noise_hasher
    pqcha_mlkem_noise_hasher hasher (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .job_i,
        .is_permuting_o(is_permuting_o[3]),
        .seed_has_room_o(noise_sink_has_room),
        .seed_push_i((sinks & ToNoise) != 0),
        .seed_word_i(hashed_word),
        .has_room_i(noise_level < 6'(64 - NoiseHasherMargin)),
        .push_o(noise_push),
        .word_o(noise_word)
    );
  end else begin : gen_no_noise_hasher
    assign is_permuting_o[3] = 1'b0;
    assign noise_sink_has_room = noise_level < 6'(64 - HasherMargin);
    assign noise_push = (sinks & ToNoise) != 0;
    assign noise_word = hashed_word;
  end

  for (genvar n = 0; n < Samplers; n++) begin : gen_matrix
    coeff_t [Width-1:0] word;
    logic word_valid, unused_ready;

    pqcha_width_converter #(
        .InBits(12 * SamplerLanes),
        .OutBits(12 * Width)
    ) converter (
        .clk_i,
        .rst_ni,
        .valid_i(samples_valid[n]),
        .ready_o(unused_ready),
        .data_i(samples[n]),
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
        .claim_i(matrix_claim[n]),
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
