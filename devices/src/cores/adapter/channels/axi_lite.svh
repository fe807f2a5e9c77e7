// The master of the core's AXI4-Lite slave. It makes one transfer at a time.
localparam int BusBytes = WdataBits / 8;
localparam int Increment = 1;

logic [2:0] lane;
logic has_sent_address_q, has_sent_data_q;

assign lane = 3'(transfer_address) & 3'(BusBytes - 1);

assign awvalid = transfer_valid && transfer_writes && !has_sent_address_q;
assign awaddr = AwaddrBits'(transfer_address);
assign wvalid = transfer_valid && transfer_writes && !has_sent_data_q;
assign wdata = WdataBits'(transfer_data) << {lane, 3'b000};
assign wstrb = $bits(wstrb)'({(WordBits / 8) {1'b1}}) << lane;
assign bready = 1'b1;
assign arvalid = transfer_valid && !transfer_writes && !has_sent_address_q;
assign araddr = AraddrBits'(transfer_address);
assign rready = 1'b1;

assign awprot = '0;
assign arprot = '0;
assign wlast = 1'b1;
assign awsize = $bits(awsize)'($clog2(BusBytes));
assign arsize = $bits(arsize)'($clog2(BusBytes));
assign awburst = $bits(awburst)'(Increment);
assign arburst = $bits(arburst)'(Increment);

assign transfer_ready = transfer_writes ? bvalid : rvalid;
assign word_valid = transfer_valid && !transfer_writes && rvalid;
assign word = WordBits'(rdata >> {lane, 3'b000});
// SLVERR and DECERR are 2 and 3.
assign error = transfer_valid && transfer_ready && (transfer_writes ? 2'(bresp) : 2'(rresp)) >= 2;

always_ff @(posedge clk) begin
  if ((awvalid && awready) || (arvalid && arready)) has_sent_address_q <= 1'b1;
  if (wvalid && wready) has_sent_data_q <= 1'b1;

  if (!rst_sync_n || (transfer_valid && transfer_ready)) begin
    has_sent_address_q <= 1'b0;
    has_sent_data_q <= 1'b0;
  end
end
