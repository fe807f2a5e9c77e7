// A stream out of the core. If the core cannot wait, a queue has room for all words of a call.
// That queue is wiped between jobs.
assign word_valid = transfer_valid && transfer_ready;
assign error = 1'b0;

if (HeldWords == 0) begin : gen_direct
  assign ready = transfer_valid;
  assign transfer_ready = valid;
  assign word = WordBits'(data);
end else begin : gen_queue
  localparam int LevelBits = $clog2(HeldWords + 1);

  logic [LevelBits-1:0] level;
  logic is_open, wipes_queue;

  assign is_open = running && !resets_core_q;
  assign ready = is_open && level != '1;

  pqcha_wiper #(.Words(2 ** LevelBits)) queue_wiper (
      .clk_i   (clk),
      .rst_ni  (rst_sync_n),
      .in_use_i(start || running),
      .wipe_o  (wipes_queue)
  );

  pqcha_fifo #(
      .Bits (WordBits),
      .Words(2 ** LevelBits)
  ) queue (
      .clk_i  (clk),
      .rst_ni (is_open),
      .wipe_i (wipes_queue),
      .push_i (valid && ready),
      .data_i (wipes_queue ? '0 : WordBits'(data)),
      .level_o(level),
      .valid_o(transfer_ready),
      .ready_i(transfer_valid),
      .data_o (word)
  );
end
