//! Feeds, signals and watches the processes that a test has started.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::sandbox::Ran;

/// Returns a standard input that gives `text` through a pipe, and then ends.
pub fn pipe_with(text: String) -> Stdio {
    let (reader, mut writer) = std::io::pipe().unwrap();
    thread::spawn(move || writer.write_all(text.as_bytes()));
    reader.into()
}

/// Sends `child` the signal with this name, such as `INT`.
pub fn send_signal(child: &Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    Ran::from(Command::new("sh").args(["-c", &kill])).exits(0);
}

/// Tells whether the process with this id is alive. A zombie is not, and has no command line.
#[cfg(target_os = "linux")]
pub fn is_alive(id: &str) -> bool {
    std::fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|command_line| !command_line.is_empty())
}

/// Waits until something has happened, and fails the test if that takes longer than `limit`.
#[track_caller]
pub fn wait_until(limit: Duration, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < limit, "it never happened");
        thread::sleep(Duration::from_millis(50));
    }
}
