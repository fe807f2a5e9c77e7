// A kernel with all that Vitis gives one for XRT: several masters, a ROM file, ap_continue, packed
// registers and a status that clears on a read. For each of `count` items, ss = ct ^ sk ^ ROM over 32 bytes.
// With LEAK, an odd first byte of ct costs a cycle more.
//
// 0x00 : Control signals
//        bit 0  - ap_start
//        bit 4  - ap_continue
// 0x10 : Data signal of ss
// 0x14 : Data signal of ss
// 0x1c : Data signal of ct
// 0x20 : Data signal of ct
// 0x28 : Data signal of sk
// 0x2c : Data signal of sk
// 0x34 : Data signal of count
module xrt_kernel #(
    parameter LEAK = 0
) (
    input ap_clk, ap_rst_n,
    output interrupt,
    input s_axi_control_AWVALID, s_axi_control_WVALID, s_axi_control_BREADY,
    input s_axi_control_ARVALID, s_axi_control_RREADY,
    output s_axi_control_AWREADY, s_axi_control_WREADY, s_axi_control_ARREADY,
    output reg s_axi_control_BVALID, s_axi_control_RVALID,
    input [5:0] s_axi_control_AWADDR, s_axi_control_ARADDR,
    input [31:0] s_axi_control_WDATA,
    output reg [31:0] s_axi_control_RDATA,

    output reg m_axi_gmem0_ARVALID, m_axi_gmem1_ARVALID,
    output m_axi_gmem0_RREADY, m_axi_gmem1_RREADY,
    input m_axi_gmem0_ARREADY, m_axi_gmem0_RVALID, m_axi_gmem1_ARREADY, m_axi_gmem1_RVALID,
    output [63:0] m_axi_gmem0_ARADDR, m_axi_gmem1_ARADDR,
    output [7:0] m_axi_gmem0_ARLEN,
    input [7:0] m_axi_gmem0_RDATA,
    input [255:0] m_axi_gmem1_RDATA,

    output reg m_axi_gmem2_AWVALID, m_axi_gmem2_WVALID,
    output m_axi_gmem2_WLAST, m_axi_gmem2_BREADY,
    input m_axi_gmem2_AWREADY, m_axi_gmem2_WREADY, m_axi_gmem2_BVALID,
    output [63:0] m_axi_gmem2_AWADDR, m_axi_gmem2_WDATA,
    output [7:0] m_axi_gmem2_AWLEN
);
  localparam IDLE = 0, ASK = 1, READ = 2, DAWDLE = 3, TELL = 4, WRITE = 5, DONE = 6;

  reg [7:0] rom[0:31];
  initial $readmemh("./xrt_kernel_rom.dat", rom);

  reg [2:0] state;
  reg [31:0] registers[0:15];
  reg [31:0] item;
  reg [5:0] beat;
  reg [255:0] ct, sk;
  reg has_sk, is_odd, status;

  wire writing = s_axi_control_AWVALID && s_axi_control_WVALID && !s_axi_control_BVALID;
  wire commanding = writing && s_axi_control_AWADDR == 0;
  wire [63:0] offset = {27'b0, item, 5'b0};
  wire [255:0] ss = ct ^ sk;

  assign {s_axi_control_AWREADY, s_axi_control_WREADY} = {2{writing}};
  assign s_axi_control_ARREADY = !s_axi_control_RVALID;
  assign interrupt = status && registers[1][0];
  assign m_axi_gmem0_ARADDR = {registers[8], registers[7]} + offset;
  assign m_axi_gmem1_ARADDR = {registers[11], registers[10]} + offset;
  assign m_axi_gmem2_AWADDR = {registers[5], registers[4]} + offset;
  assign {m_axi_gmem0_ARLEN, m_axi_gmem2_AWLEN} = {8'd31, 8'd3};
  assign {m_axi_gmem0_RREADY, m_axi_gmem1_RREADY, m_axi_gmem2_BREADY} = 3'b111;
  assign {m_axi_gmem2_WLAST, m_axi_gmem2_WDATA} = {beat == 3, ss[64*beat[1:0]+:64]};

  always @(posedge ap_clk) begin
    s_axi_control_BVALID <= writing || (s_axi_control_BVALID && !s_axi_control_BREADY);
    if (writing) registers[s_axi_control_AWADDR[5:2]] <= s_axi_control_WDATA;
    if (s_axi_control_RREADY) s_axi_control_RVALID <= 0;
    if (s_axi_control_ARVALID && s_axi_control_ARREADY) begin
      s_axi_control_RVALID <= 1;
      s_axi_control_RDATA <= s_axi_control_ARADDR == 0 ? {30'b0, state == DONE, 1'b0} : {31'b0, status};
      if (s_axi_control_ARADDR == 6'h0c) status <= 0;
    end

    if (m_axi_gmem0_ARREADY) m_axi_gmem0_ARVALID <= 0;
    if (m_axi_gmem1_ARREADY) m_axi_gmem1_ARVALID <= 0;
    if (m_axi_gmem2_AWREADY) m_axi_gmem2_AWVALID <= 0;
    if (m_axi_gmem1_RVALID) {has_sk, sk} <= {1'b1, m_axi_gmem1_RDATA};
    if (m_axi_gmem0_RVALID) begin
      ct[8*beat[4:0]+:8] <= m_axi_gmem0_RDATA ^ rom[beat[4:0]];
      beat <= beat + 1;
      if (beat == 0) is_odd <= m_axi_gmem0_RDATA[0];
    end
    if (m_axi_gmem2_WVALID && m_axi_gmem2_WREADY) {m_axi_gmem2_WVALID, beat} <= {beat != 3, beat + 6'd1};

    case (state)
      IDLE: if (commanding && s_axi_control_WDATA[0]) {state, item} <= {ASK[2:0], 32'b0};
      ASK: {state, m_axi_gmem0_ARVALID, m_axi_gmem1_ARVALID, has_sk, beat} <= {READ[2:0], 3'b110, 6'b0};
      READ: if (beat == 32 && has_sk) state <= LEAK != 0 && is_odd ? DAWDLE : TELL;
      DAWDLE: state <= TELL;
      TELL: {state, m_axi_gmem2_AWVALID, m_axi_gmem2_WVALID, beat} <= {WRITE[2:0], 2'b11, 6'b0};
      WRITE: if (m_axi_gmem2_BVALID) {state, item} <= {item + 1 == registers[13] ? DONE[2:0] : ASK[2:0], item + 32'd1};
      default: begin
        status <= registers[2][0];
        if (commanding && s_axi_control_WDATA[4]) state <= IDLE;
      end
    endcase

    if (!ap_rst_n) begin
      {state, status, s_axi_control_BVALID, s_axi_control_RVALID, registers[1]} <= 0;
      {m_axi_gmem0_ARVALID, m_axi_gmem1_ARVALID, m_axi_gmem2_AWVALID, m_axi_gmem2_WVALID} <= 0;
    end
  end
endmodule
