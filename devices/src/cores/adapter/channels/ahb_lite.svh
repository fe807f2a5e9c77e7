// The manager of the core's AHB-Lite subordinate. It makes one transfer at a time: an address phase,
// and then a data phase.
localparam int NoTransfer = 0;
localparam int NonSequential = 2;
localparam int PrivilegedData = 3;

logic [2:0] lane;
logic is_in_data_phase_q;

assign lane = 3'(transfer_address) & 3'(HwdataBits / 8 - 1);

assign htrans = HtransBits'(transfer_valid && !is_in_data_phase_q ? NonSequential : NoTransfer);
assign haddr = HaddrBits'(transfer_address);
assign hwrite = transfer_writes;
assign hwdata = HwdataBits'(transfer_data) << {lane, 3'b000};
assign hready = hreadyout;

assign hsel = 1'b1;
assign hsize = $bits(hsize)'($clog2(WordBits / 8));
assign hburst = '0;
assign hprot = $bits(hprot)'(PrivilegedData);
assign hmastlock = 1'b0;

assign transfer_ready = is_in_data_phase_q && hreadyout;
assign word_valid = transfer_ready && !transfer_writes;
assign word = WordBits'(hrdata >> {lane, 3'b000});
assign error = transfer_ready && hresp != 0;

always_ff @(posedge clk) begin
  if (hreadyout) is_in_data_phase_q <= transfer_valid && !is_in_data_phase_q;
  if (!rst_sync_n) is_in_data_phase_q <= 1'b0;
end
