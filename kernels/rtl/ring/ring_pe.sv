/// Polynomial arithmetic for ML-KEM as a TaPaSCo PE. `core.toml` has its arguments.
///
/// A job loads polynomials into the scratchpad, runs its commands, and stores a run of slots. It returns 0,
/// -4 for an argument or command that it cannot take, or -5 if the memory refused an access.
module ring_pe
  import ring_pkg::*;
  import command_pkg::*;
#(
    parameter int Width = 16  // coefficients in a row, and butterflies in each NTT: 4, 8 or 16
) (
    input  logic clk,
    input  logic rst_n,
    output logic irq,

    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [11:0] s_axi_awaddr,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    output logic [ 1:0] s_axi_bresp,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    input  logic [11:0] s_axi_araddr,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp,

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
  localparam int Rows = Slots * 256 / Width, AddressBits = $clog2(Rows);
  localparam logic [11:0] WordsIn = 12'hc0, WordsOut = 12'hd0;

  if (Width != 4 && Width != 8 && Width != 16) begin : gen_bad_width
    $fatal(1, "Width is 4, 8 or 16");
  end

  // One reset net feeds all PEs of a design, so it reaches nothing here but this register.
  logic rst_nq;
  always_ff @(posedge clk) rst_nq <= rst_n;

  enum logic [2:0] {Idle, Checking, Loading, Computing, Fetching, Storing, Done} state_q;

  command_t [Commands-1:0] commands;
  logic [63:0] out, outputs, in, inputs, first, mode;
  logic [31:0] control_data, port_data;
  logic start, is_valid_q, refused_q, failed_q, by_words, reads_port_q;

  control_registers #(.Arguments(10)) control (
      .clk_i(clk), .rst_ni(rst_nq),
      .awvalid_i(s_axi_awvalid), .awready_o(s_axi_awready), .awaddr_i(s_axi_awaddr),
      .wvalid_i(s_axi_wvalid), .wready_o(s_axi_wready), .wdata_i(s_axi_wdata), .wstrb_i(s_axi_wstrb),
      .bvalid_o(s_axi_bvalid), .bready_i(s_axi_bready),
      .arvalid_i(s_axi_arvalid), .arready_o(s_axi_arready), .araddr_i(s_axi_araddr),
      .rvalid_o(s_axi_rvalid), .rready_i(s_axi_rready), .rdata_o(control_data),
      .interrupt_o(irq), .start_o(start), .arguments_o({commands, mode, first, inputs, in, outputs, out}),
      .done_i(state_q == Done), .result_i(refused_q ? -64'd4 : failed_q ? -64'd5 : 64'd0)
  );
  assign {s_axi_bresp, s_axi_rresp} = '0;
  assign s_axi_rdata = reads_port_q ? port_data : control_data;
  assign by_words = mode[0];

  logic [63:0] port_word, read_word, stored_word;
  logic [12:0] written;
  logic writes_port, reads_port, port_valid, port_ready, read_valid, stored_valid, writer_ready;
  logic begins_load, begins_commands, begins_store, read_error, write_error, is_written;
  // Both are idle at every start.
  logic unused_reader_ready, unused_writer_ready;

  assign writes_port = s_axi_awready && s_axi_awaddr == WordsIn && state_q == Idle;
  assign reads_port = s_axi_arvalid && s_axi_arready && s_axi_araddr == WordsOut && state_q == Idle;

  word_port port (
      .clk_i(clk), .rst_ni(rst_nq), .restart_i(state_q == Done),
      .write_i(writes_port), .data_i(s_axi_wdata), .written_o(written), .valid_o(port_valid), .word_o(port_word),
      .read_i(reads_port), .data_o(port_data), .valid_i(stored_valid), .ready_o(port_ready), .word_i(stored_word)
  );

  burst_reader #(.LengthBits(15)) reader (
      .clk_i(clk), .rst_ni(rst_nq),
      .transfer_valid_i(begins_load && !by_words), .transfer_ready_o(unused_reader_ready),
      .address_i(in), .bytes_i({inputs[5:0], 9'd0}),
      .word_valid_o(read_valid), .word_ready_i(1'b1), .word_o(read_word), .error_o(read_error),
      .arvalid_o(m_axi_arvalid), .arready_i(m_axi_arready), .araddr_o(m_axi_araddr), .arlen_o(m_axi_arlen),
      .rvalid_i(m_axi_rvalid), .rready_o(m_axi_rready), .rdata_i(m_axi_rdata), .rresp_i(m_axi_rresp),
      .rlast_i(m_axi_rlast)
  );

  burst_writer #(.LengthBits(15)) writer (
      .clk_i(clk), .rst_ni(rst_nq),
      .transfer_valid_i(begins_store && !by_words), .transfer_ready_o(unused_writer_ready),
      .address_i(out), .bytes_i({outputs[5:0], 9'd0}), .idle_o(is_written), .error_o(write_error),
      .word_valid_i(stored_valid), .word_ready_o(writer_ready), .word_i(stored_word),
      .awvalid_o(m_axi_awvalid), .awready_i(m_axi_awready), .awaddr_o(m_axi_awaddr), .awlen_o(m_axi_awlen),
      .wvalid_o(m_axi_wvalid), .wready_i(m_axi_wready), .wdata_o(m_axi_wdata), .wstrb_o(m_axi_wstrb),
      .wlast_o(m_axi_wlast), .bvalid_i(m_axi_bvalid), .bready_o(m_axi_bready), .bresp_i(m_axi_bresp)
  );
  // Whole words, at rising addresses.
  assign {m_axi_arsize, m_axi_arburst, m_axi_awsize, m_axi_awburst} = {2{3'd3, 2'b01}};

  logic [AddressBits-1:0] load_address, result_address, store_address;
  logic [1:0][AddressBits-1:0] operand_addresses;
  coeff_t [Width-1:0] loaded_row, result_row;
  coeff_t [1:0][Width-1:0] rows;
  logic loads, has_result, store_reads, command_begins, command_done, commands_ended, command_refused, has_outputs;
  command_t command;
  slot_t loaded, filled;

  // The loader starts afresh after each job, and the storer drops what the last job has left unread.
  logic loader_rst_nq, storer_rst_nq;
  always_ff @(posedge clk) begin
    loader_rst_nq <= rst_nq && state_q != Done;
    storer_rst_nq <= rst_nq && !start && !port_valid;
  end

  row_loader #(.Width(Width)) loader (
      .clk_i(clk), .rst_ni(loader_rst_nq),
      .valid_i(read_valid || port_valid), .word_i(port_valid ? port_word : read_word),
      .write_o(loads), .address_o(load_address), .data_o(loaded_row), .loaded_o(loaded)
  );

  command_list list (
      .clk_i(clk), .rst_ni(rst_nq), .start_i(begins_commands), .loaded_i(loaded), .commands_i(commands),
      .command_o(command), .begin_o(command_begins), .done_i(command_done),
      .ended_o(commands_ended), .refused_o(command_refused), .filled_o(filled)
  );

  ring_unit #(.Width(Width)) unit (
      .clk_i(clk), .rst_ni(rst_nq), .command_i(command), .begin_i(command_begins), .done_o(command_done),
      .read_addresses_o(operand_addresses), .rows_i(rows),
      .write_o(has_result), .write_address_o(result_address), .data_o(result_row)
  );

  row_storer #(.Width(Width)) storer (
      .clk_i(clk), .rst_ni(storer_rst_nq),
      .start_i(begins_store), .first_i(slot_t'(first)), .count_i(slot_t'(outputs)),
      .read_o(store_reads), .address_o(store_address), .row_i(rows[0]),
      .valid_o(stored_valid), .ready_i(writer_ready || port_ready), .word_o(stored_word)
  );

  // The scratchpad has two copies, so that both operands come in one cycle.
  for (genvar n = 0; n < 2; n++) begin : gen_copy
    ram #(.Bits(12 * Width), .Words(Rows)) copy (
        .clk_i(clk), .write_i(loads || has_result), .write_address_i(loads ? load_address : result_address),
        .data_i(loads ? loaded_row : result_row), .read_i(n == 1 || store_reads),
        .read_address_i(n == 1 || state_q == Computing ? operand_addresses[n] : store_address), .data_o(rows[n])
    );
  end

  assign has_outputs = 7'(slot_t'(first)) + 7'(slot_t'(outputs)) <= 7'(filled);
  assign begins_load = state_q == Checking && is_valid_q;
  assign begins_commands = state_q == Loading && loaded == slot_t'(inputs);
  assign begins_store = commands_ended && has_outputs;

  always_ff @(posedge clk) begin
    is_valid_q <= {mode[63:1], inputs[63:6], outputs[63:6], first[63:6]} == 0
        && inputs[5:0] <= slot_t'(Slots) && outputs[5:0] != 0
        && (by_words ? written == {inputs[5:0], 7'd0} : {written, in[2:0], out[2:0]} == 0);
    if (s_axi_arvalid && s_axi_arready) reads_port_q <= reads_port;
    if (read_error || write_error) failed_q <= 1'b1;

    case (state_q)
      Idle: if (start) {state_q, refused_q, failed_q} <= {Checking, 2'b00};
      Checking: {state_q, refused_q} <= {is_valid_q ? Loading : Done, !is_valid_q};
      Loading: if (begins_commands) state_q <= Computing;
      Computing: begin
        if (commands_ended || command_refused) {state_q, refused_q} <= {begins_store ? Fetching : Done, !begins_store};
      end
      Fetching: if (stored_valid) state_q <= by_words ? Done : Storing;
      Storing: if (is_written) state_q <= Done;
      default: state_q <= Idle;
    endcase
    if (!rst_nq) {state_q, reads_port_q} <= {Idle, 1'b0};
  end
endmodule
