`include "pqcha_axi.svh"

/// ML-KEM and round-3 Kyber as a TaPaSCo PE. `core.toml` has its arguments.
///
/// Buffers start at multiples of the bus's width. The PE returns 0, -4 for an argument that it cannot
/// take, or -5 if the memory refused an access. Each operation has a status of its own, which is 0, or -2
/// for a refused key.
///
/// After each job and after a reset, the PE wipes its registers and memories. A start is taken at once even
/// then, and the wipe begins anew after that job.
///
/// Latency: from some hundreds to some thousands of cycles for one operation, depending on k and on the
/// parameters. Rate: the operations of a batch overlap.
module pqcha_mlkem_pe
  import pqcha_mlkem_pkg::*;
#(
    parameter int Butterflies  = 8,   // In each of the two NTTs: 2, 4, 8 or 16.
    parameter int KeccakUnits  = 3,   // 1 to 4.
    parameter int DataWidth    = 64,  // 32, 64, 128 or 256.
    parameter int ControlWidth = 32   // 32 or 64.
) (
    `PQCHA_CONTROL_PORTS(ControlWidth),
    `PQCHA_MASTER_PORTS(m_axi, DataWidth),
    output logic [10:0] busy  // For the profile. `core.toml` names its bits.
);
  localparam bit HasButterflies = Butterflies == 2 || Butterflies == 4 || Butterflies == 8 || Butterflies == 16;
  localparam bit HasKeccakUnits = KeccakUnits >= 1 && KeccakUnits <= 4;
  localparam bit HasDataWidth = DataWidth == 32 || DataWidth == 64 || DataWidth == 128 || DataWidth == 256;

  if (!(HasButterflies && HasKeccakUnits && HasDataWidth)) begin : gen_refusal
    $fatal(1, "Butterflies is 2, 4, 8 or 16; KeccakUnits 1 to 4; DataWidth 32, 64, 128 or 256");
  end

  localparam int ByteBits = $clog2(DataWidth / 8);

  // So many coefficients are sampled, decoded or encoded in a cycle. A chunk holds the bits of all of them.
  localparam int Lanes = Butterflies == 16 ? 8 : Butterflies == 2 ? 2 : 4;
  typedef logic [(Lanes == 8 ? 128 : 64)-1:0] chunk_t;

  `PQCHA_CONTROL_TYPES(ControlWidth)
  `PQCHA_MASTER_TYPES(DataWidth)
  `PQCHA_CONTROL_BUS
  `PQCHA_MASTER_BUS(m_axi)

  logic [4:0][63:0] arguments;
  logic [63:0] public_address, secret_address, key_address, data_address, mode;
  logic [3:0] op, k;
  pqcha_pe_pkg::batch_t batch;

  assign public_address = arguments[0];
  assign secret_address = arguments[1];
  assign key_address = arguments[2];
  assign data_address = arguments[3];
  assign mode = arguments[4];

  // From the lowest, the hexadecimal digits of `mode` are the operation, k, and 1 for round 3.
  assign op = mode[3:0];
  assign k = mode[7:4];

  job_t job_q;
  logic is_valid_q;

  always_ff @(posedge clk) begin
    job_q.op <= op_e'(op[1:0]);
    job_q.round3 <= mode[8];
    job_q.parameter_set <= k[1:0] - 2'd2;
    job_q.batch.count <= batch.count;
    job_q.batch.same_key <= batch.same_key && op[1:0] != Keygen;

    is_valid_q <= mode[63:9] == 0 && k inside {[2 : 4]} && op <= 4'(Decaps)
        && ByteBits'(public_address | secret_address | key_address | data_address) == 0;
  end

  logic [63:0] read_address, write_address;
  logic [10:0] read_bytes, write_bytes;
  logic [DataWidth-1:0] read_beat, write_beat;
  logic read_valid, read_ready, read_beat_valid, read_beat_ready;
  logic write_valid, write_ready, write_beat_valid, write_beat_ready;
  logic status_valid, status_ready, has_stored;
  pqcha_pe_pkg::status_e status;

  logic core_rst_n, start, running, wipe;
  logic unused_done, unused_writes_answered;

  pqcha_pe_shell #(
      .Arguments(5),
      .HasBatches(1),
      .ControlWidth(ControlWidth),
      .DataWidth(DataWidth),
      .LengthBits(11),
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
      .refuse_i(!is_valid_q),
      .finish_i(has_stored),
      .result_i(64'd0),
      .done_o(unused_done),
      .read_valid_i(read_valid),
      .read_ready_o(read_ready),
      .read_address_i(read_address),
      .read_bytes_i(read_bytes),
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

  // The deepest memory is a queue of the fetcher or of the matrix.
  localparam int MatrixWords = MatrixPolys * 256 / Butterflies;

  pqcha_wiper #(.Words(MatrixWords > FetchQueueWords ? MatrixWords : FetchQueueWords)) wiper (
      .clk_i(clk),
      .rst_ni(core_rst_n),
      .in_use_i(start || running),
      .wipe_o(wipe)
  );

  // `units_run_q` is the reset of all units. So between jobs the sponges are clear, and every queue is empty.
  // It and the wipe reach the whole core, and so each has a register to itself.
  // The arithmetic has the most RAMs, and gets a wipe of its own. That one begins a cycle later, which its
  // shallow RAMs allow, or a synthesis would merge the two registers.
  logic units_run_q, wipe_q, arithmetic_wipe_q;

  always_ff @(posedge clk) begin
    units_run_q <= running && core_rst_n;
    wipe_q <= wipe;
    arithmetic_wipe_q <= wipe && wipe_q;
  end

  chunk_t [2:0] fetched;
  chunk_t encoded;
  word_t hashed;
  logic [2:0] fetched_valid, fetched_ready;
  logic [1:0] hashed_push;
  logic encoded_has_room, encoded_push, hashed_has_room;
  logic compared, differs, key_checked, key_is_wrong;

  pqcha_mlkem_fetcher #(
      .DataWidth(DataWidth),
      .chunk_t(chunk_t)
  ) fetcher (
      .clk_i(clk),
      .rst_ni(units_run_q),
      .wipe_i(wipe_q),
      .job_i(job_q),
      .key_address_i(key_address),
      .data_address_i(data_address),
      .read_valid_o(read_valid),
      .read_ready_i(read_ready),
      .read_address_o(read_address),
      .read_bytes_o(read_bytes),
      .beat_valid_i(read_beat_valid),
      .beat_ready_o(read_beat_ready),
      .beat_i(read_beat),
      .valid_o(fetched_valid),
      .ready_i(fetched_ready),
      .chunks_o(fetched)
  );

  pqcha_mlkem_engine #(
      .Butterflies(Butterflies),
      .KeccakUnits(KeccakUnits),
      .Lanes(Lanes),
      .chunk_t(chunk_t)
  ) engine (
      .clk_i(clk),
      .rst_ni(units_run_q),
      .wipe_i(wipe_q),
      .arithmetic_wipe_i(arithmetic_wipe_q),
      .job_i(job_q),
      .busy_o(busy[8:0]),
      .fetched_valid_i(fetched_valid),
      .fetched_ready_o(fetched_ready),
      .fetched_i(fetched),
      .encoded_has_room_i(encoded_has_room),
      .encoded_push_o(encoded_push),
      .encoded_o(encoded),
      .compared_o(compared),
      .differs_o(differs),
      .hashed_has_room_i(hashed_has_room),
      .hashed_push_o(hashed_push),
      .hashed_o(hashed),
      .key_checked_o(key_checked),
      .key_is_wrong_o(key_is_wrong)
  );

  pqcha_mlkem_storer #(
      .DataWidth(DataWidth),
      .chunk_t(chunk_t)
  ) storer (
      .clk_i(clk),
      .rst_ni(units_run_q),
      .wipe_i(wipe_q),
      .job_i(job_q),
      .public_address_i(public_address),
      .secret_address_i(secret_address),
      .has_ended_o(has_stored),
      .encoded_has_room_o(encoded_has_room),
      .encoded_push_i(encoded_push),
      .encoded_i(encoded),
      .compared_i(compared),
      .differs_i(differs),
      .hashed_has_room_o(hashed_has_room),
      .hashed_push_i(hashed_push),
      .hashed_i(hashed),
      .key_checked_i(key_checked),
      .key_is_wrong_i(key_is_wrong),
      .write_valid_o(write_valid),
      .write_ready_i(write_ready),
      .write_address_o(write_address),
      .write_bytes_o(write_bytes),
      .beat_valid_o(write_beat_valid),
      .beat_ready_i(write_beat_ready),
      .beat_o(write_beat),
      .status_valid_o(status_valid),
      .status_ready_i(status_ready),
      .status_o(status)
  );

  logic has_read_q, has_written_q;

  always_ff @(posedge clk) begin
    has_read_q <= m_axi_read_rsp.r_valid && m_axi_read_req.r_ready;
    has_written_q <= m_axi_write_req.w_valid && m_axi_write_rsp.w_ready;
  end

  assign busy[9] = has_read_q;
  assign busy[10] = has_written_q;
endmodule
