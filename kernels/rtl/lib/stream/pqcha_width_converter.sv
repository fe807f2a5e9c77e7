`include "pqcha_assert.svh"

/// Turns a stream of words into one of wider or narrower words, the lowest bits first.
///
/// Latency: one cycle from the last part of a wider word, and otherwise none. Rate: one word a cycle on
/// the narrower side.
module pqcha_width_converter #(
    parameter int InBits  = 32,
    parameter int OutBits = 64   // The ratio of the two widths is a power of two.
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic              valid_i,
    output logic              ready_o,
    input  logic [InBits-1:0] data_i,

    output logic               valid_o,
    input  logic               ready_i,
    output logic [OutBits-1:0] data_o
);
  if (InBits == OutBits) begin : gen_wires
    logic unused;
    assign unused = clk_i & rst_ni;
    assign valid_o = valid_i;
    assign ready_o = ready_i;
    assign data_o = data_i;
  end else if (InBits < OutBits) begin : gen_wider
    logic [$clog2(OutBits/InBits)-1:0] part_q;

    assign ready_o = !valid_o || ready_i;

    always_ff @(posedge clk_i) begin
      if (ready_o) valid_o <= valid_i && part_q == '1;
      if (ready_o && valid_i) begin
        part_q <= part_q + 1'b1;
        data_o <= {data_i, data_o[OutBits-1:InBits]};
      end

      if (!rst_ni) begin
        valid_o <= 1'b0;
        part_q <= '0;
        data_o <= '0;
      end
    end
  end else begin : gen_narrower
    logic [$clog2(InBits/OutBits)-1:0] part_q;
    logic [InBits/OutBits-1:0][OutBits-1:0] parts;

    assign parts = data_i;
    assign valid_o = valid_i;
    assign ready_o = ready_i && part_q == '1;
    assign data_o = parts[part_q];

    always_ff @(posedge clk_i) begin
      if (valid_i && ready_i) part_q <= part_q + 1'b1;
      if (!rst_ni) part_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(in, valid_i, ready_o, data_i)
  `PQCHA_ASSERT_HANDSHAKE(out, valid_o, ready_i, data_o)
endmodule
