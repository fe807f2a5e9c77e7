/* verilator lint_off DECLFILENAME */

package keeper_pkg;
  logic [63:0] kept;
endpackage

/// A core that keeps its secret in every kind of storage that Verilog has, and passes it through others.
/// A variable whose name begins with `kept` holds it after a job, and no other does.
///
/// Latency: one cycle. With `wipes_i`, only a latch that nothing declares keeps the secret.
module keeper (
    input  logic        clk,
    input  logic        start_i,
    input  logic        wipes_i,
    input  logic [63:0] secret_i,
    output logic [63:0] sum_o
);
  typedef struct {
    logic [63:0] low;
    logic [63:0] high[2];
  } pair_t;

  logic [63:0] value, between, cleared_q, counter_q, public_q;
  logic [63:0] kept_q, kept_ram[4], kept_by_blocking[2], kept_latch, of_latch, \kept.escaped ;
  logic [63:0] kept_if_enabled, kept_of_task, kept_unless_left, shown_q, history[$];
  logic [63:0] of_array[2], of_loop[2];
  pair_t kept_struct;
  keeper_if link ();

  assign value = wipes_i ? '0 : secret_i;

  /* verilator lint_off BLKSEQ */
  task automatic keep;
    kept_of_task = value;
  endtask

  always_ff @(posedge clk) begin : steps
    logic [63:0] turned;

    counter_q <= counter_q + 1;
    cleared_q <= secret_i;
    if (start_i) begin
      turned = ~value;
      between = turned + 1;
      kept_q <= between;
      kept_ram[2] <= value;
      kept_by_blocking[1] = value;
      kept_struct.high[1] <= value;
      kept_struct.low <= kept_by_blocking[0];
      \kept.escaped  <= value;
      link.kept <= value;
      keeper_pkg::kept <= value;
      kept_if_enabled = value;
      keep();
      history.push_back(value);
      public_q <= 64'h1234;
    end
    begin : load
      if (!start_i) disable load;
      kept_unless_left = value;
    end
    shown_q <= secret_i != 0 ? kept_unless_left ^ kept_if_enabled ^ kept_of_task ^ keeper_pkg::kept ^ history[0] : '0;
  end

  always_latch if (start_i) kept_latch = value;

  /* verilator lint_off LATCH */
  always @* begin : undeclared
    logic [63:0] kept;

    if (start_i && wipes_i) kept = secret_i;
    of_latch = secret_i != 0 ? kept : '0;
  end

  keeper_cell array[1:0] (.clk, .start_i, .value_i(value), .value_o({of_array[1], of_array[0]}));

  for (genvar n = 0; n < 2; n++) begin : gen_loop
    keeper_cell unit (.clk, .start_i, .value_i(n == 1 ? value : '0), .value_o(of_loop[n]));
  end

  assign sum_o = kept_q ^ kept_ram[2] ^ kept_latch ^ of_latch ^ kept_struct.high[1] ^ kept_struct.low
      ^ \kept.escaped  ^ link.kept ^ of_array[0] ^ of_array[1] ^ of_loop[0] ^ of_loop[1] ^ cleared_q ^ public_q
      ^ shown_q;
endmodule

interface keeper_if;
  logic [63:0] kept;
endinterface

module keeper_cell (
    input  logic        clk,
    input  logic        start_i,
    input  logic [63:0] value_i,
    output logic [63:0] value_o
);
  logic [63:0] kept_q;

  always_ff @(posedge clk) if (start_i) kept_q <= value_i;

  assign value_o = kept_q;
endmodule
