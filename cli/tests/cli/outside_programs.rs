//! The outside programs of a command: how they are found, and how Ctrl-C, SIGTERM and SIGHUP end them
//! with all that they have started.
//!
//! Each signal goes to pqcha alone, as from `kill` or a batch system, so no program hears it directly.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use pqcha_system::tool::GRACE;
use rustix::process::{Pid, Signal, kill_process};

use crate::processes::{is_alive, wait_until};
use crate::sandbox::{Ran, Sandbox};
use crate::stand_ins;

const SIGNALS: [Signal; 3] = [Signal::INT, Signal::TERM, Signal::HUP];

/// How long a test waits for what should happen at once. The stand-ins sleep for longer.
const PATIENCE: Duration = Duration::from_secs(120);

/// The body of a tool that hangs, with a grandchild in a session of its own. Each writes its id.
/// The `:` keeps the shell from becoming `sleep`, during which it would briefly look dead.
const HANG: &str = r#"cd "$SANDBOX"
echo $$ > tool
(setsid sh -c 'echo $$ > id; mv id orphan; sleep 600; :' &)
sleep 600"#;

/// The first line of a stand-in for Verilator, which answers the question for its version.
const VERSION: &str = r#"[ "$1" = --version ] && { echo Verilator 5.052; exit; }"#;

/// A run of pqcha whose outside program hangs.
struct HangingRun {
    sandbox: Sandbox,
    pqcha: Child,
}

impl HangingRun {
    /// Starts pqcha with a stand-in for `tool`, which runs `prelude` first, and waits until that hangs.
    fn start(sandbox: Sandbox, tool: &str, prelude: &str, arguments: &str) -> Self {
        sandbox.write_script(&format!("bin/{tool}"), &format!("{prelude}\n{HANG}"));

        let mut command = sandbox.command(arguments);
        stand_ins::expose(&sandbox, &mut command, &[]);
        command.env("SANDBOX", sandbox.path("")).env_remove("CC");
        command.env("XDG_CACHE_HOME", sandbox.path("cache"));
        let mut pqcha = command.stdin(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(PATIENCE, || {
            sandbox.path("orphan").exists() || pqcha.try_wait().unwrap().is_some()
        });
        let run = Self { sandbox, pqcha };
        assert!(run.is_running("tool"));
        assert!(run.is_running("orphan"));
        run
    }

    /// Starts pqcha with a Verilator that hangs.
    fn in_verilator(arguments: &str) -> Self {
        Self::start(Sandbox::new(), "verilator", VERSION, arguments)
    }

    /// Tells whether the process whose id is in the file `name` is alive.
    fn is_running(&self, name: &str) -> bool {
        is_alive(self.sandbox.read(name).trim())
    }

    fn send(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.pqcha), signal).unwrap();
    }

    /// Sends `signal`, checks that no program outlives pqcha, and tells how pqcha has ended.
    fn end_with(&mut self, signal: Signal) -> std::process::ExitStatus {
        self.send(signal);
        wait_until(PATIENCE, || self.pqcha.try_wait().unwrap().is_some());
        assert!(!self.is_running("tool"), "{signal:?}");
        assert!(!self.is_running("orphan"), "{signal:?}");
        self.pqcha.wait().unwrap()
    }
}

#[test]
fn each_signal_ends_a_build_and_leaves_no_scratch_folder() {
    for signal in SIGNALS {
        let mut run = HangingRun::in_verilator("core run sha3 sha3-256 m=00");
        assert_eq!(run.end_with(signal).code(), Some(130), "{signal:?}");
        for entry in fs::read_dir(run.sandbox.path("cache/pqcha/rtl")).unwrap() {
            let name = entry.unwrap().file_name();
            assert!(!name.to_string_lossy().starts_with("building-"), "{name:?}");
        }
    }
}

#[test]
fn each_signal_ends_the_build_for_exec_and_the_program_never_starts() {
    for signal in SIGNALS {
        let mut run = HangingRun::in_verilator("exec --core sha3 -- touch started");
        assert_eq!(run.end_with(signal).code(), Some(128 + signal.as_raw()));
        assert!(!run.sandbox.path("started").exists());
    }
}

#[test]
fn a_command_that_cannot_be_cancelled_ends_its_programs_and_dies_of_the_signal() {
    for signal in SIGNALS {
        let sandbox = Sandbox::new();
        sandbox.write("core.toml", "top = 'top'\nsources = ['top.v']\n[function.f]\n0x20 = 'n'\n");
        sandbox.write("top.v", "module top; endmodule\n");
        let mut run =
            HangingRun::start(sandbox, "verilator", VERSION, "export ws --core core.toml");
        assert_eq!(run.end_with(signal).signal(), Some(signal.as_raw()));
        assert!(!run.sandbox.path("ws").exists());
    }
}

#[test]
fn a_second_signal_kills_a_program_that_ignores_the_first() {
    let prelude = format!("{VERSION}\ntrap '' TERM");
    let arguments = "core run sha3 sha3-256 m=00";
    let mut run = HangingRun::start(Sandbox::new(), "verilator", &prelude, arguments);
    let began = Instant::now();
    run.send(Signal::INT);
    thread::sleep(Duration::from_secs(1));
    assert!(run.is_running("tool"));
    assert_eq!(run.end_with(Signal::INT).code(), Some(130));
    assert!(began.elapsed() < GRACE);
}

#[test]
fn a_signal_ends_the_compiler_of_a_kernel() {
    let sandbox = Sandbox::new();
    sandbox.run("export ws").exits(0);
    let mut run = HangingRun::start(sandbox, "cc", "", "kat --core ws/kernel/kyber2_enc");
    assert_eq!(run.end_with(Signal::TERM).code(), Some(130));
}

#[test]
fn cc_is_the_path_of_a_file_or_else_words() {
    let sandbox = Sandbox::new();
    sandbox.run("export ws").exits(0);
    let script = "echo \"error: $0 has got $1\" >&2; exit 1";
    sandbox.write_script("my cc", script);
    sandbox.write_script("wrapper", script);
    let kat = |compiler: &str| {
        Ran::from(sandbox.command("kat --core ws/kernel/kyber2_enc").env("CC", compiler))
    };
    kat("./my cc").exits(2).says("my cc has got -D__SYNTHESIS__");
    kat("./wrapper gcc").exits(2).says("wrapper has got gcc");
    kat("no-such-cc").exits(3).says("no-such-cc cannot be started").says("install gcc, or set CC");
}
