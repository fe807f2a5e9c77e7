// A module with the ports that Bambu gives this function, and its way of making one access at a time:
//
//   int tally(uint8_t *bytes, uint64_t *total, uint32_t n) {
//       for (uint32_t i = 0; i < n; i++) *total += bytes[i]++;
//       return n;
//   }
module tally(clock, reset, start_port, bytes, total, n, done_port, return_port, m_axi_bytes_arvalid,
  m_axi_bytes_arready, m_axi_bytes_araddr, m_axi_bytes_rvalid, m_axi_bytes_rready, m_axi_bytes_rdata,
  m_axi_bytes_rlast, m_axi_bytes_awvalid, m_axi_bytes_awready, m_axi_bytes_awaddr, m_axi_bytes_wvalid,
  m_axi_bytes_wready, m_axi_bytes_wdata, m_axi_bytes_wstrb, m_axi_bytes_bvalid, m_axi_bytes_bready,
  m_axi_bytes_awlen, m_axi_total_arvalid, m_axi_total_arready, m_axi_total_araddr, m_axi_total_rvalid,
  m_axi_total_rready, m_axi_total_rdata, m_axi_total_rlast, m_axi_total_awvalid, m_axi_total_awready,
  m_axi_total_awaddr, m_axi_total_wvalid, m_axi_total_wready, m_axi_total_wdata, m_axi_total_wstrb,
  m_axi_total_bvalid, m_axi_total_bready, m_axi_total_awlen);
  input clock;
  input reset;
  input start_port;
  input [63:0] bytes;
  input [63:0] total;
  input [31:0] \n ;
  output done_port;
  output [31:0] return_port;
  output m_axi_bytes_arvalid;
  input m_axi_bytes_arready;
  output [63:0] m_axi_bytes_araddr;
  input m_axi_bytes_rvalid;
  output m_axi_bytes_rready;
  input [7:0] m_axi_bytes_rdata;
  input m_axi_bytes_rlast;
  output m_axi_bytes_awvalid;
  input m_axi_bytes_awready;
  output [63:0] m_axi_bytes_awaddr;
  output m_axi_bytes_wvalid;
  input m_axi_bytes_wready;
  output [7:0] m_axi_bytes_wdata;
  output m_axi_bytes_wstrb;
  input m_axi_bytes_bvalid;
  output m_axi_bytes_bready;
  output [7:0] m_axi_bytes_awlen;
  output m_axi_total_arvalid;
  input m_axi_total_arready;
  output [63:0] m_axi_total_araddr;
  input m_axi_total_rvalid;
  output m_axi_total_rready;
  input [63:0] m_axi_total_rdata;
  input m_axi_total_rlast;
  output m_axi_total_awvalid;
  input m_axi_total_awready;
  output [63:0] m_axi_total_awaddr;
  output m_axi_total_wvalid;
  input m_axi_total_wready;
  output [63:0] m_axi_total_wdata;
  output [7:0] m_axi_total_wstrb;
  input m_axi_total_bvalid;
  output m_axi_total_bready;
  output [7:0] m_axi_total_awlen;

  // Read the byte, write it, read the total, write it.
  reg [1:0] step;
  reg [31:0] i;
  reg [7:0] value;
  reg [63:0] sum;
  reg running, asking, has_address, has_data;

  wire is_read = !step[0];
  wire answered = step[1] ? m_axi_total_rvalid || m_axi_total_bvalid : m_axi_bytes_rvalid || m_axi_bytes_bvalid;
  wire [2:0] valids = {is_read && has_address, !is_read && has_address, !is_read && has_data};
  wire unused = m_axi_bytes_rlast ^ m_axi_total_rlast;

  assign {m_axi_bytes_arvalid, m_axi_bytes_awvalid, m_axi_bytes_wvalid} = step[1] ? 3'b0 : valids;
  assign {m_axi_total_arvalid, m_axi_total_awvalid, m_axi_total_wvalid} = step[1] ? valids : 3'b0;
  assign {m_axi_bytes_araddr, m_axi_bytes_awaddr} = {2{bytes + {32'b0, i}}};
  assign {m_axi_total_araddr, m_axi_total_awaddr} = {2{total}};
  assign {m_axi_bytes_wdata, m_axi_total_wdata} = {value + 8'd1, sum};
  assign {m_axi_bytes_wstrb, m_axi_total_wstrb, m_axi_bytes_awlen, m_axi_total_awlen} = {9'h1ff, 16'b0};
  assign {m_axi_bytes_rready, m_axi_bytes_bready, m_axi_total_rready, m_axi_total_bready} = 4'hf;
  assign done_port = running && i == n;
  assign return_port = done_port ? n : 0;

  always @(posedge clock) begin
    if (start_port) {running, asking, step, i} <= {2'b11, 34'b0};
    if (running && asking && !done_port) {asking, has_address, has_data} <= {2'b01, !is_read};
    if (m_axi_bytes_arvalid && m_axi_bytes_arready || m_axi_total_arvalid && m_axi_total_arready) has_address <= 0;
    if (m_axi_bytes_awready || m_axi_total_awready) has_address <= 0;
    if (m_axi_bytes_wready || m_axi_total_wready) has_data <= 0;
    if (m_axi_bytes_rvalid) value <= m_axi_bytes_rdata;
    if (m_axi_total_rvalid) sum <= m_axi_total_rdata + {56'b0, value};
    if (running && answered) {asking, step, i} <= {1'b1, step + 2'd1, i + {31'b0, step == 3}};
    if (!reset || done_port) {running, has_address, has_data} <= 0;
  end
endmodule
