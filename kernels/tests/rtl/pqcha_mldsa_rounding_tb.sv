/// Checks Decompose around every threshold and every entry of its table (FIPS 204, Algorithm 36), and the reducer on
/// extreme and random numbers.
module pqcha_mldsa_rounding_tb
  import pqcha_mldsa_field_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);
  logic [22:0] r;
  logic [5:0] high;
  logic signed [18:0] low;
  logic is_narrow;

  pqcha_mldsa_decomposer decomposer (
      .clk_i,
      .is_narrow_i(is_narrow),
      .r_i(r),
      .high_o(high),
      .low_o(low)
  );

  task automatic check_decompose(int value);
    int step = (Q - 1) / (is_narrow ? 44 : 16);
    int r0 = value % step > step / 2 ? value % step - step : value % step;
    if (value < 0 || value >= Q) return;
    r = 23'(value);
    repeat (4) @(negedge clk_i);
    if (value - r0 == Q - 1) assert (high == 0 && int'(low) == r0 - 1);
    else assert (int'(high) == (value - r0) / step && int'(low) == r0);
  endtask

  logic signed [49:0] x;
  coeff_t reduced;

  pqcha_mldsa_reducer #(.Bits(50)) reducer (
      .clk_i,
      .x_i(x),
      .x_o(reduced)
  );

  task automatic check_reducer(logic signed [49:0] value);
    x = value;
    repeat (reducer_cycles(50)) @(negedge clk_i);
    assert ((longint'(x) - longint'(reduced)) % longint'(Q) == 0);
    assert (int'(reduced) >= -(3 << 21) && int'(reduced) <= 3 << 21);
  endtask

  initial begin
    done_o = 0;
    for (int narrow = 0; narrow < 2; narrow++) begin
      is_narrow = narrow == 1;
      for (int offset = -2; offset <= 2; offset++) begin
        for (int n = 0; n <= 88; n++) check_decompose(n * ((Q - 1) / (is_narrow ? 88 : 32)) + offset);
        for (int n = 0; n <= 64; n++) check_decompose((n << 17) + offset);
      end
      repeat (500) check_decompose(int'($urandom % Q));
    end

    for (int shift = 0; shift < 50; shift++) begin
      check_reducer((50'd1 << shift) - 50'd1);
      check_reducer(-(50'd1 << shift));
    end
    repeat (1000) check_reducer(50'({$urandom, $urandom}));
    done_o = 1;
  end
endmodule
