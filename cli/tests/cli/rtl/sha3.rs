//! Our SHA-3 core, and `kat` on it and on broken copies.

use std::path::PathBuf;

use serde_json::json;

use super::workspace::{pattern, turn_assertions_on, workspace};
use crate::json::figure;
use crate::sandbox::Ran;

#[test]
#[ignore = "needs Verilator"]
fn it_passes_every_length_and_check_under_all_conditions() {
    let sandbox = workspace();
    turn_assertions_on(&sandbox, "rtl/sha3/core.toml");
    for core in [
        "sha3",
        "sha3 --stalls 7 --latency 1",
        "rtl/sha3 --parameter ControlWidth=64 --stalls 2 --power-up random:3",
    ] {
        let ran = sandbox.run(&format!("kat --core {core} --random 20 --seed 1 --json")).exits(0);
        assert_eq!(ran.counts(), [814, 0, 0]);
        assert_eq!(ran.json()["checks"]["passed"], 78);
        assert_eq!(ran.json()["random"]["passed"], 120);
    }
}

#[test]
#[ignore = "needs Verilator and PQCHA_VECTORS"]
fn it_passes_the_public_files_with_and_without_stalls() {
    let folder = PathBuf::from(std::env::var_os("PQCHA_VECTORS").unwrap()).join("symmetric");
    for more in ["--device software", "--device rtl", "--device rtl --stalls 1"] {
        let ran = Ran::from(workspace().command(&format!("kat --json {more}")).arg(&folder));
        // Only the model also takes the folder's GCM files.
        let gcm = if more.ends_with("software") { 1750 } else { 0 };
        assert_eq!(ran.exits(0).counts(), [3232 + gcm, 0, 0]);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_long_message_takes_24_cycles_a_block() {
    let sandbox = workspace();
    for (function, rate, more) in
        [("shake128", 168, "outlen=32"), ("sha3-256", 136, ""), ("sha3-512", 72, "")]
    {
        let [short, long] = [100, 1100].map(|blocks| {
            sandbox.write("m", pattern(blocks * rate));
            sandbox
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
    let sandbox = workspace();
    sandbox.edit("rtl/sha3/core.toml", "0x60 = 1", "0x60 = 6");
    sandbox.run("core run rtl/sha3 sha3-256 m=00").exits(3).says("returned -4");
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
        let sandbox = workspace();
        sandbox.edit(&format!("rtl/sha3/{file}"), from, to);
        sandbox.run("kat --core rtl/sha3 --function sha3-256 --vectors-only").exits(0);
        let result = sandbox
            .run("kat --core rtl/sha3 --function sha3-256 --json --junit j.xml")
            .exits(3)
            .json();
        let found = &result["faults"][0];
        assert_eq!(found["fault"], json!(fault));
        assert_eq!(found["port"], "m_axi");
        assert_eq!(found["kind"], "checks");
        assert!(found["cycle"].is_u64());
        assert!(sandbox.read("j.xml").contains("port m_axi"));
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_wrong_digest_names_its_record_and_byte() {
    let sandbox = workspace();
    sandbox.edit(
        "rtl/sha3/pqcha_sha3_padder.sv",
        "lane[63] |= ends_block;",
        "if (ends_block) lane[63:56] = 8'h80;",
    );
    let ran = sandbox.run("kat --core rtl/sha3 --function sha3-256 --vectors-only --json").exits(1);
    // Only in a message of 135 bytes do the suffix and the padding's last bit share a byte.
    assert_eq!(ran.counts(), [144, 1, 0]);
    assert_eq!(ran.json()["failures"][0]["record"], 135);
}

#[test]
#[ignore = "needs Verilator"]
fn a_waveform_shows_one_record_at_the_cycles_that_are_reported() {
    let sandbox = workspace();
    sandbox.run("kat --device rtl --waveform w.vcd").exits(2).says("--record");
    let ran = sandbox
        .run("kat --device rtl --function sha3-256 --record 9 --waveform w.vcd --json")
        .exits(0);
    assert_eq!(ran.counts(), [1, 0, 0]);
    let (_, after_note) = ran.err.split_once("cycle 0 at ").unwrap();
    let start: u64 = after_note.split(' ').next().unwrap().parse().unwrap();
    let cycles = figure(&ran.json()["cycles"][0]["cycles"]) as u64;

    let waveform = sandbox.read("w.vcd");
    let rise = time_of_first_rise(&waveform, "irq");
    // The interrupt rises one clock edge before the edge that first samples it.
    assert_eq!(rise, (start + cycles - 1) * 1000);
    assert!(waveform.contains("state_q"));
    sandbox
        .run("kat --device rtl --function shake128 --record checks:11 --waveform w.vcd")
        .exits(0)
        .says("1 passed");
}

/// Returns the time at which the signal `name`, of one bit, first becomes 1 in a VCD file.
fn time_of_first_rise(waveform: &str, name: &str) -> u64 {
    // A declaration reads `$var wire 1 CODE NAME $end`.
    let declaration = waveform.lines().find(|line| line.ends_with(&format!(" {name} $end")));
    let code = declaration.unwrap().split_whitespace().nth(3).unwrap();
    let (before_rise, _) = waveform.split_once(&format!("\n1{code}\n")).unwrap();
    let time = before_rise.lines().rev().find_map(|line| line.strip_prefix('#'));
    time.unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_that_waits_for_ap_continue_is_told_the_key_for_that() {
    let sandbox = workspace();
    let registers = "rtl/lib/axi/pqcha_control_registers.sv";
    let start = "if (strobes[0] && write_data[0] && !busy_q";
    let waiting = format!("if (strobes[0] && write_data[4]) done_q <= 1'b0;\n{start} && !done_q");
    sandbox.edit(registers, start, &waiting);
    let kat = "kat --core rtl/sha3 --function sha3-256 --vectors-only";
    sandbox.run(kat).exits(3).says("deadlock").says("`protocol = \"ap_ctrl_chain\"`");

    sandbox.edit("rtl/sha3/core.toml", "sources = [", "protocol = \"ap_ctrl_chain\"\nsources = [");
    sandbox.run(kat).exits(0);
}
