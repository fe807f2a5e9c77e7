`include "pqcha_assert.svh"

/// Unpacks polynomials for the NTT, and checks their ranges (FIPS 204, Algorithms 18 and 19).
///
/// Of a secret key it gives s1 + 512 s2. No coefficient of c s1 or c s2 is beyond 196, so one product with c then
/// holds both. Of a public key it gives -t1 2^d.
///
/// Latency: five cycles from a choice to its first group. Rate: one group a cycle, with no gap in a polynomial.
module pqcha_mldsa_decoder
  import pqcha_mldsa_field_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes     = 4,
    parameter int DataWidth = 128
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic wipe_i,     // From pqcha_wiper.
    input  job_t job_i,
    output logic is_busy_o,

    // As in pqcha_mldsa_poly_chooser.
    input count_t begun_i,
    input count_t multiplied_i,

    // The queue of the vectors is number 0, and that of the key number 1.
    output logic [1:0]                has_room_o,  // For ReadAheadBytes.
    input  logic [1:0]                push_i,
    input  logic [1:0][DataWidth-1:0] beats_i,     // Zero during a reset.

    input  logic                  has_challenge_i,
    output logic                  reads_challenge_o,
    input  logic [Lanes-1:0][1:0] challenge_i,

    input  logic               ntt_has_room_i,
    output logic               claims_ntt_o,
    output packed_t            claimed_o,
    output logic               valid_o,
    output coeff_t [Lanes-1:0] group_o,

    // The packed coefficients of y and of a new s2, which are added after the inverse NTT.
    output logic                           keeps_o,
    output place_t                         kept_place_o,
    output logic [Lanes-1:0][MaskBits-1:0] kept_o,
    output logic [3:0]                     kept_s2_o,     // The polynomials of a new s2 so far.

    output logic             key_is_checked_o,
    output logic             key_is_wrong_o,    // s1 or s2 is out of range.
    output logic [Slots-1:0] z_is_wrong_o
);
  localparam int GroupBits = 8 - $clog2(Lanes);
  localparam int WordBits = 32 * Lanes;
  localparam int Rows = 512;

  typedef struct packed {
    logic                 is_valid;
    packed_t              poly;
    logic [GroupBits-1:0] group;
  } step_t;

  // Stage 0 asks for a group.
  logic [1:0][WordBits-1:0] words;
  logic [1:0][8:0] levels;
  logic [1:0] has_word;
  logic [GroupBits-1:0] group_q;
  packed_t poly;
  logic has_poly, source, takes_word, unpacks, is_granted;

  pqcha_mldsa_poly_chooser #(.DataWidth(DataWidth)) chooser (
      .clk_i,
      .rst_ni,
      .job_i,
      .begun_i,
      .multiplied_i,
      .has_challenge_i,
      .vector_beats_i(levels[0]),
      .key_beats_i(levels[1]),
      .ntt_has_room_i,
      .claims_ntt_o,
      .valid_o(has_poly),
      .poly_o(poly),
      .done_i(group_q == '1)
  );

  assign claimed_o = poly;
  assign is_busy_o = has_poly;
  assign source = poly.kind inside {KeyS1, KeyS2, KeyT0, KeyT1};
  assign reads_challenge_o = has_poly && poly.kind == Challenge;
  assign unpacks = has_poly && poly.kind != Challenge;

  for (genvar n = 0; n < 2; n++) begin : gen_queue
    pqcha_resizing_fifo #(
        .InBits(DataWidth),
        .OutBits(WordBits),
        .Rows(Rows)
    ) queue (
        .clk_i,
        .rst_ni,
        .wipe_i,
        .push_i(push_i[n]),
        .data_i(beats_i[n]),
        .level_o(levels[n]),
        .valid_o(has_word[n]),
        .ready_i(takes_word && source == 1'(n)),
        .data_o(words[n])
    );

    always_ff @(posedge clk_i) has_room_o[n] <= levels[n] < 9'(Rows - 8 * ReadAheadBytes / DataWidth);
  end

  logic [Lanes*MaskBits-1:0] bits;

  pqcha_unpacker #(
      .Unit(Lanes),
      .WordBits(WordBits),
      .MostUnits(MaskBits)
  ) unpacker (
      .clk_i,
      .rst_ni,
      .valid_i(has_word[source]),
      .ready_o(takes_word),
      .word_i(words[source]),
      .request_i(unpacks),
      .units_i(poly.bits),
      .grant_o(is_granted),
      .bits_o(bits)
  );

  // Stage 1 cuts the group into fields.
  step_t cutting_q, placing_q, subtracting_q;
  logic [Lanes-1:0][MaskBits-1:0] fields, fields_q;

  always_comb begin
    for (int n = 0; n < Lanes; n++) begin
      case (cutting_q.poly.bits)
        2:       fields[n] = MaskBits'(challenge_i[n]);
        3:       fields[n] = MaskBits'(bits[3*n+:3]);
        4:       fields[n] = MaskBits'(bits[4*n+:4]);
        10:      fields[n] = MaskBits'(bits[10*n+:10]);
        13:      fields[n] = MaskBits'(bits[13*n+:13]);
        18:      fields[n] = MaskBits'(bits[18*n+:18]);
        default: fields[n] = bits[20*n+:20];
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (has_poly) group_q <= group_q + 1;
    cutting_q <= '{is_valid: has_poly, poly: poly, group: group_q};
    placing_q <= cutting_q;
    subtracting_q <= placing_q;
    fields_q <= fields;

    if (!rst_ni) begin
      group_q <= '0;
      cutting_q <= '0;
      placing_q <= '0;
      subtracting_q <= '0;
      fields_q <= '0;
    end
  end

  assign keeps_o = placing_q.is_valid && placing_q.poly.kind inside {Mask, NewS2};
  assign kept_place_o.slot = placing_q.poly.slot;
  assign kept_place_o.index = placing_q.poly.index;
  assign kept_place_o.position = 8'(placing_q.group) << $clog2(Lanes);
  assign kept_o = fields_q;

  // s1 waits here for s2, which has more polynomials.
  logic [Lanes-1:0][3:0] small_fields, s1_fields;
  logic [3:0] eta;
  logic has_s1_q;

  assign eta = job_i.set.eta_is_4 ? 4'd4 : 4'd2;

  always_comb begin
    for (int n = 0; n < Lanes; n++) small_fields[n] = fields_q[n][3:0];
  end

  pqcha_wiped_ram #(
      .Bits(4 * Lanes),
      .Words(8 * 256 / Lanes)
  ) s1_ram (
      .clk_i,
      .rst_ni,
      .wipe_i,
      .write_i(placing_q.is_valid && placing_q.poly.kind == KeyS1),
      .write_address_i({placing_q.poly.index, placing_q.group}),
      .data_i(small_fields),
      .read_address_i({poly.index, group_q}),
      .data_o(s1_fields)
  );

  // Stage 2 gives each field its weight, and stage 3 subtracts it from the greatest value.
  logic [Lanes-1:0][22:0] weighted_q;
  logic [19:0] greatest_q;

  always_ff @(posedge clk_i) begin
    has_s1_q <= cutting_q.poly.index < job_i.set.l;

    for (int n = 0; n < Lanes; n++) begin
      case (placing_q.poly.kind)
        KeyS2:   weighted_q[n] <= 23'({small_fields[n], 5'd0, has_s1_q ? s1_fields[n] : eta});
        KeyT1:   weighted_q[n] <= {fields_q[n][T1Bits-1:0], T0Bits'(0)};
        default: weighted_q[n] <= 23'(fields_q[n]);
      endcase
      group_o[n] <= CoeffBits'(greatest_q) - CoeffBits'(weighted_q[n]);
    end

    case (placing_q.poly.kind)
      Challenge: greatest_q <= 20'd1;
      Mask:      greatest_q <= job_i.set.is_narrow ? 20'd1 << 17 : 20'd1 << 19;
      KeyS2:     greatest_q <= 20'({eta, 5'd0, eta});
      KeyT0:     greatest_q <= 20'd1 << (T0Bits - 1);
      KeyT1:     greatest_q <= '0;
      default:   greatest_q <= 20'(eta);
    endcase
    valid_o <= subtracting_q.is_valid && needs_ntt(subtracting_q.poly.kind);

    if (!rst_ni) begin
      valid_o <= 1'b0;
      group_o <= '0;
    end
  end

  // The checks, in the same two stages.
  logic [Lanes-1:0] exceeds_eta_q, exceeds_z_bound_q;
  logic begins_vector, ends_poly;

  assign begins_vector = subtracting_q.poly.index == 0 && subtracting_q.group == 0;
  assign ends_poly = subtracting_q.group == '1;

  always_ff @(posedge clk_i) begin
    for (int n = 0; n < Lanes; n++) begin
      exceeds_eta_q[n] <= small_fields[n] > 4'(eta << 1);
      exceeds_z_bound_q[n] <= exceeds_z_bound(21'(fields_q[n]), job_i.set.beta, job_i.set.z_field_limit);
    end

    if (subtracting_q.is_valid) begin
      case (subtracting_q.poly.kind)
        KeyS1, KeyS2: begin
          if (|exceeds_eta_q) key_is_wrong_o <= 1'b1;
          if (subtracting_q.poly.kind == KeyS2 && subtracting_q.poly.is_last && ends_poly) key_is_checked_o <= 1'b1;
        end
        Mask: begin
          if (begins_vector) z_is_wrong_o[subtracting_q.poly.slot] <= 1'b0;
          if (|exceeds_z_bound_q) z_is_wrong_o[subtracting_q.poly.slot] <= 1'b1;
        end
        NewS2: if (ends_poly) kept_s2_o <= kept_s2_o + 1;
        default: ;
      endcase
    end

    if (!rst_ni) begin
      key_is_checked_o <= 1'b0;
      key_is_wrong_o <= 1'b0;
      z_is_wrong_o <= '0;
      kept_s2_o <= '0;
    end
  end

  logic unused;
  assign unused = ^{is_granted, subtracting_q};

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(a_polynomial_has_no_gap, unpacks |-> is_granted)
endmodule
