//! Running out of memory, threads, descriptors or disk is an error, and leaves no unfinished file.

use std::process::Command;

use crate::libraries::{DOUBLE, use_library};
use crate::sandbox::{PQCHA, Ran, SHARED_CACHE, Sandbox};

/// A stack size that no machine can give a thread.
const IMPOSSIBLE_STACK: &str = "export RUST_MIN_STACK=1000000000000000";

/// Each of these commands writes the file `out`.
const KAT: &str = "kat --scheme kyber512 --limit 2 --vectors-only --junit out";
const GENERATE: &str = "generate kyber512 --count 5 -o out";
const BENCH: &str = "bench --scheme kyber512 --op encaps --samples 2 -o out";
const SIGN: &str = "sign ml-dsa-44 --sk sk pk --signature out";
const ON_A_CARD: &str = "exec --pe ml-dsa-44 -- $0 sign ml-dsa-44 --sk sk pk --signature out \
                         --device tapasco";

/// Returns a sandbox with the ML-DSA-44 keys `pk` and `sk`.
fn with_key() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("keygen ml-dsa-44 --pk pk --sk sk").exits(0);
    // The double of libtapasco is linked now, so that no limit hits the linker.
    run_limited(&sandbox, "true", ON_A_CARD).exits(0);
    sandbox
}

/// Runs pqcha with `arguments` after the shell command `limit`. It must not crash or leave a file.
#[track_caller]
fn run_limited(sandbox: &Sandbox, limit: &str, arguments: &str) -> Ran {
    let mut command = Command::new("sh");
    command
        .args(["-c", &format!("{limit}; exec $0 {arguments}"), PQCHA])
        .current_dir(sandbox.path(""))
        .env("TMPDIR", sandbox.path(""))
        .env("XDG_CACHE_HOME", SHARED_CACHE);
    use_library(sandbox, &DOUBLE, &mut command);
    let output = command.output().unwrap();
    let ran = Ran {
        code: output.status.code().unwrap_or(-1),
        out: String::from_utf8_lossy(&output.stdout).into(),
        err: String::from_utf8_lossy(&output.stderr).into(),
    };
    let context = format!("{limit}; pqcha {arguments}: {}\n{}{}", output.status, ran.out, ran.err);
    // `kat` lists the calls that failed in its summary.
    let has_cause = ran.err.contains("error: ") || ran.out.contains("no thread");
    let is_clean_error = [2, 3].contains(&ran.code) && has_cause;
    assert!(ran.code == 0 || is_clean_error, "{context}");
    let _ = std::fs::remove_file(sandbox.path("out"));
    let left = sandbox.list();
    assert!(!left.iter().any(|name| name.contains("pqcha-")), "{context}{left:?}");
    ran
}

/// Finds the least address space in which the program can be loaded and can parse its arguments.
fn least_megabytes_to_start() -> u64 {
    let starts = |megabytes: &u64| {
        let line = format!("ulimit -c 0; ulimit -v {}; exec $0 --version", megabytes << 10);
        Command::new("sh").args(["-c", &line, PQCHA]).output().unwrap().status.success()
    };
    (1..1024).find(starts).unwrap()
}

#[test]
fn no_limit_on_memory_crashes_a_command() {
    let sandbox = with_key();
    let own_size = least_megabytes_to_start();
    for flag in ["-v", "-d"] {
        // The limits lie around the program's own size, and around that with 1 GiB of device memory.
        for megabytes in
            [own_size, own_size + 4, own_size + 24, 200, 1026, 1030, 1036, 1050, 1060, 1100]
        {
            let limit = format!("ulimit {flag} {}", megabytes << 10);
            for arguments in [KAT, &format!("{KAT} --pes 128"), GENERATE, SIGN] {
                run_limited(&sandbox, &limit, arguments);
            }
        }
    }
}

#[test]
fn device_memory_that_cannot_be_mapped_is_named() {
    let sandbox = with_key();
    let limit = "export RAYON_NUM_THREADS=2; ulimit -v 900000";
    for arguments in [KAT, BENCH, SIGN, "status --device virtual", "exec -- true"] {
        run_limited(&sandbox, limit, arguments).exits(3).says("of virtual device memory");
    }
}

#[test]
fn an_allocation_that_fails_removes_the_draft() {
    let sandbox = with_key();
    std::fs::File::create(sandbox.path("long")).unwrap().set_len(50_000_000).unwrap();
    // The message fits, so the draft is begun. The model's signed copy of the message does not fit.
    run_limited(
        &sandbox,
        "ulimit -d 80000",
        "sign ml-dsa-44 --sk sk long --signature out --device software",
    )
    .exits(3)
    .says("out of memory: 50002420 bytes");
}

#[test]
fn a_thread_that_cannot_start_is_named() {
    let sandbox = with_key();
    for arguments in [KAT, GENERATE, BENCH, SIGN, "exec -- true"] {
        run_limited(&sandbox, IMPOSSIBLE_STACK, arguments).exits(3).says("thread");
    }
    // `status` may do without threads, but must not panic.
    run_limited(&sandbox, IMPOSSIBLE_STACK, "status");
}

#[test]
fn a_program_is_ended_when_its_card_has_no_thread_for_it() {
    let sandbox = with_key();
    // Beside 4 GiB of device memory, there is room for the driver's two stacks of 1 GiB and no third.
    let limit = "export RUST_MIN_STACK=1073741824; ulimit -d 6800000";
    run_limited(&sandbox, limit, "exec -- sh -c 'true < /dev/tlkm; exec sleep 600'")
        .exits(3)
        .says("the virtual card cannot go on: no thread");
}

#[test]
fn a_limit_on_file_size_is_a_failed_write() {
    let sandbox = with_key();
    for arguments in [KAT, GENERATE, BENCH, SIGN] {
        run_limited(&sandbox, "ulimit -f 0", arguments)
            .exits(2)
            .says("out: cannot be written: File too large");
    }
    run_limited(&sandbox, "ulimit -f 0", "exec -- true").exits(3).says("File too large");
    // The registers fit into 100 blocks, and a DMA buffer does not.
    run_limited(&sandbox, "ulimit -f 100", ON_A_CARD)
        .exits(3)
        .says("DMA buffer")
        .says("File too large");
}

#[test]
fn a_full_standard_output_is_a_failed_write() {
    let sandbox = with_key();
    for arguments in ["--help", "status", "generate kyber512", "sign ml-dsa-44 --sk sk pk", KAT] {
        run_limited(&sandbox, "exec > /dev/full", arguments).exits(2).says("No space left");
    }
}

#[test]
fn no_limit_on_descriptors_crashes_a_command() {
    let sandbox = with_key();
    for descriptors in 5..24 {
        for arguments in [KAT, GENERATE, SIGN, ON_A_CARD] {
            run_limited(&sandbox, &format!("ulimit -n {descriptors}"), arguments);
        }
    }
}

/// `test.sh` finds the tests that need Verilator by the name of this module.
mod rtl {
    use super::*;

    #[test]
    #[ignore = "needs Verilator"]
    fn no_limit_on_memory_crashes_a_simulation() {
        const CALL: &str = "core run sha3 sha3-256 m=616263 out=@out --once";
        let sandbox = with_key();
        run_limited(&sandbox, "true", CALL).exits(0);
        let passes =
            |kilobytes| run_limited(&sandbox, &format!("ulimit -d {kilobytes}"), CALL).code == 0;
        // The search ends among the limits under which the last allocations fail, which are the model's.
        let mut too_little = 1 << 20;
        let mut enough = 8 << 20;
        while enough - too_little > 4 {
            let middle = (too_little + enough) / 2;
            if passes(middle) {
                enough = middle;
            } else {
                too_little = middle;
            }
        }
        for kilobytes in (enough - 1600..enough).step_by(40) {
            passes(kilobytes);
        }
    }
}
