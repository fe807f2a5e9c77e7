//! `pqcha partition`.

use serde_json::Value;

use super::bench::Bench;

fn value(figure: &Value) -> f64 {
    figure["value"].as_f64().unwrap()
}

#[test]
#[ignore = "needs Verilator"]
fn every_cut_passes_and_the_ring_pe_keeps_to_its_cycles() {
    let bench = Bench::new();
    let schemes = "--scheme ml-kem-768,ml-kem-512,kyber1024";
    let json =
        bench.run(&format!("partition {schemes} --limit 4 --json -o cuts.json")).exits(0).json();
    let cycles = |k: usize, phase: &str| value(&json["products"][k - 1]["bursts"][phase]);
    let in_all =
        |k| ["loading", "computing", "storing"].map(|phase| cycles(k, phase)).iter().sum::<f64>();
    assert!(
        cycles(1, "computing") <= 400.0 && in_all(1) <= 1000.0 && in_all(2) <= 1500.0,
        "{}",
        json["products"]
    );
    // A beat carries four coefficients.
    assert!(cycles(1, "loading") >= 128.0 && cycles(1, "storing") >= 64.0);

    let calls = json["partitions"].as_array().unwrap();
    assert_eq!(calls.len(), 9);
    let encaps =
        calls.iter().find(|call| call["scheme"] == "ml-kem-768" && call["op"] == "encaps").unwrap();
    let [software, keccak, ring, _, whole] = std::array::from_fn(|cut| &encaps["cuts"][cut]);
    // y, the four addends and the matrix of 4 by 3 go in once, and u and v come out.
    assert_eq!(
        [&ring["bus_per_op"]["interrupts"], &ring["bus_per_op"]["bytes"]],
        [1, 512 * (3 + 4 + 12 + 4)]
    );
    assert_eq!([&software["bus_per_op"]["bytes"], &whole["bus_per_op"]["interrupts"]], [0, 1]);
    assert_eq!([value(&keccak["host_ns"]["keccak"]), value(&ring["host_ns"]["ring"])], [0.0; 2]);
    // Their call, less 3 NTTs, 12 products and 4 inverse NTTs, at 10 ns a cycle.
    let left = 1_447_649 - 3 * 66_394 - 12 * 18_686 - 4 * 56_098;
    assert!((value(&ring["on_chip"]["host_ns"]) - 10.0 * f64::from(left)).abs() < 1.0);
    assert!((1.5..2.1).contains(&value(&ring["on_chip"]["speed_up"])));
    assert!((value(&encaps["published_speed_up"]) - 1.65).abs() < 0.005);

    bench.run("report cuts.json --files f").exits(0).says("Over PCIe (vc709) the best cut is");
    assert!(bench.sandbox.read("f/cuts-on-chip.svg").contains("kyber1024 decaps"));
}

#[test]
#[ignore = "needs Verilator"]
fn the_best_cut_follows_the_cost_of_a_word() {
    let run = |more| {
        Bench::new()
            .run(&format!("partition --scheme ml-kem-512 --op encaps --limit 1 {more}"))
            .exits(0)
    };
    run("").says("100 MHz CPU the best cut is the whole call in hardware");
    run("--word-cycles 9000,9000 --cpu-mhz 50").says("50 MHz CPU the best cut is all in software");
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_that_answers_wrongly_fails_its_cut() {
    let bench = Bench::new();
    bench.edit("rtl/sha3/core.toml", "0x60 = 4", "0x60 = 5");
    bench
        .run("partition --core rtl/sha3 --limit 1")
        .exits(1)
        .says("ml-kem-512 keygen fails official record 0 in the cut `keccak`");
}

#[test]
fn what_cannot_be_cut_is_refused() {
    let bench = Bench::new();
    for (more, message) in [
        ("--scheme ml-dsa-44", "only ML-KEM and Kyber can be cut"),
        ("--op sign", "and not `sign`"),
        ("--device virtual", "needs the cycles that the device `rtl` counts"),
        ("--word-cycles 3", "expected 2 numbers"),
        ("--keccak-share 101", "from 0 to 100"),
        ("--cpu-mhz NaN", "expected a number"),
    ] {
        bench.run(&format!("partition {more}")).exits(2).says(message);
    }
}
