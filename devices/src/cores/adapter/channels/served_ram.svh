// The RAM that the core reads and writes. The adapter's own transfers take the first port, and hold
// the core up meanwhile if it has a ready pin.
localparam int Ports = Address1Bits == 0 ? 1 : 2;
localparam int RamAddressBits = HeldWords > 1 ? $clog2(HeldWords) : 1;
localparam int Lanes = (WordBits + 7) / 8;

logic [8*Lanes-1:0] words_q[2**RamAddressBits];
logic [1:0][RamAddressBits-1:0] indices;
logic [1:0][8*Lanes-1:0] written_words, read_words;
logic [1:0][Lanes-1:0] written_lanes;
logic [1:0] core_reads, is_read_valid;

// A port without a write pin writes if it has no read data. A wider write pin has a bit for each byte.
function automatic logic [Lanes-1:0] lanes_of(int write_bits, int read_bits, logic [63:0] pin);
  if (write_bits == 0) return {Lanes{read_bits == 0}};
  return write_bits == 1 ? {Lanes{pin[0]}} : Lanes'(pin);
endfunction

always_comb begin
  indices = {RamAddressBits'(address1), RamAddressBits'(address)};
  written_words = {(8 * Lanes)'(write_data1), (8 * Lanes)'(write_data)};
  written_lanes = {lanes_of(Write1Bits, ReadData1Bits, 64'(write1)), lanes_of(WriteBits, ReadDataBits, 64'(write))};
  core_reads = {written_lanes[1] == 0, written_lanes[0] == 0};

  if (resets_core_q || (Enable1Bits != 0 && !enable1)) begin
    written_lanes[1] = '0;
    core_reads[1] = 1'b0;
  end
  if (resets_core_q || (EnableBits != 0 && !enable) || transfer_valid) begin
    written_lanes[0] = '0;
    core_reads[0] = 1'b0;
  end
  if (transfer_valid) begin
    indices[0] = RamAddressBits'(transfer_address);
    written_words[0] = (8 * Lanes)'(transfer_data);
    written_lanes[0] = {Lanes{transfer_writes}};
  end
end

always_ff @(posedge clk) begin
  for (int port = 0; port < Ports; port++) begin
    for (int lane = 0; lane < Lanes; lane++) begin
      if (written_lanes[port][lane]) words_q[indices[port]][8*lane+:8] <= written_words[port][8*lane+:8];
    end
  end
end

// Stage n of a port has the word that was read n cycles ago. It keeps it until the next one comes.
for (genvar port = 0; port < 2; port++) begin : gen_ports
  for (genvar stage = 0; stage <= Latency; stage++) begin : gen_stages
    logic [8*Lanes-1:0] stage_word;
    logic is_for_core, is_for_adapter;

    if (stage == 0) begin : gen_read
      assign stage_word = port < Ports ? words_q[indices[port]] : '0;
      assign is_for_core = core_reads[port];
      assign is_for_adapter = port == 0 && transfer_valid && !transfer_writes;
    end else begin : gen_delay
      always_ff @(posedge clk) begin
        if (gen_stages[stage-1].is_for_core || gen_stages[stage-1].is_for_adapter) begin
          stage_word <= gen_stages[stage-1].stage_word;
        end
        is_for_core <= rst_sync_n && gen_stages[stage-1].is_for_core;
        is_for_adapter <= rst_sync_n && gen_stages[stage-1].is_for_adapter;
      end
    end
  end

  assign read_words[port] = gen_stages[Latency].stage_word;
  assign is_read_valid[port] = gen_stages[Latency].is_for_core;
end

assign read_data = $bits(read_data)'(read_words[0]);
assign read_data1 = $bits(read_data1)'(read_words[1]);
assign read_valid = is_read_valid[0];
assign ready = !transfer_valid;

assign transfer_ready = 1'b1;
assign word_valid = gen_ports[0].gen_stages[Latency].is_for_adapter;
assign word = WordBits'(read_words[0]);
assign error = 1'b0;
