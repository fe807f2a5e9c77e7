`include "pqcha_assert.svh"

/// Takes what leaves the inverse NTT: rows go to the rounder, and products with c to the responder. It keeps what
/// those need of each attempt in flight, and packs z or t0.
///
/// Latency: about twelve cycles to a word or a verdict. Rate: one group a cycle, with no back-pressure.
module pqcha_mldsa_checker
  import pqcha_mldsa_field_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes    = 4,
    parameter int SlotBits = 2   // Those that tell the attempts in flight apart.
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i,  // From pqcha_wiper.
    input job_t job_i,

    // The dispatcher announces each product as it begins.
    input logic               announces_i,
    input product_t           announced_i,
    input logic               valid_i,
    input coeff_t [Lanes-1:0] group_i,

    // From the decoder.
    input logic                           keeps_addends_i,
    input place_t                         addends_place_i,
    input logic [Lanes-1:0][MaskBits-1:0] addends_i,

    // From the hint decoder.
    input logic             keeps_hints_i,
    input place_t           hints_place_i,
    input logic [Lanes-1:0] hints_i,

    // w1 or t1.
    output logic  commitment_valid_o,
    output word_t commitment_o,

    // z or t0. `discard_i` drops the part of a word that a rejected attempt has left.
    input  logic                discard_i,
    output logic                packed_valid_o,
    output logic [32*Lanes-1:0] packed_o,

    // As in pqcha_mldsa_responder.
    output logic             hints_valid_o,
    output logic [Lanes-1:0] hints_o,
    input  logic             has_too_many_hints_i,
    output logic             has_judged_poly_o,
    output logic             accepts_o,
    output logic             rejects_o
);
  localparam int GroupBits = 8 - $clog2(Lanes);
  localparam int AddressBits = SlotBits + 3 + GroupBits;

  typedef logic [AddressBits-1:0] address_t;

  function automatic address_t address_of(place_t place);
    return AddressBits'(place >> $clog2(Lanes));
  endfunction

  typedef struct packed {
    logic     is_valid;
    product_e kind;
    place_t   place;
  } step_t;

  product_t product;
  step_t arriving, step;
  coeff_t [Lanes-1:0] group;
  logic [GroupBits-1:0] group_index_q;
  logic [2:0] unused_level;
  logic has_product;

  pqcha_fifo #(
      .Bits($bits(product_t)),
      .Words(8)
  ) products (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .push_i(announces_i),
      .data_i(announced_i),
      .level_o(unused_level),
      .valid_o(has_product),
      .ready_i(valid_i && group_index_q == '1),
      .data_o(product)
  );

  always_ff @(posedge clk_i) begin
    if (valid_i) group_index_q <= group_index_q + 1;
    if (!rst_ni) group_index_q <= '0;
  end

  assign arriving = '{
      is_valid: valid_i,
      kind: product.kind,
      place: '{slot: product.slot, index: product.index, position: 8'(group_index_q) << $clog2(Lanes)}
  };

  // The group waits for what is read at its place.
  pqcha_delay #(
      .Bits($bits(step_t) + Lanes * CoeffBits),
      .Cycles(2)
  ) read_delay (
      .clk_i,
      .rst_ni,
      .data_i({arriving, group_i}),
      .data_o({step, group})
  );

  logic [Lanes-1:0][MaskBits-1:0] addends;
  logic [Lanes-1:0] hints;

  pqcha_wiped_ram #(
      .Bits(Lanes * MaskBits),
      .Words(2 ** AddressBits)
  ) addend_ram (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .write_i(keeps_addends_i),
      .write_address_i(address_of(addends_place_i)),
      .data_i(addends_i),
      .read_address_i(address_of(arriving.place)),
      .data_o(addends)
  );

  pqcha_wiped_ram #(
      .Bits(Lanes),
      .Words(2 ** AddressBits)
  ) hint_ram (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .write_i(keeps_hints_i),
      .write_address_i(address_of(hints_place_i)),
      .data_i(hints_i),
      .read_address_i(address_of(arriving.place)),
      .data_o(hints)
  );

  // The responder's low bits wait until they are as late as the rounder's, so the two never write at once.
  remainder_t [Lanes-1:0] remainders, of_row, of_response, late_of_response;
  step_t writing;

  pqcha_delay #(
      .Bits($bits(step_t)),
      .Cycles(6)
  ) write_delay (
      .clk_i,
      .rst_ni,
      .data_i(step),
      .data_o(writing)
  );

  pqcha_delay #(
      .Bits($bits(of_response)),
      .Cycles(4)
  ) response_delay (
      .clk_i,
      .rst_ni,
      .data_i(of_response),
      .data_o(late_of_response)
  );

  pqcha_wiped_ram #(
      .Bits($bits(remainders)),
      .Words(2 ** AddressBits)
  ) remainder_ram (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .write_i(writing.is_valid && writing.kind != HintProduct),
      .write_address_i(address_of(writing.place)),
      .data_i(writing.kind == RowProduct ? of_row : late_of_response),
      .read_address_i(address_of(arriving.place)),
      .data_o(remainders)
  );

  logic [Lanes-1:0][3:0] s2;
  logic [Lanes-1:0][T0Bits-1:0] t0;
  logic [Lanes-1:0][MaskBits-1:0] z;
  logic has_t0, has_z;

  always_comb begin
    for (int n = 0; n < Lanes; n++) s2[n] = addends[n][3:0];
  end

  pqcha_mldsa_rounder #(.Lanes(Lanes)) rounder (
      .clk_i,
      .rst_ni,
      .job_i,
      .valid_i(step.is_valid && step.kind == RowProduct),
      .group_i(group),
      .s2_i(s2),
      .hints_i(hints),
      .remainders_o(of_row),
      .t0_valid_o(has_t0),
      .t0_o(t0),
      .word_valid_o(commitment_valid_o),
      .word_o(commitment_o)
  );

  pqcha_mldsa_responder #(.Lanes(Lanes)) responder (
      .clk_i,
      .rst_ni,
      .job_i,
      .valid_i(step.is_valid && step.kind != RowProduct),
      .is_hint_i(step.kind == HintProduct),
      .index_i(step.place.index),
      .ends_poly_i(step.place.position[7-:GroupBits] == '1),
      .group_i(group),
      .y_i(addends),
      .remainders_i(remainders),
      .remainders_o(of_response),
      .z_valid_o(has_z),
      .z_o(z),
      .hints_valid_o,
      .hints_o,
      .has_too_many_hints_i,
      .has_judged_poly_o,
      .accepts_o,
      .rejects_o
  );

  logic [Lanes*MaskBits-1:0] bits_q;
  logic [4:0] bits_each_q;
  logic has_bits_q, unused;

  assign unused = has_product;

  always_ff @(posedge clk_i) begin
    has_bits_q <= rst_ni && (has_t0 || has_z);
    bits_each_q <= job_i.op == Keygen ? 5'(T0Bits) : job_i.set.is_narrow ? 5'd18 : 5'(MaskBits);
    bits_q <= '0;
    for (int n = 0; n < Lanes; n++) begin
      if (job_i.op == Keygen) bits_q[T0Bits*n+:T0Bits] <= t0[n];
      else if (job_i.set.is_narrow) bits_q[18*n+:18] <= z[n][17:0];
      else bits_q[MaskBits*n+:MaskBits] <= z[n];
    end
  end

  pqcha_packer #(
      .Unit(Lanes),
      .WordBits(32 * Lanes),
      .MostUnits(MaskBits)
  ) packer (
      .clk_i,
      .rst_ni(rst_ni && !discard_i),
      .valid_i(has_bits_q),
      .units_i(bits_each_q),
      .bits_i(bits_q),
      .valid_o(packed_valid_o),
      .word_o(packed_o)
  );

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(each_product_was_announced, valid_i |-> has_product)
  `PQCHA_ASSERT(nothing_follows_a_discard, discard_i |-> !has_z)
endmodule
