//! Our ML-KEM core. The answers are the official ones, or the reference model's.

use super::workspace::{
    acvp_counts, bench_results, passes_whole, pattern, turn_assertions_on, workspace,
};
use crate::json::{array, figure};

const PRESETS: [&str; 3] =
    ["--core mlkem --preset fast", "--core mlkem --preset small", "--core mlkem --preset max"];

#[test]
#[ignore = "needs Verilator"]
fn all_presets_pass_the_vectors_and_checks_alone_in_batches_and_under_stalls() {
    let sandbox = workspace();
    for core in PRESETS {
        for more in ["--vectors-only", "--batch 5 --stalls 3 --power-up random"] {
            passes_whole(sandbox.run(&format!("kat {core} --limit 10 --json {more}")), 60);
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn the_other_parameters_pass_too_and_break_no_assertion() {
    let sandbox = workspace();
    turn_assertions_on(&sandbox, "rtl/mlkem/core.toml");
    for [butterflies, keccak, bus] in [[4, 2, 32], [16, 1, 256], [16, 4, 128]] {
        let parameters = format!(
            "--parameter Butterflies={butterflies} --parameter KeccakUnits={keccak} --parameter DataWidth={bus}"
        );
        let schemes = "--scheme kyber512 --scheme ml-kem-1024 --limit 11 --batch 11 --stalls 1";
        let kat = format!("kat --core rtl/mlkem {schemes} --json {parameters}");
        passes_whole(sandbox.run(&kat), 22);
    }
    sandbox
        .run("kat --core mlkem --limit 1 --parameter Butterflies=3")
        .exits(2)
        .says("Butterflies is 2, 4, 8 or 16");
    sandbox.run("kat --core mlkem --preset tiny").exits(2).says("there are fast, max, small");
}

#[test]
#[ignore = "needs Verilator"]
fn a_fault_that_needs_both_a_batch_and_stalls_is_caught() {
    let sandbox = workspace();
    let top = "rtl/mlkem/pqcha_mlkem_pe.sv";
    let fault =
        ".status_i(has_waited_q && batch.count > 1 ? pqcha_pe_pkg::StatusRefusedKey : status)";
    sandbox.edit(top, ".status_i(status)", fault);
    let has_waited = "logic has_waited_q;
        always_ff @(posedge clk) has_waited_q <= rst_n && (has_waited_q || (m_axi_wvalid && !m_axi_wready));
        logic status_valid,";
    sandbox.edit(top, "logic status_valid,", has_waited);
    let ran = sandbox.run("kat --core rtl/mlkem --preset small --scheme kyber512 --op encaps");
    ran.exits(3).says("in a batch of 2, the result depends on stalls").says("records: 100 passed");
}

#[test]
#[ignore = "needs Verilator"]
fn key_generation_alone_gets_a_long_batch_which_has_one_number_everywhere() {
    let sandbox = workspace();
    let kat = |more: &str| {
        let command = format!("kat --core mlkem --scheme ml-kem-512 --json {more}");
        let result = sandbox.run(&command).exits(0).json();
        let checks = array(&result["suites"]).last().unwrap();
        checks["calls"]["keygen"]["passed"].as_u64().unwrap()
    };
    assert!(kat("--op keygen --limit 1") > 258);

    let file = sandbox.generate("ml-kem-512 --checks");
    let before_title = file.split("a batch of 258 seeds").next().unwrap();
    let (_, after_key) = before_title.rsplit_once("count = ").unwrap();
    let number = after_key.lines().next().unwrap();
    assert_eq!(kat(&format!("--record checks:{number}")), 258);
    assert_eq!(kat(&format!("--record checks:{number} --op keygen")), 258);
}

#[test]
#[ignore = "needs Verilator and PQCHA_VECTORS"]
fn all_presets_pass_the_public_files_of_acvp() {
    let run =
        |more: &str| acvp_counts(&["ML-KEM-keyGen-FIPS203", "ML-KEM-encapDecap-FIPS203"], more);
    let expected = run("--device software");
    for core in PRESETS {
        assert_eq!(run(&format!("{core} --batch 16")), expected);
    }
}

/// The limits are those that the preset was built to, for key generation, encapsulation and decapsulation.
#[test]
#[ignore = "needs Verilator"]
fn max_keeps_its_cycles_for_one_call_and_in_a_batch_and_never_holds_up_the_bus() {
    let arguments = "--core mlkem --preset max --scheme ml-kem-768 --batch 1,64 --samples 64";
    let results = bench_results(&workspace(), arguments);
    let result = |op: &str, batch: u64| {
        results.iter().find(|result| result["op"] == op && result["batch"] == batch).unwrap()
    };
    for (op, alone, in_batch) in
        [("keygen", 950.0, 600.0), ("encaps", 1050.0, 450.0), ("decaps", 1350.0, 900.0)]
    {
        assert!(figure(&result(op, 1)["cycles"]) <= alone, "{}", result(op, 1)["cycles"]);
        assert!(figure(&result(op, 64)["cycles"]) <= in_batch, "{}", result(op, 64)["cycles"]);
    }

    // In beats of 16 bytes, ek and m are 76. The ciphertext and K are 70, and the status is one.
    let memory = &result("encaps", 64)["memory"];
    assert_eq!([&memory["reads"]["cycles"], &memory["writes"]["cycles"]], [76.0, 71.0]);
}

#[test]
#[ignore = "needs Verilator"]
fn under_one_key_the_cycles_do_not_depend_on_the_randomness() {
    let sandbox = workspace();
    for core in PRESETS {
        let calls = "--scheme kyber512 --scheme ml-kem-1024 --op encaps --op decaps";
        for result in
            bench_results(&sandbox, &format!("{core} {calls} --same-key --batch 1,3 --samples 6"))
        {
            let latencies = array(&result["projected"]["latency_percentiles"]["ns"]);
            assert_eq!(latencies[0][1], latencies[10][1], "{}", result["cycles"]);
            assert_eq!(result["no_software_equal"], true);
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn the_cycles_do_not_depend_on_the_secret_key() {
    let sandbox = workspace();
    let keys = sandbox
        .run(&format!("core run mlkem ml-kem-768.keygen coins={} --once --json", "07".repeat(64)));
    let sk = keys.exits(0).output("sk");
    let mut secrets = Vec::new();
    sandbox.write("ct", pattern(1088));
    // The secret vector and the rejection seed change, and the public key and its hash stay.
    let cycles = [0, 0x11, 0xff].map(|byte| {
        sandbox.write("sk", [&[byte; 1152][..], &sk[1152..2368], &[byte; 32]].concat());
        let ran = sandbox.run("core run mlkem ml-kem-768.decaps sk=@sk ct=@ct --json").exits(0);
        secrets.push(ran.output("ss"));
        ran.cycles()
    });
    assert_eq!(cycles, [cycles[0]; 3]);
    assert_ne!(secrets[0], secrets[1]);
}

#[test]
#[ignore = "needs Verilator"]
fn the_profile_counts_the_work_that_the_standard_asks_for() {
    let arguments = "--core mlkem --preset small --scheme ml-kem-768 --op encaps";
    let result = &bench_results(&workspace(), arguments)[0];
    let busy = |list: &str, name: &str| {
        let all = array(&result["profile"][list]);
        let entry = all.iter().find(|entry| entry["name"] == name)?;
        Some(figure(&entry["cycles"]))
    };
    // Three transforms and four inverses of 896 butterflies on two units, and 12 products of 128 pairs.
    let arithmetic = ["NTT", "inverse NTT", "products"].map(|unit| busy("units", unit).unwrap());
    assert_eq!(arithmetic, [1344.0, 1792.0, 1536.0]);
    assert_eq!(busy("floors", "multipliers"), Some(1552.0));
    assert!((44.0 * 24.0..46.0 * 24.0).contains(&busy("floors", "Keccak").unwrap()));
    assert_eq!(busy("units", "Keccak 1"), None);
    assert_eq!(busy("units", "reading"), Some(152.0));
}

#[test]
#[ignore = "needs Verilator"]
fn a_refused_key_gets_zeros_and_a_bad_argument_nothing() {
    let sandbox = workspace();
    let raw = r#"[function.raw]
0x20 = { inout = "ct", bytes = 768 }
0x30 = { inout = "ss", bytes = 32 }
0x40 = { input = "pk", bytes = 800 }
0x50 = { input = "m", bytes = 32 }
0x60 = "mode"
0x70 = "n"
0x80 = { inout = "status", bytes = 4 }
[presets]"#;
    sandbox.edit("rtl/mlkem/core.toml", "[presets]", raw);
    for (name, length) in [("ct", 768), ("ss", 32), ("pk", 800), ("status", 4)] {
        sandbox.write(name, vec![0xff; length]);
    }
    let run = |numbers: &str| {
        sandbox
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
        assert_eq!(ran.json()["return"].as_u64(), Some(-4i64 as u64));
        assert_eq!(ran.output("ss"), vec![0xff; 32]);
    }
}
