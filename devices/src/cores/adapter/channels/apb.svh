// The requester of the core's APB completer.
logic [2:0] lane;
logic is_set_up_q;

assign lane = 3'(transfer_address) & 3'(PwdataBits / 8 - 1);

assign psel = transfer_valid;
assign penable = is_set_up_q;
assign paddr = PaddrBits'(transfer_address);
assign pwrite = transfer_writes;
assign pwdata = PwdataBits'(transfer_data) << {lane, 3'b000};
assign pstrb = $bits(pstrb)'({(WordBits / 8) {transfer_writes}}) << lane;
assign pprot = '0;

assign transfer_ready = is_set_up_q && (pready || PreadyBits == 0);
assign word_valid = transfer_ready && !transfer_writes;
assign word = WordBits'(prdata >> {lane, 3'b000});
assign error = transfer_ready && pslverr;

always_ff @(posedge clk) is_set_up_q <= rst_sync_n && transfer_valid && !transfer_ready;
