//! `pqcha exec` as a way to run a program.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Stdio};

use crate::libraries::{DOUBLE, cc, with_library};
use crate::processes::send_signal;
use crate::sandbox::{PQCHA, Ran, Sandbox};

/// Prepares a run of `script` under `pqcha exec`, with the sandbox's `tmp` as the temporary folder.
fn shell(sandbox: &Sandbox, script: &str) -> Command {
    std::fs::create_dir_all(sandbox.path("tmp")).unwrap();
    let mut command = sandbox.command("exec -- sh -c");
    command.arg(script).env("TMPDIR", sandbox.path("tmp"));
    command
}

/// Tells whether nothing is left in the temporary folder.
fn is_clean(sandbox: &Sandbox) -> bool {
    std::fs::read_dir(sandbox.path("tmp")).unwrap().next().is_none()
}

#[test]
fn the_preloaded_library_compiles_without_warnings() {
    cc("../devices/src/driver/preload.c", &["-shared"], &Sandbox::new().path("preload.so"));
}

#[test]
fn the_program_keeps_its_files_and_exit_code_and_nothing_is_left() {
    let sandbox = Sandbox::new();
    let script = "umask 027; echo text > made; cat made; stat -c %a made $TMPDIR/*; exit 7";
    assert_eq!(Ran::from(&mut shell(&sandbox, script)).exits(7).out, "text\n640\n700\n");
    Ran::from(&mut shell(&sandbox, "kill -KILL $$")).exits(128 + 9);
    assert!(is_clean(&sandbox));
}

#[test]
fn a_signal_is_passed_on_and_nothing_is_left() {
    let sandbox = Sandbox::new();
    let mut child =
        shell(&sandbox, "echo ready; exec sleep 600").stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    send_signal(&child, "TERM");
    assert_eq!(child.wait().unwrap().code(), Some(128 + 15));
    assert!(is_clean(&sandbox));
}

#[test]
fn an_ignored_hangup_stays_ignored() {
    let script = "trap '' HUP; exec $0 exec -- sh -c 'kill -HUP $$; echo alive'";
    let ran = Ran::from(Command::new("sh").args(["-c", script, PQCHA])).exits(0);
    assert_eq!(ran.out, "alive\n");
}

#[test]
fn what_cannot_be_served_or_run_is_named() {
    let sandbox = Sandbox::new();
    sandbox.run("exec -- no-such-program").exits(3).says("no-such-program cannot be run");
    for (options, cause) in [
        ("--pe kyber9_enc", "is no PE of pqcha"),
        ("--pe kyber2_enc:0", "is no count or id"),
        ("--pe kyber512@5", "an id is for one PE"),
        ("--pe kyber512:43", "from 1 to 128 PEs, not 129"),
        ("--pe kyber2_enc@2023,kyber2_dec", "both have the id 2023"),
        ("--pe kyber512 --hang mldsa44_sign", "the card has no such PE"),
    ] {
        sandbox.run(&format!("exec {options} -- true")).exits(2).says(cause);
    }
    Ran::from(sandbox.command("exec -- true").env("TMPDIR", sandbox.path("missing")))
        .exits(3)
        .says("TMPDIR names another");
}

#[test]
fn the_card_is_found_whatever_the_temporary_folder_is_called() {
    let long = "long".repeat(40);
    let names: [&[u8]; 5] = [b"a space", b"a:colon", b"$LIB", b"latin-\xE9", long.as_bytes()];
    for name in names {
        let sandbox = Sandbox::new();
        let folder = sandbox.path("tmp").join(OsStr::from_bytes(name));
        std::fs::create_dir_all(&folder).unwrap();
        let arguments = "exec --pe kyber512 -- PQCHA kat --device tapasco --limit 2 --vectors-only";
        let ran = Ran::from(with_library(&sandbox, &DOUBLE, arguments).env("TMPDIR", &folder));
        let ran = ran.exits(0).says("records: 2 passed");
        assert!(!ran.err.contains("LD_PRELOAD"), "{}", ran.err);
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
    }
}

#[test]
#[ignore = "needs PQC-HA's own runtime: set PQCHA_TEST_PAPER_RUNTIME and PQCHA_VECTORS"]
fn the_papers_runtime_passes_its_six_files_on_our_kernels() {
    let path = |variable| std::fs::canonicalize(std::env::var_os(variable).unwrap()).unwrap();
    for (name, level, file) in [
        ("kyber", 1, "PQCkemKAT_1632"),
        ("kyber", 3, "PQCkemKAT_2400"),
        ("kyber", 5, "PQCkemKAT_3168"),
        ("dilithium", 2, "PQCsignKAT_Dilithium2"),
        ("dilithium", 3, "PQCsignKAT_Dilithium3"),
        ("dilithium", 5, "PQCsignKAT_Dilithium5"),
    ] {
        let vectors = path("PQCHA_VECTORS").join(format!("round3/{file}.rsp"));
        let text = std::fs::read_to_string(vectors).unwrap();
        let sandbox = Sandbox::new();
        sandbox.write("file.rsp", &text);
        let mut command = sandbox.command("exec --");
        command
            .arg(path("PQCHA_TEST_PAPER_RUNTIME"))
            .args(format!("-n {name}_hls -l {level} kat file.rsp").split(' '));
        // That runtime exits 0 whatever happens, so the test checks its counts and its answers.
        let counts = match name {
            "kyber" => "Tests: 100, Ciphertext equals KAT: 100, Shared Secret equals KAT: 100.",
            _ => "Tests: 100, Signature verified: 100, Signed Message equals KAT: 100.",
        };
        Ran::from(&mut command).says(counts);
        assert!(sandbox.read("file.rsp.tapasco") == text, "{file}");
    }
}
