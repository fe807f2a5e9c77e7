//! What is withheld when other programs really keep the host busy.

use std::{fs, hint, thread};

use serde_json::json;

use crate::json::array;
use crate::sandbox::{Ran, Sandbox, in_package};

fn cores() -> usize {
    thread::available_parallelism().unwrap().get()
}

/// Runs `pqcha` with `arguments`, while this process spins a thread for every core.
fn run_beside_busy_loops(sandbox: &Sandbox, arguments: &str) -> Ran {
    thread::scope(|outer| {
        let run = outer.spawn(|| sandbox.run(arguments));
        thread::scope(|inner| {
            for _ in 0..cores() {
                inner.spawn(|| {
                    while !run.is_finished() {
                        hint::spin_loop();
                    }
                });
            }
        });
        run.join().unwrap()
    })
}

/// Tells whether the loops can fill the cores that they may run on. Under a CPU quota they cannot.
fn can_fill_the_host() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let mask = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed:")).unwrap();
    let allowed: u32 =
        mask.chars().filter_map(|digit| digit.to_digit(16)).map(u32::count_ones).sum();
    2 * cores() >= allowed as usize
}

#[test]
fn a_benchmark_gets_a_warning_and_no_verdict() {
    let sandbox = Sandbox::new();
    let bench = "bench --scheme ml-kem-512 --op encaps --samples 3 --cycles 2000 -o r.json";
    let ran = run_beside_busy_loops(&sandbox, bench).exits(0);
    assert!(!ran.out.contains(" one core of"), "{}", ran.out);
    let ran = ran.says("gets no verdict").says("warning: ");
    if can_fill_the_host() {
        ran.says("other programs kept the host busy");
    }
    let benchmark = sandbox.read_json("r.json");
    assert!(!array(&benchmark["warnings"]).is_empty());
    assert_eq!(benchmark["results"][0]["disturbed"], true);
}

#[test]
fn a_calibration_gets_a_warning_and_marks_its_terms() {
    if !can_fill_the_host() {
        return;
    }
    let sandbox = Sandbox::new();
    run_beside_busy_loops(&sandbox, "bench --calibrate -o link.json")
        .exits(0)
        .says("warning: the link was calibrated on a busy host");
    let link = &sandbox.read_json("link.json")["link"];
    let is_marked = |term: &str| link[term]["reference"].as_str().unwrap().contains("busy host");
    // The virtual card has no Counter PE, so the launch is not timed.
    assert_eq!(["transfer_ns", "cold_fixed_ns", "launch_ns"].map(is_marked), [true, true, false]);
}

#[test]
#[ignore = "needs Verilator"]
fn with_verilator_a_partition_gets_a_warning_and_a_verdict_only_for_the_chip() {
    if !can_fill_the_host() {
        return;
    }
    run_beside_busy_loops(&Sandbox::new(), "partition --scheme ml-kem-512 --op encaps --limit 1")
        .exits(0)
        .says("warning: other programs kept the host busy")
        .says("Over PCIe (vc709) the partition gets no verdict")
        .says("100 MHz CPU the best cut is");
}

#[test]
fn a_stored_partition_with_a_warning_is_not_judged_over_pcie() {
    let sandbox = Sandbox::new();
    let released = in_package("tests/release/fixtures/results/partition.json");
    sandbox.write("quiet.json", fs::read(released).unwrap());
    sandbox.run("report quiet.json -o quiet.html").exits(0).says("(vc709) the best cut is");

    let mut partition = sandbox.read_json("quiet.json");
    partition["warnings"] = json!(["a neighbour was loud"]);
    sandbox.write("busy.json", partition.to_string());
    sandbox
        .run("report busy.json -o busy.html")
        .exits(0)
        .says("(vc709) the partition gets no verdict");
    let page = sandbox.read("busy.html");
    assert!(page.contains("a neighbour was loud") && !page.contains("best cut for PCIe"));
    sandbox.run("compare quiet.json busy.json").exits(0).says("was timed on a busy host");
}
