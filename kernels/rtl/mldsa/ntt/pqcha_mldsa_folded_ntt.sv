`include "pqcha_assert.svh"

/// The NTT or its inverse on two butterflies, which make eight passes over a polynomial in a RAM.
///
/// All passes have the same geometry. The NTT reads pairs of coefficients 128 places apart and writes neighbours,
/// and the inverse does the opposite. A pass reads one half of the RAM and writes the other. Pass 0 is the
/// exchange: one polynomial leaves, and the next takes its place.
///
/// Latency: 576 cycles or so from a polynomial's last coefficient to its result's first. Rate: one polynomial in
/// 512 cycles, and one coefficient a cycle on each side.
module pqcha_mldsa_folded_ntt
  import pqcha_mldsa_field_pkg::*;
#(
    parameter  bit Inverse = 0,
    localparam int Bits    = bits_after(Inverse, 8)
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,     // From pqcha_wiper.
    output logic is_busy_o,

    output logic   has_room_o,
    input  logic   claim_i,     // A polynomial will follow.
    input  logic   valid_i,
    input  coeff_t coeff_i,

    output logic            valid_o,
    output logic [Bits-1:0] coeff_o
);
  // A word of the RAM is two neighbours, and each cycle handles two words.
  typedef logic [1:0][1:0][Bits-1:0] words_t;

  typedef struct packed {
    logic       is_active;
    logic       takes;      // This is an exchange in which a polynomial comes.
    logic       gives;      // This is an exchange in which one leaves.
    logic [2:0] pass;
    logic [5:0] cycle;
  } step_t;

  // One step at four points of the pipeline.
  step_t reading_q, has_read, computing_q, writing;

  coeff_t [1:0][1:0] queued;
  words_t incoming, outgoing;
  logic [7:0] level;
  logic has_queued, takes_queued, has_polynomial_q, ends_pass, begins_exchange;

  pqcha_resizing_fifo #(
      .InBits(CoeffBits),
      .OutBits(4 * CoeffBits),
      .Rows(256)
  ) input_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(valid_i),
      .data_i(coeff_i),
      .level_o(level),
      .valid_o(has_queued),
      .ready_i(takes_queued),
      .data_o(queued)
  );

  assign ends_pass = reading_q.cycle == '1;
  assign begins_exchange = reading_q.is_active ? ends_pass && reading_q.pass == 7 : has_polynomial_q;
  assign is_busy_o = reading_q.is_active;

  always_ff @(posedge clk_i) begin
    has_polynomial_q <= level >= 64 && !has_room_o;
    if (claim_i) has_room_o <= 1'b0;

    if (reading_q.is_active) reading_q.cycle <= reading_q.cycle + 1;
    if (ends_pass) begin
      reading_q.is_active <= reading_q.pass != 0 || reading_q.takes;
      reading_q.takes <= 1'b0;
      reading_q.gives <= 1'b0;
      reading_q.pass <= reading_q.pass + 1;
    end
    if (begins_exchange) begin
      reading_q.is_active <= 1'b1;
      reading_q.takes <= has_polynomial_q;
      reading_q.gives <= reading_q.is_active;
      reading_q.pass <= '0;
      if (has_polynomial_q) has_room_o <= 1'b1;
    end
    computing_q <= has_read;

    if (!rst_ni) begin
      has_polynomial_q <= 1'b0;
      has_room_o <= 1'b1;
      reading_q <= '0;
      computing_q <= '0;
    end
  end

  pqcha_delay #(
      .Bits($bits(step_t)),
      .Cycles(2)
  ) read_delay (
      .clk_i,
      .rst_ni,
      .data_i(reading_q),
      .data_o(has_read)
  );

  pqcha_delay #(
      .Bits($bits(step_t)),
      .Cycles(ButterflyCycles)
  ) butterfly_delay (
      .clk_i,
      .rst_ni,
      .data_i(computing_q),
      .data_o(writing)
  );

  // A word's bank is the XOR of its address's outer bits. So the two words of a cycle lie in different banks,
  // whether they are neighbours or 64 words apart.
  function automatic logic first_bank(logic [5:0] cycle, bit are_neighbours);
    return cycle[are_neighbours ? 5 : 0];
  endfunction

  function automatic logic [5:0] address_in_bank(logic [5:0] cycle, bit are_neighbours, logic bank);
    return are_neighbours ? cycle : {bank ^ cycle[0], cycle[5:1]};
  endfunction

  words_t bank_words, read_words_q, operands, results, written_words;

  for (genvar n = 0; n < 2; n++) begin : gen_bank
    pqcha_wiped_ram #(
        .Bits(2 * Bits),
        .Words(128)
    ) ram (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .write_i(writing.is_active),
        .write_address_i({writing.pass[0], address_in_bank(writing.cycle, !Inverse, 1'(n))}),
        .data_i(written_words[1'(n)^first_bank(writing.cycle, !Inverse)]),
        .read_address_i({!reading_q.pass[0], address_in_bank(reading_q.cycle, Inverse, 1'(n))}),
        .data_o(bank_words[n])
    );

    always_ff @(posedge clk_i) read_words_q[n] <= bank_words[1'(n)^first_bank(has_read.cycle, Inverse)];
  end

  // The NTT does its last layer during an exchange, and the inverse its first.
  logic [2:0] layer;
  logic [7:0] layer_bit;

  assign layer = Inverse ? ~has_read.pass : has_read.pass - 3'd1;
  assign layer_bit = 8'd1 << layer;

  for (genvar n = 0; n < 2; n++) begin : gen_butterfly
    logic [Bits-1:0] a, b;

    for (genvar half = 0; half < 2; half++) begin : gen_half
      assign incoming[n][half] = Bits'($signed(queued[n][half]));
    end

    pqcha_mldsa_butterfly #(
        .Inverse(Inverse),
        .Bits(Bits)
    ) butterfly (
        .clk_i,
        .zeta_index_i(layer_bit | (8'({has_read.cycle, 1'(n)}) & ~(8'hff << layer))),
        .a_i(Inverse ? operands[n][0] : operands[0][n]),
        .b_i(Inverse ? operands[n][1] : operands[1][n]),
        .a_o(a),
        .b_o(b)
    );

    if (Inverse) begin : gen_apart
      assign results[0][n] = a;
      assign results[1][n] = b;
    end else begin : gen_neighbours
      assign results[n] = {b, a};
    end
  end

  logic gives_words;

  if (Inverse) begin : gen_inverse
    assign takes_queued = computing_q.takes;
    assign operands = takes_queued ? incoming : read_words_q;
    assign written_words = results;
    assign gives_words = computing_q.gives;
    assign outgoing = read_words_q;
  end else begin : gen_forward
    assign takes_queued = writing.takes;
    assign operands = read_words_q;
    assign written_words = takes_queued ? incoming : results;
    assign gives_words = writing.gives;
    assign outgoing = results;
  end

  logic [6:0] unused_level;
  logic unused;

  assign unused = ^{has_queued, writing};

  pqcha_resizing_fifo #(
      .InBits(4 * Bits),
      .OutBits(Bits),
      .Rows(128)
  ) output_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(gives_words),
      .data_i(outgoing),
      .level_o(unused_level),
      .valid_o,
      .ready_i(1'b1),
      .data_o(coeff_o)
  );

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(only_free_room_is_claimed, claim_i |-> has_room_o)
  `PQCHA_ASSERT(an_exchange_has_no_gap, takes_queued |-> has_queued)
endmodule
