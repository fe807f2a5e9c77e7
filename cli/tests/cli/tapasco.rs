//! `--device tapasco`, with the virtual card behind the driver.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::json::{array, string};
use crate::libraries::{
    DOUBLE, build_double, cc, on_every_library, run_with_library, with_library,
};
use crate::processes::pipe_with;
use crate::sandbox::{PQCHA, Ran, Sandbox};

/// Xilinx's PCI vendor id, in decimal. The double reports it if `DOUBLE_VENDOR` is set to it.
const XILINX: &str = "4334";

/// Runs pqcha with `library` in an empty sandbox.
fn run(library: &Path, arguments: &str) -> Ran {
    run_with_library(&Sandbox::new(), library, arguments)
}

fn all_twelve_sets_pass(library: &Path) {
    let ran = run(library, "exec -- PQCHA kat --device tapasco --json").exits(0);
    assert_eq!(ran.json()["source"], "emulated");
    assert_eq!(ran.counts(), [1200, 0, 0]);
    assert_eq!(ran.json()["device"], "tapasco");
    assert_eq!(ran.json()["notes"], json!([]));
}

fn bench_labels_its_three_phases_as_emulated(library: &Path) {
    let report =
        run(library, "exec --pe kyber2_enc -- PQCHA bench --device tapasco --samples 9 --json")
            .exits(0)
            .json();
    let [result] = array(&report["results"]) else { panic!("{report}") };
    for phase in ["start_ns", "wait_ns", "release_ns"] {
        assert_eq!(result[phase]["source"], "emulated");
        assert_eq!(result[phase]["n"], 9);
    }
    assert!(result.get("speedup").is_none());
    assert!(report.get("clock_mhz").is_none());
    assert!(string(&report["notes"][0]).contains("kyber512 keygen and decaps, kyber768, "));
}

fn a_hung_pe_exits_3_and_the_others_run(library: &Path) {
    let arguments = "exec --hang kyber2_dec -- PQCHA kat --device tapasco --scheme kyber512 --deadline 2 --json";
    let result =
        run(library, arguments).exits(3).says("`kyber2_dec` raised no interrupt within 2s").json();
    assert_eq!(
        ["encaps", "decaps"].map(|op| &result["suites"][0]["calls"][op]["passed"]),
        [100, 0]
    );
}

fn kat_runs_what_the_bitstream_holds_and_says_what_it_lacks(library: &Path) {
    let papers = "exec --pe kyber3_enc:2,kyber3_dec -- PQCHA kat --device tapasco";
    let ran = run(library, &format!("{papers} --json"))
        .exits(0)
        .says("no PE for them: kyber512, kyber768 keygen, kyber1024");
    assert_eq!(ran.counts(), [100, 0, 0]);
    run(library, &format!("{papers} --scheme kyber768"))
        .exits(3)
        .says("no PE `kyber3_keygen` (id 2031)")
        .says("--map");
    run(library, &format!("{papers} --op sign"))
        .exits(3)
        .says("the device has none of the PEs to run");
}

fn missing_pes_get_one_message_and_everything_is_labelled_emulated(library: &Path) {
    let exec = "exec --pe kyber2_keygen -- PQCHA";
    let ran = run(library, &format!("{exec} kat --device tapasco --scheme kyber512,kyber768"));
    let ran = ran.exits(3).says("device: tapasco (emulated)");
    assert_eq!(ran.out.matches("no PE").count(), 1, "{}", ran.out);
    for pe in ["kyber2_enc", "kyber2_dec", "kyber3_keygen", "kyber3_enc", "kyber3_dec"] {
        assert_eq!(ran.out.matches(&format!("`{pe}`")).count(), 1, "{}", ran.out);
    }
    let ran = run(library, &format!("{exec} kat --device tapasco --core mlkem --limit 1")).exits(3);
    assert_eq!(ran.out.matches("`mlkem` (id 3002)").count(), 1, "{}", ran.out);
    run(library, &format!("{exec} keygen kyber512 --device tapasco --pk pk --sk sk"))
        .exits(0)
        .says("keygen on tapasco (emulated)");
}

fn a_pe_under_another_id_is_found_by_a_mapping(library: &Path) {
    let kat = "exec --pe mlkem512_enc@77 -- PQCHA kat --device tapasco --limit 3";
    run(library, kat).exits(3);
    for to in ["77", "mlkem512_enc", "esa.cs.tu-darmstadt.de:hls:mlkem512_enc:0.2"] {
        run(library, &format!("{kat} --map mlkem512_enc={to}")).exits(0).says("records: 3 passed");
    }
    run(library, &format!("{kat} --map kyber2_enc=77"))
        .exits(1)
        .says("this PE is ML-KEM and the file is round 3");
    run(library, &format!("{kat} --map mlkem512_enc=78"))
        .exits(3)
        .says("no PE `78` to stand for `mlkem512_enc`");
}

fn status_lists_a_card_of_128_pes(library: &Path) {
    let status = "exec --pe dilithium2_verify:125,kyber2_enc@5,dilithium2_sign:2 -- PQCHA status --device tapasco";
    let card = &run(library, &format!("{status} --json")).exits(0).json()["devices"][0];
    assert_eq!(card["physical"], false);
    assert_eq!(card["operations"], json!({"dilithium2": ["sign", "verify"]}));
    assert_eq!(
        card["pes"][0],
        json!({"name": "esa.cs.tu-darmstadt.de:hls:kyber2_enc:0.2", "id": 5, "instances": 1})
    );
    run(library, status)
        .says("verify: dilithium2_verify x125")
        .says("not ours: esa.cs.tu-darmstadt.de:hls:kyber2_enc:0.2 x1, id 5");
}

fn no_driver_and_no_card_say_what_to_do(library: &Path) {
    run(library, "kat --device tapasco")
        .exits(3)
        .says("the TaPaSCo driver is not there")
        .says("tapasco-load-bitstream");
    run(library, "exec -- PQCHA bench --device tapasco:1")
        .exits(3)
        .says("there is no card 1: the driver has 1");
    run(library, "status")
        .exits(0)
        .says("tapasco: not available")
        .says(&format!("libtapasco   {}", library.display()));
}

fn a_busy_card_is_named_and_its_user_is_not_disturbed(library: &Path) {
    let sandbox = Sandbox::new();
    // The input is more than a pipe holds, so `cat` ends only once `kat -` reads. By then that has
    // the card.
    let script = "mkfifo pipe; $0 kat - --device tapasco --vectors-only < pipe & exec 3> pipe; cat >&3; \
                  $0 kat --device tapasco; echo kat: $?; $0 status --device tapasco; echo status: $?; \
                  exec 3>&-; wait $! && $0 status --device tapasco";
    let mut command = with_library(&sandbox, library, "exec -- sh -c");
    command.args([script, PQCHA]).stdin(pipe_with(sandbox.generate("kyber512")));
    let ran = Ran::from(&mut command).exits(0);
    assert!(!ran.err.contains("pqcha exec:"), "{}", ran.err);
    let ran =
        ran.says("card 0 is busy").says("another program has it").says("kat: 3").says("status: 3");
    ran.says("records: 100 passed").says("36 of 36");
}

fn programs_that_start_together_run_or_find_the_card_busy(library: &Path) {
    let sandbox = Sandbox::new();
    let script = "for i in 1 2 3 4; do for j in 1 2 3 4 5 6; do \
                  $0 keygen kyber512 --device tapasco --pk pk$i$j --sk sk$i$j; done & done; wait";
    let mut command = with_library(&sandbox, library, "exec --pe kyber512 -- sh -c");
    let ran = Ran::from(command.args([script, PQCHA]));
    let done = ran.err.matches("keygen on tapasco").count();
    let busy = ran.err.matches("is busy: Device or resource busy").count();
    assert!(done > 0, "{}", ran.err);
    assert!(done + busy == 24, "{}", ran.err);
    assert!(!ran.err.contains("pqcha exec:"), "{}", ran.err);
}

on_every_library!(
    all_twelve_sets_pass,
    bench_labels_its_three_phases_as_emulated,
    a_hung_pe_exits_3_and_the_others_run,
    kat_runs_what_the_bitstream_holds_and_says_what_it_lacks,
    missing_pes_get_one_message_and_everything_is_labelled_emulated,
    a_pe_under_another_id_is_found_by_a_mapping,
    status_lists_a_card_of_128_pes,
    no_driver_and_no_card_say_what_to_do,
    a_busy_card_is_named_and_its_user_is_not_disturbed,
    programs_that_start_together_run_or_find_the_card_busy,
);

#[test]
fn a_card_of_another_vendor_is_physical_and_has_its_clock() {
    let sandbox = Sandbox::new();
    let on_a_xilinx_card = |command: &str| {
        let arguments = format!("exec --pe kyber2_dec -- PQCHA {command} --device tapasco");
        Ran::from(with_library(&sandbox, &DOUBLE, &arguments).env("DOUBLE_VENDOR", XILINX))
    };
    on_a_xilinx_card("kat --limit 1").exits(0).says("device: tapasco\n");
    let report = on_a_xilinx_card("bench --samples 3 --json").exits(0).json();
    assert_eq!(report["clock_mhz"], json!(250.0));
    let result = &report["results"][0];
    assert_eq!(result["total_ns"]["source"], "measured");
    assert_eq!(result["speedup"]["source"] == "measured", result["disturbed"] == false);
}

/// This shows that the two tests of a busy card could fail: a program that opens the card without
/// asking whether it is busy does disturb its user.
#[test]
fn a_second_program_that_opens_the_card_file_takes_the_first_ones_interrupts() {
    let sandbox = Sandbox::new();
    sandbox.write("rude.c", "void *tapasco_tlkm_new(void), *tapasco_tlkm_device_alloc(void *, unsigned);\n\
        int main(void) { void *driver = tapasco_tlkm_new(); tapasco_tlkm_device_alloc(driver, 0); }\n");
    let mut compile = std::process::Command::new("cc");
    compile.arg(sandbox.path("rude.c")).arg(&*DOUBLE).arg("-o").arg(sandbox.path("rude"));
    Ran::from(&mut compile).exits(0);
    let script = "mkfifo pipe; $0 kat - --device tapasco < pipe & exec 3> pipe; \
                  head -c 200000 /dev/zero | tr '\\0' ' ' >&3; ./rude; $0 status; kill -KILL $!";
    let ran = Ran::from(with_library(&sandbox, &DOUBLE, "exec -- sh -c").args([script, PQCHA]));
    ran.says("pqcha exec: a second program has opened and closed the card");
}

#[test]
fn no_permission_says_what_to_do() {
    let sandbox = Sandbox::new();
    let mut command = with_library(&sandbox, &DOUBLE, "kat --device tapasco");
    let ran = Ran::from(command.env("DOUBLE_ERRNO", libc::EACCES.to_string()));
    ran.exits(3).says("may not be opened by this user").says("sudo chown");
}

#[test]
fn a_library_that_is_missing_old_or_foreign_is_named() {
    let sandbox = Sandbox::new();
    let kat = |library: &Path| run(library, "kat --device tapasco").exits(3);
    kat(&sandbox.path("nowhere")).says("PQCHA_LIBTAPASCO is").says("no libtapasco is there");
    let old = kat(&build_double(2022, &sandbox.path("old"))).says("is older than TaPaSCo 2024.1");
    old.says("it lacks tapasco_device_try_acquire_pe and tapasco_job_try_release");
    sandbox.write("text", "no library");
    kat(&sandbox.path("text")).says("cannot be loaded");
    sandbox.write("empty.a", "!<arch>\n");
    kat(&sandbox.path("empty.a")).says("is not libtapasco");
    sandbox.write("cut.a", &std::fs::read(&*DOUBLE).unwrap()[..3000]);
    kat(&sandbox.path("cut.a")).says("linking it failed");
}

#[test]
fn the_workspaces_archive_is_linked_once_and_again_when_it_changes() {
    let sandbox = Sandbox::new();
    let installed = sandbox.path("workspace/build/install/usr/local/lib");
    let status = |compiler: &str| {
        let mut command = with_library(&sandbox, Path::new(""), "status");
        command
            .env("TAPASCO_WORK_DIR", sandbox.path("workspace"))
            .env("XDG_CACHE_HOME", sandbox.path("cache"));
        Ran::from(command.env("CC", compiler)).exits(0)
    };
    build_double(2024, &installed);
    status("false").says("linking it failed");
    status("cc").says("libtapasco.a (2024.1)");
    status("false").says("libtapasco.a (2024.1)");
    build_double(2025, &installed);
    status("cc").says("libtapasco.a (2025.12 or later)");
    cc(
        "tests/cli/libtapasco_double.c",
        &["-shared", "-DRELEASE=2024"],
        &installed.join("libtapasco.so"),
    );
    status("false").says("libtapasco.so (2024.1)");
}

#[test]
fn a_cut_or_damaged_library_in_the_cache_is_linked_again() {
    let sandbox = Sandbox::new();
    let status = || {
        let mut command = with_library(&sandbox, &DOUBLE, "status --device software");
        Ran::from(command.env("XDG_CACHE_HOME", sandbox.path("cache")))
            .exits(0)
            .says("libtapasco.a (2025.12 or later)");
    };
    status();
    let cached = fs::read_dir(sandbox.path("cache/pqcha")).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&cached).unwrap();
    let mut zeroed = whole.clone();
    zeroed[4096..8192].fill(0);
    for damaged in [&[][..], &whole[..5000], &whole[..whole.len() - 1], &zeroed] {
        fs::write(&cached, damaged).unwrap();
        status();
        assert!(fs::read(&cached).unwrap() == whole);
    }
}

#[test]
fn a_shared_object_of_the_users_that_is_cut_short_is_named() {
    let sandbox = Sandbox::new();
    let library = sandbox.path("libtapasco.so");
    cc("tests/cli/libtapasco_double.c", &["-shared", "-DRELEASE=2024"], &library);
    fs::write(&library, &fs::read(&library).unwrap()[..5000]).unwrap();
    run(&library, "kat --device tapasco").exits(3).says("is shorter than its header says");
}

#[test]
fn the_archive_is_linked_whatever_its_folder_the_cache_and_the_compiler_are_called() {
    let sandbox = Sandbox::new();
    let folder = sandbox.path("a b:c,d $LIB 'e'");
    let archive = build_double(2024, &folder);
    let compiler = folder.join("my cc");
    sandbox.write_script(compiler.to_str().unwrap(), "exec cc \"$@\"");
    let mut command = with_library(&sandbox, &archive, "status --device software");
    command.env("XDG_CACHE_HOME", &folder).env("TMPDIR", &folder).env("CC", compiler);
    Ran::from(&mut command).exits(0).says("libtapasco.a (2024.1)");
}
