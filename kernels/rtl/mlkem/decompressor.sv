/// One coefficient from its bits, two cycles later: ByteDecode, Decompress or SamplePolyCBD (FIPS 203, 4.2).
module decompressor
  import ring_pkg::*;
  import mlkem_pkg::*;
#(
    parameter int Lanes = 4,
    parameter int Lane  = 0
) (
    input  logic                  clk_i,
    input  form_e                 form_i,
    input  logic   [         3:0] bits_i,   // of each coefficient: 12; 4, 5, 10 or 11; 4 or 6
    input  logic   [12*Lanes-1:0] group_i,
    output coeff_t                x_o
);
  /// The ones of the low three bits, less those of the high three.
  function automatic coeff_t [63:0] binomials();
    coeff_t [63:0] entries;
    for (int n = 0; n < 64; n++) entries[n] = 12'(($countones(n % 8) - $countones(n / 8) + Q) % Q);
    return entries;
  endfunction

  localparam coeff_t [63:0] Binomials = binomials();

  coeff_t field_q;  // at the top of 12 bits
  form_e form_q;
  logic is_eta2_q;
  logic [23:0] scaled;
  logic unused;

  // q = 2^11 + 2^10 + 2^8 + 1
  assign scaled = (24'(field_q) << 11) + (24'(field_q) << 10) + (24'(field_q) << 8) + 24'(field_q) + 24'd2048;
  assign unused = ^{scaled[11:0], group_i};

  always_ff @(posedge clk_i) begin
    {form_q, is_eta2_q} <= {form_i, bits_i == 4};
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
      SampleCbd:  x_o <= Binomials[is_eta2_q ? {1'b0, field_q[11:10], 1'b0, field_q[9:8]} : field_q[11:6]];
      default:    x_o <= field_q;
    endcase
  end
endmodule
