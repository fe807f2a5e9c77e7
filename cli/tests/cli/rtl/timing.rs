//! The checks of timing in the default run of `kat`, on copies of our ML-KEM core that give right answers.

use serde_json::Value;

use super::workspace::workspace;
use crate::json::{array, string};
use crate::sandbox::Sandbox;

const MANIFEST: &str = "rtl/mlkem/core.toml";
const TOP: &str = "rtl/mlkem/pqcha_mlkem_pe.sv";

/// A job ends later by the Hamming weight of the first word that it reads: in key generation, that is d.
/// Or, from the second job on, a rejection ends later.
const ENDS_LATE: &str = "
  logic [6:0] late_q;
  logic has_a_word_q, is_warm_q;
  always_ff @(posedge clk) begin
    if (read_beat_valid && read_beat_ready && !has_a_word_q) begin
      has_a_word_q <= 1'b1;
      late_q <= flaw == 1 ? 7'($countones(read_beat)) : '0;
    end
    if (flaw == 5 && is_warm_q && compared && differs) late_q <= 100;
    is_warm_q <= rst_n && (is_warm_q || irq);
    if (has_stored && late_q != 0) late_q <= late_q - 1;
    if (!running) {has_a_word_q, late_q} <= '0;
  end";

/// The comparison reports its first difference at once.
const EXITS_EARLY: &str = "
    exits = pqcha_mlkem_pe.flaw == 2 && ciphertext_ready_o && word_o != ciphertext_i;
    compared_o <= (ends_comparison || exits) && !has_exited_q;
    has_exited_q <= rst_ni && !ends_comparison && (has_exited_q || exits);";

/// A second master looks up a table, at an index from the twelfth word: in a decapsulation, that is of z.
const LOOKS_UP: &str = "
  logic [7:0] words_read_q;
  assign table_arlen = '0;
  assign table_rready = 1'b1;
  always_ff @(posedge clk) begin
    if (table_arready) table_arvalid <= 1'b0;
    if (read_beat_valid && read_beat_ready && words_read_q != '1) begin
      words_read_q <= words_read_q + 1;
      if (words_read_q == 11 && flaw == 3) table_arvalid <= 1'b1;
      if (words_read_q == 11) table_araddr <= key_address + 64'({read_beat[5:0], 3'b0});
    end
    if (!running) {words_read_q, table_arvalid} <= '0;
  end";

const TABLE_PORTS: &str = "
    input logic [2:0] flaw,
    output logic table_arvalid, input logic table_arready, output logic [63:0] table_araddr,
    output logic [7:0] table_arlen, input logic table_rvalid, output logic table_rready,
    input logic [63:0] table_rdata, input logic table_rlast,";

/// Each product takes a further cycle before the next step, unless one of its operands is zero.
const SKIPS_ZEROS: &str = "
  logic [15:0] owed_q;
  logic was_busy_q, had_operands_q;
  always_ff @(posedge clk_i) begin
    {had_operands_q, was_busy_q} <= {was_busy_q, is_busy_o};
    if (had_operands_q && a_q != 0 && b_q != 0 && pqcha_mlkem_pe.flaw == 4) owed_q <= owed_q + 1;
    else if (can_begin_q && !is_busy_o && owed_q != 0) owed_q <= owed_q - 1;
    if (!rst_ni) owed_q <= '0;
  end
  assign begins = can_begin_q && !is_busy_o && owed_q == 0;";

/// Returns a workspace whose ML-KEM core has an input `flaw`, so that one build serves all mutants.
fn with_flaws() -> Sandbox {
    let sandbox = workspace();
    let master = "`PQCHA_MASTER_PORTS(m_axi, DataWidth),";
    sandbox.edit(TOP, master, &format!("{master}{TABLE_PORTS}"));
    sandbox.edit(TOP, ".finish_i(has_stored)", ".finish_i(has_stored && late_q == 0)");
    sandbox.edit(TOP, "endmodule", &format!("{ENDS_LATE}{LOOKS_UP}\nendmodule"));

    let encoder = "rtl/mlkem/pqcha_mlkem_encoder.sv";
    sandbox.edit(encoder, "logic ends_comparison;", "logic ends_comparison, exits, has_exited_q;");
    sandbox.edit(encoder, "compared_o <= ends_comparison;", EXITS_EARLY);
    sandbox.edit(
        encoder,
        "|| (ciphertext_ready_o &&",
        "|| (!has_exited_q && ciphertext_ready_o &&",
    );
    let multiplier = "rtl/mlkem/pqcha_mlkem_multiplier.sv";
    sandbox.edit(multiplier, "assign begins = can_begin_q && !is_busy_o;", SKIPS_ZEROS);
    sandbox
}

/// Runs `kat` on the core with `flaw`, and returns its failures. Its answers must all be right.
#[track_caller]
fn failures(sandbox: &Sandbox, flaw: u8, op: &str, exit_code: i32) -> Vec<Value> {
    let manifest = format!("ports.tie.flaw = {flaw}\n{}", sandbox.read(MANIFEST));
    sandbox.write("rtl/mlkem/flawed.toml", manifest);
    let core = "--core rtl/mlkem/flawed.toml --preset small";
    let ran = sandbox.run(&format!("kat {core} --scheme kyber512 --op {op} --limit 2 --json"));
    let failures = array(&ran.exits(exit_code).json()["failures"]).to_vec();
    assert!(failures.iter().all(|failure| failure["field"] == "cycles"), "{failures:?}");
    failures
}

/// Lists the secret and the port of each failure.
fn findings(failures: &[Value]) -> Vec<(&str, Option<&str>)> {
    let timings = failures.iter().map(|failure| &failure["timing"]);
    timings.map(|timing| (string(&timing["secret"]), timing["port"].as_str())).collect()
}

#[test]
#[ignore = "needs Verilator"]
fn cores_whose_timing_shows_a_secret_fail_with_that_secret_and_its_port() {
    let sandbox = with_flaws();
    assert_eq!(failures(&sandbox, 0, "keygen,decaps", 0), [] as [Value; 0]);

    let late = failures(&sandbox, 1, "keygen", 1);
    assert_eq!(findings(&late), [("d", None)]);

    let early = failures(&sandbox, 2, "decaps", 1);
    assert_eq!(findings(&early), [("validity", Some("m_axi")), ("comparison", Some("m_axi"))]);
    assert!(
        string(&early[0]["message"]).contains("0 with a valid ciphertext, and 1 with an invalid")
    );

    let lookup = failures(&sandbox, 3, "decaps", 1);
    assert_eq!(findings(&lookup), [("z", Some("table"))]);
    // The twelfth word comes after the latency of 32 cycles, and long before the job's end.
    assert!((32 + 12..100).contains(&lookup[0]["timing"]["cycle"].as_u64().unwrap()));
    let message = string(&lookup[0]["message"]);
    assert!(message.contains("`table_araddr` is 0x") && !message.contains("the calls take"));

    let skipping = failures(&sandbox, 4, "decaps", 1);
    assert_eq!(findings(&skipping)[0], ("s", Some("m_axi")));

    let warm = failures(&sandbox, 5, "decaps", 1);
    assert_eq!(findings(&warm), [("validity", Some("irq"))]);
    assert!(string(&warm[0]["message"]).starts_with("when the call is repeated on its instance"));
}
