// The RAM that the core reads and writes. It has two ports. If the core uses both, the adapter's
// transfers wait for a cycle in which the first is free. The core is never held up.
// Between jobs, a wipe takes the adapter's port and writes zeros to all words.
localparam int CorePorts = Address1Bits == 0 ? 1 : 2;
localparam int AdapterPort = CorePorts == 1 ? 1 : 0;
localparam int RamAddressBits = HeldWords > 1 ? $clog2(HeldWords) : 1;
localparam int Lanes = (WordBits + 7) / 8;

typedef struct packed {
  logic                      reads;
  logic [Lanes-1:0]          written_lanes;
  logic [RamAddressBits-1:0] index;
  logic [8*Lanes-1:0]        data;
} access_t;

logic [8*Lanes-1:0] words_q[2**RamAddressBits];
access_t [1:0] of_core;
access_t of_adapter, of_transfer, of_wipe;
logic [RamAddressBits-1:0] last_read_q, wiped_index_q;
logic has_last_read_q, repeats_read, takes_port, wipes_ram;

pqcha_wiper #(.Words(2 ** RamAddressBits)) ram_wiper (
    .clk_i   (clk),
    .rst_ni  (rst_sync_n),
    .in_use_i(start || running),
    .wipe_o  (wipes_ram)
);

always_ff @(posedge clk) wiped_index_q <= wipes_ram ? wiped_index_q + 1'b1 : '0;

// A port without a write pin writes if it has no read data. A wider write pin has a bit for each byte.
function automatic logic [Lanes-1:0] lanes_of(int write_bits, int read_bits, logic [63:0] pin);
  if (write_bits == 0) return {Lanes{read_bits == 0}};
  return write_bits == 1 ? {Lanes{pin[0]}} : Lanes'(pin);
endfunction

function automatic access_t access_of(logic is_enabled, logic [Lanes-1:0] lanes, logic [63:0] index,
                                      logic [8*Lanes-1:0] written);
  return '{
      reads: is_enabled && lanes == 0,
      written_lanes: is_enabled ? lanes : '0,
      index: RamAddressBits'(index),
      data: written
  };
endfunction

assign of_core[0] = access_of(
    !resets_core_q && (enable || EnableBits == 0),
    lanes_of(WriteBits, ReadDataBits, 64'(write)), 64'(address), (8 * Lanes)'(write_data));
assign of_core[1] = access_of(
    !resets_core_q && CorePorts == 2 && (enable1 || Enable1Bits == 0),
    lanes_of(Write1Bits, ReadData1Bits, 64'(write1)), 64'(address1), (8 * Lanes)'(write_data1));
assign of_transfer = access_of(1'b1, {Lanes{transfer_writes}}, 64'(transfer_address), (8 * Lanes)'(transfer_data));
assign of_wipe = access_of(1'b1, '1, 64'(wiped_index_q), '0);
assign of_adapter = wipes_ram ? of_wipe : of_transfer;

// An idle core may read one word for ever. It has that word already, so the port counts as free.
assign repeats_read = has_last_read_q && of_core[0].index == last_read_q;
assign transfer_ready = CorePorts == 1 || (of_core[0].written_lanes == 0 && (!of_core[0].reads || repeats_read));
assign takes_port = (transfer_valid && transfer_ready) || wipes_ram;

always_ff @(posedge clk) begin
  if (of_core[0].reads) begin
    last_read_q <= of_core[0].index;
    has_last_read_q <= 1'b1;
  end
  if (resets_core_q || of_core[0].written_lanes != 0 || of_core[1].written_lanes != 0) has_last_read_q <= 1'b0;
  if (wipes_ram) has_last_read_q <= 1'b0;
end

for (genvar port = 0; port < 2; port++) begin : gen_ports
  access_t access;
  logic is_taken;
  logic [8*Lanes-1:0] core_word, core_word_q;

  assign is_taken = port == AdapterPort && takes_port;
  assign access = is_taken ? of_adapter : of_core[port];

  // Vivado infers a block RAM only if each port writes in a process of its own.
  always @(posedge clk) begin
    for (int lane = 0; lane < Lanes; lane++) begin
      if (access.written_lanes[lane]) words_q[access.index][8*lane+:8] <= access.data[8*lane+:8];
    end
  end

  // Stage n has what was read n cycles ago, and for whom.
  for (genvar stage = 0; stage <= Latency; stage++) begin : gen_stages
    logic [8*Lanes-1:0] stage_word;
    logic core_has_asked, is_for_core, is_for_adapter;

    if (stage == 0) begin : gen_read
      assign stage_word = words_q[access.index];
      assign core_has_asked = of_core[port].reads;
      assign is_for_core = !is_taken && (access.reads || Latency == 0);
      assign is_for_adapter = is_taken && access.reads;
    end else begin : gen_delay
      always_ff @(posedge clk) begin
        stage_word <= gen_stages[stage-1].stage_word;
        core_has_asked <= rst_sync_n && gen_stages[stage-1].core_has_asked;
        is_for_core <= rst_sync_n && gen_stages[stage-1].is_for_core;
        is_for_adapter <= rst_sync_n && gen_stages[stage-1].is_for_adapter;
      end
    end
  end

  // The core's word stays until it reads another, or until a wipe.
  assign core_word = gen_stages[Latency].is_for_core ? gen_stages[Latency].stage_word : core_word_q;
  always_ff @(posedge clk) core_word_q <= rst_sync_n && !wipes_ram ? core_word : '0;
end

assign read_data = $bits(read_data)'(gen_ports[0].core_word);
assign read_data1 = $bits(read_data1)'(gen_ports[1].core_word);
assign read_valid = gen_ports[0].gen_stages[Latency].core_has_asked;
assign ready = 1'b1;

assign word_valid = gen_ports[AdapterPort].gen_stages[Latency].is_for_adapter;
assign word = WordBits'(gen_ports[AdapterPort].gen_stages[Latency].stage_word);
assign error = 1'b0;
