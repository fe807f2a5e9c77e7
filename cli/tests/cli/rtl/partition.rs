//! `pqcha partition`.

use super::workspace::workspace;
use crate::json::{array, figure};

#[test]
#[ignore = "needs Verilator"]
fn every_cut_passes_and_the_ring_pe_keeps_to_its_cycles() {
    let sandbox = workspace();
    let schemes = "--scheme ml-kem-768,ml-kem-512,kyber1024";
    let json =
        sandbox.run(&format!("partition {schemes} --limit 4 --json -o cuts.json")).exits(0).json();
    // The ring PE is measured with bursts and word by word. These are its cycles with bursts.
    let cycles = |terms: usize, phase: &str| figure(&json["products"][terms - 1]["bursts"][phase]);
    let in_all =
        |terms| cycles(terms, "loading") + cycles(terms, "computing") + cycles(terms, "storing");
    assert!(cycles(1, "computing") <= 400.0, "{}", json["products"]);
    assert!(in_all(1) <= 1000.0, "{}", json["products"]);
    assert!(in_all(2) <= 1500.0, "{}", json["products"]);
    // A beat carries four coefficients.
    assert!(cycles(1, "loading") >= 128.0);
    assert!(cycles(1, "storing") >= 64.0);

    let calls = array(&json["partitions"]);
    assert_eq!(calls.len(), 9);
    let encaps =
        calls.iter().find(|call| call["scheme"] == "ml-kem-768" && call["op"] == "encaps").unwrap();
    let [software, keccak, ring, _keccak_and_ring, whole] =
        std::array::from_fn(|cut| &encaps["cuts"][cut]);
    // In go y, the four addends, and A transposed with t as its fourth row. Out come u and v.
    assert_eq!(ring["bus_per_op"]["interrupts"], 1);
    assert_eq!(ring["bus_per_op"]["bytes"], 512 * (3 + 4 + 12 + 4));
    assert_eq!(software["bus_per_op"]["bytes"], 0);
    assert_eq!(whole["bus_per_op"]["interrupts"], 1);
    assert_eq!([figure(&keccak["host_ns"]["keccak"]), figure(&ring["host_ns"]["ring"])], [0.0; 2]);
    // The CPU keeps the published call's cycles, less those of 3 NTTs, 12 products and 4 inverse NTTs.
    // A cycle takes 10 ns.
    let left = 1_447_649 - 3 * 66_394 - 12 * 18_686 - 4 * 56_098;
    assert!((figure(&ring["on_chip"]["host_ns"]) - 10.0 * f64::from(left)).abs() < 1.0);
    assert!((1.5..2.1).contains(&figure(&ring["on_chip"]["speed_up"])));
    assert!((figure(&encaps["published_speed_up"]) - 1.65).abs() < 0.005);

    sandbox.run("report cuts.json --files f").exits(0).says("Over PCIe (vc709) the ");
    assert!(sandbox.read("f/cuts-on-chip.svg").contains("kyber1024 decaps"));
}

#[test]
#[ignore = "needs Verilator"]
fn the_best_cut_follows_the_cost_of_a_word() {
    let run = |more| {
        workspace()
            .run(&format!("partition --scheme ml-kem-512 --op encaps --limit 1 {more}"))
            .exits(0)
    };
    run("").says("100 MHz CPU the best cut is the whole call in hardware");
    run("--word-cycles 9000,9000 --cpu-mhz 50").says("50 MHz CPU the best cut is all in software");
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_that_answers_wrongly_fails_its_cut() {
    let sandbox = workspace();
    // This register selects the hash function, so the core computes another one than its manifest says.
    sandbox.edit("rtl/sha3/core.toml", "0x60 = 4", "0x60 = 5");
    sandbox
        .run("partition --core rtl/sha3 --limit 1")
        .exits(1)
        .says("ml-kem-512 keygen fails official record 0 in the cut `keccak`");
}

#[test]
fn what_cannot_be_cut_is_refused() {
    let sandbox = workspace();
    for (more, message) in [
        ("--scheme ml-dsa-44", "only ML-KEM and Kyber can be cut"),
        ("--op sign", "and not `sign`"),
        ("--device virtual", "needs the cycles that the device `rtl` counts"),
        ("--word-cycles 3", "expected 2 numbers"),
        ("--keccak-share 101", "from 0 to 100"),
        ("--cpu-mhz NaN", "expected a number"),
    ] {
        sandbox.run(&format!("partition {more}")).exits(2).says(message);
    }
}
