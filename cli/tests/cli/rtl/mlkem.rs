//! Our ML-KEM core. The answers are the official ones, or the reference model's.

use std::path::PathBuf;

use serde_json::Value;

use super::bench::{Bench, pattern};
use crate::sandbox::Ran;

const PRESETS: [&str; 2] = ["--core mlkem --preset fast", "--core mlkem --preset small"];

fn passes_whole(ran: Ran, records: u64) {
    let ran = ran.exits(0);
    assert_eq!((ran.counts(), &ran.json()["checks"]["skipped"]), ([records, 0, 0], &0.into()));
}

#[test]
#[ignore = "needs Verilator"]
fn both_presets_pass_the_vectors_and_checks_alone_in_batches_and_under_stalls() {
    let bench = Bench::new();
    for core in PRESETS {
        for more in ["--vectors-only", "--batch 5 --stalls 3 --power-up random"] {
            passes_whole(bench.run(&format!("kat {core} --limit 10 --json {more}")), 60);
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn the_other_parameters_pass_too_and_break_no_assertion() {
    let bench = Bench::new();
    bench.turn_assertions_on("rtl/mlkem/core.toml");
    for [butterflies, keccak, bus] in [[4, 2, 32], [16, 1, 256]] {
        let parameters = format!(
            "--parameter Butterflies={butterflies} --parameter KeccakUnits={keccak} --parameter DataWidth={bus}"
        );
        let schemes = "--scheme kyber512 --scheme ml-kem-1024 --limit 11 --batch 11 --stalls 1";
        let kat = format!("kat --core rtl/mlkem {schemes} --json {parameters}");
        passes_whole(bench.run(&kat), 22);
    }
    bench
        .run("kat --core mlkem --limit 1 --parameter Butterflies=3")
        .exits(2)
        .says("Butterflies is 2, 4, 8 or 16");
    bench.run("kat --core mlkem --preset tiny").exits(2).says("there are fast, small");
}

#[test]
#[ignore = "needs Verilator and PQCHA_VECTORS"]
fn both_presets_pass_the_public_files_of_acvp() {
    let folder = PathBuf::from(std::env::var_os("PQCHA_VECTORS").unwrap()).join("acvp");
    let sets = ["ML-KEM-keyGen-FIPS203", "ML-KEM-encapDecap-FIPS203"].map(|set| folder.join(set));
    let run = |more: &str| {
        Ran::from(Bench::new().command(&format!("kat --vectors-only --json {more}")).args(&sets))
            .exits(0)
            .counts()
    };
    let expected = run("--device software");
    for core in PRESETS {
        assert_eq!(run(&format!("{core} --batch 16")), expected);
    }
}

/// `bench` holds every result against the model.
fn results(bench: &Bench, arguments: &str) -> Vec<Value> {
    bench.run(&format!("bench --json {arguments}")).exits(0).json()["results"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
#[ignore = "needs Verilator"]
fn under_one_key_the_cycles_do_not_depend_on_the_randomness() {
    let bench = Bench::new();
    for core in PRESETS {
        let calls = "--scheme kyber512 --scheme ml-kem-1024 --op encaps --op decaps";
        for result in results(&bench, &format!("{core} {calls} --same-key --batch 1,3 --samples 6"))
        {
            let latencies = result["projected"]["latency_percentiles"]["ns"].as_array().unwrap();
            assert_eq!(latencies[0][1], latencies[10][1], "{}", result["cycles"]);
            assert_eq!(result["no_software_equal"], true);
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn nor_on_the_secret_key() {
    let bench = Bench::new();
    let keys = bench
        .run(&format!("core run mlkem ml-kem-768.keygen coins={} --once --json", "07".repeat(64)));
    let sk = keys.exits(0).output("sk");
    let mut secrets = Vec::new();
    bench.sandbox.write("ct", pattern(1088));
    let taken = [0, 0x11, 0xff].map(|byte| {
        bench.sandbox.write("sk", [&[byte; 1152][..], &sk[1152..2368], &[byte; 32]].concat());
        let ran = bench.run("core run mlkem ml-kem-768.decaps sk=@sk ct=@ct --json").exits(0);
        secrets.push(ran.output("ss"));
        ran.cycles()
    });
    assert!(taken == [taken[0]; 3] && secrets[0] != secrets[1], "{taken:?}");
}

#[test]
#[ignore = "needs Verilator"]
fn the_profile_counts_the_work_that_the_standard_asks_for() {
    let result =
        &results(&Bench::new(), "--core mlkem --preset small --scheme ml-kem-768 --op encaps")[0];
    let busy = |list: &str, name: &str| {
        let all = result["profile"][list].as_array().unwrap();
        let entry = all.iter().find(|entry| entry["name"] == name)?;
        Some(entry["cycles"]["value"].as_f64().unwrap())
    };
    // Three transforms and four inverses of 896 butterflies on two units, and 12 products of 128 pairs.
    let arithmetic = ["NTT", "inverse NTT", "products"].map(|unit| busy("units", unit).unwrap());
    assert_eq!(
        (arithmetic, busy("floors", "multipliers")),
        ([1344.0, 1792.0, 1536.0], Some(1552.0))
    );
    assert!((44.0 * 24.0..46.0 * 24.0).contains(&busy("floors", "Keccak").unwrap()));
    assert_eq!((busy("units", "Keccak 1"), busy("units", "reading")), (None, Some(152.0)));
}

#[test]
#[ignore = "needs Verilator"]
fn a_refused_key_gets_zeros_and_a_bad_argument_nothing() {
    let bench = Bench::new();
    let raw = r#"[function.raw]
0x20 = { inout = "ct", bytes = 768 }
0x30 = { inout = "ss", bytes = 32 }
0x40 = { input = "pk", bytes = 800 }
0x50 = { input = "m", bytes = 32 }
0x60 = "mode"
0x70 = "n"
0x80 = { inout = "status", bytes = 4 }
[presets]"#;
    bench.edit("rtl/mlkem/core.toml", "[presets]", raw);
    for (name, length) in [("ct", 768), ("ss", 32), ("pk", 800), ("status", 4)] {
        bench.sandbox.write(name, vec![0xff; length]);
    }
    let run = |numbers: &str| {
        bench
            .run(&format!(
                "core run rtl/mlkem raw ct=@ct ss=@ss pk=@pk m=@ss status=@status --json {numbers}"
            ))
            .exits(0)
    };
    let ran = run("mode=0x21 n=1");
    let outputs = ["ct", "ss", "status"].map(|name| ran.output(name));
    assert_eq!(outputs, [vec![0; 768], vec![0; 32], (-2i32).to_le_bytes().into()]);
    for numbers in
        ["mode=0x23 n=1", "mode=0x51 n=1", "mode=0x221 n=1", "mode=0x21 n=0", "mode=0x21 n=65536"]
    {
        let ran = run(&format!("{numbers} --once"));
        assert_eq!(
            (ran.json()["return"].as_u64(), ran.output("ss")),
            (Some(-4i64 as u64), vec![0xff; 32])
        );
    }
}
