/// Checks the ML-DSA core's NTT or its inverse against the definition (FIPS 204, equation 7.1). The polynomials follow
/// each other as closely as they may, and some have the greatest coefficients that the block takes.
module pqcha_mldsa_ntt_tb
  import pqcha_mldsa_field_pkg::*;
#(
    parameter int Lanes   = 4,
    parameter bit Inverse = 0
) (
    input  logic clk_i,
    output logic done_o
);
  localparam int Polys = 8;
  localparam int ReducedBound = 3 << 21;
  localparam int Greatest = Inverse ? ReducedBound : (1 << 23) - 1;

  coeff_t [Lanes-1:0] group, result;
  logic rst_n, has_room, claims, valid, has_result, unused_busy;

  if (Inverse) begin : gen_inverse
    pqcha_mldsa_inverse_ntt #(.Lanes(Lanes)) ntt (
        .clk_i,
        .rst_ni(rst_n),
        .wipe_i(1'b0),
        .is_busy_o(unused_busy),
        .has_room_o(has_room),
        .claim_i(claims),
        .valid_i(valid),
        .group_i(group),
        .valid_o(has_result),
        .group_o(result)
    );
  end else begin : gen_forward
    pqcha_mldsa_forward_ntt #(.Lanes(Lanes)) ntt (
        .clk_i,
        .rst_ni(rst_n),
        .wipe_i(1'b0),
        .is_busy_o(unused_busy),
        .has_room_o(has_room),
        .claim_i(claims),
        .valid_i(valid),
        .group_i(group),
        .valid_o(has_result),
        .group_o(result)
    );
  end

  int inputs[Polys][256];
  int outputs[256];

  /// Tells whether `transformed[i]` is the value of `poly` at 1753^(2 BitRev8(i) + 1), for each i.
  function automatic bit is_transform(int poly[256], int transformed[256]);
    longint root = 1753;
    for (int exponent = 0; exponent < 256; exponent++) begin
      longint value = 0;
      logic [7:0] index = {<<{8'(exponent)}};
      for (int n = 255; n >= 0; n--) value = (value * root + longint'(poly[n])) % longint'(Q);
      if ((value - longint'(transformed[index])) % longint'(Q) != 0) return 0;
      root = root * 1753 * 1753 % longint'(Q);
    end
    return 1;
  endfunction

  initial begin
    for (int n = 0; n < 256; n++) begin
      inputs[0][n] = Greatest;
      inputs[1][n] = -Greatest;
      inputs[2][n] = n < 128 ? Greatest : -Greatest;
      inputs[3][n] = $urandom % 2 == 0 ? Greatest : -Greatest;
      for (int poly = 4; poly < Polys; poly++) inputs[poly][n] = int'($urandom % (2 * Greatest)) - Greatest;
    end
    rst_n = 0;
    claims = 0;
    valid = 0;
    repeat (12) @(negedge clk_i);
    rst_n = 1;

    for (int poly = 0; poly < Polys; poly++) begin
      while (!has_room || (poly == 6 && $urandom % 999 != 0)) @(negedge clk_i);
      for (int first = 0; first < 256; first += Lanes) begin
        claims = first == 0;
        valid = 1;
        for (int n = 0; n < Lanes; n++) group[n] = CoeffBits'(inputs[poly][first+n]);
        @(negedge clk_i);
        claims = 0;
        valid = 0;
      end
    end
  end

  initial begin
    done_o = 0;
    repeat (12) @(negedge clk_i);
    for (int poly = 0; poly < Polys; poly++) begin
      for (int first = 0; first < 256; first += Lanes) begin
        do @(negedge clk_i); while (!has_result);
        for (int n = 0; n < Lanes; n++) begin
          outputs[first+n] = int'(result[n]);
          assert (outputs[first+n] >= -ReducedBound && outputs[first+n] <= ReducedBound);
        end
      end
      assert (Inverse ? is_transform(outputs, inputs[poly]) : is_transform(inputs[poly], outputs));
    end
    done_o = 1;
  end
endmodule
