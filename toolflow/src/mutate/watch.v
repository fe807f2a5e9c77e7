// Turns the place of a mutant into one that is watched. The right value passes, and the mutant's
// switch becomes an output, which is high while the mutant would change that value.
(* techmap_celltype = "$mux" *)
module pqcha_watch #(
    parameter WIDTH = 1
) (
    input  wire [WIDTH-1:0] A,
    input  wire [WIDTH-1:0] B,
    output wire             S,
    output wire [WIDTH-1:0] Y
);
  assign Y = A;
  assign S = A != B;
endmodule

// Yosys compares each switch with 1. That becomes a wire, so that it can be driven from the other side.
(* techmap_celltype = "$eq" *)
module pqcha_wire #(
    parameter A_SIGNED = 0,
    parameter B_SIGNED = 0,
    parameter A_WIDTH  = 1,
    parameter B_WIDTH  = 1,
    parameter Y_WIDTH  = 1
) (
    output wire A,
    input  wire B,
    input  wire Y
);
  assign A = Y;
endmodule
