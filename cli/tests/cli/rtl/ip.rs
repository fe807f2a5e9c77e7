//! Cores as IP for Vivado.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use roxmltree::{Document, Node};

use super::bench::{Bench, pattern};
use crate::sandbox::Ran;

fn component(zip: &Path) -> String {
    let mut archive = zip::ZipArchive::new(File::open(zip).unwrap()).unwrap();
    let name =
        archive.file_names().find(|name| name.ends_with("component.xml")).unwrap().to_owned();
    let mut text = String::new();
    archive.by_name(&name).unwrap().read_to_string(&mut text).unwrap();
    text
}

fn all<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |element| element.tag_name().name() == tag)
}

fn text<'a>(node: Node<'a, 'a>, tag: &'a str) -> Option<&'a str> {
    all(node, tag).next()?.text()
}

/// Holds the ports that `ip/<name>.zip` declares against those that Yosys finds in the files that it lists.
fn check_ports(bench: &Bench, name: &str) {
    let xml = component(&bench.sandbox.path(&format!("ip/{name}.zip")));
    let document = Document::parse(&xml).unwrap();
    let root = document.root();
    let port = |port| {
        format!(
            "{}put [{}:0] {}",
            text(port, "direction").unwrap(),
            text(port, "left").unwrap_or("0"),
            text(port, "name").unwrap()
        )
    };
    let declared: BTreeSet<_> = all(root, "port").map(port).collect();
    let mapped: BTreeSet<_> = all(root, "physicalPort").map(|port| text(port, "name")).collect();
    assert_eq!(mapped, all(root, "port").map(|port| text(port, "name")).collect());

    bench.run(&format!("core init ip/{name}.zip -o back/{name}.toml")).exits(0).says("no blanks");
    let files = all(all(root, "fileSet").next().unwrap(), "file")
        .filter(|file| text(*file, "isIncludeFile").is_none());
    let files: Vec<_> = files.filter_map(|file| text(file, "name")).collect();
    let top = text(root, "modelName").unwrap();
    let folder = bench.sandbox.path(&format!("back/{name}/{name}"));
    let run = |program, arguments: &[&str]| {
        Ran::from(Command::new(program).args(arguments).current_dir(&folder)).exits(0)
    };
    // A port of the core that the top leaves out, or gives another width, is a warning, and so fatal.
    run("verilator", &[&["--lint-only", "-Isrc", "--top-module", top][..], &files].concat());
    let listed =
        run("yosys", &["-p", &format!("read_slang --top {top} {}; portlist", files.join(" "))]).out;
    let is_port = |line: &&str| line.starts_with("input [") || line.starts_with("output [");
    assert_eq!(listed.lines().filter(is_port).map(String::from).collect::<BTreeSet<_>>(), declared);
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn our_zips_declare_their_ports_and_come_back_as_cores_that_pass() {
    let bench = Bench::new();
    for name in ["mlkem_fast", "mlkem_small", "ring", "sha3"] {
        check_ports(&bench, name);
    }
    bench.turn_assertions_on("back/mlkem_small.toml");
    assert_eq!(
        bench.run("kat --core back/mlkem_small.toml --limit 3 --stalls 2 --json").exits(0).counts(),
        [18, 0, 0]
    );
    let cycles = |core| {
        bench
            .run(&format!(
                "core run {core} kyber512.keygen coins={} --once --json",
                "00".repeat(64)
            ))
            .cycles()
    };
    assert_eq!(cycles("back/mlkem_small.toml"), cycles("mlkem --preset small"));
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_users_core_keeps_its_parameters_macros_headers_reset_and_ties() {
    let bench = Bench::new();
    bench.sandbox.write(
        "deep/ports.svh",
        bench.sandbox.read("ports.svh").replace("rst_ni,", "reset, enable, spare,"),
    );
    bench.edit("copier.sv", "\"ports.svh\"", "\"deep/ports.svh\"");
    bench.edit(
        "copier.sv",
        "  localparam int Arguments",
        "  wire rst_ni = !reset && enable == `ON && !spare;\n  localparam int Arguments",
    );
    bench.run("export . --core copier.toml").exits(2).says("add `id = N`");
    bench.edit(
        "copier.toml",
        "[function",
        "id = 9\ndefines = { ON = \"1'b1\" }\nports.tie.enable = 1\n[function",
    );
    bench
        .run("export . --core copier.toml --parameter DataWidth=128")
        .exits(0)
        .says("import ip/copier.zip as 9");
    check_ports(&bench, "copier");
    assert!(
        bench.sandbox.read("back/copier/copier/src/copier_ip.v").contains("[127:0] m_axi_rdata")
    );
    bench.sandbox.write("a", pattern(100));
    assert_eq!(
        bench.run("core run back/copier.toml copy a=@a --json").exits(0).output("b"),
        pattern(100)
    );
}

#[test]
fn our_zips_declare_their_outstanding_bursts_and_hold_every_file_that_they_list() {
    let bench = Bench::new();
    for name in ["mlkem_fast", "mlkem_small", "ring", "sha3"] {
        let path = bench.sandbox.path(&format!("ip/{name}.zip"));
        let xml = component(&path);
        let document = Document::parse(&xml).unwrap();
        let declared = |key| {
            let parameters = all(document.root(), "parameter");
            let named = parameters.filter(|parameter| text(*parameter, "name") == Some(key));
            named.filter_map(|parameter| text(parameter, "value")).collect::<Vec<_>>()
        };
        // The default of `Outstanding` in pqcha_burst_reader.sv and pqcha_burst_writer.sv.
        assert_eq!(declared("NUM_READ_OUTSTANDING"), ["8"]);
        assert_eq!(declared("NUM_WRITE_OUTSTANDING"), ["8"]);
        let archive = zip::ZipArchive::new(File::open(&path).unwrap()).unwrap();
        let files: Vec<_> =
            all(document.root(), "file").filter_map(|file| text(file, "name")).collect();
        assert!(files.iter().any(|file| file.starts_with("xgui/")));
        for file in files {
            assert!(archive.index_for_name(&format!("{name}/{file}")).is_some(), "{file}");
        }
    }
}

/// Each kind of interface with its role and settings, and each address block's use.
fn kinds(zip: &Path) -> BTreeSet<String> {
    let xml = component(zip);
    let document = Document::parse(&xml).unwrap();
    let interface = |interface: Node<'_, '_>| {
        let attributes = |tag| {
            all(interface, tag)
                .flat_map(|element| element.attributes())
                .map(|attribute| attribute.value().to_owned())
                .collect::<Vec<_>>()
        };
        let role: Vec<_> = ["master", "slave", "memoryMapRef", "addressSpaceRef"]
            .map(|tag| all(interface, tag).count())
            .into();
        let settings = all(interface, "parameter").filter(|parameter| {
            matches!(text(*parameter, "name"), Some("POLARITY" | "SENSITIVITY"))
        });
        let settings: Vec<_> = settings.map(|parameter| text(parameter, "value")).collect();
        format!(
            "{:?} {:?} {role:?} {settings:?}",
            attributes("busType"),
            attributes("abstractionType")
        )
    };
    let block =
        |block| format!("{:?}", ["usage", "baseAddress", "range"].map(|tag| text(block, tag)));
    let spaces =
        all(document.root(), "addressSpace").map(|space| format!("{:?}", text(space, "range")));
    all(document.root(), "busInterface")
        .map(interface)
        .chain(all(document.root(), "addressBlock").map(block))
        .chain(spaces)
        .collect()
}

#[test]
#[ignore = "needs PQCHA_TEST_CORES"]
fn outside_cores_of_tapasco_have_the_same_kinds_of_interface() {
    let bench = Bench::new();
    let folder = PathBuf::from(std::env::var_os("PQCHA_TEST_CORES").unwrap());
    let ours = kinds(&bench.sandbox.path("ip/mlkem_fast.zip"));
    assert_eq!(ours, kinds(&folder.join("MemoryBenchmark.zip")));
    // That one has no master.
    assert_ne!(ours, kinds(&folder.join("Counter.zip")));
}
