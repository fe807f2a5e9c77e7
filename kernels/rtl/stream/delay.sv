/// Its input of some cycles ago, or zeros since the reset.
module delay #(
    parameter int Bits   = 1,
    parameter int Cycles = 1
) (
    input  logic            clk_i,
    input  logic            rst_ni,
    input  logic [Bits-1:0] data_i,
    output logic [Bits-1:0] data_o
);
  if (Cycles == 0) begin : gen_wire
    logic unused;
    assign {unused, data_o} = {clk_i & rst_ni, data_i};
  end else begin : gen_registers
    logic [Cycles-1:0][Bits-1:0] stages_q;
    assign data_o = stages_q[Cycles-1];
    always_ff @(posedge clk_i) stages_q <= rst_ni ? (Cycles * Bits)'({stages_q, data_i}) : '0;
  end
endmodule
