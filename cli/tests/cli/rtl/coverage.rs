//! `kat --coverage`, on the SHA-3 core with a module whose counts are known.

use super::workspace::workspace;
use crate::json::array;
use crate::sandbox::Sandbox;

/// Line 5 runs in every cycle, and line 7 never does. Bit 0 of `count_q` toggles, and bit 1 does not.
const PROBE: &str = "module probe (input logic clk);
  logic [1:0] count_q = 0;
  always_ff @(posedge clk) begin
    if (!count_q[1]) begin
      count_q[0] <= !count_q[0];
    end else begin
      count_q[0] <= 1'b0;
    end
  end
endmodule
bind pqcha_sha3_pe probe probe (.clk);
";

/// Returns the lines of the LCOV file that are about the source `name`.
fn section(lcov: &str, name: &str) -> Vec<String> {
    let section = lcov.split("end_of_record").find(|section| section.contains(name)).unwrap();
    section.lines().map(str::to_owned).collect()
}

#[test]
#[ignore = "needs Verilator"]
fn the_table_and_the_lcov_file_show_what_has_run_and_what_has_not() {
    let sandbox = workspace();
    sandbox.write("rtl/sha3/my probe.sv", PROBE);
    sandbox.edit("rtl/sha3/core.toml", "sources = [", "sources = [\"my probe.sv\",");
    let kat = "kat --core rtl/sha3 --function sha3-256 --coverage lcov.info";
    let result = sandbox.run(&format!("{kat} --json")).exits(0).json();

    let modules = array(&result["coverage"]);
    let probe = modules.iter().find(|module| module["module"] == "probe").unwrap();
    // These are the block, the two sides of the `if`, and the initial value.
    assert_eq!(
        probe["lines"]["total"].as_u64().unwrap() - probe["lines"]["reached"].as_u64().unwrap(),
        1
    );
    // The clock and bit 0 toggle, and bit 1 does not.
    let [reached, total] = ["reached", "total"].map(|key| probe["toggles"][key].as_u64().unwrap());
    assert_eq!(3 * reached, 2 * total);
    assert!(modules.iter().any(|module| module["module"] == "pqcha_burst_reader"));

    let lines = section(&sandbox.read("lcov.info"), "my probe.sv");
    let path = sandbox.path("rtl/sha3/my probe.sv").canonicalize().unwrap();
    assert!(lines.contains(&format!("SF:{}", path.display())), "{lines:?}");
    assert!(lines.contains(&"DA:7,0".into()), "{lines:?}");
    assert!(lines.iter().any(|line| line.starts_with("DA:5,") && line != "DA:5,0"), "{lines:?}");

    // A second run replaces its own file, and never one of the user's.
    sandbox.run(kat).exits(0).says("coverage (simulated)").says("all modules");
    sandbox.write("lcov.info", "my notes");
    sandbox.run(kat).exits(2).says("lcov.info");
    assert_eq!(sandbox.read("lcov.info"), "my notes");
}

#[test]
fn coverage_needs_verilog() {
    let sandbox = Sandbox::new();
    sandbox.run("kat --coverage lcov.info").exits(2).says("--coverage needs the device `rtl`");
    assert!(sandbox.list().is_empty());
}
