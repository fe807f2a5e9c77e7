/// Makes one coefficient of its bits, by ByteDecode, Decompress or SamplePolyCBD (FIPS 203, section 4.2).
///
/// Latency: two cycles. Rate: one coefficient a cycle.
module pqcha_mlkem_decompressor
  import pqcha_poly_pkg::*;
  import pqcha_mlkem_pkg::*;
#(
    parameter int Lanes = 4,  // The coefficients in a group.
    parameter int Lane  = 0   // The one that this instance makes.
) (
    input  logic                clk_i,
    input  form_e               form_i,
    input  logic [3:0]          bits_i,   // 12 to decode; 4, 5, 10 or 11 to decompress; 4 or 6 to sample.
    input  logic [12*Lanes-1:0] group_i,  // The fields of all lanes, with no gaps between them.
    output coeff_t              x_o
);
  /// Computes a table whose entry n is the number of ones in the low three bits of n, less the number in
  /// the high three, modulo q.
  function automatic coeff_t [63:0] binomials();
    coeff_t [63:0] entries;
    for (int n = 0; n < 64; n++) entries[n] = 12'(($countones(n % 8) - $countones(n / 8) + Q) % Q);
    return entries;
  endfunction

  localparam coeff_t [63:0] Binomials = binomials();

  // The field stands at the top of 12 bits, so one scaling serves every d.
  coeff_t field_q;
  form_e form_q;
  logic is_eta2_q;
  logic [23:0] scaled;
  logic [5:0] binomial_index;

  logic unused;
  assign unused = ^{scaled[11:0], group_i};

  // This multiplies by q = 2^11 + 2^10 + 2^8 + 1, and adds one half for the rounding.
  assign scaled = (24'(field_q) << 11) + (24'(field_q) << 10) + (24'(field_q) << 8) + 24'(field_q) + 24'd2048;
  assign binomial_index = is_eta2_q ? {1'b0, field_q[11:10], 1'b0, field_q[9:8]} : field_q[11:6];

  always_ff @(posedge clk_i) begin
    form_q <= form_i;
    is_eta2_q <= bits_i == 4;
    case (bits_i)
      4:       field_q <= {group_i[4*Lane+:4], 8'd0};
      5:       field_q <= {group_i[5*Lane+:5], 7'd0};
      6:       field_q <= {group_i[6*Lane+:6], 6'd0};
      10:      field_q <= {group_i[10*Lane+:10], 2'd0};
      11:      field_q <= {group_i[11*Lane+:11], 1'd0};
      default: field_q <= group_i[12*Lane+:12];
    endcase

    case (form_q)
      Decompress: x_o <= scaled[23:12];
      SampleCbd:  x_o <= Binomials[binomial_index];
      default:    x_o <= field_q;
    endcase
  end
endmodule
