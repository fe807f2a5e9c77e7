/// Writes a stream of words to memory over AXI4, one transfer after another.
///
/// Of a transfer's last word it writes only the bytes that belong to it.
module burst_writer #(
    parameter int DataWidth   = 64,
    parameter int MaxBeats    = 32,
    parameter int LengthBits  = 32,
    parameter int Outstanding = 8
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        transfer_valid_i,
    output logic        transfer_ready_o,
    input  logic [63:0] address_i,         // a multiple of the word's size
    input  logic [LengthBits-1:0] bytes_i,
    output logic        idle_o,            // the memory has answered every write
    output logic        error_o,           // it refuses a burst in this cycle

    input  logic                 word_valid_i,
    output logic                 word_ready_o,
    input  logic [DataWidth-1:0] word_i,

    output logic                   awvalid_o,
    input  logic                   awready_i,
    output logic [           63:0] awaddr_o,
    output logic [            7:0] awlen_o,
    output logic                   wvalid_o,
    input  logic                   wready_i,
    output logic [  DataWidth-1:0] wdata_o,
    output logic [DataWidth/8-1:0] wstrb_o,
    output logic                   wlast_o,
    input  logic                   bvalid_i,
    output logic                   bready_o,
    input  logic [            1:0] bresp_i
);
  localparam int Bytes = DataWidth / 8;
  localparam int CountBits = $clog2(Outstanding + 1);

  logic [CountBits-1:0] outstanding_q;
  logic [7:0] beat_q, len;
  logic [Bytes-1:0] last_strobes_q;
  logic has_address, has_room, has_burst, is_last_burst, addresses_ready, data_ready, taking;
  logic unused_last;
  logic [63:0] unused_address;

  // AXI lets neither channel wait for the other, so each follows the bursts on its own.
  burst_splitter #(.DataWidth(DataWidth), .MaxBeats(MaxBeats), .LengthBits(LengthBits)) addresses (
      .clk_i, .rst_ni,
      .valid_i(taking), .ready_o(addresses_ready), .address_i, .bytes_i,
      .valid_o(has_address), .ready_i(awready_i && has_room),
      .address_o(awaddr_o), .len_o(awlen_o), .last_o(unused_last)
  );
  burst_splitter #(.DataWidth(DataWidth), .MaxBeats(MaxBeats), .LengthBits(LengthBits)) data (
      .clk_i, .rst_ni,
      .valid_i(taking), .ready_o(data_ready), .address_i, .bytes_i,
      .valid_o(has_burst), .ready_i(wvalid_o && wready_i && wlast_o),
      .address_o(unused_address), .len_o(len), .last_o(is_last_burst)
  );

  assign transfer_ready_o = addresses_ready && data_ready;
  assign taking = transfer_valid_i && transfer_ready_o;
  assign has_room = outstanding_q != CountBits'(Outstanding);
  assign awvalid_o = has_address && has_room;
  assign wvalid_o = has_burst && word_valid_i;
  assign word_ready_o = has_burst && wready_i;
  assign wlast_o = beat_q == len;
  assign wstrb_o = wlast_o && is_last_burst ? last_strobes_q : '1;
  assign wdata_o = word_i;
  assign bready_o = 1'b1;
  assign idle_o = !has_address && !has_burst && outstanding_q == 0;
  assign error_o = bvalid_i && bresp_i != 0;

  always_ff @(posedge clk_i) begin
    if (taking) last_strobes_q <= {Bytes{1'b1}} >> (-bytes_i & LengthBits'(Bytes - 1));
    if (wvalid_o && wready_i) beat_q <= wlast_o ? '0 : beat_q + 1;
    outstanding_q <= outstanding_q + CountBits'(awvalid_o && awready_i) - CountBits'(bvalid_i);
    if (!rst_ni) {beat_q, outstanding_q} <= '0;
  end
endmodule
