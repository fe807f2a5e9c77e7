// A stream into the core.
assign valid = transfer_valid;
assign data = $bits(data)'(transfer_data);
assign last = $bits(last)'(transfer_last);
assign keep = $bits(keep)'(transfer_keep);
assign strobes = $bits(strobes)'(transfer_keep);

assign transfer_ready = ready || ReadyBits == 0;
assign word_valid = 1'b0;
assign word = '0;
assign error = 1'b0;
