/// SHA-3 and SHAKE as a TaPaSCo PE. `core.toml` has its arguments.
///
/// Buffers start at multiples of 8 bytes, and are shorter than 4 GiB. It returns 0, -4 for an argument
/// that it cannot take, or -5 if the memory refused an access. No job leaves data behind in it.
module sha3_pe
  import keccak_pkg::*;
#(
    parameter int ControlWidth = 32
) (
    input  logic clk,
    input  logic rst_n,
    output logic irq,

    input  logic                      s_axi_awvalid,
    output logic                      s_axi_awready,
    input  logic [              11:0] s_axi_awaddr,
    input  logic                      s_axi_wvalid,
    output logic                      s_axi_wready,
    input  logic [  ControlWidth-1:0] s_axi_wdata,
    input  logic [ControlWidth/8-1:0] s_axi_wstrb,
    output logic                      s_axi_bvalid,
    input  logic                      s_axi_bready,
    output logic [               1:0] s_axi_bresp,
    input  logic                      s_axi_arvalid,
    output logic                      s_axi_arready,
    input  logic [              11:0] s_axi_araddr,
    output logic                      s_axi_rvalid,
    input  logic                      s_axi_rready,
    output logic [  ControlWidth-1:0] s_axi_rdata,
    output logic [               1:0] s_axi_rresp,

    output logic        m_axi_awvalid,
    input  logic        m_axi_awready,
    output logic [63:0] m_axi_awaddr,
    output logic [ 7:0] m_axi_awlen,
    output logic [ 2:0] m_axi_awsize,
    output logic [ 1:0] m_axi_awburst,
    output logic        m_axi_wvalid,
    input  logic        m_axi_wready,
    output logic [63:0] m_axi_wdata,
    output logic [ 7:0] m_axi_wstrb,
    output logic        m_axi_wlast,
    input  logic        m_axi_bvalid,
    output logic        m_axi_bready,
    input  logic [ 1:0] m_axi_bresp,
    output logic        m_axi_arvalid,
    input  logic        m_axi_arready,
    output logic [63:0] m_axi_araddr,
    output logic [ 7:0] m_axi_arlen,
    output logic [ 2:0] m_axi_arsize,
    output logic [ 1:0] m_axi_arburst,
    input  logic        m_axi_rvalid,
    output logic        m_axi_rready,
    input  logic [63:0] m_axi_rdata,
    input  logic [ 1:0] m_axi_rresp,
    input  logic        m_axi_rlast
);
  // One reset net feeds all PEs of a design, so it reaches nothing here but this register.
  logic rst_nq;
  always_ff @(posedge clk) rst_nq <= rst_n;

  logic [63:0] out, outlen, m, mlen, mode;
  logic start, is_valid, starting, done, busy_q, failed_q;

  control_registers #(.Arguments(5), .DataWidth(ControlWidth)) control (
      .clk_i(clk), .rst_ni(rst_nq),
      .awvalid_i(s_axi_awvalid), .awready_o(s_axi_awready), .awaddr_i(s_axi_awaddr),
      .wvalid_i(s_axi_wvalid), .wready_o(s_axi_wready), .wdata_i(s_axi_wdata), .wstrb_i(s_axi_wstrb),
      .bvalid_o(s_axi_bvalid), .bready_i(s_axi_bready),
      .arvalid_i(s_axi_arvalid), .arready_o(s_axi_arready), .araddr_i(s_axi_araddr),
      .rvalid_o(s_axi_rvalid), .rready_i(s_axi_rready), .rdata_o(s_axi_rdata),
      .interrupt_o(irq), .start_o(start), .arguments_o({mode, mlen, m, outlen, out}),
      .done_i(done), .result_i(!is_valid ? -64'd4 : failed_q ? -64'd5 : 64'd0)
  );
  assign {s_axi_bresp, s_axi_rresp} = '0;

  // FIPS 202, section 6.
  logic [4:0] rate;
  logic [7:0] suffix;
  always_comb begin
    case (mode[2:0])
      0: {rate, suffix} = {5'd18, 8'h06};  // SHA3-224
      1: {rate, suffix} = {5'd17, 8'h06};  // SHA3-256
      2: {rate, suffix} = {5'd13, 8'h06};  // SHA3-384
      3: {rate, suffix} = {5'd9, 8'h06};  // SHA3-512
      4: {rate, suffix} = {5'd21, 8'h1f};  // SHAKE128
      default: {rate, suffix} = {5'd17, 8'h1f};  // SHAKE256
    endcase
  end

  assign is_valid = mode < 6 && {mlen[63:32], outlen[63:32], m[2:0], out[2:0]} == 0;
  assign starting = start && is_valid;

  lane_t word, lane;
  lane_t [20:0] block;
  logic word_valid, word_ready, block_valid, block_ready, block_last, lane_valid, lane_ready;
  logic read_error, write_error, is_written, is_absorbed_q;
  // Both are idle at every start.
  logic unused_reader_ready, unused_writer_ready;

  burst_reader reader (
      .clk_i(clk), .rst_ni(rst_nq),
      .transfer_valid_i(starting), .transfer_ready_o(unused_reader_ready),
      .address_i(m), .bytes_i(mlen[31:0]),
      .word_valid_o(word_valid), .word_ready_i(word_ready), .word_o(word), .error_o(read_error),
      .arvalid_o(m_axi_arvalid), .arready_i(m_axi_arready), .araddr_o(m_axi_araddr), .arlen_o(m_axi_arlen),
      .rvalid_i(m_axi_rvalid), .rready_o(m_axi_rready), .rdata_i(m_axi_rdata), .rresp_i(m_axi_rresp),
      .rlast_i(m_axi_rlast)
  );

  padder pad (
      .clk_i(clk), .rst_ni(rst_nq), .start_i(starting), .bytes_i(mlen[31:0]), .rate_i(rate), .suffix_i(suffix),
      .word_valid_i(word_valid), .word_ready_o(word_ready), .word_i(word),
      .block_valid_o(block_valid), .block_ready_i(block_ready), .block_o(block), .block_last_o(block_last)
  );

  sponge keccak (
      .clk_i(clk), .clear_i(!busy_q), .rate_i(rate),
      .block_valid_i(block_valid), .block_ready_o(block_ready), .block_i(block), .block_last_i(block_last),
      .lane_valid_o(lane_valid), .lane_ready_i(lane_ready), .lane_o(lane)
  );

  // The addresses go out only after the last read, so that they never hold up a shared interconnect.
  logic ends_message;
  assign ends_message = block_valid && block_ready && block_last;

  burst_writer writer (
      .clk_i(clk), .rst_ni(rst_nq),
      .transfer_valid_i(ends_message), .transfer_ready_o(unused_writer_ready),
      .address_i(out), .bytes_i(outlen[31:0]), .idle_o(is_written), .error_o(write_error),
      .word_valid_i(lane_valid), .word_ready_o(lane_ready), .word_i(lane),
      .awvalid_o(m_axi_awvalid), .awready_i(m_axi_awready), .awaddr_o(m_axi_awaddr), .awlen_o(m_axi_awlen),
      .wvalid_o(m_axi_wvalid), .wready_i(m_axi_wready), .wdata_o(m_axi_wdata), .wstrb_o(m_axi_wstrb),
      .wlast_o(m_axi_wlast), .bvalid_i(m_axi_bvalid), .bready_o(m_axi_bready), .bresp_i(m_axi_bresp)
  );
  // Whole words, at rising addresses.
  assign {m_axi_arsize, m_axi_arburst, m_axi_awsize, m_axi_awburst} = {2{3'd3, 2'b01}};

  assign done = (start && !is_valid) || (is_absorbed_q && is_written);

  always_ff @(posedge clk) begin
    if (starting) busy_q <= 1'b1;
    if (ends_message) is_absorbed_q <= 1'b1;
    if (read_error || write_error) failed_q <= 1'b1;
    if (!rst_nq || done) {busy_q, is_absorbed_q, failed_q} <= '0;
  end
endmodule
