`include "pqcha_assert.svh"

/// Begins attempts, decides what becomes of each, and closes the operations in their order.
///
/// All units take the attempts in the order in which they begin here. So those at one signature are judged in
/// the order of their counter kappa. The open signatures take turns, and one that is alone gets every slot:
/// its later attempts are then under way before the first is judged.
///
/// Latency: a few cycles from a verdict to its order. Rate: one order at a time.
module pqcha_mldsa_scheduler
  import pqcha_pe_pkg::*;
  import pqcha_mldsa_pkg::*;
#(
    parameter int Attempts = 4  // In flight: 1 to 4.
) (
    input logic clk_i,
    input logic rst_ni,
    input job_t job_i,

    // Operations.
    input  count_t opened_i,
    input  count_t seeded_i,      // Those whose mu and rho'' are known.
    output count_t closed_o,
    output logic   has_ended_o,

    // Attempts.
    output count_t            begun_o,
    output slot_t [Slots-1:0] operation_of_o,  // By the attempt's slot.
    input  count_t            hashed_i,        // Those whose c~ is known.
    input  count_t            challenged_i,    // Those whose c is in the NTT domain.
    output slot_t             oldest_o,

    // An attempt to sign begins with its mask.
    input  logic        sampler_is_idle_i,
    output logic        samples_mask_o,
    output slot_t       mask_operation_o,
    output logic [12:0] kappa_o,

    // What has been found out.
    input logic             has_read_all_i,
    input logic             has_read_error_i,
    input logic             key_is_checked_i,
    input logic             key_is_wrong_i,
    input logic [Slots-1:0] is_forged_i,       // By the slot of a verification.

    // The responder judges the oldest attempt while this is high.
    output logic is_judging_o,
    input  logic accepts_i,
    input  logic rejects_i,

    output logic    has_order_o,
    output order_e  order_o,
    output slot_t   order_operation_o,
    output status_e status_o,
    input  logic    order_done_i
);
  count_t retired_q, admitted_q;
  logic [Slots-1:0] is_signing_q, is_finished_q;  // By the operation's slot.
  logic [Slots-1:0] is_needless_q, is_final_q;    // By the attempt's slot.
  status_e [Slots-1:0] statuses_q;
  logic unused;

  assign unused = ^job_i;

  // The beginning of attempts.
  logic [Slots-1:0][12:0] kappas_q;
  logic [12:0] final_kappa_q;
  slot_t turn_q, new_slot;
  logic has_free_slot_q, has_begun_q, admits, begins;

  assign new_slot = slot_t'(begun_o);
  assign admits = job_i.op == Sign && admitted_q != seeded_i;
  assign begins = has_free_slot_q && !has_begun_q
      && (job_i.op == Sign ? is_signing_q[turn_q] && sampler_is_idle_i : begun_o != opened_i);

  always_ff @(posedge clk_i) begin
    has_free_slot_q <= begun_o - retired_q < count_t'(Attempts);
    has_begun_q <= begins;
    samples_mask_o <= begins && job_i.op == Sign;
    mask_operation_o <= turn_q;
    kappa_o <= kappas_q[turn_q];

    for (int l = 4; l <= 7; l++) begin
      if (job_i.set.l == 3'(l)) final_kappa_q <= 13'((MostAttempts - 1) * l);
    end

    if (begins || (job_i.op == Sign && !is_signing_q[turn_q])) turn_q <= turn_q + 1;
    if (begins) begin
      begun_o <= begun_o + 1;
      operation_of_o[new_slot] <= turn_q;
    end
    if (samples_mask_o) begin
      kappas_q[mask_operation_o] <= kappa_o + 13'(job_i.set.l);
      is_final_q[new_slot-3'd1] <= kappa_o == final_kappa_q;
    end
    if (admits) begin
      admitted_q <= admitted_q + 1;
      kappas_q[slot_t'(admitted_q)] <= '0;
    end

    if (!rst_ni) begin
      has_begun_q <= 1'b0;
      samples_mask_o <= 1'b0;
      turn_q <= '0;
      begun_o <= '0;
      operation_of_o <= '0;
      admitted_q <= '0;
      kappas_q <= '0;
      is_final_q <= '0;
    end
  end

  // The end of the oldest attempt.
  typedef enum logic [2:0] {
    Waiting,
    Choosing,
    Judging,
    Ordering,
    Retiring,
    Closing
  } state_e;

  state_e state_q;
  status_e status_q;
  slot_t operation, closing_slot;
  logic [15:0] operations_left_q;
  logic is_ripe_q, may_close_q, ends_operation_q;

  assign oldest_o = slot_t'(retired_q);
  assign operation = operation_of_o[oldest_o];
  assign closing_slot = slot_t'(closed_o);
  assign is_judging_o = state_q == Judging;

  always_ff @(posedge clk_i) begin
    case (job_i.op)
      Sign:    is_ripe_q <= challenged_i != retired_q && key_is_checked_i;
      Verify:  is_ripe_q <= hashed_i != retired_q;
      default: is_ripe_q <= begun_o != retired_q && has_read_all_i;
    endcase
    if (state_q == Retiring) is_ripe_q <= 1'b0;
    may_close_q <= (is_finished_q[closing_slot] || job_i.is_too_short) && state_q != Closing;
    has_ended_o <= operations_left_q == 0;

    if (admits) is_signing_q[slot_t'(admitted_q)] <= 1'b1;
    if (begins) is_needless_q[new_slot] <= 1'b0;
    if (order_done_i) has_order_o <= 1'b0;

    case (state_q)
      Waiting: begin
        order_operation_o <= operation;
        ends_operation_q <= 1'b1;
        status_q <= StatusDone;
        if (is_ripe_q) state_q <= Choosing;
        if (may_close_q && !has_ended_o) begin
          state_q <= Closing;
          has_order_o <= 1'b1;
          order_o <= WriteStatus;
          status_o <= job_i.is_too_short ? StatusRefusedSignature : statuses_q[closing_slot];
        end
      end

      // Nothing is made of misread inputs. Keys from a misread seed might be guessed.
      Choosing: begin
        state_q <= Ordering;
        has_order_o <= 1'b1;
        if (job_i.op == Sign) begin
          order_o <= DropChallenge;
          if (is_needless_q[oldest_o]) begin
            ends_operation_q <= 1'b0;
          end else if (key_is_wrong_i) begin
            status_q <= StatusRefusedKey;
          end else if (!has_read_error_i) begin
            state_q <= Judging;
            has_order_o <= 1'b0;
          end
        end else if (has_read_error_i || (job_i.op == Verify && is_forged_i[oldest_o])) begin
          state_q <= Retiring;
          has_order_o <= 1'b0;
          status_q <= StatusRefusedSignature;
        end else begin
          order_o <= job_i.op == Verify ? WriteMessage : WriteKeys;
        end
      end

      // A signature from misread inputs could give the key away, beside the right one. So it is not written.
      Judging: begin
        if (accepts_i || rejects_i) begin
          state_q <= Ordering;
          has_order_o <= 1'b1;
        end
        if (accepts_i && !has_read_error_i) order_o <= WriteSignature;
        if (rejects_i) begin
          ends_operation_q <= is_final_q[oldest_o];
          status_q <= StatusLoopBound;
        end
      end

      Ordering: begin
        if (ends_operation_q) is_signing_q[order_operation_o] <= 1'b0;
        if (order_done_i) state_q <= Retiring;
      end

      Retiring: begin
        state_q <= Waiting;
        retired_q <= retired_q + 1;
        if (ends_operation_q) begin
          is_finished_q[order_operation_o] <= 1'b1;
          statuses_q[order_operation_o] <= has_read_error_i ? StatusBusError : status_q;
          for (int n = 0; n < Slots; n++) begin
            if (operation_of_o[n] == order_operation_o && !(begins && new_slot == slot_t'(n))) begin
              is_needless_q[n] <= 1'b1;
            end
          end
        end
      end

      default: begin
        if (order_done_i) begin
          state_q <= Waiting;
          is_finished_q[closing_slot] <= 1'b0;
          closed_o <= closed_o + 1;
          operations_left_q <= operations_left_q - 1;
        end
      end
    endcase

    if (!rst_ni) begin
      state_q <= Waiting;
      is_ripe_q <= 1'b0;
      may_close_q <= 1'b0;
      has_ended_o <= 1'b0;
      has_order_o <= 1'b0;
      order_o <= WriteStatus;
      status_o <= StatusDone;
      statuses_q <= {Slots{StatusDone}};
      retired_q <= '0;
      closed_o <= '0;
      operations_left_q <= job_i.operations;
      is_signing_q <= '0;
      is_finished_q <= '0;
      is_needless_q <= '0;
    end
  end

  `PQCHA_ASSERT_OUTSIDE_RESET(rst_ni)
  `PQCHA_ASSERT_HANDSHAKE(order, has_order_o, order_done_i, {order_o, status_o})
  `PQCHA_ASSERT_RANGE(attempts_in_flight, 1'b1, count_t'(begun_o - retired_q), 0, Attempts)
  `PQCHA_ASSERT(a_verdict_was_asked_for, accepts_i || rejects_i |-> is_judging_o && accepts_i != rejects_i)
  `PQCHA_ASSERT(an_operation_ends_once, state_q == Retiring && ends_operation_q |-> !is_finished_q[order_operation_o])
endmodule
