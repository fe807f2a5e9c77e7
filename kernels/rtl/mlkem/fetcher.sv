/// Reads the inputs into three queues, as far ahead as those have room.
///
/// It asks only for what will fit, so it never holds up a shared interconnect. Each byte is read once.
module fetcher
  import mlkem_pkg::*;
(
    input logic        clk_i,
    input logic        rst_ni,
    input job_t        job_i,
    input logic [63:0] key_i,
    input logic [63:0] data_i,

    output logic        transfer_valid_o,
    input  logic        transfer_ready_i,
    output logic [63:0] address_o,
    output logic [10:0] bytes_o,
    input  logic        word_valid_i,
    output logic        word_ready_o,
    input  word_t       word_i,

    // For each `reader_e`.
    output logic  [2:0] valid_o,
    input  logic  [2:0] ready_i,
    output word_t [2:0] words_o
);
  localparam int QueueWords = 512, LongestRead = 196;

  place_t place;
  schedule_pkg::fetch_line_t [4:2] lines;
  fetch_t step;
  logic has_step, done, unused_ended;

  always_comb for (int k = 2; k <= 4; k++) lines[k] = schedule_pkg::fetcher_line(job_i, k, place);
  sequencer #(.step_t(fetch_t)) steps (
      .clk_i, .rst_ni, .job_i, .place_o(place), .lines_i(lines),
      .valid_o(has_step), .step_o(step), .done_i(done), .has_ended_o(unused_ended)
  );

  // An operation's place in each buffer, and then the step's: words from the buffer's start.
  logic [1:0][24:0] operation_q;
  logic [24:0] offset_q;
  logic [2:0] has_room_q, readers, pushing_q;
  logic [7:0] words, arrived_q;
  logic [3:0] reads;
  logic has_offset_q, asking, arriving;
  word_t word_q;

  assign asking = has_offset_q && step.words != 0 && !transfer_valid_o
      && (step.readers & ~has_room_q) == 0 && reads != '1;
  assign done = asking || (has_offset_q && step.words == 0);

  always_ff @(posedge clk_i) begin
    offset_q <= operation_q[step.buffer] + 25'(step.offset);
    has_offset_q <= has_step && !done;
    if (has_offset_q && step.words == 0 && !(step.buffer == FromKey && job_i.same_key))
      operation_q[step.buffer] <= offset_q;
    if (transfer_ready_i) transfer_valid_o <= 1'b0;
    if (asking) transfer_valid_o <= 1'b1;
    if (!transfer_valid_o) begin
      address_o <= (step.buffer == FromKey ? key_i : data_i) + 64'({offset_q, 3'd0});
      bytes_o   <= {step.words, 3'd0};
    end

    if (arriving) arrived_q <= arrived_q == words ? 8'd1 : arrived_q + 1;
    {pushing_q, word_q} <= {arriving ? readers : 3'd0, word_i};
    if (!rst_ni) {operation_q, has_offset_q, transfer_valid_o, pushing_q, word_q} <= '0;
    if (!rst_ni) arrived_q <= 8'd1;
  end

  assign arriving = word_valid_i && word_ready_o;
  fifo #(.Bits(11), .Words(16)) under_way (
      .clk_i, .rst_ni, .push_i(asking), .data_i({step.readers, step.words}), .level_o(reads),
      .valid_o(word_ready_o), .ready_i(word_valid_i && arrived_q == words), .data_o({readers, words})
  );

  for (genvar n = 0; n < 3; n++) begin : gen_queue
    logic [8:0] promised_q, unused_level;
    logic taken_q;
    fifo #(.Words(QueueWords)) queue (
        .clk_i, .rst_ni, .push_i(pushing_q[n]), .data_i(word_q), .level_o(unused_level),
        .valid_o(valid_o[n]), .ready_i(ready_i[n]), .data_o(words_o[n])
    );
    // No two reads are asked for within two cycles, so this may lag by one.
    always_ff @(posedge clk_i) begin
      taken_q <= valid_o[n] && ready_i[n];
      promised_q <= promised_q + (asking && step.readers[n] ? 9'(step.words) : '0) - 9'(taken_q);
      has_room_q[n] <= promised_q < 9'(QueueWords - LongestRead) && !asking;
      if (!rst_ni) {promised_q, taken_q} <= '0;
    end
  end
endmodule
