//! Keeps pqcha away from a card that another program is using.
//!
//! libtapasco opens a card's own file before it asks for access. On a busy card that fails, and when
//! the file is closed again the driver drops every interrupt and DMA buffer of the card, whoever owns
//! them. So access is asked for first, on the driver's main file, where a refusal harms nobody.
#![allow(unsafe_code, reason = "makes two calls of the driver")]

use std::fs::{File, TryLockError};
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};
use std::{env, io, thread};

const TAKE_ACCESS: u32 = 0xc008_7403;
const DROP_ACCESS: u32 = 0xc008_7404;
const EXCLUSIVE: u32 = 0;

/// Opening a card takes milliseconds.
const PATIENCE: Duration = Duration::from_secs(10);

/// The right, among pqcha's processes, to open or close a card. Access has to be let go of for a
/// moment in both, and this covers that moment.
pub(super) struct Turn(File);

impl Turn {
    /// `None` if the main file is not where the environment says: a TapascoConfig file can move it.
    pub fn take() -> io::Result<Option<Self>> {
        let path =
            env::var_os("TAPASCO__TLKM__MAIN_DRIVER_FILE").unwrap_or_else(|| "/dev/tlkm".into());
        let file = match File::options().read(true).write(true).open(path) {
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
