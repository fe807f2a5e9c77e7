//! A sandbox with our cores and the tests' own.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::sandbox::{Ran, Sandbox};

/// An exported workspace, with the files of `cli/tests/cores` and two manifests in its top folder.
pub struct Bench {
    pub sandbox: Sandbox,
}

const COPIER: &str = r#"top = "copier"
sources = ["rtl/lib/include/pqcha_axi.svh", "rtl/lib/axi", "copier.sv"]
[function.copy]
0x20 = { input = "a", bytes = "n" }
0x30 = { output = "b", bytes = "n" }
0x40 = "n"
"#;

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

impl Bench {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.run("export .").exits(0);
        for entry in
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cores")).unwrap()
        {
            let entry = entry.unwrap();
            sandbox.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
        }
        sandbox.write("copier.toml", COPIER);
        sandbox.write("breakable.toml", BREAKABLE);
        Self { sandbox }
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.sandbox.command(arguments)
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    /// Replaces the first `from` in `file`, which must have one.
    #[track_caller]
    pub fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.sandbox.read(file);
        assert!(text.contains(from), "no {from:?} in {file}");
        self.sandbox.write(file, text.replacen(from, to, 1));
    }

    /// Has the core of `manifest` built with the assertions of our RTL. That is a build of its own, so
    /// tests do it where their parameters or sources need one anyway.
    pub fn turn_assertions_on(&self, manifest: &str) {
        let text = self.sandbox.read(manifest);
        self.sandbox.write(manifest, format!("defines.PQCHA_ASSERTIONS = 1\n{text}"));
    }

    /// Gives both address channels of the tests' cores `bits` bits.
    pub fn set_address_bits(&self, bits: u32) {
        let mut ports = String::new();
        for line in self.sandbox.read("ports.svh").lines() {
            match line.split_whitespace().last() {
                Some(name @ ("mem_aw_addr_o," | "mem_ar_addr_o,")) => {
                    ports += &format!("output logic [{}:0] {name}\n", bits - 1);
                }
                _ => ports += &format!("{line}\n"),
            }
        }
        self.sandbox.write("ports.svh", ports);
    }
}

/// Returns `length` bytes, of which no two near each other are the same.
pub fn pattern(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index * 7 + index / 256 + 3) as u8).collect()
}

impl Ran {
    /// Returns the output `name` from the JSON of `core run`.
    pub fn output(&self, name: &str) -> Vec<u8> {
        hex::decode(self.json()["outputs"][name].as_str().unwrap()).unwrap()
    }

    pub fn cycles(&self) -> u64 {
        self.json()["cycles"]["value"].as_u64().unwrap()
    }
}
