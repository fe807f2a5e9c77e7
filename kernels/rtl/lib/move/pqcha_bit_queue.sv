`include "pqcha_assert.svh"

/// A queue of bits that takes and gives any number of them at a time, the lowest first.
///
/// Latency: one cycle. Rate: one push and one pop a cycle.
module pqcha_bit_queue
  import pqcha_move_pkg::*;
#(
    parameter int InBits  = 64,
    parameter int OutBits = 64,
    parameter int Grain   = 8    // 1 or 8. Every push and pop is a multiple of this many bits.
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic              push_valid_i,
    output logic              push_ready_o,
    input  bit_count_t        push_bits_i,
    input  logic [InBits-1:0] data_i,

    input  logic               pop_i,
    input  bit_count_t         pop_bits_i,  // More than the queue holds empties it.
    output bit_count_t         level_o,
    output logic [OutBits-1:0] data_o       // It has zeros from bit `level_o` on.
);
  localparam int Capacity = InBits + OutBits;

  logic [Capacity-1:0] bits_q, kept;
  logic [InBits-1:0] pushed;
  bit_count_t level_q, kept_level, push_bits;

  // Bits that are always 0 leave stages out of the shifters.
  function automatic bit_count_t in_grains(bit_count_t bits);
    return bits & ~bit_count_t'(Grain - 1);
  endfunction

  assign level_o = in_grains(level_q);
  assign data_o = bits_q[OutBits-1:0];
  assign push_bits = in_grains(push_bits_i);
  assign pushed = data_i & ~({InBits{1'b1}} << push_bits);
  assign push_ready_o = kept_level <= bit_count_t'(OutBits);

  always_comb begin
    kept = bits_q;
    kept_level = level_o;
    if (pop_i) begin
      kept = bits_q >> in_grains(pop_bits_i);
      kept_level = level_o > pop_bits_i ? in_grains(level_o - pop_bits_i) : '0;
    end
  end

  always_ff @(posedge clk_i) begin
    bits_q <= kept;
    level_q <= kept_level;
    if (push_valid_i && push_ready_o) begin
      bits_q <= kept | Capacity'(pushed) << kept_level;
      level_q <= kept_level + push_bits;
    end

    if (!rst_ni) begin
      bits_q <= '0;
      level_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(pushes_whole_grains, push_valid_i |-> push_bits == push_bits_i)
  `PQCHA_ASSERT_RANGE(level, 1'b1, level_q, 0, Capacity)
endmodule
