//! Answers the requests that `preload.c` sends for one open file of the driver.

use std::os::fd::OwnedFd;
use std::sync::Arc;

use pqcha_runtime::tapasco::EMULATED_VENDOR;
use rustix::io::Errno;

use super::board::{AccessMode, Board, BoundInterrupt, Client, ClientId, Grant};
use super::dma;
use super::message::{self, Payload, Request, has_hung_up};
use super::region::Region;

// The requests that `preload.c` makes for mmap and flock.
const MAP: u32 = 0;
const LOCK: u32 = 1;

// The ioctl numbers of TaPaSCo's driver.
const VERSION: u32 = 0xc01e_7401;
const LIST_DEVICES: u32 = 0xc1c0_7402;
const TAKE_ACCESS: u32 = 0xc008_7403;
const DROP_ACCESS: u32 = 0xc008_7404;
const BIND_INTERRUPT: u32 = 0xc008_6414;
const NEW_BUFFER: u32 = 0xc020_6440;
const FREE_BUFFER: u32 = 0xc008_6441;
const GIVE_BUFFER: u32 = 0xc008_6442;
const BAR_ADDRESS: u32 = 0xc010_644f;

/// The offsets of the fields in each request's payload.
mod field {
    // MAP
    pub const MAP_OFFSET: usize = 0;
    pub const MAP_LENGTH: usize = 8;
    // VERSION
    pub const VERSION_TEXT: usize = 0;
    // LIST_DEVICES
    pub const CARD_COUNT: usize = 0;
    pub const FIRST_CARD_VENDOR: usize = 12;
    pub const FIRST_CARD_NAME: usize = 20;
    // TAKE_ACCESS and DROP_ACCESS
    pub const CARD_NUMBER: usize = 0;
    pub const ACCESS_MODE: usize = 4;
    // BIND_INTERRUPT
    pub const INTERRUPT_NUMBER: usize = 0;
    // NEW_BUFFER
    pub const NEW_BUFFER_BYTES: usize = 0;
    pub const NEW_BUFFER_ID: usize = 16;
    pub const NEW_BUFFER_ADDRESS: usize = 24;
    // FREE_BUFFER and GIVE_BUFFER
    pub const BUFFER_ID: usize = 0;
    // BAR_ADDRESS
    pub const BAR_ADDRESS: usize = 8;
}

/// The driver's version, as a C string.
const VERSION_TEXT: &str = concat!("pqcha ", env!("CARGO_PKG_VERSION"), "\0");

/// No DMA buffer is larger. libtapasco asks for 256 KiB by default.
const MAX_BUFFER_BYTES: u64 = 1 << 28;

const PAGE_BYTES: u64 = 4096;

// The offset of an mmap, in pages, selects what is mapped.
const STATUS_PAGE: u64 = 0;
const PE_PAGE: u64 = 1;
const PLATFORM_PAGE: u64 = 2;
const FIRST_BUFFER_PAGE: u64 = 4;

/// Serves `client` until the program closes the file.
pub(super) fn serve(board: &Board, client: ClientId, socket: &OwnedFd) {
    let mut connection = Connection { board, client, socket, is_card_file: false };
    while connection.serve_request().is_ok() {}
    connection.close();
}

struct Connection<'a> {
    board: &'a Board,
    client: ClientId,
    socket: &'a OwnedFd,
    /// Whether the program has used this file as the card's own, and not as the driver's main file.
    is_card_file: bool,
}

impl Connection<'_> {
    /// Waits for one request, and answers it. Fails when the program has closed the file.
    fn serve_request(&mut self) -> Result<(), Errno> {
        let mut request = message::receive(self.socket)?;
        if request.has_lost_descriptor {
            self.board.fail(format!("no descriptor for an interrupt: {}", Errno::MFILE));
        }
        match request.code {
            GIVE_BUFFER => self.give_buffer(&request.payload),
            MAP => self.map(&request.payload),
            _ => {
                self.wait_for_closed_files();
                let result = self.carry_out(&mut request);
                message::answer(self.socket, result, &request.payload, None)
            }
        }
    }

    /// Answers that the device has the buffer, and carries out the DMA command that follows.
    fn give_buffer(&self, payload: &Payload) -> Result<(), Errno> {
        if self.board.dma_buffer(payload.u64_at(field::BUFFER_ID)).is_none() {
            return message::answer(self.socket, Err(Errno::INVAL), payload, None);
        }
        // A program writes its command with no handshake. So the lock holds back the answer to the
        // next such request, of any thread or program, until this command has been taken.
        let _engine = self.board.dma_engine.lock();
        message::answer(self.socket, Ok(()), payload, None)?;
        dma::serve_command(self.board, || has_hung_up(self.socket));
        Ok(())
    }

    /// Answers an mmap with the descriptor of the region that it asks for.
    fn map(&mut self, payload: &Payload) -> Result<(), Errno> {
        self.is_card_file = true;
        let page = payload.u64_at(field::MAP_OFFSET) / PAGE_BYTES;
        let length = payload.u64_at(field::MAP_LENGTH);
        let buffer = page.checked_sub(FIRST_BUFFER_PAGE).and_then(|id| self.board.dma_buffer(id));
        let region = match page {
            STATUS_PAGE => Some(&self.board.status_space),
            PE_PAGE => Some(&self.board.pe_space),
            PLATFORM_PAGE => Some(&self.board.platform_space),
            _ => buffer.as_deref(),
        };
        match region {
            Some(region) if length <= (region.len() as u64).next_multiple_of(PAGE_BYTES) => {
                message::answer(self.socket, Ok(()), payload, Some(region.fd()))
            }
            _ => message::answer(self.socket, Err(Errno::INVAL), payload, None),
        }
    }

    /// Waits until every other file that a program has closed is released. The kernel releases a
    /// file before `close` returns, and here that takes a moment.
    fn wait_for_closed_files(&self) {
        let is_closing = |other: &Client| other.id != self.client && has_hung_up(&other.socket);
        let may_go_on =
            |clients: &Vec<Client>| !clients.iter().any(is_closing) || has_hung_up(self.socket);
        drop(self.board.clients.wait_for(may_go_on));
    }

    /// Carries out a request whose answer is only a result and the changed payload.
    fn carry_out(&mut self, request: &mut Request) -> Result<(), Errno> {
        let payload = &mut request.payload;
        match request.code {
            VERSION => payload.put(field::VERSION_TEXT, VERSION_TEXT.as_bytes()),
            LIST_DEVICES => list_the_card(payload),
            TAKE_ACCESS => self.take_access(payload)?,
            DROP_ACCESS => self.drop_access(payload)?,
            LOCK => self.lock_file()?,
            BIND_INTERRUPT => self.bind_interrupt(payload, request.descriptor.take())?,
            NEW_BUFFER => self.new_buffer(payload)?,
            FREE_BUFFER => self.free_buffer(payload)?,
            BAR_ADDRESS => payload.put(field::BAR_ADDRESS, &0u64.to_ne_bytes()),
            _ => return Err(Errno::NOTTY),
        }
        Ok(())
    }

    fn take_access(&self, payload: &Payload) -> Result<(), Errno> {
        check_card_number(payload)?;
        let mode = AccessMode::decode(payload.u32_at(field::ACCESS_MODE)).ok_or(Errno::INVAL)?;
        if self.try_grant(mode) { Ok(()) } else { Err(Errno::BUSY) }
    }

    fn drop_access(&self, payload: &Payload) -> Result<(), Errno> {
        check_card_number(payload)?;
        let mode = AccessMode::decode(payload.u32_at(field::ACCESS_MODE)).ok_or(Errno::NODEV)?;
        let dropped = Grant { client: self.client, mode };
        let mut grants = self.board.grants.lock();
        let index = grants.iter().position(|grant| *grant == dropped).ok_or(Errno::NODEV)?;
        grants.swap_remove(index);
        Ok(())
    }

    fn lock_file(&self) -> Result<(), Errno> {
        if self.try_grant(AccessMode::FileLock) { Ok(()) } else { Err(Errno::WOULDBLOCK) }
    }

    /// Grants `mode` to this client. Returns false if a mode that conflicts with it is held.
    fn try_grant(&self, mode: AccessMode) -> bool {
        let mut grants = self.board.grants.lock();
        if grants.iter().any(|grant| mode.conflicts_with(grant.mode)) {
            return false;
        }
        grants.push(Grant { client: self.client, mode });
        true
    }

    fn bind_interrupt(&mut self, payload: &Payload, eventfd: Option<OwnedFd>) -> Result<(), Errno> {
        self.is_card_file = true;
        let number = payload.u32_at(field::INTERRUPT_NUMBER);
        let mut interrupts = self.board.interrupts.lock();
        if interrupts.iter().any(|bound| bound.number == number) {
            return Err(Errno::FAULT);
        }
        let eventfd = eventfd.ok_or(Errno::BADF)?;
        interrupts.push(BoundInterrupt { client: self.client, number, eventfd });
        Ok(())
    }

    /// Makes a DMA buffer, and puts its id and its bus address into `payload`.
    fn new_buffer(&mut self, payload: &mut Payload) -> Result<(), Errno> {
        self.is_card_file = true;
        let bytes = payload.u64_at(field::NEW_BUFFER_BYTES);
        let mut buffers = self.board.dma_buffers.lock();
        let id = buffers.iter().position(Option::is_none).ok_or(Errno::MFILE)?;
        if !(1..=MAX_BUFFER_BYTES).contains(&bytes) {
            return Err(Errno::NOMEM);
        }
        match Region::new(bytes as usize) {
            Ok(buffer) => buffers[id] = Some(Arc::new(buffer)),
            Err(error) => {
                let cause = format!("no shared file for a DMA buffer of {bytes} bytes: {error}");
                self.board.fail(cause);
                return Err(Errno::NOMEM);
            }
        }
        payload.put(field::NEW_BUFFER_ID, &(id as u64).to_ne_bytes());
        payload.put(field::NEW_BUFFER_ADDRESS, &dma::bus_address(id).to_ne_bytes());
        Ok(())
    }

    fn free_buffer(&self, payload: &Payload) -> Result<(), Errno> {
        let id = payload.u64_at(field::BUFFER_ID) as usize;
        let mut buffers = self.board.dma_buffers.lock();
        let slot = buffers.get_mut(id).ok_or(Errno::INVAL)?;
        match slot.take() {
            Some(_) => Ok(()),
            None => Err(Errno::INVAL),
        }
    }

    /// Releases what the file has held. Like the real driver, closing the card's own file drops the
    /// interrupts and DMA buffers of every program.
    fn close(self) {
        let board = self.board;
        if self.is_card_file {
            let interrupts = std::mem::take(&mut *board.interrupts.lock());
            if interrupts.iter().any(|bound| bound.client != self.client) {
                (board.report)(
                    "a second program has opened and closed the card, which takes the first one's \
                     interrupts and DMA buffers, as on a real card",
                );
            }
            board.dma_buffers.lock().fill(None);
        }
        board.grants.lock().retain(|grant| grant.client != self.client);
        board.remove_client(self.client);
    }
}

/// Fills `payload` with a list of one PCIe card, which has the number 0.
fn list_the_card(payload: &mut Payload) {
    payload.clear();
    payload.put(field::CARD_COUNT, &1u64.to_ne_bytes());
    payload.put(field::FIRST_CARD_VENDOR, &EMULATED_VENDOR.to_ne_bytes());
    payload.put(field::FIRST_CARD_NAME, b"pcie");
}

/// Fails unless the request is for card 0, which is the only one.
fn check_card_number(payload: &Payload) -> Result<(), Errno> {
    if payload.u32_at(field::CARD_NUMBER) == 0 { Ok(()) } else { Err(Errno::NXIO) }
}
