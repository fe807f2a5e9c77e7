/// The NTT, its inverse and both products of ML-KEM and ML-DSA, for simulation only. Pins choose its
/// convention or a flaw, so that one build serves all tests.
///
/// Words 0 to 255 hold a and then the result, and words 256 to 511 hold b. The RAM port reaches them
/// all, and so do the streams, in order. Rate: one butterfly a cycle, or one coefficient of a product.
module ntt_block (
    input logic clk,
    input logic rst_n,

    input  logic       is_dsa,
    input  logic [1:0] operation,
    input  logic       is_montgomery,      // The result is divided by 2^16, or by 2^32 for ML-DSA.
    input  logic       is_unscaled,        // The inverse NTT lacks its last multiplication.
    input  logic       is_in_plain_order,  // The NTT's residues are sorted by their roots' exponents.
    input  logic       is_centred,         // The result is signed.
    input  logic [1:0] flaw,
    input  logic       start,
    output logic       done,

    input  logic [ 8:0] ram_address,
    input  logic        ram_write,
    input  logic [31:0] ram_write_data,
    output logic [31:0] ram_read_data,

    input  logic [11:0] in_data,
    input  logic        in_valid,
    output logic [11:0] out_data,
    output logic        out_valid,
    input  logic        out_ready
);
  localparam logic [1:0] Ntt = 0, InverseNtt = 1, Pointwise = 2;
  localparam logic [1:0] WrongTwiddle = 1, WrongAtExactlyQ = 2, SkipsZeros = 3;

  typedef enum logic [1:0] {
    Idle,
    Computing,
    Finishing,
    Done
  } state_t;

  state_t state_q;
  longint words_q[512], products_q[256], powers[2][512];
  int step_q, words_in_q, words_out_q;
  longint q;
  int layers, steps;

  assign q = is_dsa ? 8380417 : 3329;
  assign layers = is_dsa ? 8 : 7;
  assign steps = operation < Pointwise ? 128 * layers : 256;
  assign done = state_q == Done;
  assign out_valid = done && words_out_q < 256;
  assign out_data = 12'(words_q[words_out_q]);

  initial begin
    powers[0][0] = 1;
    powers[1][0] = 1;
    for (int i = 1; i < 512; i++) begin
      powers[0][i] = powers[0][i-1] * 17 % 3329;
      powers[1][i] = powers[1][i-1] * 1753 % 8380417;
    end
  end

  function automatic int reversed(int index);
    reversed = 0;
    for (int i = 0; i < layers; i++) reversed = 2 * reversed + (index >> i & 1);
  endfunction

  function automatic longint twiddle(int index);
    return powers[is_dsa][reversed(index)] + longint'(flaw == WrongTwiddle && index == 100);
  endfunction

  function automatic longint sum(longint a, longint b);
    return flaw == WrongAtExactlyQ && a + b == q ? 1 : (a + b) % q;
  endfunction

  // FIPS 203, Algorithm 12, and FIPS 204, Algorithm 45.
  function automatic longint pointwise(int i);
    longint gamma = powers[0][2*reversed(i/2)+1];
    if (is_dsa) return words_q[i] * words_q[256+i] % q;
    if (i % 2 == 1) return (words_q[i-1] * words_q[256+i] + words_q[i] * words_q[255+i]) % q;
    return (words_q[i] * words_q[256+i] + words_q[i+1] * words_q[257+i] * gamma) % q;
  endfunction

  function automatic longint schoolbook(int k);
    schoolbook = 0;
    for (int i = 0; i < 256; i++) begin
      schoolbook += i <= k ? words_q[i] * words_q[256+k-i] : words_q[i] * (q - words_q[512+k-i]);
    end
    schoolbook %= q;
  endfunction

  function automatic longint finished(int position);
    int plain = is_dsa ? reversed(position) : 2 * reversed(position / 2) + position % 2;
    logic [7:0] index = 8'(is_in_plain_order ? plain : position);
    finished = operation < Pointwise ? words_q[9'(index)] : products_q[index];
    if (operation == InverseNtt && !is_unscaled) finished = finished * (is_dsa ? 8347681 : 3303) % q;
    if (is_montgomery) finished = finished * (is_dsa ? 8265825 : 169) % q;
    if (is_centred && finished > q / 2) finished -= q;
  endfunction

  // The butterfly of this step (FIPS 203, Algorithms 9 and 10; FIPS 204, Algorithms 41 and 42).
  int layer, length, block, low;
  longint a, b, turned;

  always_comb begin
    layer = operation == Ntt ? step_q / 128 : layers - 1 - step_q / 128;
    length = 128 >> (layer & 7);
    block = step_q % 128 / length;
    low = 2 * length * block + step_q % length;
    a = words_q[low];
    b = words_q[low+length];
    if (operation == Ntt) turned = twiddle((1 << layer) + block) * b % q;
    else turned = twiddle((2 << layer) - 1 - block) * (b + q - a) % q;
  end

  // With this flaw, a product takes two cycles unless its coefficient of b is 0.
  logic needs_second_cycle, is_second_cycle_q;

  assign needs_second_cycle = flaw == SkipsZeros && operation == Pointwise && !is_second_cycle_q
      && words_q[256+step_q] != 0;

  always_ff @(posedge clk) begin
    ram_read_data <= 32'(words_q[ram_address]);
    if (ram_write) words_q[ram_address] <= longint'(ram_write_data);
    if (in_valid) begin
      words_q[words_in_q] <= longint'(in_data);
      words_in_q <= words_in_q + 1;
    end
    if (out_valid && out_ready) words_out_q <= words_out_q + 1;

    if (state_q == Computing) begin
      if (operation == Ntt) begin
        words_q[low] <= sum(a, turned);
        words_q[low+length] <= (a + q - turned) % q;
      end else if (operation == InverseNtt) begin
        words_q[low] <= sum(a, b);
        words_q[low+length] <= turned;
      end else begin
        products_q[step_q] <= operation == Pointwise ? pointwise(step_q) : schoolbook(step_q);
      end
      is_second_cycle_q <= needs_second_cycle;
      if (!needs_second_cycle) step_q <= step_q + 1;
      if (!needs_second_cycle && step_q == steps - 1) state_q <= Finishing;
    end
    if (state_q == Finishing) begin
      for (int i = 0; i < 256; i++) words_q[i] <= finished(i);
      state_q <= Done;
    end

    if (start || !rst_n) begin
      state_q <= rst_n ? Computing : Idle;
      step_q <= 0;
      is_second_cycle_q <= 1'b0;
      words_in_q <= 0;
      words_out_q <= 0;
    end
  end
endmodule
