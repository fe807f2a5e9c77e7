/// Samples a polynomial of s1 or s2 from SHAKE256 (FIPS 204, Algorithms 15 and 31), and packs it as the secret key
/// holds it (Algorithm 17).
///
/// Only the places of the rejected candidates decide its time.
///
/// Latency: about ten cycles. Rate: Lanes candidates a cycle.
module pqcha_mldsa_bounded_sampler
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes = 8  // 2, 4 or 8.
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i,      // From pqcha_wiper.
    input logic eta_is_4_i,

    input  logic run_i,   // As in pqcha_compactor. While it is low, the words that are left are dropped.
    output logic done_o,

    output logic  has_room_o,  // For a block.
    input  logic  push_i,
    input  word_t word_i,

    output logic  valid_o,
    output word_t word_o
);
  logic [Lanes-1:0][3:0] halves, candidates, fields;
  logic [Lanes-1:0] is_accepted;
  logic [4:0] level;
  logic has_halves, has_fields;

  pqcha_resizing_fifo #(
      .InBits(64),
      .OutBits(4 * Lanes),
      .Rows(32)
  ) queue (
      .clk_i,
      .rst_ni(rst_ni && run_i),
      .wipe_i,
      .push_i,
      .data_i(word_i),
      .level_o(level),
      .valid_o(has_halves),
      .ready_i(1'b1),
      .data_o(halves)
  );

  always_ff @(posedge clk_i) has_room_o <= level <= 12;

  /// A packed coefficient is eta minus its value. That is the half-byte itself, or with eta = 2 its residue modulo 5.
  function automatic logic [3:0] field_of(logic [3:0] half, logic eta_is_4);
    logic [3:0] residue = '0;
    for (int n = 0; n < 15; n++) residue |= half == 4'(n) ? 4'(n % 5) : '0;
    return eta_is_4 ? half : residue;
  endfunction

  always_comb begin
    for (int n = 0; n < Lanes; n++) begin
      is_accepted[n] = has_halves && halves[n] < (eta_is_4_i ? 4'd9 : 4'd15);
      candidates[n] = field_of(halves[n], eta_is_4_i);
    end
  end

  pqcha_compactor #(
      .Bits(4),
      .Lanes(Lanes)
  ) compactor (
      .clk_i,
      .run_i,
      .done_o,
      .is_accepted_i(is_accepted),
      .candidates_i(candidates),
      .valid_o(has_fields),
      .group_o(fields)
  );

  logic [4*Lanes-1:0] bits_q;
  logic has_bits_q;

  always_ff @(posedge clk_i) begin
    has_bits_q <= has_fields && rst_ni;
    bits_q <= '0;
    for (int n = 0; n < Lanes; n++) bits_q[3*n+:3] <= fields[n][2:0];
    if (eta_is_4_i) bits_q <= fields;
  end

  pqcha_packer #(
      .Unit(Lanes),
      .MostUnits(4)
  ) packer (
      .clk_i,
      .rst_ni,
      .valid_i(has_bits_q),
      .units_i(eta_is_4_i ? 3'd4 : 3'd3),
      .bits_i(bits_q),
      .valid_o,
      .word_o
  );
endmodule
