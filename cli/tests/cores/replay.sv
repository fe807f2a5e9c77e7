`include "pqcha_axi.svh"

/// Stands for a batch of ML-KEM-512 encapsulations that all have the same inputs. Its ROM holds their
/// coins, shared secret and ciphertext. It spoils the answer of an item whose coins are others.
///
/// Latency: one word is under way at a time.
module replay #(
    parameter  int CtStride     = 768,
    parameter  int SsStride     = 64,
    parameter  int CoinsStride  = 64,
    localparam int ControlWidth = 32,
    localparam int DataWidth    = 32
) (
    `include "ports.svh"
);
  localparam int Arguments = 5;
  `include "control.svh"

  // The index in the ROM of the first word of each value, and of the last word of all.
  localparam logic [7:0] Ss = 8, Ct = 16, Last = 207;

  typedef enum logic [2:0] {
    Idle,
    ReadAddress,
    ReadData,
    WriteAddress,
    WriteData,
    WriteResponse
  } state_e;

  logic [31:0] rom[208];
  initial $readmemh("replay.hex", rom);

  state_e state_q;
  logic [63:0] ct, ss, coins, count, item_q;
  logic [7:0] word_q;
  logic is_spoilt_q, ends_item;

  logic unused;
  assign unused = ^{arguments[2], mem_r_last_i};

  assign ct = arguments[0] + item_q * 64'(CtStride);
  assign ss = arguments[1] + item_q * 64'(SsStride);
  assign coins = arguments[3] + item_q * 64'(CoinsStride);
  assign count = arguments[4];

  assign mem_ar_valid_o = state_q == ReadAddress;
  assign mem_ar_addr_o = coins + 4 * 64'(word_q);
  assign mem_ar_len_o = 0;
  assign mem_ar_size_o = 2;
  assign mem_ar_burst_o = 1;
  assign mem_r_ready_o = 1'b1;

  assign mem_aw_valid_o = state_q == WriteAddress;
  assign mem_aw_addr_o = word_q < Ct ? ss + 4 * 64'(8'(word_q - Ss)) : ct + 4 * 64'(8'(word_q - Ct));
  assign mem_aw_len_o = 0;
  assign mem_aw_size_o = 2;
  assign mem_w_valid_o = state_q == WriteData;
  assign mem_w_data_o = rom[word_q] ^ 32'(is_spoilt_q);
  assign mem_w_last_o = 1'b1;
  assign mem_w_strb_o = '1;
  assign mem_b_ready_o = 1'b1;

  assign ends_item = state_q == WriteResponse && mem_b_valid_i && word_q == Last;
  assign done = ends_item && item_q + 1 == count;
  assign result = '0;

  always_ff @(posedge clk_i) begin
    case (state_q)
      Idle: if (start) state_q <= ReadAddress;
      ReadAddress: if (mem_ar_ready_i) state_q <= ReadData;
      ReadData: begin
        if (mem_r_valid_i) begin
          if (mem_r_data_i != rom[word_q]) is_spoilt_q <= 1'b1;
          word_q <= word_q + 1;
          state_q <= word_q + 1 == Ss ? WriteAddress : ReadAddress;
        end
      end
      WriteAddress: if (mem_aw_ready_i) state_q <= WriteData;
      WriteData: if (mem_w_ready_i) state_q <= WriteResponse;
      default: begin
        if (mem_b_valid_i) begin
          word_q <= word_q + 1;
          state_q <= WriteAddress;
        end
      end
    endcase

    if (ends_item) begin
      state_q <= ReadAddress;
      item_q <= item_q + 1;
      word_q <= '0;
      is_spoilt_q <= 1'b0;
    end
    if (done || !rst_ni) begin
      state_q <= Idle;
      item_q <= '0;
      word_q <= '0;
      is_spoilt_q <= 1'b0;
    end
  end
endmodule
