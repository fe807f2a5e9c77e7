`include "pqcha_assert.svh"

/// The NTT or its inverse, of every polynomial that it is given, from an input queue into an output queue.
///
/// All layers have the same geometry (Pease, 1968). In the forward transform, butterfly n takes the pairs
/// n and n + 64 and gives the pairs 2n and 2n + 1. The inverse goes the other way. Seven such layers
/// restore the order, and data crosses between lanes only in that fixed shuffle.
///
/// With 8 or 16 butterflies, a layer must pause for 1 or 5 cycles until the one before has left the pipeline.
/// With several `Slots`, the layers of other polynomials fill that pause.
///
/// A reset sends zeros through the butterflies. `wipe_i` then writes those to the banks and the output
/// queue, and `data_i` to the input queue, in at most max(2, Results / 2) * 256 / Width cycles.
///
/// Latency and rate: 896 / Width cycles for a polynomial, and its six pauses. The result is complete nine
/// cycles after the last step.
module pqcha_ntt
  import pqcha_poly_pkg::*;
#(
    parameter int Width       = 8,  // The butterflies, and the coefficients in a word: 2, 4, 8 or 16.
    parameter bit Inverse     = 0,
    parameter int Results     = 2,  // The polynomials that the output queue holds.
    parameter bit CountsEarly = 0,  // That of the output queue: a result can be read during its last layer.
    parameter int Slots       = 1   // The polynomials that are transformed by turns: with 16 butterflies, up to 4.
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i = 1'b0,  // From pqcha_wiper.
    output logic is_busy_o,

    // The writer's side of the input queue, as in pqcha_poly_queue.
    output logic               has_room_o,
    input  logic               claim_i,
    input  logic               write_i,
    input  coeff_t [Width-1:0] data_i,

    // The reader's side of the output queue.
    output logic [4:0]                   count_o,
    input  logic [3:0]                   poly_i,
    input  logic [$clog2(256/Width)-1:0] index_i,
    output coeff_t [Width-1:0]           data_o,
    input  logic [4:0]                   free_i
);
  localparam int Pairs = Width / 2;
  localparam int Steps = 128 / Width;  // A step of a layer reads two words and writes two.
  localparam int StepBits = $clog2(Steps);
  localparam logic [2:0] LastLayer = 6;
  localparam access_e Reads = Inverse ? Neighbours : Halves;
  localparam access_e Writes = Inverse ? Halves : Neighbours;

  // A step's result can be read this many cycles after its operands were: the butterfly, one cycle each
  // to read and to write a bank, and one register before the butterfly. The next layer needs it half
  // a layer later, so it pauses if a layer is short.
  localparam int Latency = ButterflyLatency + 3;
  localparam int Pause = Latency > Steps / 2 ? Latency - Steps / 2 : 0;

  typedef logic [StepBits-1:0] step_t;
  typedef pair_t [1:0][Pairs-1:0] two_words_t;

  /// The step that a stage of the pipeline works on.
  typedef struct packed {
    logic       valid;
    logic [1:0] slot;
    logic [2:0] layer;
    step_t      step;
  } stage_t;

  // Between layers, a word lies in the bank that the xor of the highest and the lowest bit of its index
  // names. So the two words of a step are in different banks, whichever way they are paired.

  /// Tells whether the first word of a step lies in bank 1.
  function automatic logic is_swapped(access_e access, step_t step);
    return access == Halves ? step[0] : step[StepBits-1];
  endfunction

  /// Gives the row in which `bank` holds its word of a step.
  function automatic step_t row(access_e access, step_t step, logic bank);
    return access == Halves ? {bank ^ step[0], step[StepBits-1:1]} : step;
  endfunction

  // One polynomial alone has two areas in the banks, and each layer reads one and writes the other. With 16
  // butterflies a layer has read all its words before it writes the first, so one area serves each slot.
  localparam int AreaBits = Slots > 2 ? 2 : 1;

  if (Slots > 1 && Steps >= Latency) begin : gen_refusal
    $fatal(1, "only an NTT of 16 butterflies can have several slots");
  end

  // The stages in which a step's words are addressed, arrive from the memories, and are written back.
  stage_t address_stage, data_stage, last_butterfly_stage, write_stage_q;
  two_words_t input_words, bank_words, operands_q, results;
  logic [4:0] inputs_waiting;
  logic [AreaBits-1:0] read_area, write_area;
  logic output_has_room, ends_first_layer, starts;

  assign is_busy_o = address_stage.valid;
  assign ends_first_layer = address_stage.valid && address_stage.layer == 0 && address_stage.step == '1;
  assign read_area = Slots > 1 ? AreaBits'(address_stage.slot) : AreaBits'(!address_stage.layer[0]);
  assign write_area = Slots > 1 ? AreaBits'(write_stage_q.slot) : AreaBits'(write_stage_q.layer[0]);

  pqcha_ntt_scheduler #(
      .Steps(Steps),
      .Pause(Pause),
      .Slots(Slots)
  ) scheduler (
      .clk_i,
      .rst_ni,
      .may_start_i(inputs_waiting != 0 && output_has_room),
      .starts_o(starts),
      .valid_o(address_stage.valid),
      .slot_o(address_stage.slot),
      .layer_o(address_stage.layer),
      .step_o(address_stage.step)
  );

  pqcha_delay #(.Bits($bits(stage_t))) data_delay (
      .clk_i,
      .rst_ni,
      .data_i(address_stage),
      .data_o(data_stage)
  );

  pqcha_delay #(
      .Bits($bits(stage_t)),
      .Cycles(Latency - 3)
  ) write_delay (
      .clk_i,
      .rst_ni,
      .data_i(data_stage),
      .data_o(last_butterfly_stage)
  );

  // A wipe counts the write stage through the steps of all areas, and so through all rows of the banks.
  logic [StepBits+1:0] next_wiped_step;
  assign next_wiped_step = {2'(write_area), write_stage_q.step} + 1;

  always_ff @(posedge clk_i) begin
    write_stage_q <= last_butterfly_stage;
    if (!rst_ni) write_stage_q <= '0;
    if (wipe_i) begin
      write_stage_q.step <= next_wiped_step[StepBits-1:0];
      write_stage_q.layer[0] <= next_wiped_step[StepBits];
      write_stage_q.slot <= next_wiped_step[StepBits+:2];
    end
  end

  // The first layer reads the input queue.
  pqcha_poly_queue #(
      .Width(Width),
      .Reads(Reads)
  ) input_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .has_room_o,
      .claim_i,
      .write_i,
      .data_i,
      .count_o(inputs_waiting),
      .poly_i('0),
      .index_i(address_stage.step),
      .data_o(input_words),
      .free_i(5'(ends_first_layer))
  );

  // The other layers read the banks.
  for (genvar n = 0; n < 2; n++) begin : gen_bank
    pqcha_ram #(
        .Bits(12 * Width),
        .Words(Steps << AreaBits)
    ) bank (
        .clk_i,
        .write_i((write_stage_q.valid && write_stage_q.layer != LastLayer) || wipe_i),
        .write_address_i({write_area, row(Writes, write_stage_q.step, 1'(n))}),
        .data_i(results[1'(n)^is_swapped(Writes, write_stage_q.step)]),
        .read_i(1'b1),
        .read_address_i({read_area, row(Reads, address_stage.step, 1'(n))}),
        .data_o(bank_words[n])
    );

    always_ff @(posedge clk_i) begin
      if (data_stage.layer == 0) operands_q[n] <= input_words[n];
      else operands_q[n] <= bank_words[1'(n)^is_swapped(Reads, data_stage.step)];
      if (!rst_ni) operands_q[n] <= '0;
    end
  end

  // A layer has a power of two of twiddle factors. They stand in the table from that same index on.
  logic [6:0] twiddle_count, twiddle_mask;
  assign twiddle_count = Inverse ? 7'd64 >> address_stage.layer : 7'd1 << address_stage.layer;
  assign twiddle_mask = Inverse ? 7'd63 >> address_stage.layer : ~(7'h7f << address_stage.layer);

  for (genvar p = 0; p < Pairs; p++) begin : gen_pair
    // These say where the operands and the results lie among the pairs of the two words. They are either
    // at p in both words, or side by side.
    localparam int InA = Inverse ? 2 * p : p;
    localparam int InB = Inverse ? 2 * p + 1 : p + Pairs;
    localparam int OutA = Inverse ? p : 2 * p;
    localparam int OutB = Inverse ? p + Pairs : 2 * p + 1;

    logic [6:0] twiddle_index_q;
    coeff_t twiddle_q;

    always_ff @(posedge clk_i) begin
      twiddle_index_q <= twiddle_count | (7'(Pairs * address_stage.step + p) & twiddle_mask);
      twiddle_q <= Inverse ? HalfInverseZetas[twiddle_index_q] : Zetas[twiddle_index_q];
    end

    for (genvar c = 0; c < 2; c++) begin : gen_coefficient
      pqcha_butterfly #(.Inverse(Inverse)) butterfly (
          .clk_i,
          .rst_ni,
          .a_i(operands_q[InA/Pairs][InA%Pairs][c]),
          .b_i(operands_q[InB/Pairs][InB%Pairs][c]),
          .z_i(twiddle_q),
          .a_o(results[OutA/Pairs][OutA%Pairs][c]),
          .b_o(results[OutB/Pairs][OutB%Pairs][c])
      );
    end
  end

  // The last layer writes the output queue.
  pqcha_poly_queue #(
      .Width(Width),
      .Polys(Results),
      .Writes(Writes),
      .CountsEarly(CountsEarly)
  ) output_queue (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .has_room_o(output_has_room),
      .claim_i(starts),
      .write_i(write_stage_q.valid && write_stage_q.layer == LastLayer),
      .data_i(results),
      .count_o,
      .poly_i,
      .index_i,
      .data_o,
      .free_i
  );

  `PQCHA_ASSERT_WIPE(wipe_i, rst_ni, results)
endmodule
