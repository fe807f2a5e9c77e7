/// A core with a port of every kind, for the tests of steps. A value in `flaw` makes one port break
/// its protocol.
///
/// The RAM port and the three buses share 16 words, and each gives a word back inverted. The streams
/// pass inverted words through one register. A pulse on `start` copies the first 8 words of the served
/// RAM, inverted, to the next 8.
module channels (
    input logic       clk,
    input logic       rst,
    input logic [3:0] flaw,

    input  logic [31:0] in_tdata,
    input  logic [3:0]  in_tkeep,
    input  logic        in_tlast,
    input  logic        in_tvalid,
    output logic        in_tready,
    output logic [31:0] out_tdata,
    output logic [3:0]  out_tkeep,
    output logic        out_tlast,
    output logic        out_tvalid,
    input  logic        out_full,

    input  logic [3:0]  ram_addr,
    input  logic        ram_we,
    input  logic [31:0] ram_wdata,
    output logic [31:0] ram_rdata,

    input  logic        start,
    output logic        done,
    output logic [3:0]  mem_addr,
    output logic        mem_req,
    input  logic        mem_gnt,
    output logic        mem_we,
    output logic [31:0] mem_wdata,
    input  logic [31:0] mem_rdata,

    input  logic [5:0]  haddr_i,
    input  logic [1:0]  htrans_i,
    input  logic        hwrite_i,
    input  logic [63:0] hwdata_i,
    input  logic        hready_i,
    output logic        hreadyout_o,
    output logic        hresp_o,
    output logic [63:0] hrdata_o,

    input  logic [5:0]  paddr,
    input  logic        psel,
    input  logic        penable,
    input  logic        pwrite,
    input  logic [31:0] pwdata,
    output logic        pready,
    output logic        pslverr,
    output logic [31:0] prdata,

    input  logic [5:0]  s_awaddr,
    input  logic        s_awvalid,
    output logic        s_awready,
    input  logic [31:0] s_wdata,
    input  logic        s_wvalid,
    output logic        s_wready,
    output logic        s_bvalid,
    input  logic        s_bready,
    input  logic [5:0]  s_araddr,
    input  logic        s_arvalid,
    output logic        s_arready,
    output logic [31:0] s_rdata,
    output logic        s_rvalid,
    input  logic        s_rready,

    input  logic [255:0] wide_i,
    output logic [255:0] wide_o
);
  localparam logic [3:0] StreamDropsValid = 1;
  localparam logic [3:0] StreamLacksLast = 2;
  localparam logic [3:0] RamIsSlow = 3;
  localparam logic [3:0] ServedRamIgnoresGrant = 4;
  localparam logic [3:0] AhbIsNeverReady = 5;
  localparam logic [3:0] ApbRefuses = 6;
  localparam logic [3:0] AxiDropsValid = 7;
  localparam logic [3:0] StreamKeepsAll = 8;
  localparam logic [3:0] StreamKeepsNone = 9;
  localparam logic [3:0] StreamEndsEarly = 10;

  logic [31:0] words_q[16];

  logic unused;
  assign unused = ^{haddr_i[1:0], htrans_i[0], paddr[1:0], s_awaddr[1:0], s_araddr[1:0]};

  // The streams.
  assign in_tready = !out_tvalid || !out_full;

  always_ff @(posedge clk) begin
    if (flaw == StreamDropsValid) out_tvalid <= 1'b0;
    if (in_tready) begin
      out_tvalid <= in_tvalid;
      out_tdata <= ~in_tdata;
      out_tkeep <= flaw == StreamKeepsAll ? '1 : flaw == StreamKeepsNone ? '0 : in_tkeep;
      out_tlast <= (in_tlast && flaw != StreamLacksLast) || flaw == StreamEndsEarly;
    end
    if (rst) out_tvalid <= 1'b0;
  end

  // The RAM port.
  logic [31:0] first_q, second_q;
  assign ram_rdata = flaw == RamIsSlow ? second_q : first_q;

  always_ff @(posedge clk) begin
    first_q <= ~words_q[ram_addr];
    second_q <= first_q;
  end

  // The served RAM. Each word takes a read, a cycle for its data, and a write.
  typedef enum logic [1:0] {
    Idle,
    Reading,
    Taking,
    Writing
  } phase_e;

  phase_e phase_q;
  logic [2:0] index_q;
  logic is_granted;

  assign mem_req = phase_q == Reading || phase_q == Writing;
  assign mem_we = phase_q == Writing;
  assign mem_addr = {mem_we, index_q};
  assign is_granted = mem_gnt || flaw == ServedRamIgnoresGrant;
  assign done = mem_we && is_granted && index_q == 7;

  always_ff @(posedge clk) begin
    if (start) phase_q <= Reading;
    if (phase_q == Reading && is_granted) phase_q <= Taking;
    if (phase_q == Taking) begin
      mem_wdata <= ~mem_rdata;
      phase_q <= Writing;
    end
    if (phase_q == Writing && is_granted) begin
      index_q <= index_q + 1;
      phase_q <= done ? Idle : Reading;
    end
    if (rst) begin
      phase_q <= Idle;
      index_q <= '0;
    end
  end

  // AHB-Lite. A read has one wait state, and the word that is not addressed is 0.
  logic [3:0] ahb_word_q;
  logic ahb_writes_q, ahb_waits_q;

  assign hreadyout_o = !ahb_waits_q;
  assign hresp_o = 1'b0;
  assign hrdata_o = {32'b0, ~words_q[ahb_word_q]} << (ahb_word_q[0] ? 32 : 0);

  always_ff @(posedge clk) begin
    if (flaw != AhbIsNeverReady) ahb_waits_q <= 1'b0;
    if (hready_i) begin
      ahb_word_q <= haddr_i[5:2];
      ahb_writes_q <= htrans_i[1] && hwrite_i;
      ahb_waits_q <= htrans_i[1] && !hwrite_i;
    end
    if (rst) begin
      ahb_writes_q <= 1'b0;
      ahb_waits_q <= 1'b0;
    end
  end

  // APB, with one wait state.
  assign prdata = pready ? ~words_q[paddr[5:2]] : '0;
  assign pslverr = flaw == ApbRefuses && paddr == 8;

  always_ff @(posedge clk) pready <= !rst && psel && penable && !pready;

  // AXI4-Lite.
  assign s_awready = s_awvalid && s_wvalid && !s_bvalid;
  assign s_wready = s_awready;
  assign s_arready = !s_rvalid;

  always_ff @(posedge clk) begin
    if (s_bready) s_bvalid <= 1'b0;
    if (s_awready) s_bvalid <= 1'b1;
    if (s_rready || flaw == AxiDropsValid) s_rvalid <= 1'b0;
    if (s_arvalid && s_arready) begin
      s_rvalid <= 1'b1;
      s_rdata <= ~words_q[s_araddr[5:2]];
    end
    if (rst) begin
      s_bvalid <= 1'b0;
      s_rvalid <= 1'b0;
    end
  end

  always_ff @(posedge clk) begin
    if (ram_we) words_q[ram_addr] <= ram_wdata;
    if (ahb_writes_q) words_q[ahb_word_q] <= ahb_word_q[0] ? hwdata_i[63:32] : hwdata_i[31:0];
    if (psel && pready && pwrite) words_q[paddr[5:2]] <= pwdata;
    if (s_awready) words_q[s_awaddr[5:2]] <= s_wdata;
  end

  always_ff @(posedge clk) wide_o <= ~wide_i;
endmodule
