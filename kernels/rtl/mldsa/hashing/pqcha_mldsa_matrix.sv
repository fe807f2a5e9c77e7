/// Expands rho to the matrix A, and keeps all of it.
///
/// The samplers take turns at the RAM's write port, one in each cycle. None makes a quad more often than its turn
/// comes.
///
/// Latency: two cycles from an address to its quad. Rate: one quad a cycle.
module pqcha_mldsa_matrix
  import pqcha_mldsa_pkg::*;
#(
    parameter  int Samplers = 4,  // 1 to 4, and with one lane 1 or 2.
    parameter  int Lanes    = 4,
    localparam int QuadBits = 6 - $clog2(Lanes)
) (
    input  logic                clk_i,
    input  logic                rst_ni,
    input  logic                wipe_i,          // From pqcha_wiper.
    input  logic [3:0]          k_i,
    input  logic [2:0]          l_i,
    output logic [Samplers-1:0] is_permuting_o,

    // The words of rho, once after each reset.
    input logic  seed_push_i,
    input word_t seed_word_i,

    output logic [3:0] complete_rows_o,

    input  logic [2:0]               row_i,
    input  logic [2:0]               column_i,
    input  logic [QuadBits-1:0]      quad_index_i,
    output logic [4*Lanes-1:0][22:0] quad_o
);
  localparam int SampledLanes = Lanes > 2 ? Lanes : 2;

  typedef logic [4*Lanes-1:0][22:0] quad_t;

  typedef struct packed {
    logic [2:0]          row;
    logic [2:0]          column;
    logic [QuadBits-1:0] quad_index;
  } address_t;

  word_t [SeedWords-1:0] rho_q;
  logic [SeedWords-1:0] has_words_q;
  logic [1:0] turn_q;

  always_ff @(posedge clk_i) begin
    if (seed_push_i) begin
      rho_q <= {seed_word_i, rho_q[SeedWords-1:1]};
      has_words_q <= {1'b1, has_words_q[SeedWords-1:1]};
    end
    turn_q <= turn_q == 2'(Samplers - 1) ? '0 : turn_q + 1;

    if (!rst_ni) begin
      rho_q <= '0;
      has_words_q <= '0;
      turn_q <= '0;
    end
  end

  quad_t [Samplers-1:0] waiting_q;
  address_t [Samplers-1:0] addresses;
  logic [Samplers-1:0][3:0] rows;
  logic [Samplers-1:0] is_waiting_q;

  for (genvar n = 0; n < Samplers; n++) begin : gen_sampler
    logic [SampledLanes-1:0][22:0] group;
    logic [QuadBits-1:0] quad_index_q;
    logic [2:0] column;
    quad_t quad;
    logic has_group, has_quad, unused_ready;

    assign addresses[n] = '{row: rows[n][2:0], column: column, quad_index: quad_index_q};

    pqcha_mldsa_matrix_sampler #(
        .Sampler(n),
        .Samplers(Samplers),
        .Lanes(SampledLanes)
    ) sampler (
        .clk_i,
        .rst_ni,
        .k_i,
        .l_i,
        .is_permuting_o(is_permuting_o[n]),
        .has_rho_i(has_words_q[0]),
        .rho_i(rho_q),
        .row_o(rows[n]),
        .column_o(column),
        .valid_o(has_group),
        .group_o(group)
    );

    pqcha_width_converter #(
        .InBits($bits(group)),
        .OutBits($bits(quad_t))
    ) to_quads (
        .clk_i,
        .rst_ni,
        .valid_i(has_group),
        .ready_o(unused_ready),
        .data_i(group),
        .valid_o(has_quad),
        .ready_i(1'b1),
        .data_o(quad)
    );

    always_ff @(posedge clk_i) begin
      if (turn_q == 2'(n) && is_waiting_q[n]) begin
        is_waiting_q[n] <= 1'b0;
        quad_index_q <= quad_index_q + 1;
      end
      if (has_quad) begin
        is_waiting_q[n] <= 1'b1;
        waiting_q[n] <= quad;
      end

      if (!rst_ni) begin
        is_waiting_q[n] <= 1'b0;
        waiting_q[n] <= '0;
        quad_index_q <= '0;
      end
    end
  end

  quad_t written;
  address_t write_address;
  logic writes;

  always_comb begin
    writes = is_waiting_q[0];
    written = waiting_q[0];
    write_address = addresses[0];
    for (int n = 1; n < Samplers; n++) begin
      if (turn_q == 2'(n)) begin
        writes = is_waiting_q[n];
        written = waiting_q[n];
        write_address = addresses[n];
      end
    end
  end

  // A row is complete once every sampler is beyond it.
  logic [Samplers-1:0] is_beyond;

  always_comb begin
    for (int n = 0; n < Samplers; n++) is_beyond[n] = rows[n] != complete_rows_o;
  end

  always_ff @(posedge clk_i) begin
    if (&is_beyond) complete_rows_o <= complete_rows_o + 1;
    if (!rst_ni) complete_rows_o <= '0;
  end

  pqcha_wiped_ram #(
      .Bits($bits(quad_t)),
      .Words(2 ** $bits(address_t))
  ) ram (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .write_i(writes),
      .write_address_i(write_address),
      .data_i(written),
      .read_address_i({row_i, column_i, quad_index_i}),
      .data_o(quad_o)
  );
endmodule
