//! A sandbox with our cores and the tests' own.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::sandbox::{Ran, Sandbox};

pub struct Bench(pub Sandbox);

const COPIER: &str = r#"top = "copier"
sources = ["rtl/axi", "copier.sv"]
[function.copy]
0x20 = { input = "a", bytes = "n" }
0x30 = { output = "b", bytes = "n" }
0x40 = "n"
"#;

const BREAKABLE: &str = r#"top = "breakable"
sources = ["rtl/axi/control_registers.sv", "breakable.sv"]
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
        Self(sandbox)
    }

    pub fn command(&self, arguments: &str) -> Command {
        self.0.command(arguments)
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.0.read(file);
        assert!(text.contains(from), "no {from:?} in {file}");
        self.0.write(file, text.replacen(from, to, 1));
    }
}

/// Bytes of which no two near each other are the same.
pub fn pattern(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index * 7 + index / 256 + 3) as u8).collect()
}

impl Ran {
    /// From the JSON of `core run`.
    pub fn output(&self, name: &str) -> Vec<u8> {
        hex::decode(self.json()["outputs"][name].as_str().unwrap()).unwrap()
    }

    pub fn cycles(&self) -> u64 {
        self.json()["cycles"]["value"].as_u64().unwrap()
    }
}
