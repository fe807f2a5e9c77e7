`include "pqcha_assert.svh"

/// Unpacks the hints of a signature, and checks their encoding (FIPS 204, Algorithm 21).
///
/// It walks through all groups of all rows, and takes the next position whenever that lies in the group. A position
/// that is out of order is thus never taken, and is still there at the end of its row.
///
/// Latency: one cycle for each group, and two for each of the omega positions and each row. Rate: one signature at
/// a time.
module pqcha_mldsa_hint_decoder
  import pqcha_mldsa_pkg::*;
#(
    parameter int Lanes     = 4,
    parameter int DataWidth = 128
) (
    input logic       clk_i,
    input logic       rst_ni,
    input logic       wipe_i,   // From pqcha_wiper.
    input logic [3:0] k_i,
    input logic [6:0] omega_i,

    // The beats that hold the omega + k bytes.
    output logic                 has_room_o,
    input  logic                 push_i,
    input  logic                 is_last_i,
    input  logic [DataWidth-1:0] beat_i,      // Zero during a reset.

    input  count_t           begun_i,
    output count_t           hinted_o,
    output logic [Slots-1:0] is_malformed_o,

    output logic             valid_o,
    output place_t           place_o,
    output logic [Lanes-1:0] hints_o
);
  localparam int ByteBits = $clog2(DataWidth / 8);
  localparam int LaneBits = $clog2(Lanes);

  typedef enum logic [2:0] {
    Loading,
    Waiting,
    ReadingLimit,
    ReadingPosition,
    Walking,
    CheckingPadding
  } state_e;

  // There is room until the beats have come, and not only until they are requested. That is enough, since a whole z
  // is read between two signatures' hints.
  localparam set_t SmallestSet = computed_set(4, 0, 0);

  if (MostChunks * ReadChunkBytes >= int'(SmallestSet.z_bytes)) begin : gen_refusal
    $fatal(1, "the hints of two signatures could be under way at once");
  end

  // The last beat may hold the start of the message, so this is wiped too.
  logic [DataWidth/8-1:0][7:0] beats_q[1024/DataWidth];
  logic [6-ByteBits:0] beat_index_q;
  logic [6:0] address_q;
  logic [7:0] read_byte;

  always_ff @(posedge clk_i) begin
    if (push_i || wipe_i) beats_q[beat_index_q] <= beat_i;
  end

  assign read_byte = beats_q[address_q[6:ByteBits]][address_q[ByteBits-1:0]];

  state_e state_q;
  logic [7:0] limit_q, position_q, group_start_q;
  logic [6:0] taken_q;
  logic [2:0] row_q;
  logic [Lanes-1:0] hints_q, new_hint;
  logic has_position_q, is_wrong_q, takes_position, ends_row;

  assign has_room_o = state_q == Loading;
  assign new_hint = Lanes'(1) << (int'(position_q) % Lanes);

  // Within a group, a position must be above all that were taken.
  assign takes_position = has_position_q && position_q >> LaneBits == group_start_q >> LaneBits && hints_q < new_hint;
  assign ends_row = group_start_q == 8'(256 - Lanes);

  always_ff @(posedge clk_i) begin
    valid_o <= state_q == Walking && !takes_position;
    place_o <= '{slot: slot_t'(hinted_o), index: row_q, position: group_start_q};
    hints_o <= hints_q;

    case (state_q)
      Loading: begin
        if (push_i) beat_index_q <= is_last_i ? '0 : beat_index_q + 1;
        if (push_i && is_last_i) state_q <= Waiting;
      end

      Waiting: begin
        address_q <= omega_i;
        taken_q <= '0;
        row_q <= '0;
        is_wrong_q <= 1'b0;
        if (hinted_o != begun_i) state_q <= ReadingLimit;
      end

      ReadingLimit: begin
        limit_q <= read_byte;
        address_q <= taken_q;
        state_q <= ReadingPosition;
      end

      ReadingPosition: begin
        position_q <= read_byte;
        has_position_q <= 8'(taken_q) < limit_q && taken_q != omega_i;
        state_q <= Walking;
      end

      Walking: begin
        if (takes_position) begin
          hints_q <= hints_q | new_hint;
          taken_q <= taken_q + 1;
          address_q <= taken_q + 1;
          state_q <= ReadingPosition;
        end else begin
          hints_q <= '0;
          group_start_q <= group_start_q + 8'(Lanes);
          // A row must end at its limit. That also refuses a limit that goes down, or is above omega.
          if (ends_row) begin
            if (8'(taken_q) != limit_q) is_wrong_q <= 1'b1;
            row_q <= row_q + 1;
            position_q <= '0;
            if (row_q == k_i[2:0] - 3'd1) begin
              state_q <= CheckingPadding;
            end else begin
              address_q <= omega_i + 7'(row_q) + 7'd1;
              state_q <= ReadingLimit;
            end
          end
        end
      end

      default: begin
        position_q <= read_byte;
        address_q <= address_q + 1;
        if (position_q != 0) is_wrong_q <= 1'b1;
        if (address_q == omega_i) begin
          is_malformed_o[slot_t'(hinted_o)] <= is_wrong_q || position_q != 0;
          hinted_o <= hinted_o + 1;
          state_q <= Loading;
        end
      end
    endcase

    if (!rst_ni) begin
      state_q <= Loading;
      valid_o <= 1'b0;
      beat_index_q <= wipe_i ? beat_index_q + 1 : '0;
      limit_q <= '0;
      position_q <= '0;
      group_start_q <= '0;
      hints_q <= '0;
      hinted_o <= '0;
      is_malformed_o <= '0;
    end
  end

  logic unused;
  assign unused = k_i[3];

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT(beats_come_only_while_loading, push_i |-> has_room_o)
  `PQCHA_ASSERT_WIPE(wipe_i, rst_ni, beat_i)
endmodule
