//! The core `teller` in a folder of its own. It returns the output `y` of a module `value` that each test
//! writes, so its return value tells which files and parameters the design was built from.

use std::fs::File;

use super::workspace::workspace;
use crate::sandbox::Sandbox;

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

/// Returns the module `value`, with `body` to drive `y`.
pub fn value(body: &str) -> String {
    format!("module value (input [63:0] p, output [63:0] y);\n{body}\nendmodule\n")
}

/// The manifest's line with which Verilator finds `core/lib/value.v`.
pub const WITH_VALUE: &str = "include = ['lib']";

/// Returns the body of a `value` that gives the first word of a ROM. The Verilog expression `name`
/// names its file.
pub fn rom(name: &str) -> String {
    format!("reg [63:0] rom [0:0];\ninitial $readmemh({name}, rom);\nassign y = rom[0];")
}

/// Returns a workspace with the core in `core/`. Its manifest has the keys in `more`, and leaves `value`
/// unlisted.
pub fn teller(more: &str) -> Sandbox {
    let sandbox = workspace();
    sandbox.write("core/teller.sv", sandbox.read("teller.sv"));
    for (folder, name) in LIBRARY_FILES {
        let text = sandbox.read(&format!("rtl/lib/{folder}/{name}"));
        sandbox.write(&format!("core/{name}"), text);
    }
    sandbox.write("core/core.toml", format!("{MANIFEST}{more}\n{FUNCTION}"));
    sandbox
}

/// Runs the core at `manifest`, and gives its return value.
#[track_caller]
pub fn returned(sandbox: &Sandbox, manifest: &str, options: &str) -> u64 {
    let ran = sandbox.run(&format!("core run {manifest} get n=0 --once --json {options}"));
    ran.exits(0).json()["return"].as_u64().unwrap()
}

/// Exports the core, and lists the files in the zip's `src/`, except those that are always there.
#[track_caller]
pub fn exported_files(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run("export ws --core core").exits(0);
    let zip = zip::ZipArchive::new(File::open(sandbox.path("ws/ip/teller.zip")).unwrap()).unwrap();
    let names = zip.file_names().filter_map(|name| name.strip_prefix("teller/src/"));
    let mut always = vec!["teller.sv", "teller_ip.v"];
    always.extend(LIBRARY_FILES.map(|(_, name)| name));
    let mut names: Vec<_> = names.filter(|name| !always.contains(name)).map(String::from).collect();
    names.sort();
    names
}

/// Drafts a manifest from the exported zip, and gives the return value of that core.
#[track_caller]
pub fn returned_from_zip(sandbox: &Sandbox) -> u64 {
    sandbox.run("core init ws/ip/teller.zip -o back/core.toml").exits(0);
    returned(sandbox, "back", "")
}
