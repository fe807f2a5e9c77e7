/// Reverses the lanes of a word within groups, whose size is a power of two that divides the word.
///
/// Latency: none.
module pqcha_lane_swapper #(
    parameter int Lanes    = 8,
    parameter int LaneBits = 8
) (
    input  logic [5:0]                     mask_i,  // The lanes of a group less one.
    input  logic [Lanes-1:0][LaneBits-1:0] word_i,
    output logic [Lanes-1:0][LaneBits-1:0] word_o
);
  // Each bit of the mask exchanges the lanes whose indices differ in that bit.
  always_comb begin
    logic [Lanes-1:0][LaneBits-1:0] earlier;

    word_o = word_i;
    for (int stage = 0; stage < 6; stage++) begin
      earlier = word_o;
      for (int lane = 0; lane < Lanes; lane++) begin
        if (mask_i[stage] && (lane ^ (1 << stage)) < Lanes) word_o[lane] = earlier[(lane^(1<<stage))%Lanes];
      end
    end
  end
endmodule
