//! Tests `vitis.sh` and `vitis.tcl` against a stand-in for Vitis.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::pe::crate_folder;
use crate::tools::{find_tool, run};
use crate::vectors::{altered, rsp};

/// The programs that the scripts and the stand-in run. Only these are on a sandbox's PATH, so that a real Vitis on
/// this machine is never started.
const PROGRAMS: &str = "sh cat cmp dirname grep mkdir rm tclsh cc as ld";

/// A folder in which the scripts run. It has a space in its name, and a PATH of its own.
struct Sandbox {
    folder: TempDir,
}

impl Sandbox {
    /// Makes a sandbox without Vitis. Returns `None` if tclsh is missing.
    fn new() -> Option<Self> {
        find_tool(&["tclsh"], &[], "a test of the Vitis scripts")?;
        let sandbox = Self { folder: TempDir::with_prefix("pqcha sandbox").unwrap() };
        fs::create_dir(sandbox.path("bin")).unwrap();
        for program in PROGRAMS.split(' ') {
            let found = run(Command::new("sh").args(["-c", "command -v \"$0\"", program]));
            symlink(found.assert_success().trim(), sandbox.path("bin").join(program)).unwrap();
        }
        Some(sandbox)
    }

    /// Makes a sandbox in which the program `name` is the stand-in for Vitis.
    fn with_vitis(name: &str) -> Option<Self> {
        let sandbox = Self::new()?;
        sandbox.install(name, "exec tclsh \"$STAND_IN\" \"$@\"");
        Some(sandbox)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Puts a shell script called `name` on the sandbox's PATH.
    ///
    /// A child process writes the script. If this process did, another test's fork could hold the file
    /// open for writing just when it is run.
    fn install(&self, name: &str, body: &str) {
        let write = "printf '#!/bin/sh\\n%s\\n' \"$1\" >\"$0\" && chmod +x \"$0\"";
        let script = self.path("bin").join(name);
        run(Command::new("sh").args(["-c", write]).arg(script).arg(body)).assert_success();
    }

    /// Returns a command that runs `vitis.sh` in the sandbox.
    fn vitis_sh(&self, arguments: &str) -> Command {
        let mut command = Command::new(self.path("bin/sh"));
        command.arg(crate_folder().join("vitis.sh")).args(["--out", "out"]);
        command.args(arguments.split_whitespace()).current_dir(&self.folder);
        command.env("PATH", self.path("bin")).env("PQCHA", "pqcha");
        command.env("STAND_IN", crate_folder().join("tests/kernels/vitis_stand_in.tcl"));
        command
    }
}

#[test]
fn vitis_hls_gets_tapascos_interface_and_simulates_before_it_synthesises() {
    let Some(sandbox) = Sandbox::with_vitis("vitis_hls") else { return };
    fs::write(sandbox.path("given.rsp"), rsp("dilithium2", 1, false)).unwrap();
    let log = run(&mut sandbox.vitis_sh("dilithium2_verify given.rsp")).assert_success();
    let expected = "\
arguments -f
open_project -reset project
design verify.c -DPE_NAME=TOP -DDSA_LEVEL=2 -DFIPS=0
open_solution -reset solution
set_part xc7vx690tffg1761-2
create_clock -period 5.000
set_directive_interface -mode s_axilite TOP
set_directive_interface -mode m_axi -bundle maxi_m -offset slave TOP m
set_directive_interface -mode s_axilite -offset 0x20 TOP m
set_directive_interface -mode m_axi -bundle maxi_mlen -offset slave TOP mlen
set_directive_interface -mode s_axilite -offset 0x30 TOP mlen
set_directive_interface -mode m_axi -bundle maxi_sm -offset slave TOP sm
set_directive_interface -mode s_axilite -offset 0x40 TOP sm
set_directive_interface -mode s_axilite -offset 0x50 TOP smlen
set_directive_interface -mode m_axi -bundle maxi_pk -offset slave TOP pk
set_directive_interface -mode s_axilite -offset 0x60 TOP pk
config_interface -m_axi_addr64
config_compile -pipeline_loops 0
csim_design -argv vectors.rsp
passed: 1 records";
    assert!(log.starts_with(&expected.replace("TOP", "dilithium2_verify")), "{log}");
    assert!(log.contains("csynth_design\ndilithium2_verify passed C simulation"), "{log}");
}

#[test]
fn vitis_run_serves_too_and_pqcha_makes_the_vectors() {
    let Some(sandbox) = Sandbox::with_vitis("vitis-run") else { return };
    fs::write(sandbox.path("hedged.rsp"), rsp("mldsa44", 1, true)).unwrap();
    sandbox.install("pqcha", "echo pqcha $1 $2 $3 $4 $5 $6; cat hedged.rsp >\"$7\"");
    let log = run(&mut sandbox.vitis_sh("--board au280 --mhz 300 --hedged mldsa44_sign"))
        .assert_success();
    for line in [
        "pqcha generate ml-dsa-44 --count 10 --hedged -o",
        "arguments --mode hls --tcl",
        "set_part xcu280-fsvh2892-2L-e",
        "create_clock -period 3.333",
        "set_directive_interface -mode s_axilite -offset 0xa0 mldsa44_sign rnd",
        "csim_design -argv --hedged vectors.rsp",
    ] {
        assert!(log.lines().any(|logged| logged == line), "{line}: {log}");
    }
}

#[test]
fn a_failed_step_fails_the_script_even_after_a_good_run() {
    let Some(sandbox) = Sandbox::with_vitis("vitis_hls") else { return };
    let good = rsp("kyber2", 1, false);
    fs::write(sandbox.path("good.rsp"), &good).unwrap();
    fs::write(sandbox.path("bad.rsp"), altered(&good, "ss", 0)).unwrap();
    let log = run(&mut sandbox.vitis_sh("--part xczu3eg kyber2_dec good.rsp")).assert_success();
    assert!(log.contains("set_part xczu3eg\n"), "{log}");

    run(sandbox.vitis_sh("kyber2_dec good.rsp").env("SYNTHESIS_WRITES_NOTHING", "1"))
        .assert_failure(3, "synthesis of kyber2_dec failed");
    let mismatch = run(&mut sandbox.vitis_sh("kyber2_dec bad.rsp"));
    mismatch.assert_failure(1, "C simulation of kyber2_dec failed");
    assert!(!mismatch.stdout.contains("csynth_design"));

    sandbox.install("vitis_hls", "exit 0");
    run(&mut sandbox.vitis_sh("kyber2_dec good.rsp"))
        .assert_failure(3, "stopped before C simulation");
    sandbox.install("pqcha", "exit 1");
    run(&mut sandbox.vitis_sh("kyber2_dec")).assert_failure(3, "pqcha generate failed");
}

#[test]
fn bad_usage_exits_2_and_a_missing_vitis_3() {
    let Some(sandbox) = Sandbox::new() else { return };
    for (arguments, code, message) in [
        ("", 2, "no PE was named"),
        ("kyber5_enc", 2, "no PE named kyber5_enc"),
        ("kyber2_enc absent.rsp", 2, "absent.rsp: no such file"),
        ("kyber2_enc --hedged", 2, "only ML-DSA"),
        ("kyber2_enc --mhz 0", 2, "--mhz needs a number"),
        ("kyber2_enc --mhz", 2, "--mhz needs a value"),
        ("kyber2_enc --board zc706", 2, "use --part"),
        ("kyber2_enc --fast", 2, "unknown option --fast"),
        ("kyber2_enc", 3, "neither vitis_hls nor vitis-run"),
    ] {
        run(&mut sandbox.vitis_sh(arguments)).assert_failure(code, message);
    }
}
