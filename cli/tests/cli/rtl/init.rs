//! `pqcha core init`.

use std::fs::File;
use std::io::Write;

use zip::write::{SimpleFileOptions, ZipWriter};

use super::workspace::workspace;
use crate::sandbox::Sandbox;

/// Writes the archive `name`. Each of `files` is a path and a text.
fn write_zip(sandbox: &Sandbox, name: &str, files: &[(&str, &str)]) {
    let mut zip = ZipWriter::new(File::create(sandbox.path(name)).unwrap());
    for (path, text) in files {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

/// Writes `k.xo`, which holds `xrt_kernel.v` as a Vitis kernel called `name`.
fn write_xo(sandbox: &Sandbox, name: &str) {
    let mut arguments = String::new();
    for (argument, offset) in [("ss", "0x10"), ("ct", "0x1C"), ("sk", "0x28")] {
        arguments += &format!(
            r#"<arg name="{argument}" addressQualifier="1" offset="{offset}" size="0x8"/>"#
        );
    }
    let kernel = format!(r#"<root><kernel name="{name}"><args>{arguments}</args></kernel></root>"#);
    let verilog = sandbox.read("xrt_kernel.v");
    write_zip(
        sandbox,
        "k.xo",
        &[("k/kernel.xml", &kernel), ("ip_repo/k/hdl/verilog/k.v", &verilog)],
    );
}

#[test]
fn an_xo_gives_its_offsets_its_protocol_and_its_scheme() {
    let sandbox = workspace();
    write_xo(&sandbox, "mlkem512_dec");
    sandbox
        .run("core init k.xo -o new/core.toml")
        .exits(0)
        .says("unpacked in new/k")
        .says("no blanks");
    let text = sandbox.read("new/core.toml");
    assert!(
        text.ends_with("[scheme.ml-kem-512.decaps]\n0x10 = \"ss\"\n0x1c = \"ct\"\n0x28 = \"sk\"\n"),
        "{text}"
    );
    assert!(text.contains("\"k/ip_repo/k/hdl/verilog/k.v\""));
    assert!(text.contains("protocol = \"ap_ctrl_chain\""));

    sandbox.write("new/core.toml", format!("{text}# Checked."));
    sandbox.run("core init k.xo -o new/core.toml").exits(2).says("new/core.toml: exists");
    sandbox.run("core init k.xo -o new/other.toml").exits(0);
    write_xo(&sandbox, "decapsulate");
    sandbox.run("core init k.xo").exits(0).says("name the scheme");
    assert!(sandbox.read("core.toml").contains("[scheme.\"?\".decaps]"));
}

#[test]
fn an_ip_zip_gives_its_top_and_its_registers() {
    let sandbox = workspace();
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
    write_zip(&sandbox, "own.zip", &[&verilog[..], &[("component.xml", &*component)]].concat());
    sandbox.run("core init own.zip").exits(0).says("drafted for b");
    let text = sandbox.read("core.toml");
    for line in [
        "[\n  \"own/b.v\",\n  \"own/c.v\",\n]",
        "return = 0x10",
        "0x18 = { output = \"out\", bytes = \"?\" }",
        "0x24 = { name = \"n\", bits = 32 }",
    ] {
        assert!(text.contains(line), "{text}");
    }
    sandbox.run("kat --core core.toml").exits(2).says("core.toml:13: replace the \"?\"");
}

#[test]
fn what_cannot_be_drafted_leaves_nothing_behind() {
    let sandbox = workspace();
    write_zip(&sandbox, "c.zip", &[("a.c", "")]);
    write_zip(&sandbox, "out.zip", &[("../a.v", "")]);
    let before = sandbox.list();
    for (path, cause) in [
        ("c.zip", "holds no Verilog or VHDL"),
        ("out.zip", "leads out of the archive"),
        ("copier.sv", "name its folder"),
        ("lost", "cannot be read"),
        (".", "several modules that could be the top"),
        (". --top nothing", "has no module `nothing`"),
    ] {
        sandbox.run(&format!("core init {path}")).exits(2).says(cause);
        assert_eq!(sandbox.list(), before);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_draft_of_a_folder_runs_once_its_blanks_are_filled() {
    let sandbox = workspace();
    sandbox.write("roms/xrt_kernel_rom.dat", "ff\n".repeat(32));
    sandbox.run("core init . --top xrt_kernel -o k/core.toml").exits(0);
    let text = sandbox
        .read("k/core.toml")
        .replace("\"?\"", "\"32 * count\"")
        .replace("input = \"ss\"", "output = \"ss\"");
    sandbox.write("k/core.toml", text);
    let call = format!("core run k xrt_kernel ct={} sk={}", "0f".repeat(32), "03".repeat(32));
    sandbox.run(&call).exits(0).says(&"f3".repeat(32));

    sandbox
        .run("core init rtl -o sha3.toml")
        .exits(2)
        .says("pqcha_mldsa_pe, pqcha_mlkem_pe, pqcha_ring_pe, pqcha_sha3_pe");
    for other in ["rtl/mldsa", "rtl/mlkem", "rtl/ring"] {
        std::fs::remove_dir_all(sandbox.path(other)).unwrap();
    }
    sandbox.run("core init rtl -o sha3.toml").exits(0).says("drafted for pqcha_sha3_pe");
    let function =
        "[function.sha3-224]\n0x20 = 'out'\n0x30 = 'outlen'\n0x40 = 'm'\n0x50 = 'mlen'\n0x60 = 0";
    sandbox.write("sha3.toml", sandbox.read("sha3.toml") + function);
    sandbox.run("kat --core sha3.toml").exits(0);
}

#[test]
fn a_draft_does_not_choose_between_a_module_and_its_backup() {
    let sandbox = workspace();
    sandbox.write("mine/top.v", "module top(input s_axi_awvalid); sub s(); endmodule");
    sandbox.write("mine/rtl/sub.v", "module sub; wire now; endmodule");
    sandbox.write("mine/backup/sub.v", "module sub; wire before; endmodule");
    sandbox.run("core init mine").exits(2).says("mine/backup/sub.v").says("mine/rtl/sub.v");
    sandbox.write("mine/backup/sub.v", "// The same.\nmodule sub;\n  wire now;\nendmodule\n");
    sandbox.run("core init mine").exits(0);
}
