/// Reads transfers from memory over AXI4, and gives their words as one stream.
///
/// The next transfer may be asked for while the words of earlier ones still come. Bytes beyond a
/// transfer's end in its last word are undefined.
module burst_reader #(
    parameter int DataWidth   = 64,
    parameter int MaxBeats    = 32,
    parameter int LengthBits  = 32,
    parameter int Outstanding = 8    // bursts; enough of them hide the memory's latency
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        transfer_valid_i,
    output logic        transfer_ready_o,
    input  logic [63:0] address_i,         // a multiple of the word's size
    input  logic [LengthBits-1:0] bytes_i,

    output logic                 word_valid_o,
    input  logic                 word_ready_i,
    output logic [DataWidth-1:0] word_o,
    output logic                 error_o,       // the memory refused the word that is being taken

    output logic                 arvalid_o,
    input  logic                 arready_i,
    output logic [         63:0] araddr_o,
    output logic [          7:0] arlen_o,
    input  logic                 rvalid_i,
    output logic                 rready_o,
    input  logic [DataWidth-1:0] rdata_i,
    input  logic [          1:0] rresp_i,
    input  logic                 rlast_i
);
  localparam int CountBits = $clog2(Outstanding + 1);

  logic [CountBits-1:0] outstanding_q;
  logic has_burst, has_room, unused_last;

  burst_splitter #(.DataWidth(DataWidth), .MaxBeats(MaxBeats), .LengthBits(LengthBits)) splitter (
      .clk_i, .rst_ni,
      .valid_i(transfer_valid_i), .ready_o(transfer_ready_o), .address_i, .bytes_i,
      .valid_o(has_burst), .ready_i(arready_i && has_room),
      .address_o(araddr_o), .len_o(arlen_o), .last_o(unused_last)
  );

  assign has_room = outstanding_q != CountBits'(Outstanding);
  assign arvalid_o = has_burst && has_room;
  assign {word_valid_o, word_o, rready_o} = {rvalid_i, rdata_i, word_ready_i};
  assign error_o = rvalid_i && rready_o && rresp_i != 0;

  always_ff @(posedge clk_i) begin
    outstanding_q <= outstanding_q + CountBits'(arvalid_o && arready_i)
        - CountBits'(rvalid_i && rready_o && rlast_i);
    if (!rst_ni) outstanding_q <= '0;
  end
endmodule
