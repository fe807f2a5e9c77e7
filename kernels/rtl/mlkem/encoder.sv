/// Adds noise and message to a polynomial, compresses and encodes it, and compares it with a ciphertext.
module encoder
  import ring_pkg::*;
  import mlkem_pkg::*;
#(
    parameter int Lanes = 4,  // coefficients a cycle
    parameter int Width = 8   // coefficients in a word of the queues
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  job_t job_i,
    output logic is_busy_o,

    // The queues of the inverse NTT's results, of the multiplier's final ones, and of the addends.
    input  logic   [                  2:0]            has_poly_i,
    output logic   [$clog2(256/Width)-1:0]            index_o,
    input  coeff_t [                  2:0][Width-1:0] data_i,
    output logic   [                  2:0]            free_o,

    input  logic  message_valid_i,
    output logic  message_ready_o,
    input  word_t message_i,
    output logic  ciphertext_ready_o,  // it has come long before it is compared
    input  word_t ciphertext_i,
    output logic  compared_o,
    output logic  differs_o,

    input  logic  has_room_i,
    output logic  stores_o,
    output logic  hashes_o,
    output word_t word_o
);
  localparam int GroupBits = $clog2(256 / Lanes), Parts = Width / Lanes;

  place_t place;
  schedule_pkg::encode_line_t [4:2] lines;
  encode_t step;
  logic has_step, done, unused_ended;

  always_comb for (int k = 2; k <= 4; k++) lines[k] = schedule_pkg::encoder_line(job_i, k, place);
  sequencer #(.step_t(encode_t)) steps (
      .clk_i, .rst_ni, .job_i, .place_o(place), .lines_i(lines),
      .valid_o(has_step), .step_o(step), .done_i(done), .has_ended_o(unused_ended)
  );

  logic [GroupBits-1:0] group_q, fetched_group_q;
  logic [64/Lanes-1:0][Lanes-1:0] message;
  logic [Lanes-1:0] message_q;
  logic [2:0] queues;
  logic is_running_q, has_room_q;

  assign queues = step.sum == Alone ? 3'b010 : 3'b101;
  assign is_busy_o = is_running_q && has_room_q && (step.sum != PlusMessage || message_valid_i);
  assign done = is_busy_o && group_q == '1;
  assign free_o = done && !step.keeps ? queues : '0;
  assign index_o = group_q[GroupBits-1:$clog2(Parts)];
  assign message = message_i;
  assign message_ready_o = is_busy_o && step.sum == PlusMessage && group_q[GroupBits-3:0] == '1;

  always_ff @(posedge clk_i) begin
    has_room_q <= has_room_i;
    if (has_step && (has_poly_i & queues) == queues) is_running_q <= 1'b1;
    if (is_busy_o) group_q <= group_q + 1;
    if (done) is_running_q <= 1'b0;
    fetched_group_q <= group_q;
    message_q <= step.sum == PlusMessage ? message[group_q[GroupBits-3:0]] : '0;
    if (!rst_ni) {is_running_q, group_q} <= '0;
  end

  // After the address: the words (1), this group's coefficients (2), the addend (3), the sum (4), its
  // compressed form (8), the group's bits (9), and a word of them (10).
  logic is_final_q, negates, has_bits, ends_comparison, has_word;
  logic [3:0] summed_bits, compressed_bits, packed_bits;
  logic [2:0] uses;
  coeff_t [Lanes-1:0] compressed;
  logic [12*Lanes-1:0] bits_q;

  always_ff @(posedge clk_i) is_final_q <= step.sum == Alone;
  delay #(.Cycles(2)) to_addend (.clk_i, .rst_ni, .data_i(step.sum == MinusV), .data_o(negates));
  delay #(.Bits(4), .Cycles(4)) to_sum (.clk_i, .rst_ni, .data_i(step.bits), .data_o(summed_bits));
  delay #(.Bits(4), .Cycles(4)) to_compressed (.clk_i, .rst_ni, .data_i(summed_bits), .data_o(compressed_bits));
  delay #(.Cycles(9)) to_bits (.clk_i, .rst_ni, .data_i(is_busy_o), .data_o(has_bits));
  delay #(.Bits(4), .Cycles(10)) to_word (
      .clk_i, .rst_ni, .data_i({step.uses, done && step.sum == PlusMessage && step.uses == Compared}),
      .data_o({uses, ends_comparison})
  );

  coeff_t [2:0][Lanes-1:0] groups;
  always_comb begin
    groups = '0;
    for (int p = 0; p < Parts; p++)
      for (int q = 0; q < 3; q++) if (int'(fetched_group_q) % Parts == p) groups[q] = data_i[q][Lanes*p+:Lanes];
  end

  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    coeff_t x_q, x_later_q, given_q, addend_q, sum_q;
    logic message_bit_q;

    always_ff @(posedge clk_i) begin
      x_q <= is_final_q ? groups[1][n] : groups[0][n];
      given_q <= is_final_q ? '0 : groups[2][n];
      message_bit_q <= message_q[n];
      // Compress_1 gives the same for w - v as for v - w.
      addend_q <= negates ? 12'(Q) - given_q : message_bit_q ? add(given_q, 12'((Q + 1) / 2)) : given_q;
      x_later_q <= x_q;
      sum_q <= add(x_later_q, addend_q);
    end
    compressor compress (.clk_i, .x_i(sum_q), .d_i(summed_bits), .y_o(compressed[n]));
  end

  function automatic logic [12*Lanes-1:0] joined(coeff_t [Lanes-1:0] coeffs, int d);
    logic [12*Lanes-1:0] bits = '0;
    for (int n = 0; n < Lanes; n++) bits |= (12 * Lanes)'(12'(coeffs[n] >> (12 - d))) << (d * n);
    return bits;
  endfunction

  always_ff @(posedge clk_i) begin
    packed_bits <= compressed_bits;
    case (compressed_bits)
      1:       bits_q <= joined(compressed, 1);
      4:       bits_q <= joined(compressed, 4);
      5:       bits_q <= joined(compressed, 5);
      10:      bits_q <= joined(compressed, 10);
      11:      bits_q <= joined(compressed, 11);
      default: bits_q <= compressed;
    endcase
  end

  packer #(.Unit(Lanes)) pack (
      .clk_i, .rst_ni, .valid_i(has_bits), .units_i(packed_bits), .bits_i(bits_q), .valid_o(has_word), .word_o
  );
  assign {ciphertext_ready_o, hashes_o, stores_o} = has_word ? uses : '0;

  always_ff @(posedge clk_i) begin
    differs_o  <= (differs_o && !compared_o) || (ciphertext_ready_o && word_o != ciphertext_i);
    compared_o <= ends_comparison;
    if (!rst_ni) {differs_o, compared_o} <= '0;
  end
endmodule
