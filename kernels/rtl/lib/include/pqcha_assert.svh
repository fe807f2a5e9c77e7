// Assertions. They are compiled only if PQCHA_ASSERTIONS is defined and SYNTHESIS is not.
//
// A module first names its reset with PQCHA_ASSERT_OUTSIDE_RESET. Its assertions are then checked at
// each rising edge of `clk_i`. Logic that only assertions need stands behind `ifdef PQCHA_ASSERTING.

`ifndef PQCHA_ASSERT_SVH
`define PQCHA_ASSERT_SVH

`ifdef PQCHA_ASSERTIONS
`ifndef SYNTHESIS
`define PQCHA_ASSERTING
`endif
`endif

`ifdef PQCHA_ASSERTING

// Turns the module's assertions off while RESET_N is low, and until it has been low for two cycles.
// A reset that comes from a register has an arbitrary value in the first cycles after power-up.
`define PQCHA_ASSERT_OUTSIDE_RESET(RESET_N) \
  logic [1:0] resets_seen_q; \
  logic assertions_are_on; \
  initial resets_seen_q = 2'b00; \
  always @(posedge clk_i) if (!(RESET_N)) resets_seen_q <= {resets_seen_q[0], 1'b1}; \
  assign assertions_are_on = (RESET_N) && resets_seen_q[1];

// PROPERTY holds in every cycle. NAME says what it means, and is in the message of a failure.
`define PQCHA_ASSERT(NAME, PROPERTY) \
  NAME: assert property (@(posedge clk_i) disable iff (!assertions_are_on) PROPERTY);

// Once VALID is high, it stays high and PAYLOAD keeps its value until READY is high too.
`define PQCHA_ASSERT_HANDSHAKE(NAME, VALID, READY, PAYLOAD) \
  `PQCHA_ASSERT(NAME``_stays_valid, assertions_are_on && (VALID) && !(READY) |=> (VALID)) \
  `PQCHA_ASSERT(NAME``_stays_stable, assertions_are_on && (VALID) && !(READY) |=> !(VALID) || $stable(PAYLOAD))

// VALUE is at least LOW and at most HIGH in every cycle in which WHEN is true.
`define PQCHA_ASSERT_RANGE(NAME, WHEN, VALUE, LOW, HIGH) \
  `PQCHA_ASSERT(NAME``_is_in_range, (WHEN) |-> int'(VALUE) >= (LOW) && int'(VALUE) <= (HIGH))

// A memory is wiped only while RESET_N is low, and the DATA at its write port is then zero. The wipe ends
// a cycle before the reset does, so that the reset can rewind the write address. Unlike the others, these
// two are checked during a reset, from the eighth cycle after power-up on.
`define PQCHA_ASSERT_WIPE(WIPE, RESET_N, DATA) \
  logic [2:0] power_up_cycles_q; \
  initial power_up_cycles_q = 3'd0; \
  always @(posedge clk_i) if (power_up_cycles_q != '1) power_up_cycles_q <= power_up_cycles_q + 3'd1; \
  wipes_only_in_reset: assert property (@(posedge clk_i) disable iff (power_up_cycles_q != '1) \
      (WIPE) || $past(WIPE) |-> !(RESET_N)); \
  wipes_with_zeros: assert property (@(posedge clk_i) disable iff (power_up_cycles_q != '1) \
      (WIPE) |-> (DATA) == '0);

`else

`define PQCHA_ASSERT_OUTSIDE_RESET(RESET_N)
`define PQCHA_ASSERT(NAME, PROPERTY)
`define PQCHA_ASSERT_HANDSHAKE(NAME, VALID, READY, PAYLOAD)
`define PQCHA_ASSERT_RANGE(NAME, WHEN, VALUE, LOW, HIGH)
`define PQCHA_ASSERT_WIPE(WIPE, RESET_N, DATA)

`endif
`endif
