/// Writes the outputs, each in its order, and a status for each operation.
///
/// A write is asked for only when all its words are there. After a refused key they are zeros.
module storer
  import mlkem_pkg::*;
#(
    parameter int DataWidth = 64
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  job_t             job_i,
    input  logic [2:0][63:0] buffers_i,   // for each `output_e`
    output logic             has_ended_o,

    // From the encoder, and from the hasher.
    output logic  [1:0] has_room_o,
    input  logic  [1:0] push_i,
    input  word_t [1:0] words_i,
    input  logic        key_checked_i,
    input  logic        key_is_wrong_i,

    output logic                 transfer_valid_o,
    input  logic                 transfer_ready_i,
    output logic [         63:0] address_o,
    output logic [         10:0] bytes_o,
    output logic                 word_valid_o,
    input  logic                 word_ready_i,
    output logic [DataWidth-1:0] word_o
);
  localparam int Lanes = DataWidth / 32;
  localparam logic [31:0] Refused = -32'sd2;

  place_t place;
  schedule_pkg::store_line_t [4:2] lines;
  store_t step;
  logic has_step, done;

  always_comb for (int k = 2; k <= 4; k++) lines[k] = schedule_pkg::storer_line(job_i, k, place);
  sequencer #(.step_t(store_t)) steps (
      .clk_i, .rst_ni, .job_i, .place_o(place), .lines_i(lines),
      .valid_o(has_step), .step_o(step), .done_i(done), .has_ended_o
  );

  word_t [1:0] words;
  logic [5:0] encoded, feeds_q;
  logic [4:0] hashed, unused_checks;
  logic [1:0] has_word;
  logic has_check, is_wrong, feeding, has_beat;
  logic [DataWidth-1:0] beat, statuses;

  // The margins are for the words that are still on their way when a unit is told to stop.
  assign has_room_o = {hashed < 28, encoded < 52};
  fifo #(.Words(64)) of_encoder (
      .clk_i, .rst_ni, .push_i(push_i[0]), .data_i(words_i[0]), .level_o(encoded),
      .valid_o(has_word[0]), .ready_i(feeding && feeds_q != 0 && step.giver == OfEncoder), .data_o(words[0])
  );
  fifo #(.Words(32)) of_hasher (
      .clk_i, .rst_ni, .push_i(push_i[1]), .data_i(words_i[1]), .level_o(hashed),
      .valid_o(has_word[1]), .ready_i(feeding && feeds_q != 0 && step.giver == OfHasher), .data_o(words[1])
  );
  // The other queues keep every unit fewer than 31 operations ahead.
  fifo #(.Bits(1), .Words(32)) of_key_check (
      .clk_i, .rst_ni, .push_i(key_checked_i), .data_i(key_is_wrong_i), .level_o(unused_checks),
      .valid_o(has_check), .ready_i(has_step && step.giver == OfKeyCheck), .data_o(is_wrong)
  );
  regrouper #(.InBits(64), .OutBits(DataWidth)) to_bus (
      .clk_i, .rst_ni, .valid_i(feeds_q != 0 && has_word[step.giver[0]]), .ready_o(feeding),
      .data_i(words[step.giver[0]]),
      .valid_o(has_beat), .ready_i(word_ready_i), .data_o(beat)
  );

  // In units of 4 bytes. Statuses that share a word of the bus are written again with each new one.
  logic [2:0][25:0] written_q;
  logic [25:0] offset_q, lane;
  logic [Lanes-1:0] refusals_q;
  logic [6:0] beats_q;
  logic is_writing_q, has_offset_q, is_refused_q, is_status, asking;

  assign is_status = step.giver == OfStatus;
  assign lane = is_status ? offset_q % 26'(Lanes) : '0;
  assign asking = has_offset_q && !is_writing_q && step.giver != OfKeyCheck
      && (is_status || (step.giver == OfHasher ? 6'(hashed) : encoded) >= step.words);
  assign word_valid_o = is_writing_q && (is_status || has_beat);
  assign done = (word_valid_o && word_ready_i && beats_q == 1) || (has_step && step.giver == OfKeyCheck && has_check);

  always_comb for (int n = 0; n < Lanes; n++) statuses[32*n+:32] = refusals_q[n] ? Refused : '0;
  // Between beats the bus shows nothing of the queues.
  assign word_o = !word_valid_o ? '0 : is_status ? statuses : is_refused_q ? '0 : beat;

  always_ff @(posedge clk_i) begin
    offset_q <= written_q[step.buffer];
    has_offset_q <= has_step && !done;
    if (transfer_ready_i) transfer_valid_o <= 1'b0;
    if (feeding && feeds_q != 0 && has_word[step.giver[0]]) feeds_q <= feeds_q - 1;
    if (word_valid_o && word_ready_i) beats_q <= beats_q - 1;
    if (!is_writing_q) begin
      address_o <= buffers_i[step.buffer] + 64'({offset_q & ~26'(Lanes - 1), 2'd0});
      bytes_o <= is_status ? 11'({lane + 26'd1, 2'd0}) : 11'({step.words, 3'd0});
      beats_q <= is_status ? 7'd1 : 7'({step.words, 1'b0} / 7'(Lanes));
    end
    if (asking) begin
      {transfer_valid_o, is_writing_q, feeds_q} <= {2'b11, step.words};
      written_q[step.buffer] <= offset_q + 26'({step.words, is_status});
      for (int n = 0; n < Lanes; n++) if (is_status && lane == 26'(n)) refusals_q[n] <= is_refused_q;
      // Every output is a multiple of 32 bytes, and the next operation's starts at one of 64.
      if (is_status) for (int n = 0; n < 2; n++) written_q[n] <= written_q[n] + 26'({written_q[n][3], 3'd0});
    end
    if (done) is_writing_q <= 1'b0;
    if (has_step && step.giver == OfKeyCheck && has_check) is_refused_q <= is_wrong;
    if (!rst_ni) {written_q, has_offset_q, transfer_valid_o, is_writing_q, is_refused_q, feeds_q, refusals_q} <= '0;
  end
endmodule
