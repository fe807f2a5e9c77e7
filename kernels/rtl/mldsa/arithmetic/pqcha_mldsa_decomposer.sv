/// Decompose (FIPS 204, Algorithm 36), with no division.
///
/// The top six bits of r leave only two values for its high bits. A table gives the lower one, and a comparison
/// decides between them.
///
/// Latency: four cycles. Rate: one number a cycle.
module pqcha_mldsa_decomposer
  import pqcha_mldsa_pkg::*;
(
    input  logic               clk_i,
    input  logic               is_narrow_i,
    input  logic [22:0]        r_i,          // Below q.
    output logic [5:0]         high_o,
    output logic signed [18:0] low_o
);
  localparam int BottomBits = 17;

  /// The high and the low bits of the least number with some top bits.
  typedef struct packed {
    logic [5:0]         high;
    logic signed [18:0] low;
  } estimate_t;

  function automatic estimate_t [63:0] estimates(int gamma2);
    estimate_t [63:0] entries;
    for (int top = 0; top < 64; top++) begin
      int high = ((top << BottomBits) + gamma2 - 1) / (2 * gamma2);
      entries[top] = {6'(high), 19'((top << BottomBits) - 2 * gamma2 * high)};
    end
    return entries;
  endfunction

  localparam estimate_t [63:0] NarrowEstimates = estimates(NarrowGamma2);
  localparam estimate_t [63:0] WideEstimates = estimates(WideGamma2);

  estimate_t estimate_q;
  logic [BottomBits-1:0] bottom_q;
  logic signed [19:0] low_q, gamma2;
  logic signed [18:0] compared_low_q;
  logic [5:0] high_q, compared_high_q, high_values;
  logic [1:0] wraps_q;  // If the number is not above gamma2, and if it is.
  logic is_above_q, wraps;

  assign gamma2 = is_narrow_i ? 20'(NarrowGamma2) : 20'(WideGamma2);

  // The high bits of the numbers next to q - 1 are taken as 0, and their low bits make up for that.
  assign high_values = is_narrow_i ? 6'd44 : 6'd16;
  assign wraps = wraps_q[is_above_q];

  always_ff @(posedge clk_i) begin
    estimate_q <= is_narrow_i ? NarrowEstimates[r_i[22:BottomBits]] : WideEstimates[r_i[22:BottomBits]];
    bottom_q <= r_i[BottomBits-1:0];

    low_q <= 20'(estimate_q.low) + 20'(bottom_q);
    high_q <= estimate_q.high;

    is_above_q <= low_q > gamma2;
    compared_low_q <= low_q[18:0];
    compared_high_q <= high_q;
    wraps_q <= {high_q == high_values - 6'd1, high_q == high_values};

    high_o <= wraps ? '0 : compared_high_q + 6'(is_above_q);
    low_o <= compared_low_q + ~(is_above_q ? 19'(gamma2 << 1) : 19'd0) + 19'(!wraps);
  end
endmodule
