//! A sandbox with the built-in cores and the tests' own, which a test may run and edit.

use std::fs;
use std::path::PathBuf;

use serde_json::Value;

use crate::json::array;
use crate::sandbox::{Ran, Sandbox, in_package};

/// The manifest of `copier.sv`, which copies `n` bytes from `a` to `b`.
const COPIER: &str = r#"top = "copier"
sources = ["rtl/lib/include/pqcha_axi.svh", "rtl/lib/axi", "copier.sv"]
[function.copy]
0x20 = { input = "a", bytes = "n" }
0x30 = { output = "b", bytes = "n" }
0x40 = "n"
"#;

/// The manifest of `breakable.sv`, which moves `a` to `b` in bursts whose shape its arguments give.
const BREAKABLE: &str = r#"top = "breakable"
sources = ["rtl/lib/include/pqcha_axi.svh", "rtl/lib/axi", "breakable.sv"]
[function.move]
0x20 = { input = "a", bytes = "n" }
0x30 = { output = "b", bytes = "n" }
0x40 = "beats"
0x50 = "size"
0x60 = "kind"
0x70 = "offset"
0x80 = "n"
"#;

/// Returns a sandbox with an exported workspace, which has the built-in cores in `rtl/`. Its top folder
/// also has the files of `tests/cores`, and the manifests `copier.toml` and `breakable.toml`.
pub fn workspace() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("export .").exits(0);
    for entry in fs::read_dir(in_package("tests/cores")).unwrap() {
        let entry = entry.unwrap();
        sandbox.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    sandbox.write("copier.toml", COPIER);
    sandbox.write("breakable.toml", BREAKABLE);
    sandbox
}

/// Gives the core of `manifest` the id 9, which makes it a core for a card.
pub fn give_an_id(sandbox: &Sandbox, manifest: &str) {
    sandbox.edit(manifest, "[function", "id = 9\n[function");
}

/// Turns the assertions of our RTL on in the core of `manifest`. That takes a build of its own, so
/// tests do it where their parameters or sources need one anyway.
pub fn turn_assertions_on(sandbox: &Sandbox, manifest: &str) {
    let text = sandbox.read(manifest);
    sandbox.write(manifest, format!("defines.PQCHA_ASSERTIONS = 1\n{text}"));
}

/// Gives both address channels of the tests' cores `bits` bits.
pub fn set_address_bits(sandbox: &Sandbox, bits: u32) {
    let mut ports = String::new();
    for line in sandbox.read("ports.svh").lines() {
        match line.split_whitespace().last() {
            Some(name @ ("mem_aw_addr_o," | "mem_ar_addr_o,")) => {
                ports += &format!("output logic [{}:0] {name}\n", bits - 1);
            }
            _ => ports += &format!("{line}\n"),
        }
    }
    sandbox.write("ports.svh", ports);
}

/// Returns `length` bytes, of which no two near each other are the same.
pub fn pattern(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index * 7 + index / 256 + 3) as u8).collect()
}

/// Checks that all `records` of a `kat --json` have passed, and that no record or check was skipped.
pub fn passes_whole(ran: Ran, records: u64) {
    let ran = ran.exits(0);
    assert_eq!(ran.counts(), [records, 0, 0]);
    assert_eq!(ran.json()["checks"]["skipped"], 0);
}

/// Runs the public files of ACVP's `sets` with `options`, and returns the counts of a run that passes.
pub fn acvp_counts(sets: &[&str], options: &str) -> [u64; 3] {
    let folder = PathBuf::from(std::env::var_os("PQCHA_VECTORS").unwrap()).join("acvp");
    let sandbox = workspace();
    let mut kat = sandbox.command(&format!("kat --vectors-only --json {options}"));
    Ran::from(kat.args(sets.iter().map(|set| folder.join(set)))).exits(0).counts()
}

/// Returns the results of `pqcha bench`, which checks every answer against the model.
pub fn bench_results(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    let report = sandbox.run(&format!("bench --json {arguments}")).exits(0).json();
    array(&report["results"]).to_vec()
}

impl Ran {
    /// Returns the output `name` from the JSON of `core run`.
    pub fn output(&self, name: &str) -> Vec<u8> {
        hex::decode(self.json()["outputs"][name].as_str().unwrap()).unwrap()
    }

    /// Returns the cycles of the call from the JSON of `core run`.
    pub fn cycles(&self) -> u64 {
        self.json()["cycles"]["value"].as_u64().unwrap()
    }
}
