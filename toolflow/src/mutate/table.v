// Yosys would write a look-up in a table as a tree of multiplexers, all of which a simulation evaluates.
(* techmap_celltype = "$bmux" *)
module pqcha_table #(
    parameter WIDTH   = 1,
    parameter S_WIDTH = 1
) (
    input  wire [(WIDTH<<S_WIDTH)-1:0] A,
    input  wire [S_WIDTH-1:0]          S,
    output wire [WIDTH-1:0]            Y
);
  assign Y = A[S*WIDTH+:WIDTH];
endmodule
