//! Pages with several designs: their names, and the overviews that set them beside others.

use serde_json::{Value, json};

use super::{released, synthesis, verdicts, words_of_plot, write_of_core};
use crate::sandbox::Sandbox;
use crate::xml::texts;

/// Makes a simulated benchmark of `op` of ML-KEM-768, in which a call takes so many `cycles`.
fn simulation(op: &str, cycles: f64) -> Value {
    let mut run = released("bench-rtl");
    run["scaling"][0]["op"] = json!(op);
    for way in run["results"].as_array_mut().unwrap() {
        way["op"] = json!(op);
        way["cycles"]["value"] = json!(cycles);
    }
    run
}

/// Writes a benchmark and a synthesis of two presets of the core `name`, and returns the files' names.
pub(super) fn write_two_designs(sandbox: &Sandbox, name: &str) -> &'static str {
    let small = (name, "small", 2);
    let fast = (name, "fast", 8);
    write_of_core(sandbox, "small.json", simulation("encaps", 4500.0), small);
    write_of_core(sandbox, "fast.json", simulation("encaps", 1700.0), fast);
    write_of_core(sandbox, "small-area.json", synthesis(7654), small);
    write_of_core(sandbox, "fast-area.json", synthesis(17_708), fast);
    "small.json fast-area.json fast.json small-area.json"
}

#[test]
fn each_section_says_what_it_is_of() {
    let sandbox = Sandbox::new();
    let files = write_two_designs(&sandbox, "mlkem");
    sandbox
        .run(&format!("report {files} --files f"))
        .exits(0)
        .says("Against mlkem small, mlkem fast");
    let html = sandbox.read("report.html");
    let headings = texts(&html, "h2");
    for heading in
        ["Benchmark of mlkem fast on rtl: fast.json", "Synthesis of mlkem small: small-area.json"]
    {
        assert!(headings.contains(&heading.into()), "{headings:?}");
    }
    let facts = texts(&html, "dd");
    let digest = "0123456789abcdef".repeat(4);
    for fact in ["Butterflies=8", &digest, "pqcha 0.1.0; Verilator 5.040", "pqcha --preset fast"] {
        assert!(facts.contains(&fact.into()), "no {fact} in {facts:?}");
    }
    assert!(words_of_plot(&sandbox, "time-ml-kem-768-2").contains("(mlkem fast)"));
}

#[test]
fn only_benchmarks_that_are_known_to_be_of_one_design_are_merged() {
    let sandbox = Sandbox::new();
    write_of_core(&sandbox, "a.json", simulation("encaps", 4500.0), ("mlkem", "small", 2));
    write_of_core(&sandbox, "b.json", simulation("decaps", 2500.0), ("mlkem", "fast", 8));
    write_of_core(&sandbox, "c.json", simulation("decaps", 6000.0), ("mlkem", "small", 2));
    sandbox.write("d.json", simulation("keygen", 3000.0).to_string());
    sandbox.write("e.json", simulation("decaps", 3000.0).to_string());
    let html = sandbox.run("report a.json b.json c.json d.json e.json -o -").exits(0).out;
    let rows: Vec<_> =
        verdicts(&html).iter().map(|row| format!("{}: {}", row[0], row[5])).collect();
    let expected = [
        "mlkem small: a.json, c.json",
        "mlkem fast: b.json",
        "unknown core: d.json",
        "unknown core: e.json",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn every_design_stands_beside_software_and_the_papers_cards() {
    let sandbox = Sandbox::new();
    let files = write_two_designs(&sandbox, "mlkem");
    sandbox.run(&format!("report {files} --files f")).exits(0);
    for plot in ["schemes-time", "schemes-overhead"] {
        let words = words_of_plot(&sandbox, plot);
        for entry in [
            "mlkem small (modelled)",
            "mlkem fast (modelled)",
            "software on AMD EPYC, warm (measured)",
            "PQC-HA on the U280, cold (published)",
        ] {
            assert!(words.contains(entry), "no {entry} in {words}");
        }
    }
    // Table 2 of the paper has a total of 556.6 us, with 46.6 for the start and 46.4 for the release.
    assert!(sandbox.read("f/schemes.csv").contains("U280, cold\",556.6,93,published,kyber768"));
}

#[test]
fn a_design_has_its_own_cycles_and_its_own_area_among_the_published_ones() {
    let sandbox = Sandbox::new();
    let files = write_two_designs(&sandbox, "mlkem");
    write_of_core(&sandbox, "medium.json", simulation("encaps", 3000.0), ("mlkem", "medium", 4));
    sandbox.run(&format!("report {files} medium.json --files f")).exits(0);
    let table = sandbox.read("f/published-ml-kem-768.csv");
    for row in [
        "mlkem small,4500,7654,5000,8.5,8,",
        "mlkem fast,1700,17708,",
        "mlkem medium,3000,,,,,",
        "\"Xing and Li, TCHES 2021\",7925,7412,4644,3,2,161,Artix-7,published,",
        "\"Ni et al., TECS 2025\",4200,10781,8299,0,4,270,Artix-7,\"published, second-hand\",",
    ] {
        assert!(table.contains(row), "no {row} in\n{table}");
    }
    let words = words_of_plot(&sandbox, "published-ml-kem-768-encaps");
    for name in ["mlkem small", "mlkem fast", "Xing and Li, TCHES 2021", "published, second-hand"] {
        assert!(words.contains(name), "no {name} in {words}");
    }
    assert!(sandbox.read("report.html").contains("mlkem medium is in no plot"));
}

#[test]
fn the_cycles_of_a_test_serve_too_and_a_design_that_failed_it_is_marked() {
    let sandbox = Sandbox::new();
    let mut kat = released("kat");
    let count =
        json!({"value": 5000.0, "source": "simulated", "min": 4990.0, "max": 5010.0, "n": 3});
    kat["cycles"] = json!([{"scheme": "kyber512", "op": "decaps", "cycles": count, "memory_wait_cycles": count}]);
    kat["suites"][0]["failed"] = json!(1);
    write_of_core(&sandbox, "kat.json", kat, ("mlkem", "small", 2));
    write_of_core(&sandbox, "area.json", synthesis(7654), ("mlkem", "small", 2));
    sandbox.run("report kat.json area.json --files f").exits(0);
    let table = sandbox.read("f/published-kyber512.csv");
    assert!(table.contains("\"mlkem small, which failed its test\",5000,7654,"), "{table}");
}
