/// All eight layers of the NTT or of its inverse, one behind the other, with commutators between them.
///
/// In the NTT domain, a group is Lanes neighbours. On the other side, its lower lanes are neighbours from the first
/// half of the polynomial, and its upper lanes those 128 places on. A polynomial has no gap.
///
/// Latency: 256 / Lanes + 54 cycles or so. Rate: one group a cycle, with no back-pressure.
module pqcha_mldsa_ntt_pipeline
  import pqcha_mldsa_field_pkg::*;
#(
    parameter  bit Inverse = 0,
    parameter  int Lanes   = 4,  // 2 or 4.
    localparam int OutBits = bits_after(Inverse, 8)
) (
    input logic clk_i,
    input logic rst_ni,

    input logic               valid_i,
    input coeff_t [Lanes-1:0] group_i,

    output logic                          valid_o,
    output logic [Lanes-1:0][OutBits-1:0] group_o
);
  for (genvar stage = 0; stage < 8; stage++) begin : gen_stage
    localparam int Layer = Inverse ? 7 - stage : stage;
    localparam int Bits = bits_after(Inverse, stage + 1);

    // The commutator between the layers n and n + 1 exchanges words that are 128 / 2^n places apart.
    localparam int Distance = (128 >> (Inverse && Layer > 0 ? Layer - 1 : Layer)) / Lanes;

    logic [Lanes-1:0][Bits-1:0] operands, results, group;
    logic has_operands, has_results, valid;

    for (genvar n = 0; n < Lanes; n++) begin : gen_lane
      if (stage == 0) begin : gen_first
        assign operands[n] = Bits'($signed(group_i[n]));
      end else begin : gen_later
        assign operands[n] = Bits'($signed(gen_stage[stage-1].group[n]));
      end
    end

    if (stage == 0) begin : gen_first
      assign has_operands = valid_i;
    end else begin : gen_later
      assign has_operands = gen_stage[stage-1].valid;
    end

    pqcha_mldsa_ntt_layer #(
        .Inverse(Inverse),
        .Layer(Layer),
        .Lanes(Lanes),
        .Bits(Bits)
    ) layer (
        .clk_i,
        .rst_ni,
        .valid_i(has_operands),
        .group_i(operands),
        .valid_o(has_results),
        .group_o(results)
    );

    if (stage < 7 && Distance > 0) begin : gen_commutator
      pqcha_mldsa_commutator #(
          .HalfBits(Lanes / 2 * Bits),
          .Distance(Distance)
      ) commutator (
          .clk_i,
          .rst_ni,
          .valid_i(has_results),
          .halves_i(results),
          .valid_o(valid),
          .halves_o(group)
      );
    end else begin : gen_wires
      assign valid = has_results;
      assign group = results;
    end
  end

  assign valid_o = gen_stage[7].valid;
  assign group_o = gen_stage[7].group;
endmodule
