/// A core that waits for nobody, so that a cycle too many or too few in an adapter changes its answers.
///
/// - `sum` adds `term` + 1 in every cycle in which `adds` is high.
/// - The RAM port has no write pin, and stores at every edge while `loads` is high.
/// - After a pulse on `fills`, it writes the numbers 1 to 15 to those words of a served RAM with two ports,
///   and then 1 to word 0. At all other times it reads word 0.
/// - A pulse on `fetches` makes its master read the word at `pointer`.
module impatient (
    input logic clk,
    input logic rst,

    input  logic        clears,
    input  logic        adds,
    input  logic [63:0] term,
    output logic [63:0] sum,
    input  logic [3:0]  \output ,

    input  logic        loads,
    input  logic [3:0]  ram_addr,
    input  logic [23:0] ram_wdata,
    output logic [23:0] ram_rdata,

    input  logic       fills,
    output logic [3:0] mem_address0,
    output logic       mem_we0,
    output logic [7:0] mem_d0,
    input  logic [7:0] mem_q0,
    output logic [3:0] mem_address1,
    input  logic [7:0] mem_q1,
    output logic [7:0] seen,

    input  logic        fetches,
    input  logic [63:0] pointer,
    output logic [63:0] m_axi_araddr,
    output logic [7:0]  m_axi_arlen,
    output logic        m_axi_arvalid,
    input  logic        m_axi_arready,
    input  logic [63:0] m_axi_rdata,
    input  logic        m_axi_rvalid,
    output logic        m_axi_rready
);
  logic [23:0] words_q[16];
  logic [4:0] count_q;

  always_ff @(posedge clk) begin
    if (adds) sum <= sum + term + 64'(\output ) + 1;
    if (m_axi_rvalid) sum <= m_axi_rdata;
    if (clears) sum <= '0;
  end

  always_ff @(posedge clk) begin
    if (loads) words_q[ram_addr] <= ram_wdata;
    ram_rdata <= words_q[ram_addr];
  end

  assign mem_address0 = count_q[3:0];
  assign mem_we0 = count_q != 0;
  assign mem_d0 = count_q == 16 ? 8'd1 : 8'(count_q);
  assign mem_address1 = 4'd1;
  assign seen = mem_q0 + mem_q1;

  always_ff @(posedge clk) begin
    if (fills || count_q != 0) count_q <= count_q + 1;
    if (rst || count_q == 16) count_q <= '0;
  end

  assign m_axi_araddr = pointer;
  assign m_axi_arlen = '0;
  assign m_axi_rready = 1'b1;

  always_ff @(posedge clk) m_axi_arvalid <= !rst && (fetches || (m_axi_arvalid && !m_axi_arready));
endmodule
