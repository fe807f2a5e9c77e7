//! Keeps pqcha away from a card that another program is using.
//!
//! libtapasco opens a card's own file before it asks for access. On a busy card the request fails, and
//! when the file is closed again, the driver drops every interrupt and DMA buffer of the card, whoever
//! owns them. So pqcha first asks for access on the driver's main file, where a refusal harms nobody.
#![allow(unsafe_code, reason = "makes two calls of the driver")]

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};
use std::{io, thread};

use super::settings::setting;

/// The driver's ioctl that asks for access to a card.
const IOCTL_TAKE_ACCESS: u32 = 0xc008_7403;
/// The driver's ioctl that gives that access up.
const IOCTL_DROP_ACCESS: u32 = 0xc008_7404;
/// The mode of access that keeps all other programs away.
const EXCLUSIVE_ACCESS: u32 = 0;

/// How long to wait for the lock. Its holder is opening or closing a card, which takes milliseconds.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
const LOCK_RETRY_PAUSE: Duration = Duration::from_millis(5);

/// Returns the driver's main file, as libtapasco finds it.
fn main_file() -> OsString {
    setting("tlkm", "main_driver_file").unwrap_or_else(|| "/dev/tlkm".into())
}

/// A lock on the driver's main file, which lets only one pqcha process at a time open or close a card.
///
/// Opening and closing both give up access to the card for a moment. The lock keeps other pqcha
/// processes from taking the card in that moment.
pub(super) struct DriverLock {
    main_file: File,
}

impl DriverLock {
    /// Waits for the lock. Returns `None` if there is no main file, which is for libtapasco to report.
    pub fn take() -> io::Result<Option<Self>> {
        let main_file = match File::options().read(true).write(true).open(main_file()) {
            Ok(file) => file,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(error),
        };
        let deadline = Instant::now() + LOCK_TIMEOUT;
        loop {
            match main_file.try_lock() {
                Ok(()) => return Ok(Some(Self { main_file })),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    thread::sleep(LOCK_RETRY_PAUSE);
                }
                Err(TryLockError::WouldBlock) => {
                    return Err(io::Error::from_raw_os_error(libc::EBUSY));
                }
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
    }

    /// Runs `open` while no other program can have card `index`. Fails if another program has it.
    pub fn with_exclusive_access<T>(&self, index: u32, open: impl FnOnce() -> T) -> io::Result<T> {
        self.ioctl(IOCTL_TAKE_ACCESS, index)?;
        let opened = open();
        self.ioctl(IOCTL_DROP_ACCESS, index)?;
        Ok(opened)
    }

    fn ioctl(&self, request: u32, card_index: u32) -> io::Result<()> {
        let descriptor = self.main_file.as_raw_fd();
        let mut argument = [card_index, EXCLUSIVE_ACCESS];
        // SAFETY: both requests take 8 bytes: a card's number and a mode.
        let status = unsafe { libc::ioctl(descriptor, request as _, argument.as_mut_ptr()) };
        if status < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}
