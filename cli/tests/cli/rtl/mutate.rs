//! `pqcha mutate`, on the SHA-3 core.

use super::workspace::workspace;
use crate::json::array;
use crate::sandbox::{Ran, Sandbox};

/// Three kinds of logic, each on a line of its own, in which no mutant changes an answer.
const SPARE_LOGIC: &str = "
  logic [255:0] idle_q, busy_q, coin_q;
  logic is_announced_q;
  always_ff @(posedge clk) idle_q <= rst_n ? {idle_q[254:0], idle_q[255]} & busy_q : '0;  // unread
  always_ff @(posedge clk) busy_q <= {busy_q[254:0], !busy_q[255]};
  assign spare_o = idle_q | (idle_q & ((busy_q ^ coin_q) + coin_q));  // redundant
  always_ff @(posedge clk) coin_q <= rst_n ? coin_q + {coin_q[253:0], 2'd3} : '0;  // timing
  always_ff @(posedge clk) is_announced_q <= finished && (is_announced_q || ^coin_q);
  assign irq = finished && is_announced_q;
endmodule";

fn mutate(sandbox: &Sandbox, more: &str) -> Ran {
    let mut command =
        sandbox.command(&format!("mutate --core rtl/sha3 --function sha3-256 {more}"));
    Ran::from(&mut command)
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn unread_and_timing_logic_are_named_by_line_and_some_mutants_are_proved_equivalent() {
    let sandbox = workspace();
    let top = "rtl/sha3/pqcha_sha3_pe.sv";
    sandbox.edit(top, "\n) (\n", "\n) (\n    output logic [255:0] spare_o,\n");
    sandbox.edit(top, ".interrupt_o(irq)", ".interrupt_o(finished)");
    sandbox.edit(top, "  logic is_valid;", "  logic is_valid, finished;");
    // The comment keeps the outcomes of an earlier run of this test out of the cache's way.
    let unique = format!("// {}{SPARE_LOGIC}", sandbox.path("").display());
    sandbox.edit(top, "endmodule", &unique);
    let marked = |survivor: &serde_json::Value, mark: &str| {
        let line = survivor["line"].as_u64().unwrap() as usize;
        survivor["file"] == top && sandbox.read(top).lines().nth(line - 1).unwrap().ends_with(mark)
    };

    let result =
        mutate(&sandbox, "--count 60 --json").exits(0).says("60 of 60 mutants done").json();
    let count = |key: &str| result[key].as_u64().unwrap() as usize;
    let survivors = array(&result["survivors"]);
    let listed = survivors.len() + array(&result["cycles_only"]).len();
    assert_eq!((count("mutants"), count("caught") + count("equivalent") + listed), (60, 60));
    // Nearly all of the core is Keccak, in which any wrong bit reaches the digest.
    assert!(count("caught") >= 30, "{result}");

    // A mutant of the unread logic changes a register, so a sound proof cannot clear it.
    let is_spare = |survivor: &&serde_json::Value| marked(survivor, "// unread");
    assert!(survivors.iter().any(|survivor| is_spare(&survivor)), "{result}");
    assert!(count("equivalent") >= 1, "{result}");
    let cycles_only = array(&result["cycles_only"]);
    assert!(cycles_only.iter().any(|survivor| marked(survivor, "// timing")), "{result}");
    for survivor in survivors {
        let change = survivor["change"].as_str().unwrap();
        let source = sandbox.read(survivor["file"].as_str().unwrap());
        let line = source.lines().nth(survivor["line"].as_u64().unwrap() as usize - 1).unwrap();
        if let Some(quote) = change.split('`').nth(1) {
            assert!(line.contains(quote.trim_end_matches(" ...")), "{change} is not in {line}");
        }
    }

    // The same command runs nothing again. A longer run takes only the survivors, and finds no spare logic.
    let again =
        mutate(&sandbox, "--count 60 --json").exits(0).says("60 mutants are done from an earlier");
    assert_eq!(again.json(), result);
    let longer = mutate(&sandbox, "--count 60 --random 5 --json").exits(0).json();
    assert_eq!(longer["caught"], result["caught"]);
    for survivor in array(&longer["survivors"]).iter().filter(is_spare) {
        assert_eq!(survivor["caught_by_longer_run"], false);
    }
    sandbox.write("mutants.json", longer.to_string());
    sandbox.run("report mutants.json -o page.html").exits(0);
    assert!(sandbox.read("page.html").contains("pqcha_sha3_pe.sv"));

    std::fs::rename(sandbox.path("rtl"), sandbox.path("moved")).unwrap();
    let moved = sandbox.run("mutate --core moved/sha3 --function sha3-256 --count 60 --json");
    let file = moved.exits(0).json()["survivors"][0]["file"].clone();
    assert!(file.as_str().unwrap().starts_with("moved/"), "{file}");
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_core_that_fails_without_a_mutant_gets_no_count() {
    let sandbox = workspace();
    sandbox.edit(
        "rtl/sha3/pqcha_sha3_padder.sv",
        "lane[63] |= ends_block;",
        "lane[62] |= ends_block;",
    );
    let ran =
        mutate(&sandbox, "--count 2").exits(1).says("does not pass sha3-256 even without a mutant");
    assert_eq!(ran.out, "");
    assert_eq!(ran.hint_before("says why"), "pqcha kat --core rtl/sha3 --function sha3-256");
}

#[test]
fn what_cannot_be_mutated_is_refused_before_any_tool_runs() {
    let sandbox = workspace();
    sandbox
        .run("mutate --core sha3 --scheme ml-kem-768")
        .exits(2)
        .says("has no function of ml-kem-768");
    sandbox
        .run("mutate --core copier.toml")
        .exits(2)
        .says("no function for which pqcha has vectors");
    sandbox.run("mutate --core sha3 --count 0").exits(2);
    Ran::from(sandbox.command("mutate --core sha3").env("PATH", "")).exits(3).says("conda-forge");
}
