/// SHA3-256 with streams and a start pin, made of the blocks of our SHA-3 core. It has the first byte of
/// a word on top. A job ends with a reset.
module stream_sha3
  import pqcha_keccak_pkg::*;
(
    input logic        clk,
    input logic        rst_n,
    input logic        start,
    input logic [31:0] length,

    input  logic [63:0] in_data,
    input  logic        in_valid,
    output logic        in_ready,
    output logic [63:0] out_data,
    output logic        out_valid,
    input  logic        out_ready
);
  localparam logic [4:0] Rate = 17;

  lane_t message_word, output_lane;
  lane_t [MaxRate-1:0] block;
  logic block_valid, block_ready, block_last;

  assign message_word = {<<8{in_data}};
  assign out_data = {<<8{output_lane}};

  pqcha_sha3_padder padder (
      .clk_i(clk),
      .rst_ni(rst_n),
      .start_i(start),
      .bytes_i(length),
      .rate_i(Rate),
      .suffix_i(8'h06),
      .word_valid_i(in_valid),
      .word_ready_o(in_ready),
      .word_i(message_word),
      .block_valid_o(block_valid),
      .block_ready_i(block_ready),
      .block_o(block),
      .block_last_o(block_last)
  );

  pqcha_sha3_sponge sponge (
      .clk_i(clk),
      .clear_i(!rst_n),
      .rate_i(Rate),
      .block_valid_i(block_valid),
      .block_ready_o(block_ready),
      .block_i(block),
      .block_last_i(block_last),
      .lane_valid_o(out_valid),
      .lane_ready_i(out_ready),
      .lane_o(output_lane)
  );
endmodule
