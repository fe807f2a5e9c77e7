`include "pqcha_assert.svh"

/// Adds noise and the message to a polynomial, compresses and encodes it, and compares it with a ciphertext.
///
/// Latency: ten cycles from a group's address to the word that it completes. Rate: one group of Lanes
/// coefficients a cycle.
module pqcha_mlkem_encoder
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter int  Lanes   = 4,      // The coefficients in a group.
    parameter int  Width   = 8,      // The coefficients in a word of the queues.
    parameter type chunk_t = word_t
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  job_t job_i,
    output logic is_busy_o,

    // The first polynomial of one queue for each `encoder_queue_e`.
    input  logic [2:0]                   has_poly_i,
    output logic [$clog2(256/Width)-1:0] index_o,
    input  coeff_t [2:0][Width-1:0]      data_i,
    output logic [2:0]                   free_o,

    input  logic  message_valid_i,
    output logic  message_ready_o,
    input  word_t message_i,

    // The ciphertext has been fetched long before it is compared, so the encoder never waits for it.
    input  logic   ciphertext_valid_i,
    output logic   ciphertext_ready_o,
    input  chunk_t ciphertext_i,
    output logic   compared_o,          // High for one cycle, after the ciphertext's last chunk.
    output logic   differs_o,

    input  logic   has_room_i,    // The storer and the hasher can each take a few more chunks.
    output logic   store_push_o,
    output logic   hash_push_o,
    output chunk_t word_o
);
  localparam int GroupBits = $clog2(256 / Lanes);
  localparam int GroupsInWord = Width / Lanes;

  pqcha_pe_pkg::position_t position;
  pqcha_mlkem_schedule_pkg::encode_line_t [4:2] lines;
  encode_t step;
  logic has_step, step_done, unused_ended;

  always_comb begin
    for (int k = 2; k <= 4; k++) lines[k] = pqcha_mlkem_schedule_pkg::encoder_line(job_i, k, position);
  end

  pqcha_sequencer #(.step_t(encode_t)) sequencer (
      .clk_i,
      .rst_ni,
      .batch_i(job_i.batch),
      .table_i(job_i.parameter_set),
      .position_o(position),
      .lines_i(lines),
      .valid_o(has_step),
      .step_o(step),
      .done_i(step_done),
      .has_ended_o(unused_ended)
  );

  // Cycle 0 addresses a group. A word of the message has the bits for a quarter of a polynomial.
  logic [GroupBits-1:0] group_index_q;
  logic [GroupBits-3:0] group_in_message_word;
  logic [64/Lanes-1:0][Lanes-1:0] message_groups;
  logic [2:0] queues;
  logic is_running_q, is_last_group_q, has_room_q, adds_message;

  logic unused;
  assign unused = ciphertext_valid_i;

  assign queues = step.sum == NttDomain ? 3'b1 << NttDomainQueue : (3'b1 << InttQueue) | (3'b1 << AddendQueue);
  assign adds_message = step.sum == PlusMessage;
  assign is_busy_o = is_running_q && has_room_q && (!adds_message || message_valid_i);
  assign step_done = is_busy_o && is_last_group_q;
  assign free_o = step_done && !step.keeps ? queues : '0;
  assign index_o = group_index_q[GroupBits-1:$clog2(GroupsInWord)];
  assign message_groups = message_i;
  assign group_in_message_word = group_index_q[GroupBits-3:0];
  assign message_ready_o = is_busy_o && adds_message && group_in_message_word == '1;

  always_ff @(posedge clk_i) begin
    has_room_q <= has_room_i;
    if (has_step && (has_poly_i & queues) == queues) is_running_q <= 1'b1;
    if (is_busy_o) begin
      group_index_q <= group_index_q + 1;
      is_last_group_q <= int'(group_index_q) == 256 / Lanes - 2;
    end
    if (step_done) is_running_q <= 1'b0;

    if (!rst_ni) begin
      is_running_q <= 1'b0;
      group_index_q <= '0;
      is_last_group_q <= 1'b0;
    end
  end

  // Cycle 1 picks the group from the word of each queue.
  coeff_t [2:0][Lanes-1:0] groups;
  logic [GroupBits-1:0] read_group_q;
  logic [Lanes-1:0] message_bits_q;
  logic is_ntt_domain_q;

  always_ff @(posedge clk_i) begin
    read_group_q <= group_index_q;
    message_bits_q <= adds_message ? message_groups[group_in_message_word] : '0;
    is_ntt_domain_q <= step.sum == NttDomain;
  end

  always_comb begin
    groups = '0;
    for (int group = 0; group < GroupsInWord; group++) begin
      for (int n = 0; n < 3; n++) begin
        if (int'(read_group_q) % GroupsInWord == group) groups[n] = data_i[n][Lanes*group+:Lanes];
      end
    end
  end

  // Cycle 2 forms the addend, cycle 3 adds it, and cycles 4 to 7 compress the sum.
  coeff_t [Lanes-1:0] compressed;
  logic [3:0] d_of_sum;
  logic negates_addend;

  pqcha_delay #(.Cycles(2)) negation_delay (
      .clk_i,
      .rst_ni,
      .data_i(step.sum == MinusV),
      .data_o(negates_addend)
  );

  pqcha_delay #(
      .Bits(4),
      .Cycles(4)
  ) sum_delay (
      .clk_i,
      .rst_ni,
      .data_i(step.bits),
      .data_o(d_of_sum)
  );

  /// Adds Decompress_1(1), which is (q + 1) / 2. The sum and the reduced sum are formed side by side.
  function automatic coeff_t add_message_bit(coeff_t x);
    logic [12:0] reduced_sum = 13'(x) - 13'((Q - 1) / 2);
    return reduced_sum[12] ? x + 12'((Q + 1) / 2) : reduced_sum[11:0];
  endfunction

  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    coeff_t x_q, delayed_x_q, queued_addend_q, addend_q, sum_q;
    logic message_bit_q;

    always_ff @(posedge clk_i) begin
      x_q <= is_ntt_domain_q ? groups[NttDomainQueue][n] : groups[InttQueue][n];
      queued_addend_q <= is_ntt_domain_q ? '0 : groups[AddendQueue][n];
      message_bit_q <= message_bits_q[n];

      // FIPS 203 decrypts v - w. This computes w - v, for which Compress_1 gives the same bit.
      if (negates_addend) addend_q <= 12'(Q) - queued_addend_q;
      else if (message_bit_q) addend_q <= add_message_bit(queued_addend_q);
      else addend_q <= queued_addend_q;
      delayed_x_q <= x_q;

      sum_q <= add(delayed_x_q, addend_q);
    end

    pqcha_mlkem_compressor compressor (
        .clk_i,
        .x_i(sum_q),
        .d_i(d_of_sum),
        .y_o(compressed[n])
    );
  end

  /// Joins the top d bits of each coefficient, with no gaps between them.
  function automatic logic [12*Lanes-1:0] join_fields(coeff_t [Lanes-1:0] coeffs, int d);
    logic [12*Lanes-1:0] bits = '0;
    for (int n = 0; n < Lanes; n++) bits |= (12 * Lanes)'(12'(coeffs[n] >> (12 - d))) << (d * n);
    return bits;
  endfunction

  // Cycle 8 joins the group's bits, and cycle 9 packs them into a word.
  logic [12*Lanes-1:0] group_bits_q;
  logic [3:0] d_of_compressed, d_of_group_q;
  logic group_valid, word_valid;

  pqcha_delay #(
      .Bits(4),
      .Cycles(4)
  ) compression_delay (
      .clk_i,
      .rst_ni,
      .data_i(d_of_sum),
      .data_o(d_of_compressed)
  );

  pqcha_delay #(.Cycles(9)) valid_delay (
      .clk_i,
      .rst_ni,
      .data_i(is_busy_o),
      .data_o(group_valid)
  );

  always_ff @(posedge clk_i) begin
    d_of_group_q <= d_of_compressed;
    case (d_of_compressed)
      1:       group_bits_q <= join_fields(compressed, 1);
      4:       group_bits_q <= join_fields(compressed, 4);
      5:       group_bits_q <= join_fields(compressed, 5);
      10:      group_bits_q <= join_fields(compressed, 10);
      11:      group_bits_q <= join_fields(compressed, 11);
      default: group_bits_q <= compressed;
    endcase
  end

  pqcha_packer #(
      .Unit(Lanes),
      .WordBits($bits(chunk_t))
  ) packer (
      .clk_i,
      .rst_ni,
      .valid_i(group_valid),
      .units_i(d_of_group_q),
      .bits_i(group_bits_q),
      .valid_o(word_valid),
      .word_o
  );

  // Cycle 10 hands the word to each of its uses.
  logic [2:0] uses;
  logic ends_comparison;

  pqcha_delay #(
      .Bits(3),
      .Cycles(10)
  ) uses_delay (
      .clk_i,
      .rst_ni,
      .data_i(step.uses),
      .data_o(uses)
  );

  pqcha_delay #(.Cycles(10)) comparison_delay (
      .clk_i,
      .rst_ni,
      .data_i(step_done && adds_message && step.uses == Compared),
      .data_o(ends_comparison)
  );

  assign store_push_o = word_valid && (uses & Stored) != 0;
  assign hash_push_o = word_valid && (uses & Hashed) != 0;
  assign ciphertext_ready_o = word_valid && (uses & Compared) != 0;

  always_ff @(posedge clk_i) begin
    differs_o <= (differs_o && !compared_o) || (ciphertext_ready_o && word_o != ciphertext_i);
    compared_o <= ends_comparison;

    if (!rst_ni) begin
      differs_o <= 1'b0;
      compared_o <= 1'b0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(message, message_valid_i, message_ready_o, message_i)
  `PQCHA_ASSERT(ciphertext_is_there, ciphertext_ready_o |-> ciphertext_valid_i)
  `PQCHA_ASSERT(reads_only_complete_polynomials, is_busy_o |-> (has_poly_i & queues) == queues)
  `PQCHA_ASSERT(width_is_supported, is_busy_o |-> step.bits inside {1, 4, 5, 10, 11, 12})
endmodule
