//! Keeps pqcha away from a card that another program is using.
//!
//! libtapasco opens a card's own file before it asks for access. On a busy card that fails, and when
//! the file is closed again the driver drops every interrupt and DMA buffer of the card, whoever owns
//! them. So access is asked for first, on the driver's main file, where a refusal harms nobody.
#![allow(unsafe_code, reason = "makes two calls of the driver")]

use std::fs::{File, TryLockError};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

const TAKE_ACCESS: u32 = 0xc008_7403;
const DROP_ACCESS: u32 = 0xc008_7404;
const EXCLUSIVE: u32 = 0;

/// Opening a card takes milliseconds.
const PATIENCE: Duration = Duration::from_secs(10);

/// The driver's main file, from the settings that libtapasco reads, in its order of precedence.
fn main_file() -> PathBuf {
    let configured = || {
        let files = ["TapascoConfig", "/etc/tapasco/TapascoConfig"].into_iter().flat_map(|stem| {
            ["toml", "json", "yaml", "yml", "ini"].map(|ending| format!("{stem}.{ending}"))
        });
        files.filter_map(|file| fs::read_to_string(file).ok()).find_map(|text| main_file_in(&text))
    };
    let given = env::var_os("TAPASCO__TLKM__MAIN_DRIVER_FILE").map(PathBuf::from);
    given.or_else(configured).unwrap_or_else(|| "/dev/tlkm".into())
}

/// The value of `main_driver_file`, which follows its key on the same line in each of those formats.
fn main_file_in(settings: &str) -> Option<PathBuf> {
    let mut lines = settings.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
    let (_, rest) = lines.find_map(|line| line.split_once("main_driver_file"))?;
    let value = rest.trim_start_matches([' ', '\t', '=', ':', '"', '\'']);
    Some(value.split(['"', '\'', '#']).next()?.trim().into())
}

/// The right, among pqcha's processes, to open or close a card. Access has to be let go of for a
/// moment in both, and this covers that moment.
pub(super) struct Turn(File);

impl Turn {
    /// `None` if there is no main file, which libtapasco then reports.
    pub fn take() -> io::Result<Option<Self>> {
        let file = match File::options().read(true).write(true).open(main_file()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened?,
        };
        let deadline = Instant::now() + PATIENCE;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(Self(file))),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    thread::sleep(Duration::from_millis(5))
                }
                Err(TryLockError::WouldBlock) => {
                    return Err(io::Error::from_raw_os_error(libc::EBUSY));
                }
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }

    /// Runs `open` while no other program can have card `index`, or fails because one has it.
    pub fn with_card<T>(&self, index: u32, open: impl FnOnce() -> T) -> io::Result<T> {
        self.ask(TAKE_ACCESS, index)?;
        let opened = open();
        self.ask(DROP_ACCESS, index).map(|()| opened)
    }

    fn ask(&self, request: u32, index: u32) -> io::Result<()> {
        let mut command = [index, EXCLUSIVE];
        // SAFETY: both requests take 8 bytes: a card's number and a mode.
        let status = unsafe { libc::ioctl(self.0.as_raw_fd(), request as _, command.as_mut_ptr()) };
        if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_main_file_is_read_from_each_format_of_settings() {
        for settings in [
            "[tlkm]\n# main_driver_file = \"/dev/tlkm\"\nmain_driver_file = \"/host/tlkm\"",
            r#"{"tlkm": {"main_driver_file": "/host/tlkm", "other": 1}}"#,
            "tlkm:\n  main_driver_file: /host/tlkm  # in the container",
        ] {
            assert_eq!(main_file_in(settings), Some("/host/tlkm".into()), "{settings}");
        }
        assert_eq!(main_file_in("[dma]\nread_buffers = 16"), None);
    }
}
