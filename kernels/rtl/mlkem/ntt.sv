/// The NTT or its inverse, of every polynomial that it is given, from one queue into another.
///
/// Its layers all have one geometry (Pease, 1968). Forward, butterfly n takes the pairs n and n + 64 and
/// gives the pairs 2n and 2n + 1; the inverse goes the other way. Seven such layers restore the order, and
/// no lane ever needs another's data but for that fixed shuffle.
module ntt
  import ring_pkg::*;
#(
    parameter int Width   = 8,  // butterflies, and coefficients in a word
    parameter bit Inverse = 0,
    parameter int Results = 2   // polynomials that the second queue holds
) (
    input  logic clk_i,
    input  logic rst_ni,
    output logic is_busy_o,

    output logic               has_room_o,
    input  logic               claim_i,
    input  logic               write_i,
    input  coeff_t [Width-1:0] data_i,

    output logic   [                  4:0] count_o,
    input  logic   [                  3:0] poly_i,
    input  logic   [$clog2(256/Width)-1:0] index_i,
    output coeff_t [            Width-1:0] data_o,
    input  logic   [                  4:0] free_i
);
  localparam int Pairs = Width / 2, Steps = 128 / Width, StepBits = $clog2(Steps);
  localparam access_e Reads = Inverse ? Neighbours : Halves, Writes = Inverse ? Halves : Neighbours;
  // From a read to the first read of its result. A layer needs that half a layer later.
  localparam int Latency = 9, Pause = Latency > Steps / 2 ? Latency - Steps / 2 : 0;

  typedef logic [StepBits-1:0] step_t;
  typedef pair_t [1:0][Pairs-1:0] words_t;
  typedef struct packed {
    logic       valid;
    logic [2:0] layer;
    step_t      step;
  } place_t;

  // Between layers a word lies in the bank that the xor of its highest and lowest index bits names. So the
  // two words of a step are in different banks, whichever way they are paired.
  function automatic logic is_swapped(access_e access, step_t step);
    return access == Halves ? step[0] : step[StepBits-1];
  endfunction

  function automatic step_t row(access_e access, step_t step, logic bank);
    return access == Halves ? {bank ^ step[0], step[StepBits-1:1]} : step;
  endfunction

  place_t read_q, fetched, written;
  words_t given, banks, operands_q, results;
  logic [4:0] waiting;
  logic [2:0] pause_q;
  logic has_room, starting, ends_layer;

  assign is_busy_o = read_q.valid;
  assign ends_layer = read_q.valid && read_q.step == '1;
  assign starting = waiting != 0 && has_room && (read_q.layer == 7 || (read_q.layer == 6 && ends_layer));

  always_ff @(posedge clk_i) begin
    if (read_q.valid) read_q.step <= read_q.step + 1;
    if (pause_q != 0) {pause_q, read_q.valid} <= {pause_q - 3'd1, pause_q == 1};
    if (ends_layer) begin
      read_q.layer <= read_q.layer + 1;
      read_q.valid <= read_q.layer != 6 && Pause == 0;
      pause_q <= read_q.layer != 6 ? 3'(Pause) : '0;
    end
    if (starting) {read_q.valid, read_q.layer} <= {1'b1, 3'd0};
    if (!rst_ni) {read_q, pause_q} <= {1'b0, 3'd7, step_t'(0), 3'd0};
  end

  delay #(.Bits($bits(place_t))) to_fetch (.clk_i, .rst_ni, .data_i(read_q), .data_o(fetched));
  delay #(.Bits($bits(place_t)), .Cycles(Latency - 2)) to_write (.clk_i, .rst_ni, .data_i(fetched), .data_o(written));

  poly_queue #(.Width(Width), .Reads(Reads)) inputs (
      .clk_i, .rst_ni, .has_room_o, .claim_i, .write_i, .data_i,
      .count_o(waiting), .poly_i('0), .index_i(read_q.step), .data_o(given),
      .free_i(5'(ends_layer && read_q.layer == 0))
  );

  for (genvar n = 0; n < 2; n++) begin : gen_bank
    ram #(.Bits(12 * Width), .Words(2 * Steps)) bank (
        .clk_i, .write_i(written.valid && written.layer != 6),
        .write_address_i({written.layer[0], row(Writes, written.step, 1'(n))}),
        .data_i(results[1'(n)^is_swapped(Writes, written.step)]),
        .read_i(1'b1), .read_address_i({!read_q.layer[0], row(Reads, read_q.step, 1'(n))}), .data_o(banks[n])
    );
    always_ff @(posedge clk_i)
      operands_q[n] <= fetched.layer == 0 ? given[n] : banks[1'(n)^is_swapped(Reads, fetched.step)];
  end

  for (genvar p = 0; p < Pairs; p++) begin : gen_pair
    // Where this butterfly's pairs lie in two words: in both at p, or side by side.
    localparam int A = Inverse ? 2 * p : p, B = Inverse ? 2 * p + 1 : p + Pairs;
    localparam int X = Inverse ? p : 2 * p, Y = Inverse ? p + Pairs : 2 * p + 1;

    logic [6:0] blocks, index_q;
    coeff_t z_q;
    assign blocks = Inverse ? 7'd64 >> read_q.layer : 7'd1 << read_q.layer;
    always_ff @(posedge clk_i) begin
      index_q <= blocks | (7'(Pairs * read_q.step + p) & (Inverse ? 7'd63 >> read_q.layer : ~(7'h7f << read_q.layer)));
      z_q <= Inverse ? HalfInverseZetas[index_q] : Zetas[index_q];
    end

    for (genvar c = 0; c < 2; c++) begin : gen_coefficient
      butterfly #(.Inverse(Inverse)) unit (
          .clk_i, .rst_ni, .a_i(operands_q[A/Pairs][A%Pairs][c]), .b_i(operands_q[B/Pairs][B%Pairs][c]), .z_i(z_q),
          .a_o(results[X/Pairs][X%Pairs][c]), .b_o(results[Y/Pairs][Y%Pairs][c])
      );
    end
  end

  poly_queue #(.Width(Width), .Polys(Results), .Writes(Writes)) outputs (
      .clk_i, .rst_ni, .has_room_o(has_room), .claim_i(starting),
      .write_i(written.valid && written.layer == 6), .data_i(results),
      .count_o, .poly_i, .index_i, .data_o, .free_i
  );
endmodule
