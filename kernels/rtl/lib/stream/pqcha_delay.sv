/// Gives its input of Cycles cycles ago, or zeros if the reset was more recent than that.
///
/// Latency: Cycles, which may be 0. Rate: one value a cycle.
module pqcha_delay #(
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
    assign unused = clk_i & rst_ni;
    assign data_o = data_i;
  end else begin : gen_registers
    logic [Cycles-1:0][Bits-1:0] stages_q;

    assign data_o = stages_q[Cycles-1];

    // The cast drops the oldest stage.
    always_ff @(posedge clk_i) stages_q <= rst_ni ? (Cycles * Bits)'({stages_q, data_i}) : '0;
  end
endmodule
