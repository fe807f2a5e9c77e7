//! Finding, running and ending programs. Shell scripts stand in for the tools.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::Command;
use std::time::{Duration, Instant};

use pqcha_runtime::Cancel;
use pqcha_system::tool::{
    GRACE, PipedProgram, Program, Run, RunError, Tool, VersionSource, end_task,
};
use tempfile::TempDir;

/// The deadline of a run that is not meant to meet it. The scripts sleep for longer.
const AMPLE: Duration = Duration::from_secs(120);

/// Starts a grandchild in a session of its own, and waits until that has written its id to `orphan`.
/// Its parent has gone by then, so only its mark leads to it.
const LEAVE_AN_ORPHAN: &str = "(setsid sh -c 'echo $$ > id; mv id orphan; sleep 600; :' &); \
                               until [ -e orphan ]; do sleep 0.01; done";

struct Folder {
    temporary: TempDir,
}

impl Folder {
    fn new() -> Self {
        Self { temporary: TempDir::new().unwrap() }
    }

    fn shell(&self, script: &str) -> Command {
        let mut command = Program::named("sh").command();
        command.args(["-c", script]).current_dir(self.temporary.path());
        command
    }

    fn create(&self, name: &str) -> File {
        File::create(self.temporary.path().join(name)).unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.temporary.path().join(name).exists()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.temporary.path().join(name)).unwrap()
    }

    /// Tells whether the process whose id is in the file `name` is alive. A zombie has no command line.
    fn is_running(&self, name: &str) -> bool {
        let command_line = fs::read(format!("/proc/{}/cmdline", self.read(name).trim()));
        command_line.is_ok_and(|line| !line.is_empty())
    }

    /// Runs `script`, and cancels the run once the script has made the file `signal`.
    fn run_until(&self, signal: &str, script: &str) -> RunError {
        let cancel = Cancel::default();
        let cancel_when_ready = |_| {
            if self.has(signal) {
                cancel.cancel();
            }
        };
        let run = Run::new(self.shell(script), AMPLE);
        run.cancelled_by(&cancel).on_progress(&cancel_when_ready).finish().unwrap_err()
    }
}

#[test]
fn both_streams_are_captured_whole_though_they_exceed_a_pipe() {
    let script = "seq 300000; seq 200000 >&2; cat; exit 7";
    let folder = Folder::new();
    let finished = Run::new(folder.shell(script), AMPLE).finish().unwrap();
    let numbers = |last| (1..=last).map(|number| format!("{number}\n")).collect::<String>();
    assert!(finished.stdout == numbers(300_000) && finished.stderr == numbers(200_000));
    assert_eq!(finished.status.code(), Some(7));
}

#[test]
fn a_linker_is_quoted_from_the_symbol_that_it_misses() {
    let script = "echo 'a.o: undefined reference to f' >&2; echo 'error: ld failed' >&2; exit 1";
    let finished = Run::new(Folder::new().shell(script), AMPLE).finish().unwrap();
    assert!(finished.failure().unwrap().contains("undefined reference to f"));
}

#[test]
fn a_failure_is_quoted_from_its_first_error() {
    let script = "printf 'note\\na.c:1: error: \\033bad\\nmore\\n' >&2; exit 1";
    let folder = Folder::new();
    let finished = Run::new(folder.shell(script), AMPLE).finish().unwrap();
    let message = finished.into_stdout().unwrap_err().to_string();
    assert!(message.ends_with("sh failed (exit status: 1):\n  a.c:1: error: \\u{1b}bad\n  more"));
}

#[test]
fn a_log_gets_both_streams_in_order_unless_a_file_takes_the_results() {
    let folder = Folder::new();
    let run = || Run::new(folder.shell("echo one; echo two >&2; echo three"), AMPLE);
    let finished = run().log_to(folder.create("log")).finish().unwrap();
    assert_eq!(folder.read("log"), "one\ntwo\nthree\n");
    assert!(finished.stdout.is_empty() && finished.stderr.is_empty());

    run().log_to(folder.create("log")).stdout_to(folder.create("results")).finish().unwrap();
    assert_eq!(folder.read("log"), "two\n");
    assert_eq!(folder.read("results"), "one\nthree\n");
}

#[test]
fn the_deadline_ends_a_grandchild_that_has_left_the_process_group() {
    let folder = Folder::new();
    let command = folder.shell(&format!("echo $$ > parent; {LEAVE_AN_ORPHAN}; echo up; sleep 600"));
    let deadline = Duration::from_secs(5);
    let began = Instant::now();
    let error = Run::new(command, deadline).log_to(folder.create("log")).finish().unwrap_err();
    assert!((deadline..AMPLE).contains(&began.elapsed()));
    assert!(error.to_string().ends_with("sh did not end within 5s, and was stopped"), "{error}");
    assert!(!folder.is_running("parent") && !folder.is_running("orphan"));
    assert!(folder.read("log").starts_with("up\n"));
}

#[test]
fn a_program_that_never_stops_printing_meets_its_deadline() {
    let folder = Folder::new();
    let command = folder.shell("while :; do echo more; done");
    let error = Run::new(command, Duration::from_millis(200)).finish().unwrap_err();
    assert!(matches!(error, RunError::TimedOut { .. }), "{error}");
}

#[test]
fn a_cancelled_program_may_tidy_up_and_its_grandchild_is_ended() {
    let folder = Folder::new();
    let script = format!("trap ': > tidied; exit' TERM; {LEAVE_AN_ORPHAN}; sleep 600 & wait");
    assert!(matches!(folder.run_until("orphan", &script), RunError::Interrupted));
    assert!(folder.has("tidied") && !folder.is_running("orphan"));
}

#[test]
fn what_ignores_sigterm_is_killed_after_its_grace() {
    let folder = Folder::new();
    let began = Instant::now();
    let script = format!("trap '' TERM; {LEAVE_AN_ORPHAN}; sleep 600");
    assert!(matches!(folder.run_until("orphan", &script), RunError::Interrupted));
    assert!(began.elapsed() >= GRACE);
    assert!(!folder.is_running("orphan"));
}

#[test]
fn a_cancelled_run_starts_nothing() {
    let folder = Folder::new();
    let cancel = Cancel::default();
    cancel.cancel();
    let outcome = Run::new(folder.shell(": > started"), AMPLE).cancelled_by(&cancel).finish();
    assert!(matches!(outcome, Err(RunError::Interrupted)) && !folder.has("started"));
}

#[test]
fn a_failure_ends_its_own_descendants_and_a_task_can_be_ended_later() {
    let succeeding = Folder::new();
    let task = succeeding.temporary.path();
    // The orphan holds both pipes open, and the run ends all the same.
    let finished = Run::new(succeeding.shell(LEAVE_AN_ORPHAN), AMPLE).for_task(task).finish();
    assert!(finished.unwrap().status.success());

    let failing = Folder::new();
    Run::new(failing.shell(&format!("{LEAVE_AN_ORPHAN}; exit 1")), AMPLE).finish().unwrap();
    assert!(!failing.is_running("orphan"));

    end_task(&task.join("another"));
    assert!(succeeding.is_running("orphan"));
    end_task(task);
    assert!(!succeeding.is_running("orphan"));
}

#[test]
fn a_perl_script_that_cannot_fork_is_not_waited_for() {
    let folder = Folder::new();
    let command = folder.shell("echo \"Can't fork, retrying in 5 seconds\" >&2; sleep 600");
    let error = Run::new(command, AMPLE).finish().unwrap_err();
    assert!(error.to_string().ends_with("cannot be started: the host allows no more processes"));
}

#[test]
fn a_piped_program_answers_until_it_is_dropped() {
    let folder = Folder::new();
    let mut cat = PipedProgram::start(folder.shell("echo $$ > cat; exec cat")).unwrap();
    for request in [b"one", b"two"] {
        let mut reply = [0; 3];
        cat.requests.write_all(request).unwrap();
        cat.replies.read_exact(&mut reply).unwrap();
        assert_eq!(&reply, request);
    }
    assert!(folder.is_running("cat"));
    drop(cat);
    assert!(!folder.is_running("cat"));
}

#[test]
fn a_tool_is_the_first_of_its_commands_that_is_there() {
    let tool = |commands| Tool {
        commands,
        variable: None,
        missing: "get a shell",
        version: VersionSource::Elsewhere(|| None),
    };
    assert!(tool(&["pqcha-no-such-tool", "sh", "cat"]).find().unwrap().path().ends_with("sh"));
    assert_eq!(tool(&["pqcha-no-such-tool"]).find().unwrap_err().to_string(), "get a shell");

    let error = Run::new(Program::named("pqcha-no-such-tool").command(), AMPLE).finish();
    assert!(error.unwrap_err().to_string().starts_with("pqcha-no-such-tool cannot be started: "));
}

#[test]
fn the_version_is_found_below_a_banner() {
    // `echo` prints its argument, and so plays a tool that says this.
    let version = |printed| {
        let echo = Tool {
            commands: &["echo"],
            variable: None,
            missing: "there is no echo",
            version: VersionSource::PrintedWithLogs(printed),
        };
        echo.version_of(&echo.find().unwrap()).unwrap()
    };
    let banner = "\n****** Vitis HLS v2022.2 (64-bit)\n  **** SW Build 3670227";
    assert_eq!(version(banner).as_deref(), Some("Vitis HLS v2022.2 (64-bit)"));
    assert_eq!(version("usage: tool 1 2"), None);
}
