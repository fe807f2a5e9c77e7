//! A kernel as Vitis makes them for XRT, with nothing but a manifest.
//!
//! Its ROM is made so that it gives the shared secret of one record, and so it can stand for a decapsulation.

use serde_json::json;

use super::bench::{Bench, pattern};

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

fn xor(a: &[u8], b: &[u8]) -> Vec<u8> {
    a.iter().zip(b).map(|(a, b)| a ^ b).collect()
}

/// With the record in `one.rsp`; and the ROM's bytes.
fn bench() -> (Bench, Vec<u8>) {
    let bench = Bench::new();
    let record = bench.sandbox.generate("ml-kem-512 --count 1");
    let field = |key: &str| {
        hex::decode(record.lines().find_map(|line| line.strip_prefix(key)).unwrap()).unwrap()
    };
    let rom = xor(&xor(&field("ss = "), &field("ct = ")), &field("sk = "));
    bench.sandbox.write(
        "xrt_kernel_rom.dat",
        rom.iter().map(|byte| format!("{byte:02X}\n")).collect::<String>(),
    );
    bench.sandbox.write("one.rsp", record);
    bench.sandbox.write("k/core.toml", MANIFEST);
    // A ROM in the working directory would be found by any simulator.
    std::fs::rename(
        bench.sandbox.path("xrt_kernel_rom.dat"),
        bench.sandbox.path("k/xrt_kernel_rom.dat"),
    )
    .unwrap();
    (bench, rom)
}

#[test]
#[ignore = "needs Verilator"]
fn it_runs_with_its_masters_rom_and_count() {
    let (bench, rom) = bench();
    let ct = pattern(96);
    let sk: Vec<_> = ct.iter().rev().copied().collect();
    let call = format!("core run k mix ct={} sk={} --json", hex::encode(&ct), hex::encode(&sk));
    let ran = bench.run(&call).exits(0);
    assert_eq!(
        (ran.output("ss"), ran.json().get("return")),
        (xor(&xor(&ct, &sk), &rom.repeat(3)), None)
    );

    bench.edit("k/core.toml", "protocol", "poll = true\nprotocol");
    let polled = bench.run(&call).exits(0);
    assert!(polled.output("ss") == ran.output("ss") && polled.cycles().abs_diff(ran.cycles()) < 8);
    bench.edit("k/core.toml", "poll = true\nprotocol = \"ap_ctrl_chain\"", "");
    bench.run(&call).exits(3).says("port interrupt").says("ap_ctrl_chain");
    std::fs::remove_file(bench.sandbox.path("k/xrt_kernel_rom.dat")).unwrap();
    bench.run(&call).exits(3).says("no ROM file ./xrt_kernel_rom.dat");
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_with_one_operation_is_tested_on_that() {
    let (bench, _) = bench();
    let ran = bench
        .run("kat one.rsp --core k --vectors-only --json")
        .exits(0)
        .says("other operations were not run");
    assert_eq!((ran.counts(), &ran.json()["cycles"][0]["op"]), ([1, 0, 0], &json!("decaps")));
    assert_eq!(
        bench.run("kat --core k --vectors-only --limit 3 --json").exits(1).counts(),
        [1, 2, 0]
    );
    bench
        .run("kat --core k --scheme kyber512")
        .exits(2)
        .says("the device offers ml-kem-512.decaps, mix");
    bench.run("bench --core k --samples 2").exits(1);

    let record = bench.sandbox.read("one.rsp");
    let field = |key: &str| record.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    bench.sandbox.write("sk", field("sk = "));
    bench.sandbox.write("ct", field("ct = "));
    bench
        .run("decaps ml-kem-512 --sk sk --ct ct --core k")
        .exits(0)
        .says(&field("ss = ").to_lowercase());
}

#[test]
#[ignore = "needs Verilator"]
fn a_decapsulation_whose_cycles_depend_on_the_ciphertext_is_reported() {
    let (bench, _) = bench();
    let leaks = |more| {
        let ran = bench.run(&format!("kat one.rsp --core k --json {more}")).exits(1);
        let result = ran.says("has no return value with which to refuse").json();
        let mut failures = result["failures"].as_array().unwrap().iter();
        let leak = failures.find(|failure| failure["field"] == "cycles")?;
        Some(leak["message"].to_string())
    };
    assert_eq!([leaks(""), leaks("--stalls 4")], [None, None]);
    assert!(leaks("--parameter LEAK=1").unwrap().contains("cycles for a valid ciphertext and"));
}

#[test]
#[ignore = "needs Verilator"]
fn mistakes_that_only_verilator_can_see_get_their_line() {
    let (bench, _) = bench();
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
        bench.sandbox.write("k/core.toml", MANIFEST.replace(from, to));
        bench.run("kat --core k").exits(code).says(words);
    }
}
