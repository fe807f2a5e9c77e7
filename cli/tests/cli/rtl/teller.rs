//! The core `teller` in a folder of its own, with a module `value` that each test writes.

use std::fs::File;

use super::bench::Bench;

pub const MANIFEST: &str = r#"top = "teller"
id = 7
sources = ["control_registers.sv", "teller.sv"]
"#;

pub const FUNCTION: &str = "[function.get]\n0x20 = \"n\"\n";

/// The module `value`, with `body` to drive `y`.
pub fn value(body: &str) -> String {
    format!("module value (input [63:0] p, output [63:0] y);\n{body}\nendmodule\n")
}

/// The key with which Verilator finds `core/lib/value.v`.
pub const WITH_VALUE: &str = "include = ['lib']";

/// The body of a `value` that returns the first word of the ROM file which `name` stands for.
pub fn rom(name: &str) -> String {
    format!("reg [63:0] rom [0:0];\ninitial $readmemh({name}, rom);\nassign y = rom[0];")
}

/// A bench with the core in `core/`. Its manifest has the keys in `more`, and leaves `value` unlisted.
pub fn teller(more: &str) -> Bench {
    let bench = Bench::new();
    bench.0.write("core/teller.sv", bench.0.read("teller.sv"));
    bench.0.write("core/control_registers.sv", bench.0.read("rtl/axi/control_registers.sv"));
    bench.0.write("core/core.toml", format!("{MANIFEST}{more}\n{FUNCTION}"));
    bench
}

/// What the core at `manifest` returns.
#[track_caller]
pub fn returned(bench: &Bench, manifest: &str, options: &str) -> u64 {
    let ran = bench.run(&format!("core run {manifest} get n=0 --once --json {options}"));
    ran.exits(0).json()["return"].as_u64().unwrap()
}

/// Exports the core, and gives the names of the files in the zip's `src/`, but for the three that
/// are always there.
#[track_caller]
pub fn exported_files(bench: &Bench) -> Vec<String> {
    bench.run("export ws --core core").exits(0);
    let zip = zip::ZipArchive::new(File::open(bench.0.path("ws/ip/teller.zip")).unwrap()).unwrap();
    let names = zip.file_names().filter_map(|name| name.strip_prefix("teller/src/"));
    let always = ["control_registers.sv", "teller.sv", "teller_ip.v"];
    let mut names: Vec<_> = names.filter(|name| !always.contains(name)).map(String::from).collect();
    names.sort();
    names
}

/// What the core returns once it has come back out of its zip.
#[track_caller]
pub fn returned_from_zip(bench: &Bench) -> u64 {
    bench.run("core init ws/ip/teller.zip -o back/core.toml").exits(0);
    returned(bench, "back", "")
}
