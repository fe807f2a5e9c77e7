/// Splits each row into its high and its low bits, and packs the high ones.
///
/// | Key generation | t = A s1 + s2 gives t1 and t0 (FIPS 204, Algorithm 35).
/// | Signing        | w gives w1, and its low bits for the responder (Algorithm 36).
/// | Verification   | The hints correct w1 (Algorithm 40).
///
/// Latency: six cycles to the low bits, and nine to a word. Rate: one group a cycle, with no back-pressure.
module pqcha_mldsa_rounder
  import pqcha_mldsa_field_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes = 4
) (
    input logic clk_i,
    input logic rst_ni,
    input job_t job_i,

    input logic                  valid_i,
    input coeff_t [Lanes-1:0]    group_i,  // Reduced.
    input logic [Lanes-1:0][3:0] s2_i,     // Packed.
    input logic [Lanes-1:0]      hints_i,

    output remainder_t [Lanes-1:0] remainders_o,

    output logic                         t0_valid_o,
    output logic [Lanes-1:0][T0Bits-1:0] t0_o,        // Packed.

    output logic  word_valid_o,
    output word_t word_o
);
  logic [Lanes-1:0][T1Bits-1:0] t1;
  logic [Lanes-1:0][5:0] w1_q;
  logic [Lanes-1:0] hints;
  logic [3:0] eta;
  logic is_keygen, has_t, has_w1, unused;

  assign unused = ^job_i;
  assign is_keygen = job_i.op == Keygen;
  assign eta = job_i.set.eta_is_4 ? 4'd4 : 4'd2;

  pqcha_delay #(.Cycles(3)) t_delay (
      .clk_i,
      .rst_ni,
      .data_i(valid_i),
      .data_o(has_t)
  );

  pqcha_delay #(.Cycles(4)) w1_delay (
      .clk_i,
      .rst_ni,
      .data_i(has_t),
      .data_o(has_w1)
  );

  pqcha_delay #(
      .Bits(Lanes),
      .Cycles(6)
  ) hint_delay (
      .clk_i,
      .rst_ni,
      .data_i(job_i.op == Verify ? hints_i : '0),
      .data_o(hints)
  );

  for (genvar n = 0; n < Lanes; n++) begin : gen_lane
    coeff_t sum_q;
    logic [22:0] residue_q, raised_q;
    logic signed [4:0] s2;
    logic signed [18:0] low;
    logic [5:0] high, greatest_high;

    assign s2 = is_keygen ? 5'(eta) - 5'(s2_i[n]) : '0;
    assign greatest_high = job_i.set.is_narrow ? 6'd43 : 6'd15;

    pqcha_mldsa_decomposer decomposer (
        .clk_i,
        .is_narrow_i(job_i.set.is_narrow),
        .r_i(residue_q),
        .high_o(high),
        .low_o(low)
    );

    // With 2^12 - 1 added, t1 is the top of t. The rest, inverted, is the packed t0.
    assign t1[n] = raised_q[22:T0Bits];
    assign t0_o[n] = ~raised_q[T0Bits-1:0];
    assign remainders_o[n] = '{has_high_bits: high != 0, low: low};

    always_ff @(posedge clk_i) begin
      sum_q <= group_i[n] + CoeffBits'(s2);
      residue_q <= sum_q[22:0] + (sum_q < 0 ? 23'(Q) : '0);
      raised_q <= residue_q + 23'(2 ** (T0Bits - 1) - 1);

      if (!hints[n]) w1_q[n] <= high;
      else if (low > 0) w1_q[n] <= high == greatest_high ? '0 : high + 1;
      else w1_q[n] <= high == 0 ? greatest_high : high - 1;
    end
  end

  assign t0_valid_o = has_t && is_keygen;

  logic [Lanes*T1Bits-1:0] bits_q;
  logic [3:0] bits_each_q;
  logic has_bits_q;

  always_ff @(posedge clk_i) begin
    has_bits_q <= rst_ni && (is_keygen ? has_t : has_w1);
    bits_each_q <= is_keygen ? 4'(T1Bits) : job_i.set.is_narrow ? 4'd6 : 4'd4;
    bits_q <= '0;
    for (int n = 0; n < Lanes; n++) begin
      if (is_keygen) bits_q[T1Bits*n+:T1Bits] <= t1[n];
      else if (job_i.set.is_narrow) bits_q[6*n+:6] <= w1_q[n];
      else bits_q[4*n+:4] <= w1_q[n][3:0];
    end
  end

  pqcha_packer #(
      .Unit(Lanes),
      .MostUnits(T1Bits)
  ) packer (
      .clk_i,
      .rst_ni,
      .valid_i(has_bits_q),
      .units_i(bits_each_q),
      .bits_i(bits_q),
      .valid_o(word_valid_o),
      .word_o
  );
endmodule
