//! `pqcha core init`.

use std::fs::File;
use std::io::Write;

use zip::write::{SimpleFileOptions, ZipWriter};

use super::bench::Bench;

fn zip(bench: &Bench, name: &str, files: &[(&str, &str)]) {
    let mut zip = ZipWriter::new(File::create(bench.sandbox.path(name)).unwrap());
    for (path, text) in files {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

/// An `.xo` of the test kernel, under the kernel's name `name`.
fn xo(bench: &Bench, name: &str) {
    let argument = |(name, kind, offset, size)| {
        format!(r#"<arg name="{name}" addressQualifier="{kind}" offset="{offset}" size="{size}"/>"#)
    };
    let arguments = [("ss", 1, "0x10", "0x8"), ("ct", 1, "0x1C", "0x8"), ("sk", 1, "0x28", "0x8")]
        .map(argument)
        .concat();
    let kernel = format!(r#"<root><kernel name="{name}"><args>{arguments}</args></kernel></root>"#);
    let verilog = bench.sandbox.read("xrt_kernel.v");
    zip(bench, "k.xo", &[("k/kernel.xml", &kernel), ("ip_repo/k/hdl/verilog/k.v", &verilog)]);
}

#[test]
fn an_xo_gives_its_offsets_its_protocol_and_its_scheme() {
    let bench = Bench::new();
    xo(&bench, "mlkem512_dec");
    bench
        .run("core init k.xo -o new/core.toml")
        .exits(0)
        .says("unpacked in new/k")
        .says("no blanks");
    let text = bench.sandbox.read("new/core.toml");
    assert!(
        text.ends_with("[scheme.ml-kem-512.decaps]\n0x10 = \"ss\"\n0x1c = \"ct\"\n0x28 = \"sk\"\n"),
        "{text}"
    );
    assert!(
        text.contains("\"k/ip_repo/k/hdl/verilog/k.v\"")
            && text.contains("protocol = \"ap_ctrl_chain\"")
    );

    bench.sandbox.write("new/core.toml", format!("{text}# Checked."));
    bench.run("core init k.xo -o new/core.toml").exits(2).says("new/core.toml: exists");
    bench.run("core init k.xo -o new/other.toml").exits(0);
    xo(&bench, "decapsulate");
    bench.run("core init k.xo").exits(0).says("name the scheme");
    assert!(bench.sandbox.read("core.toml").contains("[scheme.\"?\".decaps]"));
}

#[test]
fn an_ip_zip_gives_its_top_and_its_registers() {
    let bench = Bench::new();
    let register = |(name, of, offset)| {
        format!(
            "<s:register><s:name>{name}</s:name><s:description>Data signal of {of}</s:description><s:addressOffset>{offset}</s:addressOffset></s:register>"
        )
    };
    let registers = [
        ("ap_return", "ap_return", 16),
        ("out_1", "out", 24),
        ("out_2", "out", 28),
        ("n", "n", 36),
    ]
    .map(register)
    .concat();
    let component = format!(
        "<s:component xmlns:s='s'><s:name>ip</s:name>{registers}<s:view><s:modelName>b</s:modelName></s:view></s:component>"
    );
    let verilog = [
        ("a.v", "module a(awvalid); endmodule"),
        ("a_stub.v", "module b; endmodule"),
        ("b.v", "module b(awvalid, arlen); c /* a */ c(); endmodule"),
        ("c.v", "module c; endmodule"),
    ];
    zip(&bench, "own.zip", &[&verilog[..], &[("component.xml", &*component)]].concat());
    bench.run("core init own.zip").exits(0).says("drafted for b");
    let text = bench.sandbox.read("core.toml");
    for line in [
        "[\n  \"own/b.v\",\n  \"own/c.v\",\n]",
        "return = 0x10",
        "0x18 = { output = \"out\", bytes = \"?\" }",
        "0x24 = { name = \"n\", bits = 32 }",
    ] {
        assert!(text.contains(line), "{text}");
    }
    bench.run("kat --core core.toml").exits(2).says("core.toml:13: replace the \"?\"");
}

#[test]
fn what_cannot_be_drafted_leaves_nothing_behind() {
    let bench = Bench::new();
    zip(&bench, "vhdl.zip", &[("a.vhd", "")]);
    zip(&bench, "out.zip", &[("../a.v", "")]);
    let before = bench.sandbox.list();
    for (path, cause) in [
        ("vhdl.zip", "it has VHDL"),
        ("out.zip", "leads out of the archive"),
        ("copier.sv", "name its folder"),
        ("lost", "cannot be read"),
        (".", "several modules that could be the top"),
        (". --top nothing", "has no module `nothing`"),
    ] {
        bench.run(&format!("core init {path}")).exits(2).says(cause);
        assert_eq!(bench.sandbox.list(), before);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_draft_of_a_folder_runs_once_its_blanks_are_filled() {
    let bench = Bench::new();
    bench.sandbox.write("roms/xrt_kernel_rom.dat", "ff\n".repeat(32));
    bench.run("core init . --top xrt_kernel -o k/core.toml").exits(0);
    let text = bench
        .sandbox
        .read("k/core.toml")
        .replace("\"?\"", "\"32 * count\"")
        .replace("input = \"ss\"", "output = \"ss\"");
    bench.sandbox.write("k/core.toml", text);
    let call = format!("core run k xrt_kernel ct={} sk={}", "0f".repeat(32), "03".repeat(32));
    bench.run(&call).exits(0).says(&"f3".repeat(32));

    bench
        .run("core init rtl -o sha3.toml")
        .exits(2)
        .says("pqcha_mlkem_pe, pqcha_ring_pe, pqcha_sha3_pe");
    for other in ["rtl/mlkem", "rtl/ring"] {
        std::fs::remove_dir_all(bench.sandbox.path(other)).unwrap();
    }
    bench.run("core init rtl -o sha3.toml").exits(0).says("drafted for pqcha_sha3_pe");
    let function =
        "[function.sha3-224]\n0x20 = 'out'\n0x30 = 'outlen'\n0x40 = 'm'\n0x50 = 'mlen'\n0x60 = 0";
    bench.sandbox.write("sha3.toml", bench.sandbox.read("sha3.toml") + function);
    bench.run("kat --core sha3.toml").exits(0);
}

#[test]
fn a_draft_does_not_choose_between_a_module_and_its_backup() {
    let bench = Bench::new();
    bench.sandbox.write("mine/top.v", "module top(input s_axi_awvalid); sub s(); endmodule");
    bench.sandbox.write("mine/rtl/sub.v", "module sub; wire now; endmodule");
    bench.sandbox.write("mine/backup/sub.v", "module sub; wire before; endmodule");
    bench.run("core init mine").exits(2).says("mine/backup/sub.v").says("mine/rtl/sub.v");
    bench.sandbox.write("mine/backup/sub.v", "// The same.\nmodule sub;\n  wire now;\nendmodule\n");
    bench.run("core init mine").exits(0);
}
