/// The NTT and its queues, against the residues that define it (FIPS 203, 4.12). The inverse must undo those.
module ntt_tb
  import ring_pkg::*;
#(
    parameter int Width   = 8,
    parameter bit Inverse = 0
) (
    input  logic clk_i,
    output logic done_o
);
  localparam int Polys = 7, Words = 256 / Width;

  coeff_t [Polys-1:0][1:0][255:0] polys;  // each, and its transform
  coeff_t [Width-1:0] given, taken;
  logic [$clog2(Words)-1:0] index;
  logic [4:0] count;
  logic rst_n, has_room, claim, write, frees, unused_busy;

  ntt #(.Width(Width), .Inverse(Inverse)) transform (
      .clk_i, .rst_ni(rst_n), .is_busy_o(unused_busy), .has_room_o(has_room), .claim_i(claim), .write_i(write),
      .data_i(given), .count_o(count), .poly_i('0), .index_i(index), .data_o(taken), .free_i(5'(frees))
  );

  initial begin
    {rst_n, claim, write} = '0;
    for (int p = 0; p < Polys; p++) begin
      for (int n = 0; n < 256; n++) polys[p][0][n] = p == 0 ? 12'(Q - 1) : 12'($urandom % Q);
      for (int n = 0; n < 256; n++) begin
        automatic int point = 17, value = 0;
        for (int b = 0; b < 7; b++) if (n[1+b]) repeat (128 >> b) point = point * 17 % Q;
        for (int j = 127; j >= 0; j--) value = (value * point + int'(polys[p][0][2*j+n%2])) % Q;
        polys[p][1][n] = 12'(value);
      end
    end
    repeat (3) @(negedge clk_i);
    rst_n = 1;
    for (int p = 0; p < Polys; p++) begin
      while (!has_room) @(negedge clk_i);
      for (int w = 0; w < Words; w++) begin
        {claim, write, given} = {w == 0, 1'b1, polys[p][Inverse][Width*w+:Width]};
        @(negedge clk_i);
      end
      write = 0;
    end
  end

  initial begin
    {done_o, frees} = '0;
    // Both queues fill first.
    repeat (2000) @(negedge clk_i);
    for (int p = 0; p < Polys; p++) begin
      while (count == 0) @(negedge clk_i);
      for (int w = 0; w < Words; w++) begin
        {index, frees} = {$bits(index)'(w), w == Words - 1};
        @(negedge clk_i);
        assert (taken == polys[p][!Inverse][Width*w+:Width]);
      end
      frees = 0;
    end
    done_o = 1;
  end
endmodule
