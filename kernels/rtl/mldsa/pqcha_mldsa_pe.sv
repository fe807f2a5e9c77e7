`include "pqcha_axi.svh"

/// ML-DSA and Dilithium 3.1 as a TaPaSCo PE. `core.toml` has its arguments.
///
/// Buffers start at multiples of the bus's width. The PE returns 0, -4 for an argument that it cannot take, or -5 if
/// the memory refused an access. Each operation has a status of its own: 0, -1 for a refused signature, -2 for a
/// refused key, -3 if no attempt was accepted, or -5 from the first refused read on. Only one with 0 writes its
/// output, and one with -5 that had already begun to.
///
/// After each job and after a reset, the PE wipes its registers and memories. A start is taken at once even
/// then, and the wipe begins anew after that job.
///
/// Latency: some thousands of cycles for one operation, and ten times that with one lane. Rate: the operations of a
/// batch overlap if they share a key.
module pqcha_mldsa_pe
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes          = 4,    // The coefficients that move in a cycle: 1, 2 or 4.
    parameter int MatrixSamplers = 4,    // 1 to 4, and with one lane 1 or 2.
    parameter int Attempts       = 4,    // In flight: 1 to 4.
    parameter int DataWidth      = 128,  // 64 or 128, and with four lanes 128.
    parameter int ControlWidth   = 32    // 32 or 64.
) (
    `PQCHA_CONTROL_PORTS(ControlWidth),
    `PQCHA_MASTER_PORTS(m_axi, DataWidth),
    output logic [11:0] busy  // For the profile. `core.toml` names its bits.
);
  if (!(Lanes == 1 || Lanes == 2 || Lanes == 4) || Attempts < 1 || Attempts > 4) begin : gen_refusal
    $fatal(1, "Lanes is 1, 2 or 4, and Attempts 1 to 4");
  end else if (MatrixSamplers < 1 || MatrixSamplers > (Lanes == 1 ? 2 : 4)) begin : gen_sampler_refusal
    $fatal(1, "MatrixSamplers is 1 to 4, and at most 2 if Lanes is 1");
  end else if (DataWidth != 128 && (DataWidth != 64 || Lanes == 4)) begin : gen_width_refusal
    $fatal(1, "DataWidth is 64 or 128, and 128 if Lanes is 4");
  end

  `PQCHA_CONTROL_TYPES(ControlWidth)
  `PQCHA_MASTER_TYPES(DataWidth)
  `PQCHA_CONTROL_BUS
  `PQCHA_MASTER_BUS(m_axi)

  logic [Buffers+3:0][63:0] arguments;
  pqcha_pe_pkg::batch_t batch;
  job_t job;
  logic [15:0] keys;
  logic is_valid;

  pqcha_mldsa_job #(.DataWidth(DataWidth)) job_decoder (
      .clk_i(clk),
      .addresses_i(arguments[Buffers-1:0]),
      .data_bytes_i(arguments[Buffers]),
      .prefix_bytes_i(arguments[Buffers+1]),
      .mode_i(arguments[Buffers+2]),
      .operation_i(arguments[Buffers+3]),
      .batch_i(batch),
      .job_o(job),
      .keys_o(keys),
      .is_valid_o(is_valid)
  );

  logic [63:0] read_address, write_address;
  logic [8:0] read_bytes;
  logic [9:0] write_bytes;
  logic [DataWidth-1:0] read_beat, write_beat;
  logic read_valid, read_ready, read_beat_valid, read_beat_ready;
  logic write_valid, write_ready, write_beat_valid, write_beat_ready;
  logic status_valid, status_ready;
  pqcha_pe_pkg::status_e status;

  logic core_rst_n, start, running, wipe, has_finished_q;
  logic unused_done, unused_writes_answered;

  pqcha_pe_shell #(
      .Arguments(Buffers + 4),
      .HasBatches(1),
      .ControlWidth(ControlWidth),
      .DataWidth(DataWidth),
      .LengthBits(10),
      .control_req_t(control_req_t),
      .control_rsp_t(control_rsp_t),
      .read_rsp_t(read_rsp_t),
      .write_req_t(write_req_t)
  ) shell (
      .clk_i(clk),
      .rst_ni(rst_n),
      .interrupt_o(irq),
      .control_req_i(control_req),
      .control_rsp_o(control_rsp),
      .read_req_o(m_axi_read_req),
      .read_rsp_i(m_axi_read_rsp),
      .write_req_o(m_axi_write_req),
      .write_rsp_i(m_axi_write_rsp),
      .rst_no(core_rst_n),
      .arguments_o(arguments),
      .batch_o(batch),
      .start_o(start),
      .running_o(running),
      .refuse_i(!is_valid),
      .finish_i(has_finished_q),
      .result_i(64'd0),
      .done_o(unused_done),
      .read_valid_i(read_valid),
      .read_ready_o(read_ready),
      .read_address_i(read_address),
      .read_bytes_i(10'(read_bytes)),
      .read_word_valid_o(read_beat_valid),
      .read_word_ready_i(read_beat_ready),
      .read_word_o(read_beat),
      .write_valid_i(write_valid),
      .write_ready_o(write_ready),
      .write_address_i(write_address),
      .write_bytes_i(write_bytes),
      .write_word_valid_i(write_beat_valid),
      .write_word_ready_o(write_beat_ready),
      .write_word_i(write_beat),
      .writes_answered_o(unused_writes_answered),
      .status_valid_i(status_valid),
      .status_ready_o(status_ready),
      .status_i(status)
  );

  // No memory has banks of more words than this.
  pqcha_wiper #(.Words(2048)) wiper (
      .clk_i(clk),
      .rst_ni(core_rst_n),
      .in_use_i(start || running),
      .wipe_o(wipe)
  );

  // The units run once for each key, and are reset for two cycles between. That ends all attempts that were begun in
  // vain. The reset and the wipe reach the whole core, and so each has a register to itself.
  logic [15:0] keys_left_q;
  logic [1:0] ends_key_q;
  logic units_run_q, wipe_q, has_read_error_q, has_read_all, has_closed_all, ends_key;

  assign ends_key = units_run_q && has_read_all && has_closed_all && ends_key_q == 0;

  always_ff @(posedge clk) begin
    units_run_q <= running && core_rst_n && ends_key_q == 0 && !has_finished_q;
    wipe_q <= wipe;
    ends_key_q <= {ends_key_q[0], ends_key};
    if (ends_key) begin
      keys_left_q <= keys_left_q - 1;
      has_finished_q <= keys_left_q == 1;
    end
    if (read_beat_valid && m_axi_read_rsp.r_resp != pqcha_axi_pkg::RespOkay) has_read_error_q <= 1'b1;

    if (!running) begin
      keys_left_q <= keys;
      ends_key_q <= '0;
      has_finished_q <= 1'b0;
      has_read_error_q <= 1'b0;
    end
  end

  logic [Buffers-1:0][63:0] addresses;
  logic moves_on;

  pqcha_mldsa_cursor cursor (
      .clk_i(clk),
      .job_i(job),
      .rewinds_i(!running),
      .first_i(arguments[Buffers-1:0]),
      .moves_on_i(moves_on && units_run_q),
      .addresses_o(addresses)
  );

  count_t opened, closed;
  piece_t copy;
  sinks_t has_room, pushes;
  bytes_t [DataWidth/64-1:0] fetched_bytes;
  logic [DataWidth-1:0] fetched_beat;
  word_t fetched_word;
  logic opens, copy_valid, copy_ready, ends_chunk, word_valid, word_ready, is_tail;

  assign has_room.hasher = 1'b1;

  pqcha_mldsa_inputs #(.DataWidth(DataWidth)) inputs (
      .clk_i(clk),
      .rst_ni(units_run_q),
      .wipe_i(wipe_q),
      .job_i(job),
      .has_ended_o(has_read_all),
      .addresses_i(addresses),
      .moves_on_o(moves_on),
      .closed_i(closed),
      .opened_o(opened),
      .opens_o(opens),
      .copy_valid_i(copy_valid),
      .copy_ready_o(copy_ready),
      .copy_i(copy),
      .read_valid_o(read_valid),
      .read_ready_i(read_ready),
      .read_address_o(read_address),
      .read_bytes_o(read_bytes),
      .beat_valid_i(read_beat_valid),
      .beat_ready_o(read_beat_ready),
      .beat_i(read_beat),
      .has_room_i(has_room),
      .pushes_o(pushes),
      .ends_chunk_o(ends_chunk),
      .beat_o(fetched_beat),
      .bytes_o(fetched_bytes),
      .word_valid_o(word_valid),
      .word_ready_i(word_ready),
      .word_o(fetched_word),
      .is_tail_o(is_tail)
  );

  order_e order;
  slot_t order_operation;
  word_t hashed;
  logic [DataWidth-1:0] secrets;
  logic [32*Lanes-1:0] packed_word;
  logic [Lanes-1:0] hints;
  logic has_order, order_done, discard, hashed_push, secrets_push, packed_push, hints_valid, has_too_many_hints;

  pqcha_mldsa_engine #(
      .Lanes(Lanes),
      .MatrixSamplers(MatrixSamplers),
      .Attempts(Attempts),
      .DataWidth(DataWidth)
  ) engine (
      .clk_i(clk),
      .rst_ni(units_run_q),
      .wipe_i(wipe_q),
      .job_i(job),
      .has_read_all_i(has_read_all),
      .has_read_error_i(has_read_error_q),
      .busy_o(busy[9:0]),
      .opened_i(opened),
      .closed_o(closed),
      .has_ended_o(has_closed_all),
      .fetched_valid_i(word_valid),
      .fetched_ready_o(word_ready),
      .fetched_i(fetched_word),
      .fetched_is_tail_i(is_tail),
      .vector_has_room_o(has_room.vector),
      .key_has_room_o(has_room.key),
      .hints_have_room_o(has_room.hints),
      .pushes_i(pushes),
      .ends_chunk_i(ends_chunk),
      .beat_i(fetched_beat),
      .has_order_o(has_order),
      .order_o(order),
      .order_operation_o(order_operation),
      .status_o(status),
      .order_done_i(order_done),
      .discard_i(discard),
      .hashed_push_o(hashed_push),
      .hashed_o(hashed),
      .secrets_push_o(secrets_push),
      .secrets_o(secrets),
      .packed_push_o(packed_push),
      .packed_o(packed_word),
      .hints_valid_o(hints_valid),
      .hints_o(hints),
      .has_too_many_hints_i(has_too_many_hints)
  );

  pqcha_mldsa_storer #(
      .Lanes(Lanes),
      .DataWidth(DataWidth)
  ) storer (
      .clk_i(clk),
      .rst_ni(units_run_q),
      .wipe_i(wipe_q),
      .job_i(job),
      .opens_i(opens),
      .opened_slot_i(slot_t'(opened)),
      .addresses_i(addresses),
      .has_order_i(has_order),
      .order_i(order),
      .operation_i(order_operation),
      .order_done_o(order_done),
      .discards_o(discard),
      .hashed_push_i(hashed_push),
      .hashed_i(hashed),
      .secrets_push_i(secrets_push),
      .secrets_i(secrets),
      .packed_push_i(packed_push),
      .packed_i(packed_word),
      .hints_valid_i(hints_valid),
      .hints_i(hints),
      .has_too_many_hints_o(has_too_many_hints),
      .message_has_room_o(has_room.copy),
      .message_push_i(pushes.copy),
      .message_i(fetched_bytes),
      .copy_valid_o(copy_valid),
      .copy_ready_i(copy_ready),
      .copy_o(copy),
      .write_valid_o(write_valid),
      .write_ready_i(write_ready),
      .write_address_o(write_address),
      .write_bytes_o(write_bytes),
      .beat_valid_o(write_beat_valid),
      .beat_ready_i(write_beat_ready),
      .beat_o(write_beat),
      .status_valid_o(status_valid),
      .status_ready_i(status_ready)
  );

  logic has_read_q, has_written_q;

  always_ff @(posedge clk) begin
    has_read_q <= m_axi_read_rsp.r_valid && m_axi_read_req.r_ready;
    has_written_q <= m_axi_write_req.w_valid && m_axi_write_rsp.w_ready;
  end

  assign busy[10] = has_read_q;
  assign busy[11] = has_written_q;
endmodule
