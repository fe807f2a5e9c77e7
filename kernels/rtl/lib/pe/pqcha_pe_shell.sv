`include "pqcha_assert.svh"

/// All that makes a TaPaSCo PE of a core: the reset, the control registers, one AXI4 master, the return
/// value, and the arguments and statuses of a batch.
///
/// A job begins when the host writes the start bit. It ends once the core raises `finish_i` or
/// `refuse_i` and the memory has answered every access. It returns `result_i`, -4 if it was refused,
/// or -5 if the memory refused an access. Between jobs the master is held in reset.
///
/// With HasBatches, the three registers after the core's own arguments hold the number of operations
/// (1 to 65,535), the address of their statuses, and whether they share a key (0 or 1). The shell refuses
/// other values, and the core gives one status for each operation. Without it, a job is one operation.
///
/// Latency: `start_o` comes one cycle after the write of the start bit, and the interrupt one cycle after
/// `done_o`. Rate: one job at a time, and one word a cycle in each direction.
module pqcha_pe_shell
  import pqcha_pe_pkg::*;
#(
    parameter int  Arguments     = 1,      // The core's own, from 0x20 on.
    parameter bit  HasBatches    = 0,
    parameter int  ControlWidth  = 32,     // 32 or 64.
    parameter int  DataWidth     = 64,     // With batches, 32 or more.
    parameter int  LengthBits    = 32,     // The bits of a transfer's length in bytes.
    parameter type control_req_t = logic,  // These two are from PQCHA_CONTROL_TYPES(ControlWidth).
    parameter type control_rsp_t = logic,
    parameter type read_rsp_t    = logic,  // These two are from PQCHA_MASTER_TYPES(DataWidth).
    parameter type write_req_t   = logic
) (
    // The pins of the PE.
    input  logic                      clk_i,
    input  logic                      rst_ni,
    output logic                      interrupt_o,
    input  control_req_t              control_req_i,
    output control_rsp_t              control_rsp_o,
    output pqcha_axi_pkg::read_req_t  read_req_o,
    input  read_rsp_t                 read_rsp_i,
    output write_req_t                write_req_o,
    input  pqcha_axi_pkg::write_rsp_t write_rsp_i,

    // The reset for the core, one cycle behind the pin.
    output logic rst_no,

    // The job. Its arguments are steady from two cycles before the start until it is done.
    output logic [Arguments-1:0][63:0] arguments_o,
    output batch_t                     batch_o,
    output logic                       start_o,      // High for one cycle, unless the job is refused at once.
    output logic                       running_o,    // High from the cycle after `start_o` to that of `done_o`.
    input  logic                       refuse_i,     // The job is invalid. Held until `done_o`.
    input  logic                       finish_i,     // The last write has been requested. Held until `done_o`.
    input  logic [63:0]                result_i,     // The return value of a job that has finished.
    output logic                       done_o,       // High for one cycle.

    // Reads from memory, as in pqcha_burst_reader.
    input  logic                  read_valid_i,
    output logic                  read_ready_o,
    input  logic [63:0]           read_address_i,
    input  logic [LengthBits-1:0] read_bytes_i,
    output logic                  read_word_valid_o,
    input  logic                  read_word_ready_i,
    output logic [DataWidth-1:0]  read_word_o,

    // Writes to memory, as in pqcha_burst_writer.
    input  logic                  write_valid_i,
    output logic                  write_ready_o,
    input  logic [63:0]           write_address_i,
    input  logic [LengthBits-1:0] write_bytes_i,
    input  logic                  write_word_valid_i,
    output logic                  write_word_ready_o,
    input  logic [DataWidth-1:0]  write_word_i,
    output logic                  writes_answered_o,

    // The status of each operation of a batch, in order. A status may be valid only between two writes.
    input  logic    status_valid_i,
    output logic    status_ready_o,
    input  status_e status_i
);
  localparam int Registers = Arguments + (HasBatches ? 3 : 0);

  // One reset net feeds all PEs of a design, and is slow. So it reaches nothing here but this register.
  always_ff @(posedge clk_i) rst_no <= rst_ni;

  logic [Registers-1:0][63:0] registers;
  logic host_starts, is_active, is_batch_valid, is_refused, has_bus_error_q;
  logic master_rst_n, reader_is_idle, read_error, write_error;
  logic [63:0] result;

  pqcha_control_registers #(
      .Arguments(Registers),
      .DataWidth(ControlWidth),
      .control_req_t(control_req_t),
      .control_rsp_t(control_rsp_t)
  ) control (
      .clk_i,
      .rst_ni(rst_no),
      .req_i(control_req_i),
      .rsp_o(control_rsp_o),
      .interrupt_o,
      .start_o(host_starts),
      .arguments_o(registers),
      .done_i(done_o),
      .result_i(result)
  );

  assign arguments_o = registers[Arguments-1:0];
  assign is_active = host_starts || running_o;
  assign is_refused = refuse_i || !is_batch_valid;
  assign start_o = host_starts && !is_refused;
  assign done_o = ((is_active && is_refused) || (running_o && finish_i)) && reader_is_idle && writes_answered_o;
  assign result = is_refused ? 64'(StatusBadArgument) : has_bus_error_q ? 64'(StatusBusError) : result_i;
  assign master_rst_n = rst_no && is_active;

  always_ff @(posedge clk_i) begin
    if (start_o) running_o <= 1'b1;
    if (read_error || write_error) has_bus_error_q <= 1'b1;

    if (!rst_no || done_o) begin
      running_o <= 1'b0;
      has_bus_error_q <= 1'b0;
    end
  end

  pqcha_burst_reader #(
      .DataWidth(DataWidth),
      .LengthBits(LengthBits),
      .read_rsp_t(read_rsp_t)
  ) reader (
      .clk_i,
      .rst_ni(master_rst_n),
      .transfer_valid_i(read_valid_i),
      .transfer_ready_o(read_ready_o),
      .address_i(read_address_i),
      .bytes_i(read_bytes_i),
      .word_valid_o(read_word_valid_o),
      .word_ready_i(read_word_ready_i),
      .word_o(read_word_o),
      .idle_o(reader_is_idle),
      .error_o(read_error),
      .req_o(read_req_o),
      .rsp_i(read_rsp_i)
  );

  // The core's writes and the statuses take turns at the writer.
  logic status_requests, status_has_word;
  logic [63:0] status_address;
  logic [LengthBits-1:0] status_bytes;
  logic [DataWidth-1:0] status_word;

  pqcha_burst_writer #(
      .DataWidth(DataWidth),
      .LengthBits(LengthBits),
      .write_req_t(write_req_t)
  ) writer (
      .clk_i,
      .rst_ni(master_rst_n),
      .transfer_valid_i(write_valid_i || status_requests),
      .transfer_ready_o(write_ready_o),
      .address_i(status_requests ? status_address : write_address_i),
      .bytes_i(status_requests ? status_bytes : write_bytes_i),
      .word_valid_i(write_word_valid_i || status_has_word),
      .word_ready_o(write_word_ready_o),
      .word_i(status_has_word ? status_word : write_word_i),
      .idle_o(writes_answered_o),
      .error_o(write_error),
      .req_o(write_req_o),
      .rsp_i(write_rsp_i)
  );

  if (HasBatches) begin : gen_batches
    logic [63:0] count, statuses, same_key;

    assign count = registers[Arguments];
    assign statuses = registers[Arguments+1];
    assign same_key = registers[Arguments+2];
    assign batch_o = '{same_key: same_key[0], count: count[15:0]};

    always_ff @(posedge clk_i) begin
      is_batch_valid <= count[63:16] == 0 && count[15:0] != 0 && same_key[63:1] == 0
          && statuses[$clog2(DataWidth/8)-1:0] == 0;
    end

    pqcha_status_writer #(
        .DataWidth(DataWidth),
        .LengthBits(LengthBits)
    ) status_writer (
        .clk_i,
        .rst_ni(running_o),
        .array_i(statuses),
        .valid_i(status_valid_i),
        .ready_o(status_ready_o),
        .status_i,
        .transfer_valid_o(status_requests),
        .transfer_ready_i(write_ready_o),
        .address_o(status_address),
        .bytes_o(status_bytes),
        .word_valid_o(status_has_word),
        .word_ready_i(write_word_ready_o),
        .word_o(status_word)
    );
  end else begin : gen_single_operation
    logic unused;

    assign unused = ^{status_valid_i, status_i};
    assign batch_o = '{same_key: 1'b0, count: 16'd1};
    assign is_batch_valid = 1'b1;
    assign status_ready_o = 1'b0;
    assign status_requests = 1'b0;
    assign status_address = '0;
    assign status_bytes = '0;
    assign status_has_word = 1'b0;
    assign status_word = '0;
  end

`ifdef PQCHA_ASSERTING
  logic [15:0] statuses_given_q;
  always_ff @(posedge clk_i) begin
    if (status_valid_i && status_ready_o) statuses_given_q <= statuses_given_q + 1;
    if (!running_o) statuses_given_q <= '0;
  end
`endif

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_no)
  `PQCHA_ASSERT(transfers_belong_to_a_job, read_valid_i || write_valid_i || status_valid_i |-> start_o || running_o)
  `PQCHA_ASSERT(status_stands_between_writes, status_valid_i |-> HasBatches && !write_valid_i && !write_word_valid_i)
  `PQCHA_ASSERT(each_operation_has_a_status, HasBatches && done_o && !is_refused |-> statuses_given_q == batch_o.count)
  `PQCHA_ASSERT_HANDSHAKE(ending, running_o && (finish_i || refuse_i), done_o, refuse_i)
endmodule
