`include "pqcha_axi.svh"

/// Polynomial arithmetic for ML-KEM as a TaPaSCo PE. `core.toml` has its arguments.
///
/// A job loads polynomials into the scratchpad, runs its commands, and stores a run of slots. It returns 0,
/// -4 for an argument or a command that it cannot take, or -5 if the memory refused an access.
///
/// After each job and after a reset, the PE wipes its registers and memories. With the word port, it first
/// waits until the host has read the results. A start or a write to that port is taken at once even during
/// a wipe, which begins anew after that job.
///
/// Latency: the three phases follow each other, and the master moves a polynomial in 64 cycles. Rate: one
/// job at a time.
module pqcha_ring_pe
  import pqcha_poly_pkg::*;
  import pqcha_ring_pkg::*;
#(
    parameter int Width = 16  // The coefficients in a row, and the butterflies in each NTT: 4, 8 or 16.
) (
    `PQCHA_CONTROL_PORTS(32),
    `PQCHA_MASTER_PORTS(m_axi, 64)
);
  if (Width != 4 && Width != 8 && Width != 16) begin : gen_bad_width
    $fatal(1, "Width is 4, 8 or 16");
  end

  localparam int Rows = Slots * 256 / Width;
  localparam int AddressBits = $clog2(Rows);

  `PQCHA_CONTROL_TYPES(32)
  `PQCHA_MASTER_TYPES(64)
  `PQCHA_CONTROL_BUS
  `PQCHA_MASTER_BUS(m_axi)

  typedef enum logic [2:0] {
    Idle,
    Checking,
    Loading,
    Computing,
    AwaitingOutput,  // The first word of the output is on its way from the scratchpad.
    Storing,
    Finished,
    Refused
  } state_e;

  state_e state_q;

  logic [9:0][63:0] arguments;
  logic [63:0] out, outputs, in, inputs, first, mode;
  command_t [Commands-1:0] commands;
  logic uses_word_port;

  assign out = arguments[0];
  assign outputs = arguments[1];
  assign in = arguments[2];
  assign inputs = arguments[3];
  assign first = arguments[4];
  assign mode = arguments[5];
  assign commands = arguments[9:6];
  assign uses_word_port = mode[0];

  // Polynomials come and go either through the master or through the word port. One has 512 bytes.
  control_rsp_t shell_rsp;
  logic core_rst_n, start, running, done, begins_load, begins_commands, begins_store, writes_answered;
  logic read_valid, port_in_valid, output_valid, master_output_ready, port_output_ready;
  logic [63:0] read_word, port_in_word, output_word;
  logic [12:0] port_writes;

  // A job makes at most one read and one write, so the master is always ready for them.
  logic unused_read_ready, unused_write_ready;
  logic unused_status_ready;
  pqcha_pe_pkg::batch_t unused_batch;

  pqcha_pe_shell #(
      .Arguments(10),
      .LengthBits(15),
      .control_req_t(control_req_t),
      .control_rsp_t(control_rsp_t),
      .read_rsp_t(read_rsp_t),
      .write_req_t(write_req_t)
  ) shell (
      .clk_i(clk),
      .rst_ni(rst_n),
      .interrupt_o(irq),
      .control_req_i(control_req),
      .control_rsp_o(shell_rsp),
      .read_req_o(m_axi_read_req),
      .read_rsp_i(m_axi_read_rsp),
      .write_req_o(m_axi_write_req),
      .write_rsp_i(m_axi_write_rsp),
      .rst_no(core_rst_n),
      .arguments_o(arguments),
      .batch_o(unused_batch),
      .start_o(start),
      .running_o(running),
      .refuse_i(state_q == Refused),
      .finish_i(state_q == Finished),
      .result_i(64'd0),
      .done_o(done),
      .read_valid_i(begins_load && !uses_word_port),
      .read_ready_o(unused_read_ready),
      .read_address_i(in),
      .read_bytes_i({inputs[5:0], 9'd0}),
      .read_word_valid_o(read_valid),
      .read_word_ready_i(1'b1),
      .read_word_o(read_word),
      .write_valid_i(begins_store && !uses_word_port),
      .write_ready_o(unused_write_ready),
      .write_address_i(out),
      .write_bytes_i({outputs[5:0], 9'd0}),
      .write_word_valid_i(output_valid),
      .write_word_ready_o(master_output_ready),
      .write_word_i(output_word),
      .writes_answered_o(writes_answered),
      .status_valid_i(1'b0),
      .status_ready_o(unused_status_ready),
      .status_i(pqcha_pe_pkg::StatusDone)
  );

  pqcha_word_port #(
      .InOffset(12'hc0),
      .OutOffset(12'hd0),
      .CountBits($bits(port_writes)),
      .control_req_t(control_req_t),
      .control_rsp_t(control_rsp_t)
  ) word_port (
      .clk_i(clk),
      .rst_ni(core_rst_n),
      .is_open_i(state_q == Idle),
      .restart_i(done),
      .control_req_i(control_req),
      .shell_rsp_i(shell_rsp),
      .control_rsp_o(control_rsp),
      .writes_o(port_writes),
      .in_valid_o(port_in_valid),
      .in_word_o(port_in_word),
      .out_valid_i(output_valid),
      .out_ready_o(port_output_ready),
      .out_word_i(output_word)
  );

  logic [AddressBits-1:0] load_address, a_address, b_address, result_address, store_address, write_address;
  coeff_t [Width-1:0] loaded_row, a_row, b_row, result_row, write_row;
  logic loader_writes, unit_writes, writes, storer_reads;
  logic command_issued, command_done, commands_ended, command_refused;
  command_t command;
  slot_t loaded_slots, filled_slots;

  // The loader starts afresh after each job. The storer drops what the last job has left unread, as soon
  // as the next one begins.
  logic loader_rst_nq, storer_rst_nq;

  always_ff @(posedge clk) begin
    loader_rst_nq <= core_rst_n && !done;
    storer_rst_nq <= core_rst_n && !start && !port_in_valid;
  end

  // Through the word port, a job's inputs come before its start, and its results leave after its end.
  logic port_is_in_use_q, wipe;

  always_ff @(posedge clk) port_is_in_use_q <= port_writes != 0 || output_valid;

  pqcha_wiper #(.Words(Rows)) wiper (
      .clk_i(clk),
      .rst_ni(core_rst_n),
      .in_use_i(start || running || port_is_in_use_q),
      .wipe_o(wipe)
  );

  // The bus may go on showing its last word, so the loader sees a word only while that is valid.
  pqcha_ring_loader #(.Width(Width)) loader (
      .clk_i(clk),
      .rst_ni(loader_rst_nq),
      .valid_i(read_valid || port_in_valid),
      .word_i(port_in_valid ? port_in_word : read_valid ? read_word : '0),
      .write_o(loader_writes),
      .address_o(load_address),
      .row_o(loaded_row),
      .loaded_o(loaded_slots)
  );

  pqcha_ring_command_list command_list (
      .clk_i(clk),
      .rst_ni(core_rst_n),
      .start_i(begins_commands),
      .loaded_i(loaded_slots),
      .commands_i(commands),
      .command_o(command),
      .issue_o(command_issued),
      .done_i(command_done),
      .ended_o(commands_ended),
      .refused_o(command_refused),
      .filled_o(filled_slots)
  );

  pqcha_ring_unit #(.Width(Width)) unit (
      .clk_i(clk),
      .rst_ni(core_rst_n && running),
      .wipe_i(wipe),
      .command_i(command),
      .issue_i(command_issued),
      .done_o(command_done),
      .a_address_o(a_address),
      .b_address_o(b_address),
      .a_row_i(a_row),
      .b_row_i(b_row),
      .write_o(unit_writes),
      .write_address_o(result_address),
      .write_row_o(result_row)
  );

  pqcha_ring_storer #(.Width(Width)) storer (
      .clk_i(clk),
      .rst_ni(storer_rst_nq),
      .start_i(begins_store),
      .first_i(slot_t'(first)),
      .count_i(slot_t'(outputs)),
      .read_o(storer_reads),
      .address_o(store_address),
      .row_i(a_row),
      .valid_o(output_valid),
      .ready_i(master_output_ready || port_output_ready),
      .word_o(output_word)
  );

  // The scratchpad has two copies, so that both operands come in one cycle. The storer shares the first.
  assign writes = loader_writes || unit_writes || wipe;
  assign write_address = loader_writes ? load_address : result_address;
  assign write_row = loader_writes ? loaded_row : result_row;

  pqcha_ram #(
      .Bits(12 * Width),
      .Words(Rows)
  ) scratchpad_a (
      .clk_i(clk),
      .write_i(writes),
      .write_address_i(write_address),
      .data_i(write_row),
      .read_i(storer_reads),
      .read_address_i(state_q == Computing ? a_address : store_address),
      .data_o(a_row)
  );

  pqcha_ram #(
      .Bits(12 * Width),
      .Words(Rows)
  ) scratchpad_b (
      .clk_i(clk),
      .write_i(writes),
      .write_address_i(write_address),
      .data_i(write_row),
      .read_i(1'b1),
      .read_address_i(b_address),
      .data_o(b_row)
  );

  logic numbers_are_valid, data_is_valid, is_valid_q, outputs_are_filled;

  assign numbers_are_valid = mode[63:1] == 0 && first[63:6] == 0
      && inputs[63:6] == 0 && inputs[5:0] <= slot_t'(Slots)
      && outputs[63:6] == 0 && outputs[5:0] != 0;

  // A polynomial takes 128 writes of the word port. A job that uses the master must have made none.
  assign data_is_valid = uses_word_port ? port_writes == {inputs[5:0], 7'd0}
                                        : port_writes == 0 && in[2:0] == 0 && out[2:0] == 0;
  assign outputs_are_filled = 7'(slot_t'(first)) + 7'(slot_t'(outputs)) <= 7'(filled_slots);

  assign begins_load = state_q == Checking && is_valid_q;
  assign begins_commands = state_q == Loading && loaded_slots == slot_t'(inputs);
  assign begins_store = commands_ended && outputs_are_filled;

  always_ff @(posedge clk) begin
    is_valid_q <= numbers_are_valid && data_is_valid;

    case (state_q)
      Idle:           if (start) state_q <= Checking;
      Checking:       state_q <= is_valid_q ? Loading : Refused;
      Loading:        if (begins_commands) state_q <= Computing;
      Computing:      if (commands_ended || command_refused) state_q <= begins_store ? AwaitingOutput : Refused;
      AwaitingOutput: if (output_valid) state_q <= uses_word_port ? Finished : Storing;
      Storing:        if (writes_answered) state_q <= Finished;
      default:        if (done) state_q <= Idle;
    endcase

    if (!core_rst_n) state_q <= Idle;
  end
endmodule
