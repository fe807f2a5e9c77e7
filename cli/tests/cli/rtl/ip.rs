//! Cores as IP for Vivado.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use roxmltree::{Document, Node};

use super::workspace::{pattern, turn_assertions_on, workspace};
use crate::sandbox::{Ran, Sandbox};
use crate::xml::elements;

/// Returns the text of the `component.xml` in `zip`.
fn component(zip: &Path) -> String {
    let mut archive = zip::ZipArchive::new(File::open(zip).unwrap()).unwrap();
    let name =
        archive.file_names().find(|name| name.ends_with("component.xml")).unwrap().to_owned();
    let mut text = String::new();
    archive.by_name(&name).unwrap().read_to_string(&mut text).unwrap();
    text
}

/// Returns the text of the first element called `tag` below `node`.
fn first_text<'a>(node: Node<'a, 'a>, tag: &'a str) -> Option<&'a str> {
    elements(node, tag).next()?.text()
}

/// Writes a port of a `component.xml` as Yosys lists it, such as `input [31:0] s_axi_wdata`.
fn port_declaration(port: Node<'_, '_>) -> String {
    let direction = first_text(port, "direction").unwrap();
    let highest_bit = first_text(port, "left").unwrap_or("0");
    let name = first_text(port, "name").unwrap();
    format!("{direction}put [{highest_bit}:0] {name}")
}

/// Checks that `ip/<name>.zip` declares the ports that Yosys finds in the files that the zip lists.
/// It leaves the manifest `back/<name>.toml`, which is drafted from the zip.
fn check_ports(sandbox: &Sandbox, name: &str) {
    let xml = component(&sandbox.path(&format!("ip/{name}.zip")));
    let document = Document::parse(&xml).unwrap();
    let root = document.root();
    let names_of =
        |tag| -> BTreeSet<_> { elements(root, tag).map(|port| first_text(port, "name")).collect() };
    assert_eq!(names_of("physicalPort"), names_of("port"), "every port belongs to an interface");

    sandbox.run(&format!("core init ip/{name}.zip -o back/{name}.toml")).exits(0).says("no blanks");
    let folder = sandbox.path(&format!("back/{name}/{name}"));
    let top = first_text(root, "modelName").unwrap();
    let file_set = elements(root, "fileSet").next().unwrap();
    let sources: Vec<_> = elements(file_set, "file")
        .filter(|file| first_text(*file, "isIncludeFile").is_none())
        .filter_map(|file| first_text(file, "name"))
        .collect();

    // A port of the core that the top leaves out, or gives another width, is a warning, and so fatal.
    let mut lint = Command::new("verilator");
    lint.args(["--lint-only", "-Isrc", "--top-module", top]).args(&sources);
    Ran::from(lint.current_dir(&folder)).exits(0);

    let script = format!("read_slang --top {top} {}; portlist", sources.join(" "));
    let yosys =
        Ran::from(Command::new("yosys").args(["-p", &script]).current_dir(&folder)).exits(0);
    let is_port = |line: &&str| line.starts_with("input [") || line.starts_with("output [");
    let found: BTreeSet<_> = yosys.out.lines().filter(is_port).map(String::from).collect();
    let declared: BTreeSet<_> = elements(root, "port").map(port_declaration).collect();
    assert_eq!(found, declared);
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn our_zips_declare_their_ports_and_come_back_as_cores_that_pass() {
    let sandbox = workspace();
    for name in
        ["mldsa_fast", "mldsa_small", "mlkem_fast", "mlkem_max", "mlkem_small", "ring", "sha3"]
    {
        check_ports(&sandbox, name);
    }
    turn_assertions_on(&sandbox, "back/mlkem_small.toml");
    assert_eq!(
        sandbox
            .run("kat --core back/mlkem_small.toml --limit 3 --stalls 2 --json")
            .exits(0)
            .counts(),
        [18, 0, 0]
    );
    let keygen = format!("kyber512.keygen coins={} --once --json", "00".repeat(64));
    let cycles = |core| sandbox.run(&format!("core run {core} {keygen}")).cycles();
    assert_eq!(cycles("back/mlkem_small.toml"), cycles("mlkem --preset small"));
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_users_core_keeps_its_parameters_macros_headers_reset_and_ties() {
    let sandbox = workspace();
    sandbox.write(
        "deep/ports.svh",
        sandbox.read("ports.svh").replace("rst_ni,", "reset, enable, spare,"),
    );
    sandbox.edit("copier.sv", "\"ports.svh\"", "\"deep/ports.svh\"");
    sandbox.edit(
        "copier.sv",
        "  localparam int Arguments",
        "  wire rst_ni = !reset && enable == `ON && !spare;\n  localparam int Arguments",
    );
    sandbox.run("export . --core copier.toml").exits(2).says("add `id = N`");
    sandbox.edit(
        "copier.toml",
        "[function",
        "id = 9\ndefines = { ON = \"1'b1\" }\nports.tie.enable = 1\n[function",
    );
    sandbox
        .run("export . --core copier.toml --parameter DataWidth=128")
        .exits(0)
        .says("import ip/copier.zip as 9");
    check_ports(&sandbox, "copier");
    assert!(sandbox.read("back/copier/copier/src/copier_ip.v").contains("[127:0] m_axi_rdata"));
    sandbox.write("a", pattern(100));
    assert_eq!(
        sandbox.run("core run back/copier.toml copy a=@a --json").exits(0).output("b"),
        pattern(100)
    );
}

#[test]
fn our_zips_declare_their_outstanding_bursts_and_hold_every_file_that_they_list() {
    let sandbox = workspace();
    for name in ["mldsa_fast", "mldsa_small", "mlkem_fast", "mlkem_small", "ring", "sha3"] {
        let path = sandbox.path(&format!("ip/{name}.zip"));
        let xml = component(&path);
        let document = Document::parse(&xml).unwrap();
        let declared = |key| {
            let parameters = elements(document.root(), "parameter");
            let named = parameters.filter(|parameter| first_text(*parameter, "name") == Some(key));
            named.filter_map(|parameter| first_text(parameter, "value")).collect::<Vec<_>>()
        };
        // The default of `Outstanding` in pqcha_burst_reader.sv and pqcha_burst_writer.sv.
        assert_eq!(declared("NUM_READ_OUTSTANDING"), ["8"]);
        assert_eq!(declared("NUM_WRITE_OUTSTANDING"), ["8"]);
        let archive = zip::ZipArchive::new(File::open(&path).unwrap()).unwrap();
        let files: Vec<_> =
            elements(document.root(), "file").filter_map(|file| first_text(file, "name")).collect();
        assert!(files.iter().any(|file| file.starts_with("xgui/")));
        for file in files {
            assert!(archive.index_for_name(&format!("{name}/{file}")).is_some(), "{file}");
        }
    }
}

/// Describes an interface without its name: its type, its role and its settings.
fn interface_kind(interface: Node<'_, '_>) -> String {
    let attributes_of = |tag| -> Vec<_> {
        let attributes = elements(interface, tag).flat_map(|element| element.attributes());
        attributes.map(|attribute| attribute.value()).collect()
    };
    let bus_type = attributes_of("busType");
    let abstraction = attributes_of("abstractionType");
    let role = ["master", "slave", "memoryMapRef", "addressSpaceRef"]
        .map(|tag| elements(interface, tag).count());
    let mut settings = Vec::new();
    for parameter in elements(interface, "parameter") {
        if matches!(first_text(parameter, "name"), Some("POLARITY" | "SENSITIVITY")) {
            settings.push(first_text(parameter, "value"));
        }
    }
    format!("{bus_type:?} {abstraction:?} {role:?} {settings:?}")
}

/// Describes each kind of interface, address block and address space that the IP in `zip` has.
fn interface_kinds(zip: &Path) -> BTreeSet<String> {
    let xml = component(zip);
    let document = Document::parse(&xml).unwrap();
    let root = document.root();
    let mut kinds: BTreeSet<_> = elements(root, "busInterface").map(interface_kind).collect();
    for block in elements(root, "addressBlock") {
        let settings = ["usage", "baseAddress", "range"].map(|tag| first_text(block, tag));
        kinds.insert(format!("{settings:?}"));
    }
    for space in elements(root, "addressSpace") {
        kinds.insert(format!("{:?}", first_text(space, "range")));
    }
    kinds
}

#[test]
#[ignore = "needs PQCHA_TEST_CORES"]
fn outside_cores_of_tapasco_have_the_same_kinds_of_interface() {
    let sandbox = workspace();
    let folder = PathBuf::from(std::env::var_os("PQCHA_TEST_CORES").unwrap());
    let ours = interface_kinds(&sandbox.path("ip/mlkem_fast.zip"));
    assert_eq!(ours, interface_kinds(&folder.join("MemoryBenchmark.zip")));
    // The counter has no master.
    assert_ne!(ours, interface_kinds(&folder.join("Counter.zip")));
}
