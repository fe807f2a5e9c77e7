/// ML-KEM and round-3 Kyber as a TaPaSCo PE. `core.toml` has its arguments.
///
/// Buffers start at multiples of the bus's width. It returns 0, -4 for an argument that it cannot take, or
/// -5 if the memory refused an access; each operation has a status of its own, 0 or -2.
module mlkem_pe
  import mlkem_pkg::*;
#(
    parameter int Butterflies  = 8,   // in each of the two NTTs: 2, 4, 8 or 16
    parameter int KeccakUnits  = 3,   // 1 to 3
    parameter int DataWidth    = 64,  // 32, 64, 128 or 256
    parameter int ControlWidth = 32
) (
    input  logic clk,
    input  logic rst_n,
    output logic irq,
    output logic [9:0] busy,  // for the profile; `core.toml` names its bits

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
    output logic [DataWidth-1:0] m_axi_wdata,
    output logic [DataWidth/8-1:0] m_axi_wstrb,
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
    input  logic [DataWidth-1:0] m_axi_rdata,
    input  logic [ 1:0] m_axi_rresp,
    input  logic        m_axi_rlast
);
  localparam bit HasButterflies = Butterflies == 2 || Butterflies == 4 || Butterflies == 8 || Butterflies == 16;
  localparam bit HasKeccakUnits = KeccakUnits >= 1 && KeccakUnits <= 3;
  localparam bit HasDataWidth = DataWidth == 32 || DataWidth == 64 || DataWidth == 128 || DataWidth == 256;

  if (!(HasButterflies && HasKeccakUnits && HasDataWidth)) begin : gen_refusal
    $fatal(1, "Butterflies is 2, 4, 8 or 16; KeccakUnits 1 to 3; DataWidth 32, 64, 128 or 256");
  end

  localparam int ByteBits = $clog2(DataWidth / 8);

  // One reset net feeds all PEs of a design, so it reaches nothing here but this register.
  logic rst_nq;
  always_ff @(posedge clk) rst_nq <= rst_n;

  logic [63:0] public_out, secret_out, key, data, mode, count, statuses, same_key;
  logic start, done, is_valid_q, is_running_q, has_failed_q, run_n;
  job_t job_q;

  control_registers #(.Arguments(8), .DataWidth(ControlWidth)) control (
      .clk_i(clk), .rst_ni(rst_nq),
      .awvalid_i(s_axi_awvalid), .awready_o(s_axi_awready), .awaddr_i(s_axi_awaddr),
      .wvalid_i(s_axi_wvalid), .wready_o(s_axi_wready), .wdata_i(s_axi_wdata), .wstrb_i(s_axi_wstrb),
      .bvalid_o(s_axi_bvalid), .bready_i(s_axi_bready),
      .arvalid_i(s_axi_arvalid), .arready_o(s_axi_arready), .araddr_i(s_axi_araddr),
      .rvalid_o(s_axi_rvalid), .rready_i(s_axi_rready), .rdata_o(s_axi_rdata),
      .interrupt_o(irq), .start_o(start),
      .arguments_o({same_key, statuses, count, mode, data, key, secret_out, public_out}),
      .done_i(done), .result_i(!is_valid_q ? -64'd4 : has_failed_q ? -64'd5 : 64'd0)
  );
  assign {s_axi_bresp, s_axi_rresp} = '0;

  // The hexadecimal digits of `mode` are the revision (1 for round 3), k and the operation.
  always_ff @(posedge clk) begin
    job_q <= '{op: op_e'(mode[1:0]), round3: mode[8], k: mode[6:4],
               same_key: same_key[0] && mode[1:0] != 0, count: count[15:0]};
    is_valid_q <= mode[63:9] == 0 && mode[7:4] inside {[2 : 4]} && mode[3:0] < 3 && count[63:16] == 0
        && count[15:0] != 0 && same_key[63:1] == 0
        && ByteBits'(public_out | secret_out | key | data | statuses) == 0;
  end

  // Between jobs all units are in reset, and every queue is empty.
  logic has_stored, is_written, read_error, write_error;
  assign run_n = is_running_q;
  assign done = (start && !is_valid_q) || (is_running_q && has_stored && is_written);

  always_ff @(posedge clk) begin
    if (start) is_running_q <= 1'b1;
    if (read_error || write_error) has_failed_q <= 1'b1;
    if (!rst_nq || done) {is_running_q, has_failed_q} <= '0;
  end

  logic [63:0] read_address, write_address;
  logic [10:0] read_bytes, write_bytes;
  logic [DataWidth-1:0] beat, stored;
  logic read_valid, read_ready, beat_valid, beat_ready, word_valid, word_ready;
  logic write_valid, write_ready, stored_valid, stored_ready, key_checked, key_is_wrong;
  logic [2:0] fetched_valid, fetched_ready;
  logic [1:0] has_room, push;
  word_t word;
  word_t [2:0] fetched;
  word_t [1:0] results;

  burst_reader #(.DataWidth(DataWidth), .LengthBits(11)) reader (
      .clk_i(clk), .rst_ni(run_n),
      .transfer_valid_i(read_valid), .transfer_ready_o(read_ready), .address_i(read_address), .bytes_i(read_bytes),
      .word_valid_o(beat_valid), .word_ready_i(beat_ready), .word_o(beat), .error_o(read_error),
      .arvalid_o(m_axi_arvalid), .arready_i(m_axi_arready), .araddr_o(m_axi_araddr), .arlen_o(m_axi_arlen),
      .rvalid_i(m_axi_rvalid), .rready_o(m_axi_rready), .rdata_i(m_axi_rdata), .rresp_i(m_axi_rresp),
      .rlast_i(m_axi_rlast)
  );
  regrouper #(.InBits(DataWidth), .OutBits(64)) from_bus (
      .clk_i(clk), .rst_ni(run_n), .valid_i(beat_valid), .ready_o(beat_ready), .data_i(beat),
      .valid_o(word_valid), .ready_i(word_ready), .data_o(word)
  );
  fetcher fetch (
      .clk_i(clk), .rst_ni(run_n), .job_i(job_q), .key_i(key), .data_i(data),
      .transfer_valid_o(read_valid), .transfer_ready_i(read_ready), .address_o(read_address), .bytes_o(read_bytes),
      .word_valid_i(word_valid), .word_ready_o(word_ready), .word_i(word),
      .valid_o(fetched_valid), .ready_i(fetched_ready), .words_o(fetched)
  );

  mlkem_engine #(.Butterflies(Butterflies), .KeccakUnits(KeccakUnits)) engine (
      .clk_i(clk), .rst_ni(run_n), .job_i(job_q), .busy_o(busy[7:0]),
      .fetched_valid_i(fetched_valid), .fetched_ready_o(fetched_ready), .fetched_i(fetched),
      .has_room_i(has_room), .push_o(push), .words_o(results), .key_checked_o(key_checked),
      .key_is_wrong_o(key_is_wrong)
  );

  storer #(.DataWidth(DataWidth)) store (
      .clk_i(clk), .rst_ni(run_n), .job_i(job_q), .buffers_i({statuses, secret_out, public_out}),
      .has_ended_o(has_stored),
      .has_room_o(has_room), .push_i(push), .words_i(results), .key_checked_i(key_checked),
      .key_is_wrong_i(key_is_wrong),
      .transfer_valid_o(write_valid), .transfer_ready_i(write_ready), .address_o(write_address), .bytes_o(write_bytes),
      .word_valid_o(stored_valid), .word_ready_i(stored_ready), .word_o(stored)
  );
  burst_writer #(.DataWidth(DataWidth), .LengthBits(11)) writer (
      .clk_i(clk), .rst_ni(run_n),
      .transfer_valid_i(write_valid), .transfer_ready_o(write_ready), .address_i(write_address), .bytes_i(write_bytes),
      .idle_o(is_written), .error_o(write_error), .word_valid_i(stored_valid), .word_ready_o(stored_ready),
      .word_i(stored),
      .awvalid_o(m_axi_awvalid), .awready_i(m_axi_awready), .awaddr_o(m_axi_awaddr), .awlen_o(m_axi_awlen),
      .wvalid_o(m_axi_wvalid), .wready_i(m_axi_wready), .wdata_o(m_axi_wdata), .wstrb_o(m_axi_wstrb),
      .wlast_o(m_axi_wlast), .bvalid_i(m_axi_bvalid), .bready_o(m_axi_bready), .bresp_i(m_axi_bresp)
  );
  // Whole words, at rising addresses.
  assign {m_axi_arsize, m_axi_arburst, m_axi_awsize, m_axi_awburst} = {2{3'(ByteBits), 2'b01}};

  logic [1:0] has_moved_q;
  always_ff @(posedge clk) has_moved_q <= {m_axi_wvalid && m_axi_wready, m_axi_rvalid && m_axi_rready};
  assign busy[9:8] = has_moved_q;
endmodule
