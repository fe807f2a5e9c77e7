// The core's RAM port. Between two transfers the address and the data stay as they are, which is safe
// for a core that stores its input at every edge. So a wipe clears the data only if the core has a pin
// that says when to store.
logic [$bits(address)-1:0] address_q;
logic [$bits(write_data)-1:0] write_data_q;
logic [$clog2(Hold + 1)-1:0] age_q;
logic writes, reads, begins_read;

assign writes = transfer_valid && transfer_writes;
assign reads = transfer_valid && !transfer_writes;
assign begins_read = reads && age_q == 0;

assign address = transfer_valid ? $bits(address)'(transfer_address) : address_q;
assign write_data = writes ? $bits(write_data)'(transfer_data) : write_data_q;
assign write = {$bits(write) {writes}};
assign read = reads;
assign enable = transfer_valid;

assign transfer_ready = age_q == $bits(age_q)'(Hold - 1);
assign error = 1'b0;

always_ff @(posedge clk) begin
  address_q <= address;
  write_data_q <= write_data;
  if (transfer_valid) age_q <= transfer_ready ? '0 : age_q + 1;
  if (wipe && (WriteBits != 0 || EnableBits != 0)) write_data_q <= '0;

  if (!rst_sync_n) begin
    address_q <= '0;
    write_data_q <= '0;
    age_q <= '0;
  end
end

// The data is taken Latency cycles after its address, and handed on once the transfer has ended.
localparam int Early = Hold - 1 > Latency ? Hold - 1 - Latency : 0;

logic [Latency+Early:0] reads_under_way;
logic [WordBits-1:0] early_word_q;

assign reads_under_way[0] = begins_read;
for (genvar cycle = 1; cycle <= Latency + Early; cycle++) begin : gen_cycles
  logic is_under_way_q;
  always_ff @(posedge clk) is_under_way_q <= rst_sync_n && reads_under_way[cycle-1];
  assign reads_under_way[cycle] = is_under_way_q;
end

always_ff @(posedge clk) begin
  if (reads_under_way[Latency]) early_word_q <= WordBits'(read_data);
  if (wipe) early_word_q <= '0;
end

assign word_valid = reads_under_way[Latency+Early];
assign word = Early == 0 ? WordBits'(read_data) : early_word_q;
