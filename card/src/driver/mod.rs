//! The virtual card behind TaPaSCo's driver calls, for host programs that know nothing of pqcha.
//!
//! A preloaded library (`preload.c`) turns the program's calls into requests on a socket. Registers
//! and DMA buffers are shared memory, and interrupts are the program's own eventfds.

mod board;
mod connection;
mod dma;
mod region;
mod status;
mod watcher;

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::{env, fs, io, thread};

use pqcha_runtime::Error;
use rustix::fs::StatVfsMountFlags;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};
use tempfile::TempDir;

use crate::Builder;
use board::Board;

const PRELOAD: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));

/// TaPaSCo's limit for one bitstream.
const MOST_INSTANCES: usize = 128;

/// What libtapasco takes every PCIe card to have.
const MEMORY_BYTES: u64 = 4 << 30;

/// A card that is being served. Dropping it switches the card off and removes its private folder.
pub struct Driver {
    board: Arc<Board>,
    listener: Arc<OwnedFd>,
    folder: TempDir,
}

impl Driver {
    /// Serves the PEs of `card` as card 0, with 4 GiB of memory. `report` hears of faults.
    pub fn start(card: Builder, report: fn(&str)) -> Result<Self, Error> {
        let (memory, pes) =
            card.memory(usize::try_from(MEMORY_BYTES).unwrap_or(1 << 30)).into_parts();
        let instances: Vec<_> =
            pes.into_iter().flat_map(|(id, pes)| pes.into_iter().map(move |pe| (id, pe))).collect();
        let status = status::encode(instances.iter().map(|(id, pe)| (*id, pe.name())));
        if !(1..=MOST_INSTANCES).contains(&instances.len()) || status.len() > status::STATUS_BYTES {
            let count = instances.len();
            return Err(Error::InvalidCall(format!(
                "a TaPaSCo card holds from 1 to {MOST_INSTANCES} PEs, not {count}"
            )));
        }
        let started = Board::new(memory, &status, instances.len(), report)
            .and_then(Self::listen)
            .and_then(|driver| {
                let (board, pes) =
                    (Arc::clone(&driver.board), instances.into_iter().map(|(_, pe)| pe).collect());
                thread::Builder::new()
                    .name("registers".into())
                    .spawn(move || watcher::watch(&board, pes))?;
                Ok(driver)
            });
        started.map_err(|error| {
            let folder = env::temp_dir();
            Error::Device(format!(
                "the virtual card cannot be served from {}: {error}\n  TMPDIR names another folder",
                folder.display()
            ))
        })
    }

    /// Makes `command`, and the programs that it starts, find this card where the driver would be.
    ///
    /// They must be linked dynamically. One that is not finds no driver, rather than a real card.
    pub fn attach(&self, command: &mut Command) {
        let (socket, mut preload) =
            (self.socket(), OsString::from(self.folder.path().join("preload.so")));
        preload
            .extend(env::var_os("LD_PRELOAD").into_iter().flat_map(|others| [":".into(), others]));
        command.env("LD_PRELOAD", preload).env("PQCHA_DRIVER", &socket);
        // libtapasco 2022.1 has one underscore after its prefix, and later releases have two.
        for prefix in ["TAPASCO_", "TAPASCO__"] {
            command.env(format!("{prefix}TLKM__MAIN_DRIVER_FILE"), &socket);
            command
                .env(format!("{prefix}TLKM__DEVICE_DRIVER_FILE"), socket.with_file_name("tlkm_"));
        }
    }

    fn socket(&self) -> PathBuf {
        self.folder.path().join("tlkm")
    }

    fn listen(board: Board) -> io::Result<Self> {
        let private = fs::Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("pqcha-exec-").permissions(private).tempdir()?;
        if rustix::fs::statvfs(folder.path())?.f_flag.contains(StatVfsMountFlags::NOEXEC) {
            return Err(io::Error::other("it is mounted noexec"));
        } else if folder.path().to_string_lossy().contains([' ', ':']) {
            return Err(io::Error::other("LD_PRELOAD takes no path with a space or a colon"));
        }
        fs::write(folder.path().join("preload.so"), PRELOAD)?;
        let listener = net::socket_with(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        let driver = Self { board: Arc::new(board), listener: Arc::new(listener), folder };
        net::bind(&driver.listener, &SocketAddrUnix::new(driver.socket())?)?;
        net::listen(&driver.listener, 64)?;
        let (board, listener) = (Arc::clone(&driver.board), Arc::clone(&driver.listener));
        thread::Builder::new().name("driver".into()).spawn(move || accept(&board, &listener))?;
        Ok(driver)
    }
}

fn accept(board: &Arc<Board>, listener: &OwnedFd) {
    for client in 0.. {
        let accepted =
            rustix::io::retry_on_intr(|| net::accept_with(listener, SocketFlags::CLOEXEC));
        let shared = Arc::clone(board);
        let serve = |socket| {
            let socket = Arc::new(socket);
            board.clients.lock().push((client, Arc::clone(&socket)));
            thread::Builder::new().spawn(move || connection::serve(&shared, client, &socket))
        };
        match accepted.map_err(io::Error::from).and_then(serve) {
            _ if board.is_off() => return,
            Ok(_) => {}
            Err(error) => {
                board.clients.update(|clients| clients.retain(|(other, _)| *other != client));
                // Those who are waiting get an error, and not a hang.
                let _ = net::shutdown(listener, net::Shutdown::Both);
                return (board.report)(&format!("the driver takes no more programs: {error}"));
            }
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.board.is_off.store(true, Ordering::Relaxed);
        // It wakes the thread that accepts. Nothing is left to do if it fails.
        let _ = net::shutdown(&self.listener, net::Shutdown::Both);
    }
}
