`include "pqcha_assert.svh"

/// TaPaSCo's control port on AXI4-Lite: start, interrupt, return value and arguments.
///
/// | 0x00         | Write bit 0 to start. A read gives busy in bit 0, done in bit 1 and idle in bit 2.
/// | 0x04, 0x08   | The global interrupt enable, and the enable of the one source.
/// | 0x0c         | The interrupt status. Writing 1 clears it.
/// | 0x10         | The return value, of 64 bits.
/// | 0x20 + 0x10n | Argument n, of 64 bits. A write is ignored while the PE is busy.
///
/// Latency: a read is answered after one cycle, and a write after two. Rate: a read every two cycles,
/// and a write every three.
module pqcha_control_registers #(
    parameter int  Arguments     = 1,
    parameter int  DataWidth     = 32,     // 32 or 64.
    parameter type control_req_t = logic,  // Both types are from PQCHA_CONTROL_TYPES(DataWidth).
    parameter type control_rsp_t = logic
) (
    input logic clk_i,
    input logic rst_ni,

    input  control_req_t req_i,
    output control_rsp_t rsp_o,
    output logic         interrupt_o,

    output logic                       start_o,      // High for one cycle.
    output logic [Arguments-1:0][63:0] arguments_o,  // Steady from the start to `done_i`.
    input  logic                       done_i,       // High for one cycle.
    input  logic [63:0]                result_i      // Taken with `done_i`.
);
  // The map is handled in words of 64 bits, of which a 32-bit port reaches one half at a time.
  localparam logic [8:0] ControlWord = 0;  // 0x00 and 0x04.
  localparam logic [8:0] InterruptWord = 1;  // 0x08 and 0x0c.
  localparam logic [8:0] ResultWord = 2;

  function automatic logic [8:0] argument_word(int n);
    return 9'(4 + 2 * n);
  endfunction

  logic busy_q, done_q;
  logic global_enable_q, interrupt_enable_q, interrupt_status_q;
  logic [63:0] result_q;

  logic [8:0] write_word, read_word;
  logic [63:0] write_data, read_data;
  logic [7:0] strobes;
  logic writes_upper_half, reads_upper_half;
  logic is_writing_q, b_valid_q, r_valid_q;
  logic [DataWidth-1:0] r_data_q;

  logic unused;
  assign unused = ^{req_i.aw_addr[1:0], req_i.ar_addr[1:0]};

  assign write_word = req_i.aw_addr[11:3];
  assign writes_upper_half = DataWidth == 32 && req_i.aw_addr[2];
  assign write_data = {(64 / DataWidth) {req_i.w_data}};
  assign strobes = 8'(req_i.w_strb) << (writes_upper_half ? 4 : 0);
  assign read_word = req_i.ar_addr[11:3];
  assign reads_upper_half = DataWidth == 32 && req_i.ar_addr[2];

  assign interrupt_o = global_enable_q && interrupt_status_q;
  assign rsp_o = '{
      aw_ready: is_writing_q,
      w_ready: is_writing_q,
      b_valid: b_valid_q,
      b_resp: pqcha_axi_pkg::RespOkay,
      ar_ready: !r_valid_q,
      r_valid: r_valid_q,
      r_data: r_data_q,
      r_resp: pqcha_axi_pkg::RespOkay
  };

  always_comb begin
    case (read_word)
      ControlWord:   read_data = {31'b0, global_enable_q, 29'b0, !busy_q, done_q, busy_q};
      InterruptWord: read_data = {31'b0, interrupt_status_q, 31'b0, interrupt_enable_q};
      ResultWord:    read_data = result_q;
      default:       read_data = '0;
    endcase
    for (int n = 0; n < Arguments; n++) begin
      if (read_word == argument_word(n)) read_data = arguments_o[n];
    end
  end

  // The handshakes. AXI allows no combinational path from an input to an output, so a write is taken in
  // the cycle after its address and its data are both valid.
  always_ff @(posedge clk_i) begin
    is_writing_q <= req_i.aw_valid && req_i.w_valid && !is_writing_q && !b_valid_q;
    if (req_i.b_ready) b_valid_q <= 1'b0;
    if (is_writing_q) b_valid_q <= 1'b1;

    if (req_i.r_ready) r_valid_q <= 1'b0;
    if (req_i.ar_valid && !r_valid_q) begin
      r_valid_q <= 1'b1;
      r_data_q <= DataWidth'(read_data >> (reads_upper_half ? 32 : 0));
    end

    if (!rst_ni) begin
      is_writing_q <= 1'b0;
      b_valid_q <= 1'b0;
      r_valid_q <= 1'b0;
    end
  end

  // The registers.
  always_ff @(posedge clk_i) begin
    start_o <= 1'b0;
    if (is_writing_q && write_word == ControlWord) begin
      if (strobes[0] && write_data[0] && !busy_q) begin
        start_o <= 1'b1;
        busy_q <= 1'b1;
        done_q <= 1'b0;
      end
      if (strobes[4]) global_enable_q <= write_data[32];
    end
    if (is_writing_q && write_word == InterruptWord) begin
      if (strobes[0]) interrupt_enable_q <= write_data[0];
      if (strobes[4] && write_data[32]) interrupt_status_q <= 1'b0;
    end
    for (int n = 0; n < Arguments; n++) begin
      if (is_writing_q && write_word == argument_word(n) && !busy_q) begin
        for (int b = 0; b < 8; b++) begin
          if (strobes[b]) arguments_o[n][8*b+:8] <= write_data[8*b+:8];
        end
      end
    end

    if (done_i) begin
      busy_q <= 1'b0;
      done_q <= 1'b1;
      result_q <= result_i;
      if (interrupt_enable_q) interrupt_status_q <= 1'b1;
    end

    if (!rst_ni) begin
      start_o <= 1'b0;
      busy_q <= 1'b0;
      done_q <= 1'b0;
      global_enable_q <= 1'b0;
      interrupt_enable_q <= 1'b0;
      interrupt_status_q <= 1'b0;
      arguments_o <= '0;
      result_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(aw, req_i.aw_valid, rsp_o.aw_ready, req_i.aw_addr)
  `PQCHA_ASSERT_HANDSHAKE(w, req_i.w_valid, rsp_o.w_ready, {req_i.w_data, req_i.w_strb})
  `PQCHA_ASSERT_HANDSHAKE(b, rsp_o.b_valid, req_i.b_ready, rsp_o.b_resp)
  `PQCHA_ASSERT_HANDSHAKE(ar, req_i.ar_valid, rsp_o.ar_ready, req_i.ar_addr)
  `PQCHA_ASSERT_HANDSHAKE(r, rsp_o.r_valid, req_i.r_ready, rsp_o.r_data)
  `PQCHA_ASSERT(only_a_started_job_ends, done_i |-> busy_q)
endmodule
