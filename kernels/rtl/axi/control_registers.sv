/// TaPaSCo's control port on AXI4-Lite: start, interrupt, return value and arguments.
///
/// | 0x00         | Write bit 0 to start. Reads busy in bit 0, done in bit 1 and idle in bit 2
/// | 0x04, 0x08   | Global and per-source interrupt enable
/// | 0x0c         | Interrupt status; writing 1 clears it
/// | 0x10         | Return value, 64 bits
/// | 0x20 + 0x10n | Argument n, 64 bits. A write is ignored while the PE is busy
module control_registers #(
    parameter int Arguments = 1,
    parameter int DataWidth = 32  // 32 or 64
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                   awvalid_i,
    output logic                   awready_o,
    input  logic [           11:0] awaddr_i,
    input  logic                   wvalid_i,
    output logic                   wready_o,
    input  logic [  DataWidth-1:0] wdata_i,
    input  logic [DataWidth/8-1:0] wstrb_i,
    output logic                   bvalid_o,
    input  logic                   bready_i,
    input  logic                   arvalid_i,
    output logic                   arready_o,
    input  logic [           11:0] araddr_i,
    output logic                   rvalid_o,
    input  logic                   rready_i,
    output logic [  DataWidth-1:0] rdata_o,
    output logic                   interrupt_o,

    output logic                       start_o,      // high for one cycle
    output logic [Arguments-1:0][63:0] arguments_o,  // steady from start to done
    input  logic                       done_i,       // high for one cycle
    input  logic [         63:0]       result_i      // taken with done_i
);
  logic busy_q, done_q, global_enable_q, enable_q, status_q;
  logic [63:0] result_q;

  // The map is handled in words of 64 bits, of which a narrow port reaches one half.
  logic [8:0] write_word, read_word;
  logic [63:0] write_data, read_data;
  logic [7:0] strobes;
  logic writing_q;

  assign write_word = awaddr_i[11:3];
  assign read_word = araddr_i[11:3];
  assign write_data = {(64 / DataWidth) {wdata_i}};
  assign strobes = 8'(wstrb_i) << (DataWidth == 32 && awaddr_i[2] ? 4 : 0);

  // A write is taken in the cycle after its address and its data are both on offer. AXI allows no
  // combinational path from an input to an output.
  assign awready_o = writing_q;
  assign wready_o = writing_q;
  assign arready_o = !rvalid_o;
  assign interrupt_o = global_enable_q && status_q;

  always_comb begin
    case (read_word)
      0: read_data = {31'b0, global_enable_q, 29'b0, !busy_q, done_q, busy_q};
      1: read_data = {31'b0, status_q, 31'b0, enable_q};
      2: read_data = result_q;
      default: read_data = '0;
    endcase
    for (int n = 0; n < Arguments; n++) if (read_word == 9'(4 + 2 * n)) read_data = arguments_o[n];
  end

  always_ff @(posedge clk_i) begin
    start_o <= 1'b0;
    if (bready_i) bvalid_o <= 1'b0;
    writing_q <= awvalid_i && wvalid_i && !writing_q && !bvalid_o;
    if (writing_q) begin
      bvalid_o <= 1'b1;
      if (write_word == 0 && strobes[0] && write_data[0] && !busy_q) begin
        {start_o, busy_q, done_q} <= 3'b110;
      end
      if (write_word == 0 && strobes[4]) global_enable_q <= write_data[32];
      if (write_word == 1 && strobes[0]) enable_q <= write_data[0];
      if (write_word == 1 && strobes[4] && write_data[32]) status_q <= 1'b0;
      for (int n = 0; n < Arguments; n++) begin
        if (write_word == 9'(4 + 2 * n) && !busy_q) begin
          for (int b = 0; b < 8; b++) if (strobes[b]) arguments_o[n][8*b+:8] <= write_data[8*b+:8];
        end
      end
    end

    if (rready_i) rvalid_o <= 1'b0;
    if (arvalid_i && arready_o) begin
      rvalid_o <= 1'b1;
      rdata_o  <= DataWidth'(read_data >> (DataWidth == 32 && araddr_i[2] ? 32 : 0));
    end

    if (done_i) begin
      {busy_q, done_q} <= 2'b01;
      result_q <= result_i;
      if (enable_q) status_q <= 1'b1;
    end

    if (!rst_ni) begin
      {start_o, bvalid_o, rvalid_o, busy_q, done_q, global_enable_q, enable_q, status_q} <= '0;
      {arguments_o, result_q} <= '0;
      writing_q <= 1'b0;
    end
  end

  logic unused;
  assign unused = ^{awaddr_i[1:0], araddr_i[1:0]};
endmodule
