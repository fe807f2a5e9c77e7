//! The rules of a real card, which pqcha applies in simulation: the cores that a card would refuse, and
//! what its memory may do.

use super::workspace::{give_an_id, pattern, set_address_bits, workspace};
use crate::json::{array, figure};
use crate::sandbox::Sandbox;

/// Returns a workspace in which the core of `manifest` has an id.
fn for_a_card(manifest: &str) -> Sandbox {
    let sandbox = workspace();
    give_an_id(&sandbox, manifest);
    sandbox
}

#[track_caller]
fn assert_export_and_sweep_refuse(sandbox: &Sandbox, cause: &str) {
    sandbox.run("export out --core copier.toml").exits(2).says("copier.toml:1: ").says(cause);
    assert!(!sandbox.path("out").exists());
    let sweep = "platforms = ['vc709']\nclocks = [100]\ncompositions = ['mine']\n\
                 cores.mine.core = 'copier.toml'";
    sandbox.write("s.toml", sweep);
    sandbox.run("sweep s.toml --dry-run").exits(2).says(cause);
}

#[test]
#[ignore = "needs Verilator"]
fn an_axi4_lite_master_is_not_exported() {
    let sandbox = for_a_card("copier.toml");
    sandbox.edit("ports.svh", "output logic [7:0]                mem_aw_len_o,", "");
    sandbox.edit("ports.svh", "output logic [7:0]                mem_ar_len_o,", "");
    sandbox.edit(
        "copier.sv",
        "  localparam int Arguments",
        "  logic [7:0] mem_aw_len_o, mem_ar_len_o;\n  localparam int Arguments",
    );
    assert_export_and_sweep_refuse(&sandbox, "the master mem is AXI4-Lite");
}

#[test]
#[ignore = "needs Verilator"]
fn a_master_needs_32_address_bits() {
    let sandbox = for_a_card("copier.toml");
    set_address_bits(&sandbox, 32);
    sandbox.run("export fine --core copier.toml").exits(0);
    set_address_bits(&sandbox, 31);
    assert_export_and_sweep_refuse(&sandbox, "has 31 address bits");
}

/// Returns a workspace whose copier has `count` masters in all.
fn with_masters(count: usize) -> Sandbox {
    let sandbox = for_a_card("copier.toml");
    let master = |index| {
        format!(
            "output logic m{index}_arvalid, m{index}_rready, input logic m{index}_arready, m{index}_rvalid,\n\
             output logic [31:0] m{index}_araddr, output logic [7:0] m{index}_arlen,\n\
             input logic [31:0] m{index}_rdata,\n"
        )
    };
    let more: String = (1..count).map(master).collect();
    sandbox.write("ports.svh", more + &sandbox.read("ports.svh"));
    sandbox
}

#[test]
#[ignore = "needs Verilator"]
fn a_design_has_at_most_128_masters() {
    assert_export_and_sweep_refuse(&with_masters(129), "it has 129 masters");
    let sandbox = with_masters(4);
    let dry_run = |kernels: u32| {
        let sweep = format!(
            "platforms = ['vc709']\nclocks = [100]\ncores.mine.core = 'copier.toml'\n\
             compositions = [{{ mine = 20, kyber2_dec = {kernels} }}]"
        );
        sandbox.write("s.toml", sweep);
        sandbox.run("sweep s.toml --dry-run")
    };
    dry_run(16).exits(0);
    dry_run(17).exits(2).says("s.toml:4: ").says("131 masters").says("`mine` has 4");
}

#[test]
#[ignore = "needs Verilator"]
fn a_fixed_burst_is_a_fault_in_a_core_with_an_id() {
    let call = "core run breakable.toml move a=0001020304050607 beats=2 size=2 offset=0";
    let sandbox = for_a_card("breakable.toml");
    sandbox.run(&format!("{call} kind=1")).exits(0);
    sandbox.run(&format!("{call} kind=0")).exits(3).says("port mem, cycle 2: ").says("is FIXED");
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_for_a_card_that_drops_an_address_bit_is_caught() {
    let sandbox = for_a_card("copier.toml");
    sandbox.edit("copier.sv", ".address_i(a)", ".address_i(64'(a[30:0]))");
    sandbox.run("core run copier.toml copy a=0102 --once").exits(0);
    sandbox.run("core run copier.toml copy a=0102").exits(3).says("far from every buffer");
}

#[test]
#[ignore = "needs Verilator"]
fn the_memory_takes_no_more_bursts_than_the_manifest_declares() {
    let sandbox = workspace();
    sandbox.write("a", pattern(8192));
    sandbox.edit("copier.toml", "[function", "outstanding = 1\n[function");
    // Each of the 64 reads of 16 beats now waits out the latency of 32.
    let cycles = sandbox.run("core run copier.toml copy a=@a --json --once").exits(0).cycles();
    assert!(cycles >= 64 * (32 + 16), "{cycles}");
    sandbox.edit("copier.toml", "outstanding = 1", "outstanding = 33");
    sandbox.run("core run copier.toml copy a=00").exits(2).says("copier.toml:3: must be 1 to 32");
}

#[test]
#[ignore = "needs Verilator"]
fn stalls_interleave_the_reads_and_reorder_the_responses_of_two_ids() {
    let sandbox = workspace();
    let manifest = "top = 'two_ids'\ninclude = ['rtl/lib/include']\n\
                    sources = ['rtl/lib/axi', 'two_ids.sv']\n\
                    [function.copy]\n0x20 = { input = 'a', bytes = 32 }\n\
                    0x30 = { output = 'b', bytes = 32 }";
    sandbox.write("two_ids.toml", manifest);
    // The stalls are derived from the input, so each of the eight inputs meets different ones.
    let count_right = |fault: &str, more: &str| {
        let run = |first: usize| {
            let a = hex::encode(&pattern(40)[first..first + 32]);
            let call = format!("core run two_ids.toml copy a={a} --parameter Fault={fault} {more}");
            let ran = sandbox.run(&call);
            ran.code == 0 && ran.out.contains(&a)
        };
        (0..8).filter(|&first| run(first)).count()
    };
    assert_eq!(count_right("none", ""), 8);
    for fault in ["whole_bursts", "ordered_responses"] {
        assert_eq!(count_right(fault, "--once"), 8, "{fault}");
        assert!(count_right(fault, "") < 4, "{fault}");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_refused_read_gives_junk_and_a_refused_write_is_lost() {
    let sandbox = workspace();
    let a = pattern(256);
    sandbox.write("a", &a);
    let copy = |error: &str| {
        sandbox.run(&format!("core run copier.toml copy a=@a --json --once --bus-error {error}"))
    };
    // The copier looks at no response. Its bursts end at multiples of 128 bytes, and `a` lies behind 64
    // guard bytes.
    let copied = copy("read:2").exits(0).output("b");
    assert_eq!(copied, [&a[..64], &[0xa5; 128], &a[192..]].concat());
    let copied = copy("write").exits(0).output("b");
    assert!(copied[..64] != a[..64]);
    assert!(copied[64..] == a[64..]);
    assert_eq!(copy("read:4").exits(0).output("b"), a);
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_that_promises_to_report_bus_errors_is_held_to_it() {
    let kat = "kat --core rtl/sha3 --function sha3-256 --limit 1 --json";
    for (ignored, option) in [("read_error ||", "read:1"), ("|| write_error", "write:1")] {
        let sandbox = workspace();
        sandbox.edit("rtl/lib/pe/pqcha_pe_shell.sv", ignored, "");
        let ran =
            sandbox.run(kat).exits(3).says(&format!("with --bus-error {option}, it returns 0"));
        assert_eq!(ran.json()["faults"][0]["fault"], "bus-error");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn no_number_of_ml_kem_cores_projects_beyond_the_path_to_memory() {
    for (mhz, most) in [(200, 1_320_000.0), (125, 830_000.0)] {
        let call = "--scheme ml-kem-768 --op encaps --batch 256 --pes 64";
        let report = workspace().run(&format!("bench --core mlkem {call} --mhz {mhz} --json"));
        let report = report.exits(0).json();
        let result = &report["results"][0];
        // 1,216 bytes are read, and the core takes each beat as it comes.
        assert_eq!(result["memory"]["reads"]["cycles"], 152.0);
        assert_eq!(result["projected"]["bottleneck"], "memory");
        let scaling = &report["scaling"][0];
        let points = ["points", "ceiling"].map(|key| array(&scaling[key]));
        for point in points.into_iter().flatten().chain([&result["projected"]]) {
            assert!(figure(&point["ops_per_s"]) <= most, "{point}");
        }
    }
}
