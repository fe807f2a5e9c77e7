//! One open file of the driver: answers the requests that `preload.c` sends for it.

use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};

use pqcha_runtime::tapasco::EMULATED_VENDOR;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

use super::board::{Board, Client};
use super::dma;
use super::region::Region;

/// `preload.c`'s own request for an mmap. The rest are the driver's ioctl numbers.
const MAP: u32 = 0;
const VERSION: u32 = 0xc01e_7401;
const LIST_DEVICES: u32 = 0xc1c0_7402;
const TAKE_ACCESS: u32 = 0xc008_7403;
const DROP_ACCESS: u32 = 0xc008_7404;
const BIND_INTERRUPT: u32 = 0xc008_6414;
const NEW_BUFFER: u32 = 0xc020_6440;
const FREE_BUFFER: u32 = 0xc008_6441;
const GIVE_BUFFER: u32 = 0xc008_6442;
const BAR_ADDRESS: u32 = 0xc010_644f;

const EXCLUSIVE: u32 = 0;
const MONITOR: u32 = 1;
const SHARED: u32 = 2;

/// libtapasco asks for 32 buffers of 256 KiB by default.
const MOST_BUFFERS: usize = 512;
const LARGEST_BUFFER: u64 = 1 << 28;

/// An mmap's offset, in pages, selects a space. DMA buffers follow from this one on.
const FIRST_BUFFER_PAGE: u64 = 4;

/// The argument of an ioctl, zero beyond what was sent.
struct Payload([u8; 512]);

impl Payload {
    fn word(&self, index: usize) -> u32 {
        u32::from_ne_bytes(std::array::from_fn(|byte| self.0[4 * index + byte]))
    }

    fn long(&self, index: usize) -> u64 {
        u64::from_ne_bytes(std::array::from_fn(|byte| self.0[8 * index + byte]))
    }

    fn put(&mut self, offset: usize, bytes: &[u8]) {
        self.0[offset..offset + bytes.len()].copy_from_slice(bytes);
    }
}

struct Connection<'a> {
    board: &'a Board,
    client: Client,
    socket: &'a OwnedFd,
    buffers: Vec<Option<Region>>,
}

/// Until the program closes the file. Then all that it held is given up, as the driver does.
pub(super) fn serve(board: &Board, client: Client, socket: &OwnedFd) {
    let mut connection = Connection { board, client, socket, buffers: Vec::new() };
    while connection.serve_one().is_ok() {}
    board.interrupts.lock().retain(|(owner, ..)| *owner != client);
    board.access.update(|held| held.retain(|(owner, _)| *owner != client));
}

impl Connection<'_> {
    fn serve_one(&mut self) -> Result<(), Errno> {
        let (mut code, mut payload) = ([0; 4], Payload([0; 512]));
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let mut parts = [IoSliceMut::new(&mut code), IoSliceMut::new(&mut payload.0)];
        let received = retry_on_intr(|| {
            recvmsg(self.socket, &mut parts, &mut control, RecvFlags::CMSG_CLOEXEC)
        })?;
        let size = received.bytes.checked_sub(4).ok_or(Errno::PIPE)?;
        let passed = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
            _ => None,
        });

        match u32::from_ne_bytes(code) {
            // A command is written with no handshake. So the answer to the next give, of any
            // thread or program, is held back until this one's command has been taken.
            GIVE_BUFFER if self.buffer(payload.long(0)).is_ok() => {
                let _engine = self.board.dma_engine.lock();
                self.send(Ok(None), &payload.0[..size])?;
                dma::serve_command(self.board, self.client, &self.buffers, || self.has_gone());
                Ok(())
            }
            MAP => self
                .send(self.region(payload.long(0), payload.long(1)).map(Some), &payload.0[..size]),
            request => {
                let result = self.answer(request, &mut payload, passed);
                self.send(result.map(|()| None), &payload.0[..size])
            }
        }
    }

    fn answer(
        &mut self,
        request: u32,
        payload: &mut Payload,
        passed: Option<OwnedFd>,
    ) -> Result<(), Errno> {
        let (board, client) = (self.board, self.client);
        match request {
            VERSION => {
                payload.put(0, concat!("pqcha ", env!("CARGO_PKG_VERSION"), "\0").as_bytes())
            }
            LIST_DEVICES => {
                *payload = Payload([0; 512]);
                payload.put(0, &1u64.to_ne_bytes());
                payload.put(12, &EMULATED_VENDOR.to_ne_bytes());
                payload.put(20, b"pcie");
            }
            TAKE_ACCESS | DROP_ACCESS if payload.word(0) != 0 => return Err(Errno::NXIO),
            TAKE_ACCESS => return self.take_access(payload.word(1)),
            DROP_ACCESS => board.access.update(|held| {
                let index = held.iter().position(|&entry| entry == (client, payload.word(1)));
                index.map(|index| held.swap_remove(index)).ok_or(Errno::NODEV).map(drop)
            })?,
            BIND_INTERRUPT => {
                let (number, mut bound) = (payload.word(0), board.interrupts.lock());
                bound.retain(|(owner, other, _)| (*owner, *other) != (client, number));
                bound.push((client, number, passed.ok_or(Errno::BADF)?));
            }
            NEW_BUFFER => {
                let id =
                    self.buffers.iter().position(Option::is_none).unwrap_or(self.buffers.len());
                let fits = id < MOST_BUFFERS && (1..=LARGEST_BUFFER).contains(&payload.long(0));
                let buffer = fits
                    .then(|| Region::new(payload.long(0) as usize).ok())
                    .flatten()
                    .ok_or(Errno::NOMEM)?;
                self.buffers.resize_with(self.buffers.len().max(id + 1), || None);
                self.buffers[id] = Some(buffer);
                payload.put(
                    16,
                    [id as u64, dma::bus_address(id)].map(u64::to_ne_bytes).as_flattened(),
                );
            }
            FREE_BUFFER | GIVE_BUFFER => {
                self.buffer(payload.long(0))?;
                self.buffers[payload.long(0) as usize] = None;
            }
            BAR_ADDRESS => payload.put(8, &0u64.to_ne_bytes()),
            _ => return Err(Errno::NOTTY),
        }
        Ok(())
    }

    fn take_access(&self, mode: u32) -> Result<(), Errno> {
        let conflicts = |other| {
            mode != MONITOR && (other == EXCLUSIVE || (other == SHARED && mode == EXCLUSIVE))
        };
        // A program that has just ended may not have been seen to hang up yet.
        let soon = std::time::Instant::now() + std::time::Duration::from_millis(250);
        let free = self
            .board
            .access
            .when_before(soon, |held| !held.iter().any(|&(_, other)| conflicts(other)));
        match free {
            _ if mode > SHARED => Err(Errno::INVAL),
            Some(mut held) => {
                held.push((self.client, mode));
                Ok(())
            }
            None => Err(Errno::BUSY),
        }
    }

    fn buffer(&self, id: u64) -> Result<&Region, Errno> {
        self.buffers.get(id as usize).and_then(Option::as_ref).ok_or(Errno::INVAL)
    }

    fn region(&self, offset: u64, length: u64) -> Result<BorrowedFd<'_>, Errno> {
        let region = match offset / 4096 {
            0 => &self.board.status,
            1 => &self.board.pe_space,
            2 => &self.board.platform_space,
            page => self.buffer(page.wrapping_sub(FIRST_BUFFER_PAGE))?,
        };
        if length <= region.len().next_multiple_of(4096) as u64 {
            Ok(region.fd())
        } else {
            Err(Errno::INVAL)
        }
    }

    fn send(
        &self,
        result: Result<Option<BorrowedFd<'_>>, Errno>,
        payload: &[u8],
    ) -> Result<(), Errno> {
        let code = result.err().map_or(0, Errno::raw_os_error).to_ne_bytes();
        let (descriptor, mut space) =
            (result.ok().flatten(), [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))]);
        let mut control = SendAncillaryBuffer::new(&mut space);
        if descriptor.is_some() {
            control.push(SendAncillaryMessage::ScmRights(descriptor.as_slice()));
        }
        let parts = [IoSlice::new(&code), IoSlice::new(payload)];
        retry_on_intr(|| sendmsg(self.socket, &parts, &mut control, SendFlags::NOSIGNAL)).map(drop)
    }

    fn has_gone(&self) -> bool {
        let mut socket = [PollFd::new(self.socket, PollFlags::empty())];
        poll(&mut socket, Some(&Timespec::default())).is_ok()
            && socket[0].revents().contains(PollFlags::HUP)
    }
}
