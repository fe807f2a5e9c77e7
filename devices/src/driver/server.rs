//! Starts the card and its threads, and points a program at it.

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs, io, thread};

use pqcha_runtime::Error;
use rustix::io::retry_on_intr;
use rustix::net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::board::{Board, ClientId};
use super::folder::Folder;
use super::status::{self, STATUS_BYTES};
use super::{connection, watcher};
use crate::card::{Builder, DEFAULT_MEMORY_BYTES, Memory};

/// The compiled `preload.c`.
const PRELOAD_LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/preload.so"));

/// TaPaSCo puts at most this many PE instances into one bitstream.
const MAX_INSTANCES: usize = 128;

/// libtapasco takes every PCIe card to have this much memory.
const MEMORY_BYTES: u64 = 4 << 30;

/// This many connections may wait to be accepted.
const BACKLOG: i32 = 64;

/// A card that is being served. Dropping it switches the card off and removes its private folder.
pub struct Driver {
    board: Arc<Board>,
    /// The socket to which programs connect.
    listener: Arc<OwnedFd>,
    folder: Folder,
}

impl Driver {
    /// Serves the PEs of `card` as card 0, with 4 GiB of memory. `report` is told of faults.
    pub(crate) fn start(card: Builder, report: fn(&str)) -> Result<Self, Error> {
        // A 32-bit host has no address space for all of it.
        let memory_bytes = usize::try_from(MEMORY_BYTES).unwrap_or(DEFAULT_MEMORY_BYTES);
        let memory = Arc::new(Memory::new(memory_bytes)?);

        let mut instances = Vec::new();
        let mut entries = Vec::new();
        for (id, instances_of_pe) in card.into_instances(&memory) {
            for instance in instances_of_pe {
                entries.push(status::Entry { id, name: instance.name().to_owned() });
                instances.push(instance);
            }
        }
        let status = status::encode(&entries);
        let count = instances.len();
        if !(1..=MAX_INSTANCES).contains(&count) || status.len() > STATUS_BYTES {
            let cause = format!("a TaPaSCo card holds from 1 to {MAX_INSTANCES} PEs, not {count}");
            return Err(Error::InvalidCall(cause));
        }

        let board = Board::new(memory, &status, count, report).map_err(|error| {
            Error::Device(format!("no shared file for the virtual card's registers: {error}"))
        })?;
        let driver = Self::listen(board).map_err(|error| {
            Error::Device(format!(
                "the virtual card cannot be served from {}: {error}\n  TMPDIR names another folder",
                env::temp_dir().display()
            ))
        })?;
        let listener = Arc::clone(&driver.listener);
        driver.spawn("driver", move |board| accept_connections(board, &listener))?;
        driver.spawn("registers", move |board| watcher::watch(board, instances))?;
        Ok(driver)
    }

    /// Says why the card cannot go on, if the host has run out of threads, memory or descriptors for
    /// it. A program may then wait for ever, so the caller should end it.
    pub fn failure(&self) -> Option<Error> {
        let cause = self.board.failure_cause()?;
        Some(Error::Device(format!("the virtual card cannot go on: {cause}")))
    }

    /// Has `listener` called at the next [`failure`](Self::failure), on the thread that meets it.
    pub fn on_failure(&self, listener: impl FnOnce() + Send + 'static) {
        self.board.on_failure(Box::new(listener));
    }

    /// Lists the files of the private folder, and then the folder. A caller that never drops the
    /// driver must remove them, in this order.
    pub fn paths(&self) -> [PathBuf; 3] {
        self.folder.real_paths()
    }

    /// Makes `command`, and the programs that it starts, find this card where the driver would be.
    ///
    /// They must be linked dynamically. A program that is not finds no driver, rather than a real card.
    pub fn attach(&self, command: &mut Command) {
        let mut preload = OsString::from(self.folder.library());
        if let Some(other_libraries) = env::var_os("LD_PRELOAD") {
            preload.push(":");
            preload.push(other_libraries);
        }
        command.env("LD_PRELOAD", preload);

        let socket = self.folder.socket();
        command.env("PQCHA_DRIVER", &socket);
        // libtapasco appends a card's number to this.
        let card_file_prefix = socket.with_file_name("tlkm_");
        // libtapasco 2022.1 has one underscore after its prefix, and later releases have two.
        for prefix in ["TAPASCO_", "TAPASCO__"] {
            command.env(format!("{prefix}TLKM__MAIN_DRIVER_FILE"), &socket);
            command.env(format!("{prefix}TLKM__DEVICE_DRIVER_FILE"), &card_file_prefix);
        }
    }

    /// Makes the private folder, with the library and a listening socket in it.
    fn listen(board: Board) -> io::Result<Self> {
        let folder = Folder::create()?;
        fs::write(folder.library(), PRELOAD_LIBRARY)?;
        let listener = net::socket_with(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        net::bind(&listener, &SocketAddrUnix::new(folder.socket())?)?;
        net::listen(&listener, BACKLOG)?;
        Ok(Self { board: Arc::new(board), listener: Arc::new(listener), folder })
    }

    /// Runs `work` on a new thread called `name`.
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

impl Drop for Driver {
    fn drop(&mut self) {
        self.board.switch_off();
        // This wakes the thread that accepts connections. If it fails, nothing is left to do.
        let _ = net::shutdown(&self.listener, net::Shutdown::Both);
    }
}

/// Accepts connections until the card is switched off, or the host has no room for another.
fn accept_connections(board: &Arc<Board>, listener: &OwnedFd) {
    for client in 0.. {
        let result = accept_one(board, listener, client);
        if board.is_off() {
            return;
        }
        if let Err(error) = result {
            board.fail(format!("no thread or descriptor for a program's connection: {error}"));
            board.remove_client(client);
            // Programs that are waiting to connect then get an error, and do not hang.
            let _ = net::shutdown(listener, net::Shutdown::Both);
            return;
        }
    }
}

/// Waits for the next connection, and serves it as `client` on a thread of its own.
fn accept_one(board: &Arc<Board>, listener: &OwnedFd, client: ClientId) -> io::Result<()> {
    let socket = Arc::new(retry_on_intr(|| net::accept_with(listener, SocketFlags::CLOEXEC))?);
    board.add_client(client, Arc::clone(&socket));
    let board = Arc::clone(board);
    thread::Builder::new().spawn(move || connection::serve(&board, client, &socket))?;
    Ok(())
}
