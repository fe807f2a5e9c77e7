// Yosys has no delays for RAM32M and RAM64M, so every path through them would be cut. For the timing alone,
// each of their bits becomes a cell that has some.
module RAM64M (
    output DOA, DOB, DOC, DOD,
    input [5:0] ADDRA, ADDRB, ADDRC, ADDRD,
    input DIA, DIB, DIC, DID, WCLK, WE
);
  parameter [63:0] INIT_A = 0, INIT_B = 0, INIT_C = 0, INIT_D = 0;
  parameter IS_WCLK_INVERTED = 0;
  wire [3:0] read, written = {DID, DIC, DIB, DIA};
  wire [23:0] at = {ADDRD, ADDRC, ADDRB, ADDRA};
  assign {DOD, DOC, DOB, DOA} = read;
  genvar n;
  for (n = 0; n < 4; n = n + 1) begin : port
    RAM64X1D one (
        .DPO(read[n]), .D(written[n]), .WCLK(WCLK), .WE(WE),
        .A0(ADDRD[0]), .A1(ADDRD[1]), .A2(ADDRD[2]), .A3(ADDRD[3]), .A4(ADDRD[4]), .A5(ADDRD[5]),
        .DPRA0(at[6*n]), .DPRA1(at[6*n+1]), .DPRA2(at[6*n+2]), .DPRA3(at[6*n+3]), .DPRA4(at[6*n+4]), .DPRA5(at[6*n+5])
    );
  end
endmodule

module RAM32M (
    output [1:0] DOA, DOB, DOC, DOD,
    input [4:0] ADDRA, ADDRB, ADDRC, ADDRD,
    input [1:0] DIA, DIB, DIC, DID,
    input WCLK, WE
);
  parameter [63:0] INIT_A = 0, INIT_B = 0, INIT_C = 0, INIT_D = 0;
  parameter IS_WCLK_INVERTED = 0;
  genvar n;
  for (n = 0; n < 2; n = n + 1) begin : half
    RAM64M one (
        .DOA(DOA[n]), .DOB(DOB[n]), .DOC(DOC[n]), .DOD(DOD[n]), .DIA(DIA[n]), .DIB(DIB[n]), .DIC(DIC[n]), .DID(DID[n]),
        .ADDRA({1'b0, ADDRA}), .ADDRB({1'b0, ADDRB}), .ADDRC({1'b0, ADDRC}), .ADDRD({1'b0, ADDRD}), .WCLK(WCLK), .WE(WE)
    );
  end
endmodule
