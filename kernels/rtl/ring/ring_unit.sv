/// Carries out one command: from the scratchpad, through the arithmetic, and back.
///
/// Operands stream in as fast as the NTTs have room, and results go to rising addresses as they come.
module ring_unit
  import ring_pkg::*;
  import command_pkg::*;
#(
    parameter  int Width       = 16,
    localparam int IndexBits   = $clog2(256 / Width),
    localparam int AddressBits = $clog2(Slots) + IndexBits
) (
    input  logic     clk_i,
    input  logic     rst_ni,
    input  command_t command_i,
    input  logic     begin_i,
    output logic     done_o,     // with the last write

    output logic   [1:0][AddressBits-1:0] read_addresses_o,  // of a and of b
    input  coeff_t [1:0][      Width-1:0] rows_i,            // in the next cycle

    output logic                     write_o,
    output logic   [AddressBits-1:0] write_address_o,
    output coeff_t [      Width-1:0] data_o
);
  localparam int Pairs = Width / 2, SlotBits = $clog2(Slots);

  logic [SlotBits-1:0] a_slot_q, b_slot_q;
  logic [AddressBits-1:0] last_address_q;
  logic [IndexBits-1:0] index_q, gamma_index, result_index_q;
  logic [1:0] term_q, last_term_q;
  logic [1:0] transforms_q, has_room, has_result, gave_result_q;  // forward, and inverse
  logic multiplies_q, is_reading_q, beginning, ends_word, ends_poly, is_first, has_operands, has_product;
  slot_t left_q;

  assign ends_word = is_reading_q && term_q == last_term_q;
  assign ends_poly = ends_word && index_q == '1;
  assign beginning = left_q != 0 && !is_reading_q && (has_room & transforms_q) == transforms_q;
  assign read_addresses_o = {b_slot_q + SlotBits'(term_q), index_q, a_slot_q + SlotBits'(term_q), index_q};
  assign done_o = write_o && write_address_o == last_address_q;

  always_ff @(posedge clk_i) begin
    if (beginning) {is_reading_q, left_q} <= {1'b1, left_q - 1'b1};
    if (is_reading_q) term_q <= term_q + 1;
    if (ends_word) {term_q, index_q} <= {2'd0, index_q + 1'b1};
    if (ends_poly) begin
      is_reading_q <= 1'b0;
      a_slot_q <= a_slot_q + SlotBits'(last_term_q) + 1;
      b_slot_q <= b_slot_q + SlotBits'(!multiplies_q);
    end
    if (write_o) write_address_o <= write_address_o + 1;
    if (begin_i) begin
      {left_q, a_slot_q, b_slot_q} <= {command_i.count, SlotBits'(command_i.a), SlotBits'(command_i.b)};
      multiplies_q <= multiplies(command_i.op);
      last_term_q <= multiplies(command_i.op) ? 2'(command_i.terms - 1) : '0;
      transforms_q <= {command_i.op == Inverse || command_i.op == InverseProduct, command_i.op == Forward};
      write_address_o <= {SlotBits'(command_i.to), IndexBits'(0)};
      last_address_q <= {SlotBits'(command_i.to + command_i.count - 1'b1), {IndexBits{1'b1}}};
    end
    if (!rst_ni) {left_q, is_reading_q, term_q, index_q} <= '0;
  end

  // The rows come a cycle after their addresses, and are operands in the next.
  coeff_t [Width-1:0] a_q, b_q, products, sums;
  coeff_t [1:0][Width-1:0] transformed;

  always_ff @(posedge clk_i) {b_q, a_q} <= rows_i;
  delay #(.Bits(2), .Cycles(2)) to_operands (
      .clk_i, .rst_ni, .data_i({term_q == 0, is_reading_q && !multiplies_q}), .data_o({is_first, has_operands})
  );
  delay #(.Bits(IndexBits), .Cycles(2 + 5)) to_gamma (.clk_i, .rst_ni, .data_i(index_q), .data_o(gamma_index));
  delay #(.Cycles(2 + 11)) to_product (.clk_i, .rst_ni, .data_i(ends_word && multiplies_q), .data_o(has_product));

  for (genvar p = 0; p < Pairs; p++) begin : gen_pair
    coeff_t gamma_q;
    always_ff @(posedge clk_i) gamma_q <= Gammas[7'(Pairs*gamma_index+p)];
    pair_product product (
        .clk_i, .rst_ni, .is_first_i(is_first), .a_i(a_q[2*p+:2]), .b_i(b_q[2*p+:2]), .gamma_i(gamma_q),
        .sum_o(products[2*p+:2])
    );
  end
  for (genvar c = 0; c < Width; c++) begin : gen_sum
    assign sums[c] = command_i.op == Sum ? add(a_q[c], b_q[c]) : subtract(a_q[c], b_q[c]);
  end

  for (genvar n = 0; n < 2; n++) begin : gen_transform
    logic [4:0] results;
    logic unused_busy;
    assign has_result[n] = results != 0;
    ntt #(.Width(Width), .Inverse(n)) unit (
        .clk_i, .rst_ni, .is_busy_o(unused_busy),
        .has_room_o(has_room[n]), .claim_i(beginning && transforms_q[n]),
        .write_i((has_operands || has_product) && transforms_q[n]), .data_i(n == 1 && multiplies_q ? products : a_q),
        .count_o(results), .poly_i('0), .index_i(result_index_q), .data_o(transformed[n]),
        .free_i(5'(has_result[n] && result_index_q == '1))
    );
  end

  always_ff @(posedge clk_i) begin
    if (has_result != 0) result_index_q <= result_index_q + 1;
    gave_result_q <= has_result;
    write_o <= gave_result_q != 0 || ((has_operands || has_product) && transforms_q == 0);
    data_o <= transforms_q != 0 ? transformed[transforms_q[1]] : multiplies_q ? products : sums;
    if (!rst_ni) {result_index_q, gave_result_q, write_o} <= '0;
  end
endmodule
