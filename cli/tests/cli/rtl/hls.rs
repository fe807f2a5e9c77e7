//! `pqcha hls`, with stand-ins for the compilers, and on the real Bambu.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs};

use serde_json::json;

use super::bench::{Bench, pattern};
use crate::sandbox::Ran;

const SOURCE: &str = "#include <stdint.h>\n#define NAME tally\n\
    int NAME(uint8_t *bytes, uint64_t *total, uint32_t n);\n\
    int NAME(uint8_t *bytes, uint64_t *total, uint32_t n) {\n\
    for (uint32_t i = 0; i < n; i++) *total += bytes[i]++;\nreturn n;\n}\n";

/// With the kernel `tally/`, and perhaps a stand-in under some name.
fn bench(stand_in: Option<(&str, &str)>) -> Bench {
    let bench = Bench::new();
    let pointer = |name| json!({"Name": name, "Passing": "by reference"});
    let kernel = json!({
        "Name": "tally", "Id": 9, "Version": "1.0", "TopFunction": "tally", "Files": ["tally.c"],
        "Arguments": [pointer("bytes"), pointer("total"), {"Name": "n"}],
    });
    bench.sandbox.write("tally/kernel.json", kernel.to_string());
    bench.sandbox.write("tally/tally.c", SOURCE);
    for file in ["stand_ins/rules", "stand_ins/calls", "bin/.keep"] {
        bench.sandbox.write(file, "");
    }
    if let Some((program, name)) = stand_in {
        let stand_in = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stand_ins").join(program);
        symlink(stand_in, bench.sandbox.path("bin").join(name)).unwrap();
    }
    bench
}

/// No real compiler can be reached.
fn hls(bench: &Bench, arguments: &str) -> Ran {
    let is_harmless = |folder: &std::path::PathBuf| {
        ["bambu", "vitis_hls", "vitis-run"].iter().all(|program| !folder.join(program).exists())
    };
    let others: Vec<_> =
        env::split_paths(&env::var_os("PATH").unwrap()).filter(is_harmless).collect();
    let path = env::join_paths([bench.sandbox.path("bin")].into_iter().chain(others)).unwrap();
    let mut command = bench.sandbox.command(&format!("hls {arguments}"));
    command
        .env("PATH", path)
        .env("STAND_INS", bench.sandbox.path("stand_ins"))
        .env("XDG_CACHE_HOME", bench.sandbox.path("cache"));
    Ran::from(&mut command)
}

const BAMBU: Option<(&str, &str)> = Some(("bambu", "bambu"));

/// Fills the manifest's blanks, and holds the hardware against the C.
fn check_tally(bench: &Bench) {
    let manifest = "synthesised/tally/core.toml";
    bench.edit(manifest, r#"input = "bytes", bytes = "?""#, r#"inout = "bytes", bytes = "n""#);
    bench.edit(manifest, r#"input = "total", bytes = "?""#, r#"inout = "total", bytes = 8"#);
    for length in [0, 1, 200] {
        let bytes = pattern(length);
        let call = format!(
            "core run synthesised/tally tally bytes={} total=0000000001000000 --json",
            hex::encode(&bytes)
        );
        let ran = bench.run(&call).exits(0);
        let total = bytes.iter().fold(1u64 << 32, |sum, &byte| sum + u64::from(byte));
        assert_eq!(
            ran.output("bytes"),
            bytes.iter().map(|byte| byte.wrapping_add(1)).collect::<Vec<_>>()
        );
        assert_eq!(
            (ran.output("total"), &ran.json()["return"]),
            (total.to_le_bytes().into(), &json!(length))
        );
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_module_with_bambus_ports_becomes_a_pe() {
    let bench = bench(BAMBU);
    hls(&bench, "tally --tool bambu").exits(0).says("give each buffer's size");
    bench.turn_assertions_on("synthesised/tally/core.toml");
    check_tally(&bench);

    // Verilator finds the other modules and the headers in the folder.
    let mut lint = std::process::Command::new("verilator");
    lint.current_dir(bench.sandbox.path("synthesised/tally/verilog"));
    Ran::from(lint.args(["--lint-only", "-Wall", "pqcha_axi_pkg.sv", "tally_pe.sv"])).exits(0);
}

#[test]
#[ignore = "needs Verilator, and Bambu on the PATH"]
fn real_bambu_makes_the_same_pe() {
    let bench = bench(None);
    bench.run("hls tally --tool bambu").exits(0);
    check_tally(&bench);
}

#[test]
fn a_kernel_is_synthesised_again_only_when_it_or_the_clock_changes() {
    let bench = bench(BAMBU);
    let made = |more| {
        hls(&bench, &format!("tally/kernel.json --tool bambu --json {more}")).exits(0).json()["kernels"][0].take()
    };
    let first = made("");
    assert_eq!(
        [&first["lut"], &first["ff"]["value"]],
        [&json!({"value": 123.0, "source": "estimated"}), &json!(56.0)]
    );
    assert_eq!(
        [
            made("")["cached"].take(),
            made("-o other")["cached"].take(),
            made("--mhz 250")["cached"].take()
        ],
        [true, true, false]
    );
    assert_eq!(
        bench.sandbox.read("stand_ins/calls"),
        "bambu tally --clock-period=5.000 bytes total\nbambu tally --clock-period=4.000 bytes total\n"
    );
    assert_eq!(bench.sandbox.read("tally/tally.c"), SOURCE);

    bench.edit("synthesised/tally/core.toml", "\"?\"", "8");
    bench.edit("tally/tally.c", "return n", "return 0");
    hls(&bench, "tally --tool bambu")
        .exits(0)
        .says("synthesising tally")
        .says("was edited, and is kept");
    assert!(bench.sandbox.read("synthesised/tally/core.toml").contains("bytes = 8"));
}

#[test]
fn a_failure_points_at_its_line_and_is_not_cached() {
    let bench = bench(BAMBU);
    for (rule, words) in [
        ("refuse", "/log:2: error -> the loop cannot be pipelined"),
        ("nothing", "has written no tally.v"),
    ] {
        bench.sandbox.write("stand_ins/rules", format!("*: {rule}"));
        hls(&bench, "tally --tool bambu").exits(3).says(words);
    }
    bench.sandbox.write("stand_ins/rules", "");
    // The stand-in has no module for the first.
    let result = hls(&bench, "kyber2_dec tally --tool bambu --json -j 2").exits(3).json();
    assert_eq!(
        [&result["failures"][0]["pe"], &result["kernels"][0]["pe"]],
        ["kyber2_dec", "tally"]
    );
    assert!(
        bench
            .sandbox
            .read("stand_ins/calls")
            .contains("bambu kyber2_dec --clock-period=5.000 ss ct sk\n")
    );

    bench.edit("tally/kernel.json", r#",{"Name":"n"}"#, "");
    hls(&bench, "tally --tool bambu")
        .exits(3)
        .says("the input `n`, which is not among the kernel's `Arguments`");
    bench.edit("tally/tally.c", "NAME tally", "NAME other");
    hls(&bench, "tally --tool bambu").exits(3).says("no file of the kernel defines `tally`");
}

#[test]
fn what_is_missing_or_in_the_way_stops_it_at_once() {
    let bench = bench(None);
    hls(&bench, "ml-kem-768 --tool bambu")
        .exits(3)
        .says("bambu is not on the PATH")
        .says("PandA-bambu");
    hls(&bench, "all --tool vitis").exits(3).says("neither vitis_hls nor vitis-run");
    hls(&bench, "kyber2_decc --tool bambu").exits(2).says("did you mean `kyber2_dec`?");
    hls(&bench, "tally --tool bambu -o .").exits(2).says("tally: holds something else");
    assert!(!bench.sandbox.path("synthesised").exists());
}

#[test]
fn vitis_gets_tapascos_directives_and_its_registers_are_checked() {
    for (name, call) in [
        ("vitis-run", "vitis-run --mode hls --tcl kyber2_dec\n"),
        ("vitis_hls", "vitis_hls -f kyber2_dec\n"),
    ] {
        let bench = bench(Some(("vitis-run", name)));
        let result = hls(&bench, "kyber2_dec --tool vitis --json").exits(0).json();
        assert_eq!(
            (bench.sandbox.read("stand_ins/calls"), &result["kernels"][0]["bram36"]["value"]),
            (call.into(), &json!(1.5))
        );
        let ct = "-mode m_axi -bundle maxi_ct -offset slave kyber2_dec ct\n-mode s_axilite -offset 0x30 kyber2_dec ct\n";
        assert!(bench.sandbox.read("stand_ins/directives").contains(ct));
        let function = "[scheme.kyber512.decaps]\n0x20 = \"ss\"\n0x30 = \"ct\"\n0x40 = \"sk\"\n";
        assert!(bench.sandbox.read("synthesised/kyber2_dec/core.toml").ends_with(function));

        bench.sandbox.write("stand_ins/rules", "*: packed");
        hls(&bench, "tally --tool vitis")
            .exits(3)
            .says("`bytes` is at 0x24, and TaPaSCo has it at 0x20");
    }
}

#[test]
fn each_of_the_38_gets_a_manifest_for_its_own_call() {
    let bench = bench(Some(("vitis-run", "vitis-run")));
    hls(&bench, "all --tool vitis -j 2").exits(0);
    for pe in pqcha_runtime::builtin_pes() {
        let manifest = pqcha_devices::cores::manifest::Manifest::find(
            &bench.sandbox.path("synthesised").join(&pe.name),
        )
        .unwrap();
        assert_eq!(manifest.for_tapasco().unwrap(), *pe);
    }
}

#[test]
fn verilog_that_was_edited_or_added_by_hand_is_kept() {
    let bench = bench(BAMBU);
    hls(&bench, "tally --tool bambu").exits(0);
    let file = "synthesised/tally/verilog/tally.v";
    let made = bench.sandbox.read(file);
    bench.sandbox.write("synthesised/tally/verilog/mine.v", "// Mine.");
    hls(&bench, "tally --tool bambu --mhz 100").exits(0);
    assert_eq!(bench.sandbox.read("synthesised/tally/verilog/mine.v"), "// Mine.");

    let edited = format!("{made}// Mended by hand.");
    bench.sandbox.write(file, &edited);
    hls(&bench, "tally --tool bambu").exits(2).says("tally.v: was edited").says("--force");
    // A record without digests cannot tell an edit, so only the same Verilog may take its place.
    bench.edit("synthesised/tally/hls.json", "\"verilog\"", "\"unknown\"");
    hls(&bench, "tally --tool bambu").exits(2).says("may have been edited");
    assert_eq!(bench.sandbox.read(file), edited);
    hls(&bench, "tally --tool bambu --force").exits(0);
    assert_eq!(bench.sandbox.read(file), made);
}

#[test]
fn verilog_that_is_cut_short_in_the_cache_is_synthesised_again() {
    let bench = bench(BAMBU);
    hls(&bench, "tally --tool bambu").exits(0);
    let made = bench.sandbox.read("synthesised/tally/verilog/tally.v");
    let entries = fs::read_dir(bench.sandbox.path("cache/pqcha/hls")).unwrap().flatten();
    let work = entries.map(|entry| entry.path()).find(|path| path.is_dir()).unwrap();
    fs::write(work.join("tally.v"), &made[..made.len() - 20]).unwrap();
    hls(&bench, "tally --tool bambu -o again").exits(0).says("synthesising tally");
    assert_eq!(bench.sandbox.read("again/tally/verilog/tally.v"), made);
}
