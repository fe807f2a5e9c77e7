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

`else

`define PQCHA_ASSERT_OUTSIDE_RESET(RESET_N)
`define PQCHA_ASSERT(NAME, PROPERTY)
`define PQCHA_ASSERT_HANDSHAKE(NAME, VALID, READY, PAYLOAD)
`define PQCHA_ASSERT_RANGE(NAME, WHEN, VALUE, LOW, HIGH)

`endif
`endif
