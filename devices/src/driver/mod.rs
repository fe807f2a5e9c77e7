//! The virtual card behind TaPaSCo's driver calls, for host programs that know nothing of pqcha.
//!
//! A preloaded library (`preload.c`) turns the program's calls into requests on a socket. Registers
//! and DMA buffers are shared memory, and interrupts are the program's own eventfds.

mod board;
mod connection;
mod dma;
mod folder;
mod region;
mod status;
mod watcher;

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::{env, fs, io, thread};

use pqcha_runtime::Error;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use crate::card::{Builder, Memory};
use board::Board;
use folder::Folder;

const PRELOAD: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));

/// TaPaSCo's limit for one bitstream.
const MOST_INSTANCES: usize = 128;

/// What libtapasco takes every PCIe card to have.
const MEMORY_BYTES: u64 = 4 << 30;

/// A card that is being served. Dropping it switches the card off and removes its private folder.
pub struct Driver {
    board: Arc<Board>,
    listener: Arc<OwnedFd>,
    folder: Folder,
}

impl Driver {
    /// Serves the PEs of `card` as card 0, with 4 GiB of memory. `report` hears of faults.
    pub fn start(card: Builder, report: fn(&str)) -> Result<Self, Error> {
        let memory = Arc::new(Memory::new(usize::try_from(MEMORY_BYTES).unwrap_or(1 << 30))?);
        let instances: Vec<_> = card
            .into_instances(&memory)
            .into_iter()
            .flat_map(|(id, pes)| pes.into_iter().map(move |pe| (id, pe)))
            .collect();
        let status = status::encode(instances.iter().map(|(id, pe)| (*id, pe.name())));
        if !(1..=MOST_INSTANCES).contains(&instances.len()) || status.len() > status::STATUS_BYTES {
            let count = instances.len();
            return Err(Error::InvalidCall(format!(
                "a TaPaSCo card holds from 1 to {MOST_INSTANCES} PEs, not {count}"
            )));
        }
        let board = Board::new(memory, &status, instances.len(), report).map_err(|error| {
            Error::Device(format!("no shared file for the virtual card's registers: {error}"))
        })?;
        let driver = Self::listen(board).map_err(|error| {
            Error::Device(format!(
                "the virtual card cannot be served from {}: {error}\n  TMPDIR names another folder",
                env::temp_dir().display()
            ))
        })?;

        let listener = Arc::clone(&driver.listener);
        driver.spawn("driver", move |board| accept(board, &listener))?;
        let pes = instances.into_iter().map(|(_, pe)| pe).collect();
        driver.spawn("registers", move |board| watcher::watch(board, pes))?;
        Ok(driver)
    }

    /// Why the card cannot go on, if the host has run out of threads, memory or descriptors for it.
    /// A program may then wait for ever, so it should be ended.
    pub fn failure(&self) -> Option<Error> {
        let cause = self.board.failure.lock().cause.clone()?;
        Some(Error::Device(format!("the virtual card cannot go on: {cause}")))
    }

    /// Calls `listener` at the next [`failure`](Self::failure), on the thread that meets it.
    pub fn on_failure(&self, listener: impl FnOnce() + Send + 'static) {
        self.board.failure.lock().listener = Some(Box::new(listener));
    }

    /// The private folder's files, and then the folder: what to remove if this is never dropped.
    pub fn paths(&self) -> [PathBuf; 3] {
        self.folder.real_paths()
    }

    /// Makes `command`, and the programs that it starts, find this card where the driver would be.
    ///
    /// They must be linked dynamically. One that is not finds no driver, rather than a real card.
    pub fn attach(&self, command: &mut Command) {
        let socket = self.folder.socket();
        let mut preload = OsString::from(self.folder.library());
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

    fn listen(board: Board) -> io::Result<Self> {
        let folder = Folder::create()?;
        fs::write(folder.library(), PRELOAD)?;
        let listener = net::socket_with(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        net::bind(&listener, &SocketAddrUnix::new(folder.socket())?)?;
        net::listen(&listener, 64)?;
        Ok(Self { board: Arc::new(board), listener: Arc::new(listener), folder })
    }

    fn spawn(
        &self,
        name: &str,
        work: impl FnOnce(&Arc<Board>) + Send + 'static,
    ) -> Result<(), Error> {
        let board = Arc::clone(&self.board);
        match thread::Builder::new().name(name.into()).spawn(move || work(&board)) {
            Ok(_) => Ok(()),
            Err(error) => Err(Error::Device(format!("no thread for the card's {name}: {error}"))),
        }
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
                board.fail(format!("no thread or descriptor for a program's connection: {error}"));
                board.clients.update(|clients| clients.retain(|(other, _)| *other != client));
                // Those who are waiting get an error, and not a hang.
                let _ = net::shutdown(listener, net::Shutdown::Both);
                return;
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
