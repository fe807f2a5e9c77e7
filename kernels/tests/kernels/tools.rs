//! Runs outside programs, and reports a test as skipped if its program is missing.

use std::io::Write;
use std::process::{Command, Stdio};
use std::{env, io, thread};

/// How a program ended, and what it printed.
#[derive(Debug)]
pub struct Outcome {
    /// The exit code, or `None` if a signal ended the program.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Asserts that the program has succeeded, and returns its standard output.
    #[track_caller]
    pub fn assert_success(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Asserts that the program has exited with `code`, and that its standard error contains `message`.
    #[track_caller]
    pub fn assert_failure(&self, code: i32, message: &str) {
        assert!(self.code == Some(code) && self.stderr.contains(message), "{message}: {self:#?}");
    }
}

pub fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    Outcome {
        code: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Returns a command for the host's C compiler, which is `$CC` or else `cc`, set to C99.
pub fn cc() -> Command {
    let setting = env::var("CC").unwrap_or_default();
    let mut words = setting.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or("cc"));
    command.args(words).arg("-std=c99");
    command
}

/// Returns the first of `programs` that succeeds with the arguments `probe`.
///
/// If none does, this reports that `check` is skipped. In CI it panics, because CI may skip nothing.
pub fn find_tool(programs: &[&'static str], probe: &[&str], check: &str) -> Option<&'static str> {
    for &program in programs {
        let output = Command::new(program).args(probe).stdin(Stdio::null()).output();
        if output.is_ok_and(|output| output.status.success()) {
            return Some(program);
        }
    }
    let is_ci = env::var_os("CI").is_some_and(|value| !value.is_empty());
    assert!(!is_ci, "CI cannot skip {check}: install {}", programs[0]);
    // The test harness would capture `eprintln!`, and hide the notice.
    let notice = format!("skipped: {check}, for want of {}\n", programs[0]);
    io::stderr().write_all(notice.as_bytes()).unwrap();
    None
}

/// Calls `check` on every item, with a thread for each core.
pub fn check_in_parallel<T: Sync>(items: &[T], check: impl Fn(&T) + Sync) {
    assert!(!items.is_empty());
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let items_per_core = items.len().div_ceil(cores);
    thread::scope(|scope| {
        for share in items.chunks(items_per_core) {
            scope.spawn(|| share.iter().for_each(&check));
        }
    });
}
