//! What a card would refuse, and what its memory may do, before there is a card.

use super::bench::{Bench, pattern};

fn for_a_card(manifest: &str) -> Bench {
    let bench = Bench::new();
    bench.edit(manifest, "[function", "id = 9\n[function");
    bench
}

#[track_caller]
fn assert_export_and_sweep_refuse(bench: &Bench, cause: &str) {
    bench.run("export out --core copier.toml").exits(2).says("copier.toml:1: ").says(cause);
    assert!(!bench.sandbox.path("out").exists());
    let sweep = "platforms = ['vc709']\nclocks = [100]\ncompositions = ['mine']\n\
                 cores.mine.core = 'copier.toml'";
    bench.sandbox.write("s.toml", sweep);
    bench.run("sweep s.toml --dry-run").exits(2).says(cause);
}

#[test]
#[ignore = "needs Verilator"]
fn an_axi4_lite_master_is_not_exported() {
    let bench = for_a_card("copier.toml");
    bench.edit("ports.svh", "output logic [7:0]                mem_aw_len_o,", "");
    bench.edit("ports.svh", "output logic [7:0]                mem_ar_len_o,", "");
    bench.edit(
        "copier.sv",
        "  localparam int Arguments",
        "  logic [7:0] mem_aw_len_o, mem_ar_len_o;\n  localparam int Arguments",
    );
    assert_export_and_sweep_refuse(&bench, "the master mem is AXI4-Lite");
}

#[test]
#[ignore = "needs Verilator"]
fn a_master_needs_32_address_bits() {
    let bench = for_a_card("copier.toml");
    bench.set_address_bits(32);
    bench.run("export fine --core copier.toml").exits(0);
    bench.set_address_bits(31);
    assert_export_and_sweep_refuse(&bench, "has 31 address bits");
}

/// The copier, with `count` masters in all.
fn with_masters(count: usize) -> Bench {
    let bench = for_a_card("copier.toml");
    let master = |index| {
        format!(
            "output logic m{index}_arvalid, m{index}_rready, input logic m{index}_arready, m{index}_rvalid,\n\
             output logic [31:0] m{index}_araddr, output logic [7:0] m{index}_arlen,\n\
             input logic [31:0] m{index}_rdata,\n"
        )
    };
    let more: String = (1..count).map(master).collect();
    bench.sandbox.write("ports.svh", more + &bench.sandbox.read("ports.svh"));
    bench
}

#[test]
#[ignore = "needs Verilator"]
fn a_design_has_at_most_128_masters() {
    assert_export_and_sweep_refuse(&with_masters(129), "it has 129 masters");
    let bench = with_masters(4);
    let dry_run = |kernels: u32| {
        let sweep = format!(
            "platforms = ['vc709']\nclocks = [100]\ncores.mine.core = 'copier.toml'\n\
             compositions = [{{ mine = 20, kyber2_dec = {kernels} }}]"
        );
        bench.sandbox.write("s.toml", sweep);
        bench.run("sweep s.toml --dry-run")
    };
    dry_run(16).exits(0);
    dry_run(17).exits(2).says("s.toml:4: ").says("131 masters").says("`mine` has 4");
}

#[test]
#[ignore = "needs Verilator"]
fn a_fixed_burst_is_a_fault_in_a_core_with_an_id() {
    let call = "core run breakable.toml move a=0001020304050607 beats=2 size=2 offset=0";
    let bench = for_a_card("breakable.toml");
    bench.run(&format!("{call} kind=1")).exits(0);
    bench.run(&format!("{call} kind=0")).exits(3).says("port mem, cycle 2: ").says("is FIXED");
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_for_a_card_that_drops_an_address_bit_is_caught() {
    let bench = for_a_card("copier.toml");
    bench.edit("copier.sv", ".address_i(a)", ".address_i(64'(a[30:0]))");
    bench.run("core run copier.toml copy a=0102 --once").exits(0);
    bench.run("core run copier.toml copy a=0102").exits(3).says("far from every buffer");
}

#[test]
#[ignore = "needs Verilator"]
fn the_memory_takes_no_more_bursts_than_the_manifest_declares() {
    let bench = Bench::new();
    bench.sandbox.write("a", pattern(8192));
    bench.edit("copier.toml", "[function", "outstanding = 1\n[function");
    // Each of the 64 reads of 16 beats now waits out the latency of 32.
    let cycles = bench.run("core run copier.toml copy a=@a --json --once").exits(0).cycles();
    assert!(cycles >= 64 * (32 + 16), "{cycles}");
    bench.edit("copier.toml", "outstanding = 1", "outstanding = 33");
    bench.run("core run copier.toml copy a=00").exits(2).says("copier.toml:3: must be 1 to 32");
}

#[test]
#[ignore = "needs Verilator"]
fn stalls_interleave_the_reads_and_reorder_the_responses_of_two_ids() {
    let bench = Bench::new();
    let manifest = "top = 'two_ids'\ninclude = ['rtl/lib/include']\n\
                    sources = ['rtl/lib/axi', 'two_ids.sv']\n\
                    [function.copy]\n0x20 = { input = 'a', bytes = 32 }\n\
                    0x30 = { output = 'b', bytes = 32 }";
    bench.sandbox.write("two_ids.toml", manifest);
    // The stalls follow from the input, so each input meets others.
    let runs = |fault: &str, more: &str| {
        let run = |first: usize| {
            let a = hex::encode(&pattern(40)[first..first + 32]);
            let call = format!("core run two_ids.toml copy a={a} --parameter Fault={fault} {more}");
            let ran = bench.run(&call);
            ran.code == 0 && ran.out.contains(&a)
        };
        (0..8).filter(|&first| run(first)).count()
    };
    assert_eq!(runs("none", ""), 8);
    for fault in ["whole_bursts", "ordered_responses"] {
        assert_eq!(runs(fault, "--once"), 8, "{fault}");
        assert!(runs(fault, "") < 4, "{fault}");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_refused_read_gives_junk_and_a_refused_write_is_lost() {
    let bench = Bench::new();
    let a = pattern(256);
    bench.sandbox.write("a", &a);
    let copy = |error: &str| {
        bench.run(&format!("core run copier.toml copy a=@a --json --once --bus-error {error}"))
    };
    // The copier looks at no response. Its bursts end at multiples of 128 bytes, and `a` lies behind 64
    // guard bytes.
    let copied = copy("read:2").exits(0).output("b");
    assert_eq!(copied, [&a[..64], &[0xa5; 128], &a[192..]].concat());
    let copied = copy("write").exits(0).output("b");
    assert!(copied[..64] != a[..64] && copied[64..] == a[64..]);
    assert_eq!(copy("read:4").exits(0).output("b"), a);
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_that_promises_to_report_bus_errors_is_held_to_it() {
    let kat = "kat --core rtl/sha3 --function sha3-256 --limit 1 --json";
    for (ignored, option) in [("read_error ||", "read:1"), ("|| write_error", "write:1")] {
        let bench = Bench::new();
        bench.edit("rtl/lib/pe/pqcha_pe_shell.sv", ignored, "");
        let ran = bench.run(kat).exits(3).says(&format!("with --bus-error {option}, it returns 0"));
        assert_eq!(ran.json()["faults"][0]["fault"], "bus-error");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn no_number_of_ml_kem_cores_projects_beyond_the_path_to_memory() {
    for (mhz, most) in [(200, 1_320_000.0), (125, 830_000.0)] {
        let call = "--scheme ml-kem-768 --op encaps --batch 256 --pes 64";
        let report = Bench::new().run(&format!("bench --core mlkem {call} --mhz {mhz} --json"));
        let report = report.exits(0).json();
        let result = &report["results"][0];
        // 1,216 bytes are read, and the core takes each beat as it comes.
        assert_eq!(result["memory"]["reads"]["cycles"], 152.0);
        assert_eq!(result["projected"]["bottleneck"], "memory");
        let scaling = &report["scaling"][0];
        let points = ["points", "ceiling"].map(|key| scaling[key].as_array().unwrap());
        for point in points.into_iter().flatten().chain([&result["projected"]]) {
            assert!(point["ops_per_s"]["value"].as_f64().unwrap() <= most, "{point}");
        }
    }
}
