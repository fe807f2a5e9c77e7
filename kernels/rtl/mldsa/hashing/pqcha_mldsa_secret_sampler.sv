`include "pqcha_assert.svh"

/// Samples the mask y of an attempt from rho'' (FIPS 204, Algorithm 34), or s1 and s2 from rho' (Algorithm 33).
/// It gives them packed, as z and as the secret key are.
///
/// Latency: ten cycles to load a seed. Rate: 121 cycles for a polynomial of y, and with four lanes about 70 or 100
/// for one of s1 or s2.
module pqcha_mldsa_secret_sampler
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes = 4
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,          // From pqcha_wiper.
    input  job_t job_i,
    output logic is_permuting_o,

    // The seed of each operation.
    input logic       seed_write_i,
    input slot_t      seed_operation_i,
    input logic [2:0] seed_index_i,
    input word_t      seed_word_i,

    output logic        is_idle_o,
    input  logic        start_i,
    input  slot_t       operation_i,
    input  logic [12:0] nonce_i,      // That of the first polynomial.

    input  logic  has_room_i,  // For two polynomials.
    output logic  valid_o,
    output word_t word_o
);
  localparam int Rate = 17;

  // A polynomial of y has 72 or 80 words, which are four blocks and a part of the fifth.
  localparam int WholeMaskBlocks = 4;

  logic is_keygen, unused;
  assign is_keygen = job_i.op == Keygen;
  assign unused = ^job_i;

  // The seed is loaded word by word.
  word_t [LongSeedWords-1:0] seed_q;
  word_t stored_word;
  slot_t operation_q;
  logic [2:0] index_q;
  logic is_loading_q, shifts, was_shifting_q;

  pqcha_wiped_ram #(
      .Bits(64),
      .Words(Slots * LongSeedWords)
  ) seeds (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .write_i(seed_write_i),
      .write_address_i({seed_operation_i, seed_index_i}),
      .data_i(seed_word_i),
      .read_address_i({operation_q, index_q}),
      .data_o(stored_word)
  );

  pqcha_delay #(.Cycles(2)) read_delay (
      .clk_i,
      .rst_ni,
      .data_i(is_loading_q),
      .data_o(shifts)
  );

  always_ff @(posedge clk_i) begin
    if (is_loading_q) index_q <= index_q + 1;
    if (index_q == '1) is_loading_q <= 1'b0;
    if (start_i) begin
      is_loading_q <= 1'b1;
      operation_q <= operation_i;
    end
    if (shifts) seed_q <= {stored_word, seed_q[LongSeedWords-1:1]};
    was_shifting_q <= shifts;

    if (!rst_ni) begin
      index_q <= '0;
      is_loading_q <= 1'b0;
      operation_q <= '0;
      seed_q <= '0;
    end
  end

  // The polynomials.
  logic [12:0] nonce_q;
  logic [3:0] polys_left_q;
  logic [2:0] blocks_q;
  logic has_seed_q, is_running_q, has_started_q, may_start_q, is_last_block_q;
  logic starts, sends, finishes, has_block, sampler_has_room, has_sampled;

  assign sends = has_block && is_running_q && !has_sampled && (sampler_has_room || !is_keygen);
  assign finishes = is_keygen ? has_sampled && is_running_q : sends && is_last_block_q;
  assign starts = may_start_q && !has_started_q && (!is_running_q || finishes);

  always_ff @(posedge clk_i) begin
    has_started_q <= starts;
    may_start_q <= has_seed_q && has_room_i;
    if (was_shifting_q && !shifts) has_seed_q <= 1'b1;
    if (finishes) is_running_q <= 1'b0;
    if (sends) blocks_q <= blocks_q + 1;
    is_last_block_q <= !is_keygen && blocks_q == 3'(WholeMaskBlocks);

    // The next seed may be loaded as soon as the sponge has taken this one for the last time.
    if (has_started_q) begin
      is_running_q <= 1'b1;
      blocks_q <= '0;
      nonce_q <= nonce_q + 1;
      polys_left_q <= polys_left_q - 1;
      if (polys_left_q == 1) begin
        has_seed_q <= 1'b0;
        is_idle_o <= 1'b1;
      end
    end
    if (start_i) begin
      is_idle_o <= 1'b0;
      nonce_q <= nonce_i;
      polys_left_q <= 4'(job_i.set.l) + (is_keygen ? job_i.set.k : '0);
    end

    if (!rst_ni) begin
      has_started_q <= 1'b0;
      may_start_q <= 1'b0;
      has_seed_q <= 1'b0;
      is_running_q <= 1'b0;
      is_idle_o <= 1'b1;
      blocks_q <= '0;
      nonce_q <= '0;
      polys_left_q <= '0;
    end
  end

  word_t squeezed, packed_word;
  logic [4:0] last_word;
  logic has_squeezed, has_packed_word, unused_idle;

  assign last_word = !is_last_block_q ? 5'(Rate - 1) : job_i.set.is_narrow ? 5'd3 : 5'd11;

  pqcha_seed_sponge #(
      .Rate(Rate),
      .SeedLanes(LongSeedWords)
  ) sponge (
      .clk_i,
      .rst_ni,
      .is_permuting_o,
      .is_idle_o(unused_idle),
      .start_i(starts),
      .seed_i(seed_q),
      .tail_i(64'({8'h1f, 16'(nonce_q)})),
      .resume_i(sends && !is_last_block_q),
      .has_block_o(has_block),
      .send_i(sends),
      .last_group_i(last_word),
      .stop_i(has_sampled),
      .valid_o(has_squeezed),
      .group_o(squeezed)
  );

  pqcha_mldsa_bounded_sampler #(.Lanes(2 * Lanes)) bounded_sampler (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .eta_is_4_i(job_i.set.eta_is_4),
      .run_i(is_running_q && is_keygen),
      .done_o(has_sampled),
      .has_room_o(sampler_has_room),
      .push_i(has_squeezed),
      .word_i(squeezed),
      .valid_o(has_packed_word),
      .word_o(packed_word)
  );

  always_ff @(posedge clk_i) begin
    valid_o <= rst_ni && (is_keygen ? has_packed_word : has_squeezed);
    word_o <= is_keygen ? packed_word : squeezed;
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(starts_only_when_idle, start_i |-> is_idle_o)
endmodule
