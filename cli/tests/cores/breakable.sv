`include "pqcha_axi.svh"

/// Reads one burst of any shape from a + offset, and writes its beats to b + offset, in order.
///
/// With Fault "none" it is sound for up to 64 bytes. Each other value breaks it in one way.
///
/// Latency: the read ends before the write begins. Rate: one beat a cycle.
module breakable #(
    parameter  string Fault        = "none",
    localparam int    ControlWidth = 32,
    localparam int    DataWidth    = 32
) (
    `include "ports.svh"
);
  localparam int Arguments = 6;
  `include "control.svh"

  typedef enum logic [2:0] {
    Idle,
    ReadAddress,
    ReadData,
    WriteAddress,
    WriteData,
    WriteResponse
  } state_e;

  state_e state_q;
  logic [63:0] a, b, beats, size, kind, offset;
  logic [31:0] words_q[32];
  logic [31:0] cycles_q;
  logic [31:0] mask_q;  // It is xored into the data, and is zero after the reset.
  logic [4:0] beat_q;
  logic [1:0] byte_lane;
  logic is_last_beat, takes_beat, toggle_q;

  logic unused;
  assign unused = ^kind[63:2];

  assign a = arguments[0];
  assign b = arguments[1];
  assign beats = arguments[2];
  assign size = arguments[3];
  assign kind = arguments[4];
  assign offset = arguments[5];
  assign is_last_beat = beat_q == 5'(beats - 1);

  assign mem_ar_valid_o = state_q == ReadAddress && !(Fault == "withdrawn" && toggle_q)
      && !(Fault == "polite" && !mem_ar_ready_i);
  assign mem_ar_addr_o = a + offset + (Fault == "overread" ? 4 : 0);
  assign mem_ar_len_o = 8'(beats - 1);
  assign mem_ar_size_o = size[2:0];
  assign mem_ar_burst_o = kind[1:0];
  assign mem_r_ready_o = state_q == ReadData && !(Fault == "deadlock" && beat_q == 2);
  assign takes_beat = Fault == "hasty" && beat_q != 0 ? state_q == ReadData : mem_r_valid_i && mem_r_ready_o;

  assign mem_aw_valid_o = state_q == WriteAddress && (Fault != "late" || cycles_q > 300);
  assign mem_aw_addr_o = (Fault == "input" ? a : b) + offset + (Fault == "overrun" ? 4 : 0);
  assign mem_aw_len_o = 8'(beats - 1);
  assign mem_aw_size_o = size[2:0];
  assign mem_w_valid_o = state_q == WriteData;
  assign mem_w_data_o = words_q[beat_q] ^ mask_q ^ 32'(Fault == "unsteady" && toggle_q);
  assign mem_w_last_o = is_last_beat && Fault != "no_last";
  assign byte_lane = 2'(((offset >> size) + 64'(beat_q)) << size);
  assign mem_w_strb_o = 4'((1 << (1 << size)) - 1) << byte_lane & (beat_q == 0 ? 4'hf << offset[1:0] : 4'hf);
  assign mem_b_ready_o = 1'b1;

  assign done = (state_q == WriteResponse && (mem_b_valid_i || Fault == "early") && Fault != "spinning")
      || (Fault == "late" && state_q == WriteAddress && cycles_q == 1);
  assign result = '0;

  initial if (Fault == "parameter") $fatal(1, "this core takes no such parameter");

  always_ff @(posedge clk_i) begin
    toggle_q <= Fault inside {"withdrawn", "unsteady"} && state_q != Idle && !toggle_q;
    if (Fault == "spinning" || (Fault == "late" && state_q == WriteAddress)) cycles_q <= cycles_q + 1;

    case (state_q)
      Idle: if (start) state_q <= ReadAddress;
      ReadAddress: if (mem_ar_valid_o && mem_ar_ready_i) state_q <= ReadData;
      ReadData: begin
        if (takes_beat) begin
          if (Fault == "assertion") assert (!mem_r_last_i);
          words_q[beat_q] <= mem_r_data_i;
          beat_q <= is_last_beat ? '0 : beat_q + 1;
          if (is_last_beat) state_q <= WriteAddress;
        end
      end
      WriteAddress: if (mem_aw_valid_o && mem_aw_ready_i) state_q <= WriteData;
      WriteData: begin
        if (mem_w_ready_i) begin
          beat_q <= is_last_beat ? '0 : beat_q + 1;
          if (is_last_beat) state_q <= WriteResponse;
        end
      end
      default: if (done) state_q <= Idle;
    endcase

    if (!rst_ni) begin
      state_q <= Idle;
      beat_q <= '0;
      cycles_q <= '0;
    end
    mask_q <= rst_ni || Fault == "unreset" ? mask_q : '0;
    // This use of the counter keeps Verilator from removing it.
    if (Fault == "spinning" && cycles_q == '1) mask_q <= '1;
  end
endmodule
