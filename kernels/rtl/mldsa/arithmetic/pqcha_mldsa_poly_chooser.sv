/// Chooses the polynomial that the decoder takes next: a challenge if there is one, or else one of an attempt's
/// vector, or else one of the key. It chooses only one that is there in full, so the NTT never waits in the middle.
///
/// Latency: two cycles from the decoder's last group to its next choice. Rate: one polynomial at a time.
module pqcha_mldsa_poly_chooser
  import pqcha_mldsa_pkg::*;
#(
    parameter int DataWidth = 128
) (
    input logic clk_i,
    input logic rst_ni,
    input job_t job_i,

    input count_t     begun_i,
    input count_t     multiplied_i,     // The attempts whose vector is no longer needed.
    input logic       has_challenge_i,
    input logic [8:0] vector_beats_i,   // In each of the two queues.
    input logic [8:0] key_beats_i,
    input logic       ntt_has_room_i,

    output logic    claims_ntt_o,
    output logic    valid_o,
    output packed_t poly_o,
    input  logic    done_i
);
  count_t challenges_q, vectors_q;
  logic [2:0] column_q, key_index_q;
  logic [4:0] secret_bits, vector_bits_q, key_bits_q;
  packed_e key_kind_q;
  logic has_key_left_q, is_settled_q, may_take_challenge_q, may_take_vector_q, may_take_key_q;
  logic is_keygen, chooses, is_last_column, is_last_of_key_kind, unused;

  assign unused = ^job_i;
  assign is_keygen = job_i.op == Keygen;
  assign secret_bits = job_i.set.eta_is_4 ? 5'd4 : 5'd3;
  assign is_last_column = column_q == job_i.set.l - 3'd1;
  assign is_last_of_key_kind = key_index_q == (key_kind_q == KeyS1 ? job_i.set.l : job_i.set.k[2:0]) - 3'd1;

  function automatic logic holds_poly(logic [8:0] beats, logic [4:0] bits);
    return beats >= 9'(bits) << $clog2(256 / DataWidth);
  endfunction

  always_ff @(posedge clk_i) begin
    vector_bits_q <= is_keygen ? secret_bits : job_i.set.is_narrow ? 5'd18 : 5'(MaskBits);
    key_bits_q <= key_kind_q == KeyT0 ? 5'(T0Bits) : key_kind_q == KeyT1 ? 5'(T1Bits) : secret_bits;

    // The vectors of two attempts have room. A key generation samples s2 behind its vector.
    is_settled_q <= !valid_o && !chooses;
    may_take_challenge_q <= has_challenge_i && challenges_q != begun_i && ntt_has_room_i;
    may_take_vector_q <= vectors_q != begun_i && vectors_q - multiplied_i < count_t'(2)
        && holds_poly(vector_beats_i, vector_bits_q) && ntt_has_room_i;
    may_take_key_q <= has_key_left_q && (ntt_has_room_i || !needs_ntt(key_kind_q))
        && (is_keygen ? vectors_q != 0 && holds_poly(vector_beats_i, key_bits_q) : holds_poly(key_beats_i, key_bits_q));

    if (!rst_ni) begin
      is_settled_q <= 1'b0;
      may_take_challenge_q <= 1'b0;
      may_take_vector_q <= 1'b0;
      may_take_key_q <= 1'b0;
    end
  end

  assign chooses = is_settled_q && (may_take_challenge_q || may_take_vector_q || may_take_key_q);

  always_ff @(posedge clk_i) begin
    claims_ntt_o <= chooses && (may_take_challenge_q || may_take_vector_q || needs_ntt(key_kind_q));
    if (done_i) valid_o <= 1'b0;
    if (chooses) valid_o <= 1'b1;

    if (chooses && may_take_challenge_q) begin
      poly_o <= '{kind: Challenge, bits: 5'd2, slot: slot_t'(challenges_q), index: '0, is_last: 1'b1};
      challenges_q <= challenges_q + 1;
    end else if (chooses && may_take_vector_q) begin
      poly_o <= '{
          kind: is_keygen ? NewS1 : Mask,
          bits: vector_bits_q,
          slot: slot_t'(vectors_q),
          index: column_q,
          is_last: is_last_column
      };
      column_q <= is_last_column ? '0 : column_q + 1;
      if (is_last_column) vectors_q <= vectors_q + 1;
    end else if (chooses) begin
      poly_o <= '{kind: key_kind_q, bits: key_bits_q, slot: '0, index: key_index_q, is_last: is_last_of_key_kind};
      key_index_q <= is_last_of_key_kind ? '0 : key_index_q + 1;
      if (is_last_of_key_kind) begin
        has_key_left_q <= key_kind_q inside {KeyS1, KeyS2};
        key_kind_q <= key_kind_q == KeyS1 ? KeyS2 : KeyT0;
      end
    end

    if (!rst_ni) begin
      claims_ntt_o <= 1'b0;
      valid_o <= 1'b0;
      poly_o <= '0;
      challenges_q <= '0;
      vectors_q <= '0;
      column_q <= '0;
      key_index_q <= '0;
      has_key_left_q <= 1'b1;
      key_kind_q <= is_keygen ? NewS2 : job_i.op == Sign ? KeyS1 : KeyT1;
    end
  end
endmodule
