/// The two registers of the control port through which polynomials travel, two coefficients at a time.
module word_port (
    input logic clk_i,
    input logic rst_ni,
    input logic restart_i,

    input  logic        write_i,
    input  logic [31:0] data_i,
    output logic [12:0] written_o,  // since the restart; it stops at its greatest value
    output logic        valid_o,
    output logic [63:0] word_o,

    input  logic        read_i,
    output logic [31:0] data_o,   // in the next cycle
    input  logic        valid_i,
    output logic        ready_o,
    input  logic [63:0] word_i
);
  logic is_upper_q;

  assign ready_o = read_i && is_upper_q;

  always_ff @(posedge clk_i) begin
    if (write_i) word_o <= {data_i, word_o[63:32]};
    if (write_i && written_o != '1) written_o <= written_o + 1;
    valid_o <= write_i && written_o[0];

    if (read_i) {data_o, is_upper_q} <= {is_upper_q ? word_i[63:32] : word_i[31:0], !is_upper_q};
    if (!valid_i) is_upper_q <= 1'b0;
    if (!rst_ni || restart_i) {written_o, valid_o} <= '0;
  end
endmodule
