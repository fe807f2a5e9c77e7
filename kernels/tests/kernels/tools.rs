//! Runs outside programs, and says so when one is missing.

use std::io::Write;
use std::process::{Command, Stdio};
use std::{env, io, thread};

/// How a program ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Its standard output, which it must have written successfully.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn assert_failure(&self, code: i32, complaint: &str) {
        assert!(
            self.code == Some(code) && self.stderr.contains(complaint),
            "{complaint}: {self:#?}"
        );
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

/// The host's C compiler.
pub fn cc() -> Command {
    let setting = env::var("CC").unwrap_or_default();
    let mut words = setting.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or("cc"));
    command.args(words).arg("-std=c99");
    command
}

/// The first of `programs` that succeeds with `probe`. If none does, it reports that `what` is
/// skipped, past the test harness's capture of output. In CI that is an error.
pub fn find(programs: &[&'static str], probe: &[&str], what: &str) -> Option<&'static str> {
    let works = |program: &&str| {
        let output = Command::new(program).args(probe).stdin(Stdio::null()).output();
        output.is_ok_and(|output| output.status.success())
    };
    let found = programs.iter().copied().find(works);
    if found.is_none() {
        let in_ci = std::env::var_os("CI").is_some_and(|value| !value.is_empty());
        assert!(!in_ci, "CI cannot skip {what}: install {}", programs[0]);
        let notice = format!("skipped: {what}, for want of {}\n", programs[0]);
        io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    found
}

/// Checks every item, on all cores.
pub fn for_each<T: Sync>(items: &[T], check: impl Fn(&T) + Sync) {
    assert!(!items.is_empty());
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for share in items.chunks(items.len().div_ceil(cores)) {
            scope.spawn(|| share.iter().for_each(&check));
        }
    });
}
