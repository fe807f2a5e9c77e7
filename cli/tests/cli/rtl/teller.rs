//! The core `teller` in a folder of its own, with a module `value` that each test writes.

use std::fs::File;

use super::bench::Bench;

pub const MANIFEST: &str = r#"top = "teller"
id = 7
sources = ["pqcha_assert.svh", "pqcha_axi.svh", "pqcha_axi_pkg.sv", "pqcha_control_registers.sv", "teller.sv"]
"#;

/// The folder and the name of each file of our library that the core has a copy of.
const LIBRARY_FILES: [(&str, &str); 4] = [
    ("include", "pqcha_assert.svh"),
    ("include", "pqcha_axi.svh"),
    ("axi", "pqcha_axi_pkg.sv"),
    ("axi", "pqcha_control_registers.sv"),
];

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
    bench.sandbox.write("core/teller.sv", bench.sandbox.read("teller.sv"));
    for (folder, name) in LIBRARY_FILES {
        let text = bench.sandbox.read(&format!("rtl/lib/{folder}/{name}"));
        bench.sandbox.write(&format!("core/{name}"), text);
    }
    bench.sandbox.write("core/core.toml", format!("{MANIFEST}{more}\n{FUNCTION}"));
    bench
}

/// What the core at `manifest` returns.
#[track_caller]
pub fn returned(bench: &Bench, manifest: &str, options: &str) -> u64 {
    let ran = bench.run(&format!("core run {manifest} get n=0 --once --json {options}"));
    ran.exits(0).json()["return"].as_u64().unwrap()
}

/// Exports the core, and gives the names of the files in the zip's `src/`, but for those that
/// are always there.
#[track_caller]
pub fn exported_files(bench: &Bench) -> Vec<String> {
    bench.run("export ws --core core").exits(0);
    let zip =
        zip::ZipArchive::new(File::open(bench.sandbox.path("ws/ip/teller.zip")).unwrap()).unwrap();
    let names = zip.file_names().filter_map(|name| name.strip_prefix("teller/src/"));
    let mut always = vec!["teller.sv", "teller_ip.v"];
    always.extend(LIBRARY_FILES.map(|(_, name)| name));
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
