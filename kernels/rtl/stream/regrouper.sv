/// Gives a stream of words as one of wider or narrower words, the lowest bits first.
module regrouper #(
    parameter int InBits  = 32,
    parameter int OutBits = 64   // one is a power of two times the other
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
    assign {unused, valid_o, ready_o, data_o} = {clk_i & rst_ni, valid_i, ready_i, data_i};
  end else if (InBits < OutBits) begin : gen_wider
    logic [$clog2(OutBits/InBits)-1:0] part_q;
    assign ready_o = !valid_o || ready_i;
    always_ff @(posedge clk_i) begin
      if (ready_o) valid_o <= valid_i && part_q == '1;
      if (ready_o && valid_i) {part_q, data_o} <= {part_q + 1'b1, data_i, data_o[OutBits-1:InBits]};
      if (!rst_ni) {valid_o, part_q, data_o} <= '0;
    end
  end else begin : gen_narrower
    logic [$clog2(InBits/OutBits)-1:0] part_q;
    logic [InBits/OutBits-1:0][OutBits-1:0] parts;
    assign parts = data_i;
    assign {valid_o, ready_o, data_o} = {valid_i, ready_i && part_q == '1, parts[part_q]};
    always_ff @(posedge clk_i) part_q <= rst_ni ? part_q + $bits(part_q)'(valid_i && ready_i) : '0;
  end
endmodule
