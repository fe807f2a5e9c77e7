//! `pqcha hls`, with stand-ins for the compilers, and on the real Bambu.

use std::fs;

use pqcha_devices::cores::manifest::Manifest;
use serde_json::json;

use super::workspace::{pattern, turn_assertions_on, workspace};
use crate::sandbox::{Ran, Sandbox};
use crate::stand_ins;

/// A kernel that adds `n` bytes to a total and increments each. A macro gives its function its name.
const SOURCE: &str = "#include <stdint.h>\n#define NAME tally\n\
    int NAME(uint8_t *bytes, uint64_t *total, uint32_t n);\n\
    int NAME(uint8_t *bytes, uint64_t *total, uint32_t n) {\n\
    for (uint32_t i = 0; i < n; i++) *total += bytes[i]++;\nreturn n;\n}\n";

/// Returns a workspace with the kernel [`SOURCE`] in `tally/`, and no compiler.
fn with_tally() -> Sandbox {
    let sandbox = workspace();
    let pointer = |name| json!({"Name": name, "Passing": "by reference"});
    let kernel = json!({
        "Name": "tally", "Id": 9, "Version": "1.0", "TopFunction": "tally", "Files": ["tally.c"],
        "Arguments": [pointer("bytes"), pointer("total"), {"Name": "n"}],
    });
    sandbox.write("tally/kernel.json", kernel.to_string());
    sandbox.write("tally/tally.c", SOURCE);
    stand_ins::prepare(&sandbox);
    sandbox
}

/// Does as [`with_tally`], and installs the stand-in for Bambu.
fn with_bambu() -> Sandbox {
    let sandbox = with_tally();
    stand_ins::install(&sandbox, "bambu", "bambu");
    sandbox
}

/// Does as [`with_tally`], and installs the stand-in for Vitis as the program `name`.
fn with_vitis(name: &str) -> Sandbox {
    let sandbox = with_tally();
    stand_ins::install(&sandbox, "vitis-run", name);
    sandbox
}

/// Runs `pqcha hls` with a cache of its own. No real compiler can be reached.
fn hls(sandbox: &Sandbox, arguments: &str) -> Ran {
    let mut command = sandbox.command(&format!("hls {arguments}"));
    stand_ins::expose(sandbox, &mut command, &["bambu", "vitis_hls", "vitis-run"]);
    Ran::from(command.env("XDG_CACHE_HOME", sandbox.path("cache")))
}

/// Gives the buffers of the synthesised `tally` their sizes.
fn fill_blanks(sandbox: &Sandbox) {
    let manifest = "synthesised/tally/core.toml";
    sandbox.edit(manifest, r#"input = "bytes", bytes = "?""#, r#"inout = "bytes", bytes = "n""#);
    sandbox.edit(manifest, r#"input = "total", bytes = "?""#, r#"inout = "total", bytes = 8"#);
}

/// Fills the manifest's blanks, and checks that the hardware computes what the C does.
fn check_tally(sandbox: &Sandbox) {
    fill_blanks(sandbox);
    for length in [0, 1, 200] {
        let bytes = pattern(length);
        let call = format!(
            "core run synthesised/tally tally bytes={} total=0000000001000000 --json",
            hex::encode(&bytes)
        );
        let ran = sandbox.run(&call).exits(0);
        let total = bytes.iter().fold(1u64 << 32, |sum, &byte| sum + u64::from(byte));
        assert_eq!(
            ran.output("bytes"),
            bytes.iter().map(|byte| byte.wrapping_add(1)).collect::<Vec<_>>()
        );
        assert_eq!(ran.output("total"), total.to_le_bytes());
        assert_eq!(ran.json()["return"], json!(length));
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_module_with_bambus_ports_becomes_a_pe() {
    let sandbox = with_bambu();
    hls(&sandbox, "tally --tool bambu").exits(0).says("give each buffer's size");
    turn_assertions_on(&sandbox, "synthesised/tally/core.toml");
    check_tally(&sandbox);

    // Verilator finds the other modules and the headers in the folder.
    let mut lint = std::process::Command::new("verilator");
    lint.current_dir(sandbox.path("synthesised/tally/verilog"));
    Ran::from(lint.args(["--lint-only", "-Wall", "pqcha_axi_pkg.sv", "tally_pe.sv"])).exits(0);
}

/// Returns the values that each signal with this name takes in a VCD file, in order. A word of an
/// array counts as a signal.
fn histories<'a>(waveform: &'a str, name: &str) -> Vec<Vec<&'a str>> {
    let history = |code: &str| {
        let changes = waveform.lines().filter_map(|line| line.strip_prefix('b')?.split_once(' '));
        changes.filter(|&(_, changed)| changed == code).map(|(value, _)| value).collect()
    };
    let mut histories = Vec::new();
    for line in waveform.lines() {
        if let ["$var", _, _, code, signal, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
            && signal.split('[').next() == Some(name)
        {
            histories.push(history(code));
        }
    }
    histories
}

#[test]
#[ignore = "needs Verilator"]
fn the_wrapper_wipes_its_buffers_and_resets_the_module_even_after_a_bus_error() {
    let sandbox = with_bambu();
    hls(&sandbox, "tally --tool bambu").exits(0);
    fill_blanks(&sandbox);
    // With `--reset-type=sync`, Bambu gives the registers of its datapath a reset like this one.
    let reset = "if (!reset) {value, sum} <= 0;\n  end\nendmodule";
    sandbox.edit("synthesised/tally/verilog/tally.v", "end\nendmodule", reset);
    turn_assertions_on(&sandbox, "synthesised/tally/core.toml");
    let arguments = format!("bytes={} total={}", "a5".repeat(64), "5a".repeat(8));
    let call = format!("core run synthesised/tally tally {arguments} --once --waveform w.vcd");
    for (options, returned) in [("", 64), ("--bus-error read:9", -5), ("--bus-error write", -5)] {
        let ran = sandbox.run(&format!("{call} {options} --json"));
        assert_eq!(ran.json()["return"].as_u64().unwrap() as i64, returned, "{options}");
        let waveform = sandbox.read("w.vcd");
        // The first three are in each buffer, and the other two in the module.
        for register in ["line_q", "data_o", "word_q", "value", "sum"] {
            let histories = histories(&waveform, register);
            let has_held_data = histories.iter().flatten().any(|value| value.contains('1'));
            assert!(has_held_data, "{register} {options}");
            for history in histories {
                assert!(!history.last().unwrap().contains('1'), "{register} {options}");
            }
        }
    }
}

#[test]
#[ignore = "needs Verilator, and Bambu on the PATH"]
fn real_bambu_makes_the_same_pe() {
    let sandbox = with_tally();
    sandbox.run("hls tally --tool bambu").exits(0);
    check_tally(&sandbox);
}

#[test]
fn a_kernel_is_synthesised_again_only_when_it_or_the_clock_changes() {
    let sandbox = with_bambu();
    let synthesise = |options| {
        let ran = hls(&sandbox, &format!("tally/kernel.json --tool bambu --json {options}"));
        ran.exits(0).json()["kernels"][0].take()
    };
    let first = synthesise("");
    assert_eq!(first["lut"], json!({"value": 123.0, "source": "estimated"}));
    assert_eq!(first["ff"]["value"], json!(56.0));
    assert_eq!(synthesise("")["cached"], true);
    assert_eq!(synthesise("-o other")["cached"], true);
    assert_eq!(synthesise("--mhz 250")["cached"], false);
    assert_eq!(
        sandbox.read("stand_ins/calls"),
        "bambu tally --clock-period=5.000 bytes total\nbambu tally --clock-period=4.000 bytes total\n"
    );
    assert_eq!(sandbox.read("tally/tally.c"), SOURCE);

    sandbox.edit("synthesised/tally/core.toml", "\"?\"", "8");
    sandbox.edit("tally/tally.c", "return n", "return 0");
    hls(&sandbox, "tally --tool bambu")
        .exits(0)
        .says("synthesising tally")
        .says("was edited, and is kept");
    assert!(sandbox.read("synthesised/tally/core.toml").contains("bytes = 8"));
}

#[test]
fn a_failure_points_at_its_line_and_is_not_cached() {
    let sandbox = with_bambu();
    for (rule, words) in [
        ("refuse", "/log:2: error -> the loop cannot be pipelined"),
        ("nothing", "has written no tally.v"),
    ] {
        sandbox.write("stand_ins/rules", format!("*: {rule}"));
        hls(&sandbox, "tally --tool bambu").exits(3).says(words);
    }
    sandbox.write("stand_ins/rules", "");
    // The stand-in has no module for `kyber2_dec`.
    let result = hls(&sandbox, "kyber2_dec tally --tool bambu --json -j 2").exits(3).json();
    assert_eq!(result["failures"][0]["pe"], "kyber2_dec");
    assert_eq!(result["kernels"][0]["pe"], "tally");
    assert!(
        sandbox
            .read("stand_ins/calls")
            .contains("bambu kyber2_dec --clock-period=5.000 ss ct sk\n")
    );

    sandbox.edit("tally/kernel.json", r#",{"Name":"n"}"#, "");
    hls(&sandbox, "tally --tool bambu")
        .exits(3)
        .says("the input `n`, which is not among the kernel's `Arguments`");
    sandbox.edit("tally/tally.c", "NAME tally", "NAME other");
    hls(&sandbox, "tally --tool bambu").exits(3).says("no file of the kernel defines `tally`");
}

#[test]
fn what_is_missing_or_in_the_way_stops_it_at_once() {
    let sandbox = with_tally();
    hls(&sandbox, "ml-kem-768 --tool bambu")
        .exits(3)
        .says("bambu is not on the PATH")
        .says("PandA-bambu");
    hls(&sandbox, "all --tool vitis").exits(3).says("neither vitis_hls nor vitis-run");
    hls(&sandbox, "kyber2_decc --tool bambu").exits(2).says("did you mean `kyber2_dec`?");
    hls(&sandbox, "tally --tool bambu -o .").exits(2).says("tally: holds something else");
    assert!(!sandbox.path("synthesised").exists());
}

#[test]
fn vitis_gets_tapascos_directives_and_its_registers_are_checked() {
    for (name, call) in [
        ("vitis-run", "vitis-run --mode hls --tcl kyber2_dec\n"),
        ("vitis_hls", "vitis_hls -f kyber2_dec\n"),
    ] {
        let sandbox = with_vitis(name);
        let result = hls(&sandbox, "kyber2_dec --tool vitis --json").exits(0).json();
        assert_eq!(sandbox.read("stand_ins/calls"), call);
        assert_eq!(result["kernels"][0]["bram36"]["value"], json!(1.5));
        let ct = "-mode m_axi -bundle maxi_ct -offset slave kyber2_dec ct\n-mode s_axilite -offset 0x30 kyber2_dec ct\n";
        assert!(sandbox.read("stand_ins/directives").contains(ct));
        let function = "[scheme.kyber512.decaps]\n0x20 = \"ss\"\n0x30 = \"ct\"\n0x40 = \"sk\"\n";
        assert!(sandbox.read("synthesised/kyber2_dec/core.toml").ends_with(function));

        sandbox.write("stand_ins/rules", "*: packed");
        hls(&sandbox, "tally --tool vitis")
            .exits(3)
            .says("`bytes` is at 0x24, and TaPaSCo has it at 0x20");
    }
}

#[test]
fn each_of_the_38_gets_a_manifest_for_its_own_call() {
    let sandbox = with_vitis("vitis-run");
    hls(&sandbox, "all --tool vitis -j 2").exits(0);
    for pe in pqcha_runtime::builtin_pes() {
        let manifest = Manifest::find(&sandbox.path("synthesised").join(&pe.name)).unwrap();
        assert_eq!(manifest.for_tapasco().unwrap(), *pe);
    }
}

#[test]
fn verilog_that_was_edited_or_added_by_hand_is_kept() {
    let sandbox = with_bambu();
    hls(&sandbox, "tally --tool bambu").exits(0);
    let file = "synthesised/tally/verilog/tally.v";
    let made = sandbox.read(file);
    sandbox.write("synthesised/tally/verilog/mine.v", "// Mine.");
    hls(&sandbox, "tally --tool bambu --mhz 100").exits(0);
    assert_eq!(sandbox.read("synthesised/tally/verilog/mine.v"), "// Mine.");

    let edited = format!("{made}// Mended by hand.");
    sandbox.write(file, &edited);
    hls(&sandbox, "tally --tool bambu").exits(2).says("tally.v: was edited").says("--force");
    // A record without digests cannot tell an edit, so only the same Verilog may take its place.
    sandbox.edit("synthesised/tally/hls.json", "\"verilog\"", "\"unknown\"");
    hls(&sandbox, "tally --tool bambu").exits(2).says("may have been edited");
    assert_eq!(sandbox.read(file), edited);
    hls(&sandbox, "tally --tool bambu --force").exits(0);
    assert_eq!(sandbox.read(file), made);
}

#[test]
fn verilog_that_is_cut_short_in_the_cache_is_synthesised_again() {
    let sandbox = with_bambu();
    hls(&sandbox, "tally --tool bambu").exits(0);
    let made = sandbox.read("synthesised/tally/verilog/tally.v");
    let entries = fs::read_dir(sandbox.path("cache/pqcha/hls")).unwrap().flatten();
    let work = entries.map(|entry| entry.path()).find(|path| path.is_dir()).unwrap();
    fs::write(work.join("tally.v"), &made[..made.len() - 20]).unwrap();
    hls(&sandbox, "tally --tool bambu -o again").exits(0).says("synthesising tally");
    assert_eq!(sandbox.read("again/tally/verilog/tally.v"), made);
}
