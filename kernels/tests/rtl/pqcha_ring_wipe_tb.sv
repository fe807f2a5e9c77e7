/// Drives the ring PE through its word port, and checks when it wipes its scratchpad: not while the host
/// still needs it, and always once the host has read the results, has given up, or has reset the PE.
module pqcha_ring_wipe_tb (
    input  logic clk_i,
    output logic done_o
);
  localparam int Rows = 2048;
  localparam int WipeCycles = 16 + Rows + 16;
  localparam int PortWords = 128;  // Of one polynomial.
  localparam logic [31:0] TwoCoefficients = 32'h0005_0007;

  logic [11:0] address;
  logic [31:0] write_data, read_data;
  logic rst_n, writes, write_ready, reads, read_valid;

  // With the word port, the master stays idle.
  /* verilator lint_off PINMISSING */
  pqcha_ring_pe #(.Width(4)) pe (
      .clk(clk_i),
      .rst_n,
      .s_axi_awvalid(writes),
      .s_axi_awready(write_ready),
      .s_axi_awaddr(address),
      .s_axi_wvalid(writes),
      .s_axi_wdata(write_data),
      .s_axi_wstrb('1),
      .s_axi_bready(1'b1),
      .s_axi_arvalid(reads),
      .s_axi_araddr(address),
      .s_axi_rvalid(read_valid),
      .s_axi_rready(1'b1),
      .s_axi_rdata(read_data),
      .m_axi_rvalid(1'b0),
      .m_axi_bvalid(1'b0)
  );
  /* verilator lint_on PINMISSING */

  task automatic write(logic [11:0] offset, logic [31:0] value);
    address = offset;
    write_data = value;
    writes = 1;
    while (!write_ready) @(negedge clk_i);
    @(negedge clk_i);
    writes = 0;
  endtask

  task automatic expect_read(logic [11:0] offset, logic [31:0] value);
    address = offset;
    reads = 1;
    @(negedge clk_i);
    reads = 0;
    assert (read_valid && read_data == value);
    @(negedge clk_i);
  endtask

  /// Starts a job that loads one polynomial, and adds it to itself in the next slot.
  task automatic start_job();
    write(12'h30, 1);
    write(12'h50, 1);
    write(12'h60, 1);
    write(12'h70, 1);
    write(12'h80, 5 | 1 << 8 | 1 << 14);
    repeat (PortWords) write(12'hc0, TwoCoefficients);

    // No wipe may take the inputs, however long the host waits.
    repeat (WipeCycles) @(negedge clk_i);
    write(12'h00, 1);
  endtask

  function automatic logic is_wiped();
    logic is_zero = pe.word_port.in_word_o == 0 && pe.word_port.read_data_q == 0 && pe.output_word == 0;
    for (int row = 0; row < Rows; row++) begin
      is_zero &= pe.scratchpad_a.words_q[row] == 0 && pe.scratchpad_b.words_q[row] == 0;
    end
    return is_zero;
  endfunction

  task automatic expect_wipe();
    assert (!is_wiped());
    repeat (WipeCycles) @(negedge clk_i);
    assert (is_wiped());
  endtask

  initial begin
    done_o = 0;
    rst_n = 0;
    writes = 0;
    reads = 0;
    repeat (4) @(negedge clk_i);
    rst_n = 1;

    // The first inputs come during the wipe after the reset, and the host is slow to read the results.
    repeat (20) @(negedge clk_i);
    start_job();
    repeat (2 * WipeCycles) @(negedge clk_i);
    repeat (PortWords) expect_read(12'hd0, 2 * TwoCoefficients);
    expect_wipe();

    // The host gives up after one read, and starts a job with no outputs.
    start_job();
    repeat (200) @(negedge clk_i);
    expect_read(12'hd0, 2 * TwoCoefficients);
    write(12'h30, 0);
    write(12'h00, 1);
    expect_wipe();
    expect_read(12'h10, -4);

    // The reset comes in the middle of the sum.
    start_job();
    repeat (40) @(negedge clk_i);
    assert (pe.unit_writes);
    rst_n = 0;
    @(negedge clk_i);
    rst_n = 1;
    expect_wipe();
    done_o = 1;
  end
endmodule
