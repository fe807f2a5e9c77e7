//! Our SHA-3 core, and `kat` on it and on broken copies.

use std::path::PathBuf;

use serde_json::json;

use super::bench::{Bench, pattern};
use crate::sandbox::Ran;

#[test]
#[ignore = "needs Verilator"]
fn it_passes_every_length_and_check_under_all_conditions() {
    let bench = Bench::new();
    bench.turn_assertions_on("rtl/sha3/core.toml");
    for core in [
        "sha3",
        "sha3 --stalls 7 --latency 1",
        "rtl/sha3 --parameter ControlWidth=64 --stalls 2 --power-up random:3",
    ] {
        let ran = bench.run(&format!("kat --core {core} --random 20 --seed 1 --json")).exits(0);
        assert_eq!(ran.counts(), [814, 0, 0]);
        assert_eq!(
            (&ran.json()["checks"]["passed"], &ran.json()["random"]["passed"]),
            (&json!(72), &json!(120))
        );
    }
}

#[test]
#[ignore = "needs Verilator and PQCHA_VECTORS"]
fn it_passes_the_public_files_with_and_without_stalls() {
    let folder = PathBuf::from(std::env::var_os("PQCHA_VECTORS").unwrap()).join("symmetric");
    for more in ["--device software", "--device rtl", "--device rtl --stalls 1"] {
        let ran = Ran::from(Bench::new().command(&format!("kat --json {more}")).arg(&folder));
        // Only the model also takes the folder's GCM files.
        let gcm = if more.ends_with("software") { 1750 } else { 0 };
        assert_eq!(ran.exits(0).counts(), [3232 + gcm, 0, 0]);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_long_message_takes_24_cycles_a_block() {
    let bench = Bench::new();
    for (function, rate, more) in
        [("shake128", 168, "outlen=32"), ("sha3-256", 136, ""), ("sha3-512", 72, "")]
    {
        let [short, long] = [100, 1100].map(|blocks| {
            bench.sandbox.write("m", pattern(blocks * rate));
            bench
                .run(&format!("core run sha3 {function} m=@m --once --json {more}"))
                .exits(0)
                .cycles()
        });
        assert_eq!(long - short, 24_000);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn it_refuses_an_unknown_mode() {
    let bench = Bench::new();
    bench.edit("rtl/sha3/core.toml", "0x60 = 1", "0x60 = 6");
    bench.run("core run rtl/sha3 sha3-256 m=00").exits(3).says("returned -4");
}

#[test]
#[ignore = "needs Verilator"]
fn kat_finds_what_only_stalls_or_power_up_show() {
    for (file, from, to, fault) in [
        (
            "pqcha_sha3_padder.sv",
            "if (!rst_ni || gives_block) block_o",
            "if (gives_block) block_o",
            "power-up",
        ),
        (
            "pqcha_sha3_sponge.sv",
            "if (squeezes) lane_index_q",
            "if (lane_valid_o) lane_index_q",
            "handshake",
        ),
    ] {
        let bench = Bench::new();
        bench.edit(&format!("rtl/sha3/{file}"), from, to);
        bench.run("kat --core rtl/sha3 --function sha3-256 --vectors-only").exits(0);
        let result = bench
            .run("kat --core rtl/sha3 --function sha3-256 --json --junit j.xml")
            .exits(3)
            .json();
        let found = &result["faults"][0];
        assert_eq!(
            (&found["fault"], &found["port"], &found["kind"]),
            (&json!(fault), &json!("m_axi"), &json!("checks"))
        );
        assert!(found["cycle"].is_u64() && bench.sandbox.read("j.xml").contains("port m_axi"));
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_wrong_digest_names_its_record_and_byte() {
    let bench = Bench::new();
    bench.edit(
        "rtl/sha3/pqcha_sha3_padder.sv",
        "lane[63] |= ends_block;",
        "if (ends_block) lane[63:56] = 8'h80;",
    );
    let ran = bench.run("kat --core rtl/sha3 --function sha3-256 --vectors-only --json").exits(1);
    // Only there do the suffix and the last bit of the padding share a byte.
    assert_eq!((ran.counts(), &ran.json()["failures"][0]["record"]), ([144, 1, 0], &json!(135)));
}

#[test]
#[ignore = "needs Verilator"]
fn a_waveform_shows_one_record_at_the_cycles_that_are_reported() {
    let bench = Bench::new();
    bench.run("kat --device rtl --waveform w.vcd").exits(2).says("--record");
    let ran = bench
        .run("kat --device rtl --function sha3-256 --record 9 --waveform w.vcd --json")
        .exits(0);
    assert_eq!(ran.counts(), [1, 0, 0]);
    let start: u64 =
        ran.err.split("cycle 0 at ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    let cycles = ran.json()["cycles"][0]["cycles"]["value"].as_f64().unwrap() as u64;

    let waveform = bench.sandbox.read("w.vcd");
    let code = waveform
        .lines()
        .find(|line| line.ends_with(" irq $end"))
        .unwrap()
        .split_whitespace()
        .nth(3)
        .unwrap();
    let before = &waveform[..waveform.find(&format!("\n1{code}\n")).unwrap()];
    let rise: u64 =
        before.lines().rfind(|line| line.starts_with('#')).unwrap()[1..].parse().unwrap();
    // The edge before the one that first sees it.
    assert_eq!(rise, (start + cycles - 1) * 1000);
    assert!(waveform.contains("state_q"));
    bench
        .run("kat --device rtl --function shake128 --record checks:11 --waveform w.vcd")
        .exits(0)
        .says("1 passed");
}
