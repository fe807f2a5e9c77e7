/// Turns a message's words into padded blocks, a lane a cycle (FIPS 202, sections 5.1 and B.2).
module padder
  import keccak_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic        start_i,
    input logic [31:0] bytes_i,   // taken with start_i
    input logic [ 4:0] rate_i,    // in lanes; steady, like the next
    input logic [ 7:0] suffix_i,  // the domain's bits, and the first bit of the padding

    input  logic  word_valid_i,
    output logic  word_ready_o,
    input  lane_t word_i,

    output logic         block_valid_o,
    input  logic         block_ready_i,
    output lane_t [20:0] block_o,        // zero beyond the rate
    output logic         block_last_o
);
  logic [31:0] left_q;
  logic [4:0] lane_q;
  logic filling_q, has_suffix_q;

  logic is_tail, has_room, stepping, ends_block;
  lane_t lane;

  assign is_tail = left_q < 8;
  assign has_room = filling_q && !block_valid_o;
  assign word_ready_o = has_room && left_q != 0;
  assign stepping = has_room && (word_valid_i || left_q == 0);
  assign ends_block = lane_q == rate_i - 1;
  assign block_last_o = !filling_q;

  always_comb begin
    lane = word_i;
    if (is_tail) begin
      lane &= ~({64{1'b1}} << 8 * left_q[2:0]);
      if (!has_suffix_q) lane |= 64'(suffix_i) << 8 * left_q[2:0];
      lane[63] |= ends_block;
    end
  end

  always_ff @(posedge clk_i) begin
    if (start_i) {filling_q, has_suffix_q, left_q, lane_q} <= {2'b10, bytes_i, 5'd0};
    if (stepping) begin
      for (int n = 0; n < 21; n++) if (lane_q == 5'(n)) block_o[n] <= lane;
      lane_q <= ends_block ? '0 : lane_q + 1;
      left_q <= is_tail ? '0 : left_q - 8;
      has_suffix_q <= is_tail;
      block_valid_o <= ends_block;
      if (ends_block && is_tail) filling_q <= 1'b0;
    end
    if (!rst_ni || (block_valid_o && block_ready_i)) {block_valid_o, block_o} <= '0;
    if (!rst_ni) filling_q <= 1'b0;
  end
endmodule
