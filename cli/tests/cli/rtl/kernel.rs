//! A kernel as Vitis makes them for XRT, with nothing but a manifest.
//!
//! Its ROM is made so that it gives the shared secret of one record, and so it can stand for a decapsulation.

use super::workspace::{pattern, workspace};
use crate::json::array;
use crate::sandbox::Sandbox;

const MANIFEST: &str = r#"top = "xrt_kernel"
sources = ["../xrt_kernel.v"]
protocol = "ap_ctrl_chain"

[scheme.ml-kem-512.decaps]
0x10 = "ss"
0x1c = "ct"
0x28 = "sk"
0x34 = { name = "count", bits = 32 }

[function.mix]
0x10 = { output = "ss", bytes = "32 * items" }
0x1c = { input = "ct", bytes = "32 * items" }
0x28 = { input = "sk", bytes = "32 * items" }
0x34 = "items"
"#;

pub fn xor(a: &[u8], b: &[u8]) -> Vec<u8> {
    a.iter().zip(b).map(|(a, b)| a ^ b).collect()
}

/// Returns the hex of the field `key` of the record in `one.rsp`.
fn field(sandbox: &Sandbox, key: &str) -> String {
    let record = sandbox.read("one.rsp");
    let prefix = format!("{key} = ");
    record.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap().into()
}

/// Returns the ROM with which the kernel gives the shared secret of the record in `one.rsp`.
pub fn rom(sandbox: &Sandbox) -> Vec<u8> {
    let [ss, ct, sk] = ["ss", "ct", "sk"].map(|key| hex::decode(field(sandbox, key)).unwrap());
    xor(&xor(&ss, &ct), &sk)
}

/// Returns a workspace with one record in `one.rsp`, and the kernel's manifest and ROM in `k/`.
pub fn with_kernel() -> Sandbox {
    let sandbox = workspace();
    sandbox.write("one.rsp", sandbox.generate("ml-kem-512 --count 1"));
    sandbox.write("k/core.toml", MANIFEST);
    // The ROM lies beside the manifest, since any simulator would find one in the working directory.
    let lines: String = rom(&sandbox).iter().map(|byte| format!("{byte:02X}\n")).collect();
    sandbox.write("k/xrt_kernel_rom.dat", lines);
    sandbox
}

#[test]
#[ignore = "needs Verilator"]
fn it_runs_with_its_masters_rom_and_count() {
    let sandbox = with_kernel();
    let ct = pattern(96);
    let sk: Vec<_> = ct.iter().rev().copied().collect();
    let call = format!("core run k mix ct={} sk={} --json", hex::encode(&ct), hex::encode(&sk));
    let ran = sandbox.run(&call).exits(0);
    assert_eq!(ran.output("ss"), xor(&xor(&ct, &sk), &rom(&sandbox).repeat(3)));
    assert_eq!(ran.json().get("return"), None);

    sandbox.edit("k/core.toml", "protocol", "poll = true\nprotocol");
    let polled = sandbox.run(&call).exits(0);
    assert!(polled.output("ss") == ran.output("ss"));
    assert!(polled.cycles().abs_diff(ran.cycles()) < 8);
    sandbox.edit("k/core.toml", "poll = true\nprotocol = \"ap_ctrl_chain\"", "");
    sandbox.run(&call).exits(3).says("port interrupt").says("ap_ctrl_chain");
    std::fs::remove_file(sandbox.path("k/xrt_kernel_rom.dat")).unwrap();
    sandbox.run(&call).exits(2).says("reads `./xrt_kernel_rom.dat`");
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_with_one_operation_is_tested_on_that() {
    let sandbox = with_kernel();
    let ran = sandbox
        .run("kat one.rsp --core k --vectors-only --json")
        .exits(0)
        .says("other operations were not run");
    assert_eq!(ran.counts(), [1, 0, 0]);
    assert_eq!(ran.json()["cycles"][0]["op"], "decaps");
    assert_eq!(
        sandbox.run("kat --core k --vectors-only --limit 3 --json").exits(1).counts(),
        [1, 2, 0]
    );
    sandbox
        .run("kat --core k --scheme kyber512")
        .exits(2)
        .says("the device offers ml-kem-512.decaps, mix");
    sandbox.run("bench --core k --samples 2").exits(1);

    sandbox.write("sk", field(&sandbox, "sk"));
    sandbox.write("ct", field(&sandbox, "ct"));
    sandbox
        .run("decaps ml-kem-512 --sk sk --ct ct --core k")
        .exits(0)
        .says(&field(&sandbox, "ss").to_lowercase());
}

#[test]
#[ignore = "needs Verilator"]
fn a_decapsulation_whose_cycles_depend_on_the_key_is_reported_and_on_the_ciphertext_is_not() {
    let sandbox = with_kernel();
    let leaks = |more| {
        let ran = sandbox.run(&format!("kat one.rsp --core k --json {more}")).exits(1);
        let result = ran.says("has no return value with which to refuse").json();
        let mut failures = array(&result["failures"]).iter();
        let leak = failures.find(|failure| failure["field"] == "cycles")?;
        Some(leak["message"].to_string())
    };
    assert_eq!([leaks("--stalls 4"), leaks("--parameter LEAK=1")], [None, None]);
    assert!(leaks("--parameter LEAK=2").unwrap().contains("depends on the secret vector s"));
}

#[test]
#[ignore = "needs Verilator"]
fn mistakes_that_only_verilator_can_see_get_their_line() {
    let sandbox = with_kernel();
    for (from, to, code, words) in [
        ("\"xrt_kernel\"", "\"kernel\"", 2, "core.toml:1: the sources have no module `kernel`"),
        (
            "protocol",
            "parameters.LEEK = 1\nprotocol",
            2,
            "core.toml:3: xrt_kernel has no parameter `LEEK`",
        ),
        (
            "protocol",
            "ports.clock = \"ap_clck\"\nprotocol",
            2,
            "core.toml:3: the top module has no input `ap_clck`",
        ),
        (
            "0x34 = \"items\"",
            "0x44 = \"items\"",
            2,
            "core.toml:11: 0x44 is beyond the 6 address bits",
        ),
        ("../xrt_kernel.v", "../lost.v", 2, "core.toml:2: ../lost.v cannot be read"),
        ("../xrt_kernel.v", "../ports.svh", 2, "ports.svh:2:1: syntax error"),
    ] {
        sandbox.write("k/core.toml", MANIFEST.replace(from, to));
        sandbox.run("kat --core k").exits(code).says(words);
    }
}
