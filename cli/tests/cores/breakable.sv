/// Reads one burst of any shape from a + offset, and writes its beats to b + offset, in order.
///
/// With Fault "none" it is sound for up to 64 bytes. Each other value breaks it in one way.
module breakable #(
    parameter string Fault = "none",
    localparam int ControlWidth = 32,
    localparam int DataWidth = 32
) (
    `include "ports.svh"
);
  typedef enum logic [2:0] {Idle, Ask, Read, Tell, Write, Answer} state_e;
  state_e state_q;

  logic [63:0] a, b, beats, size, kind, offset;
  logic [31:0] words_q[32], cycles_q, mask_q;
  logic [4:0] beat_q;
  logic [1:0] lane;
  logic start, done, is_last, taking, wiggle_q;

  control_registers #(.Arguments(6)) control (
      `include "control.svh"
      .start_o(start), .arguments_o({offset, kind, size, beats, b, a}), .done_i(done), .result_i('0)
  );

  assign is_last = beat_q == 5'(beats - 1);
  assign mem_ar_valid_o = state_q == Ask && !(Fault == "withdrawn" && wiggle_q)
      && !(Fault == "polite" && !mem_ar_ready_i);
  assign mem_ar_addr_o = a + offset + (Fault == "overread" ? 4 : 0);
  assign {mem_ar_len_o, mem_aw_len_o} = {2{8'(beats - 1)}};
  assign {mem_ar_size_o, mem_aw_size_o, mem_ar_burst_o} = {size[2:0], size[2:0], kind[1:0]};
  assign mem_r_ready_o = state_q == Read && !(Fault == "deadlock" && beat_q == 2);
  assign taking = Fault == "hasty" && beat_q != 0 ? state_q == Read : mem_r_valid_i && mem_r_ready_o;

  assign mem_aw_valid_o = state_q == Tell && (Fault != "late" || cycles_q > 300);
  assign mem_aw_addr_o = (Fault == "input" ? a : b) + offset + (Fault == "overrun" ? 4 : 0);
  assign mem_w_valid_o = state_q == Write;
  assign mem_w_data_o = words_q[beat_q] ^ mask_q ^ 32'(Fault == "unsteady" && wiggle_q);
  assign mem_w_last_o = is_last && Fault != "no_last";
  assign lane = 2'(((offset >> size) + 64'(beat_q)) << size);
  assign mem_w_strb_o = 4'((1 << (1 << size)) - 1) << lane & (beat_q == 0 ? 4'hf << offset[1:0] : 4'hf);
  assign mem_b_ready_o = 1'b1;
  assign done = state_q == Answer && (mem_b_valid_i || Fault == "early") && Fault != "spinning"
      || Fault == "late" && state_q == Tell && cycles_q == 1;

  initial if (Fault == "parameter") $fatal(1, "this core takes no such parameter");

  always_ff @(posedge clk_i) begin
    wiggle_q <= Fault inside {"withdrawn", "unsteady"} && state_q != Idle && !wiggle_q;
    if (Fault == "spinning" || Fault == "late" && state_q == Tell) cycles_q <= cycles_q + 1;
    case (state_q)
      Idle: if (start) state_q <= Ask;
      Ask: if (mem_ar_valid_o && mem_ar_ready_i) state_q <= Read;
      Read:
      if (taking) begin
        if (Fault == "assertion") assert (!mem_r_last_i);
        words_q[beat_q] <= mem_r_data_i;
        beat_q <= is_last ? '0 : beat_q + 1;
        if (is_last) state_q <= Tell;
      end
      Tell: if (mem_aw_valid_o && mem_aw_ready_i) state_q <= Write;
      Write:
      if (mem_w_ready_i) begin
        beat_q <= is_last ? '0 : beat_q + 1;
        if (is_last) state_q <= Answer;
      end
      default: if (done) state_q <= Idle;
    endcase
    if (!rst_ni) begin
      state_q <= Idle;
      {beat_q, cycles_q} <= '0;
    end
    mask_q <= rst_ni || Fault == "unreset" ? mask_q : '0;
    if (Fault == "spinning" && cycles_q == '1) mask_q <= '1;
  end

  logic unused;
  assign unused = ^kind[63:2];
endmodule
