//! One open file of the driver: answers the requests that `preload.c` sends for it.

use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::sync::Arc;

use pqcha_runtime::tapasco::EMULATED_VENDOR;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

use super::board::{Board, Client};
use super::dma;
use super::region::Region;

/// `preload.c`'s own requests, for mmap and flock. The rest are the driver's ioctl numbers.
const MAP: u32 = 0;
const LOCK: u32 = 1;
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
const SHARED: u32 = 2;
/// No mode of the driver: the holder of the file lock.
const LOCKED: u32 = u32::MAX;

/// libtapasco asks for 256 KiB by default.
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
    /// It has been used as the card's own file, and not as the main one.
    is_card_file: bool,
}

/// Until the program closes the file.
pub(super) fn serve(board: &Board, client: Client, socket: &OwnedFd) {
    let mut connection = Connection { board, client, socket, is_card_file: false };
    while connection.serve_one().is_ok() {}
    // Like the real driver, it then drops the interrupts and buffers of every program.
    if connection.is_card_file {
        if std::mem::take(&mut *board.interrupts.lock()).iter().any(|(owner, ..)| *owner != client)
        {
            (board.report)(
                "a second program has opened and closed the card, which takes the first one's \
                 interrupts and DMA buffers, as on a real card",
            );
        }
        board.buffers.lock().fill(None);
    }
    board.access.lock().retain(|(owner, _)| *owner != client);
    board.clients.update(|clients| clients.retain(|(other, _)| *other != client));
}

fn has_gone(socket: &OwnedFd) -> bool {
    let mut socket = [PollFd::new(socket, PollFlags::empty())];
    poll(&mut socket, Some(&Timespec::default())).is_ok()
        && socket[0].revents().contains(PollFlags::HUP)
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

        // The kernel drops a descriptor that this process has no number left for.
        if received.flags.contains(ReturnFlags::CTRUNC) {
            self.board.fail(format!("no descriptor for an interrupt: {}", Errno::MFILE));
        }

        match u32::from_ne_bytes(code) {
            // A command is written with no handshake. So the answer to the next give, of any
            // thread or program, is held back until this one's command has been taken.
            GIVE_BUFFER if self.board.buffer(payload.long(0)).is_some() => {
                let _engine = self.board.dma_engine.lock();
                self.send(Ok(None), &payload.0[..size])?;
                dma::serve_command(self.board, || has_gone(self.socket));
                Ok(())
            }
            MAP => {
                self.is_card_file = true;
                let page = payload.long(0) / 4096;
                let buffer = self.board.buffer(page.wrapping_sub(FIRST_BUFFER_PAGE));
                let spaces = [&self.board.status, &self.board.pe_space, &self.board.platform_space];
                let region = spaces.get(page as usize).copied().or(buffer.as_deref());
                let region = region
                    .filter(|region| payload.long(1) <= region.len().next_multiple_of(4096) as u64);
                self.send(
                    region.map(|region| Some(region.fd())).ok_or(Errno::INVAL),
                    &payload.0[..size],
                )
            }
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
        // In the kernel, a file is released before `close` returns. Here that takes a moment.
        drop(board.clients.when(|clients| {
            clients.iter().all(|(other, socket)| *other == client || !has_gone(socket))
                || has_gone(self.socket)
        }));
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
            TAKE_ACCESS if payload.word(1) > SHARED => return Err(Errno::INVAL),
            TAKE_ACCESS => return self.take(payload.word(1)).ok_or(Errno::BUSY),
            LOCK => return self.take(LOCKED).ok_or(Errno::WOULDBLOCK),
            DROP_ACCESS => board.access.update(|held| {
                let index = held.iter().position(|&entry| entry == (client, payload.word(1)));
                index.map(|index| held.swap_remove(index)).ok_or(Errno::NODEV).map(drop)
            })?,
            BIND_INTERRUPT => {
                let (number, mut bound) = (payload.word(0), board.interrupts.lock());
                self.is_card_file = true;
                if bound.iter().any(|(_, other, _)| *other == number) {
                    return Err(Errno::FAULT);
                }
                bound.push((client, number, passed.ok_or(Errno::BADF)?));
            }
            NEW_BUFFER => {
                let (bytes, mut buffers) = (payload.long(0), board.buffers.lock());
                self.is_card_file = true;
                let id = buffers.iter().position(Option::is_none).ok_or(Errno::MFILE)?;
                if !(1..=LARGEST_BUFFER).contains(&bytes) {
                    return Err(Errno::NOMEM);
                }
                let buffer = Region::new(bytes as usize).map_err(|error| {
                    board
                        .fail(format!("no shared file for a DMA buffer of {bytes} bytes: {error}"));
                    Errno::NOMEM
                })?;
                buffers[id] = Some(Arc::new(buffer));
                payload.put(
                    16,
                    [id as u64, dma::bus_address(id)].map(u64::to_ne_bytes).as_flattened(),
                );
            }
            FREE_BUFFER => drop(
                board
                    .buffers
                    .lock()
                    .get_mut(payload.long(0) as usize)
                    .and_then(Option::take)
                    .ok_or(Errno::INVAL)?,
            ),
            GIVE_BUFFER => return Err(Errno::INVAL),
            BAR_ADDRESS => payload.put(8, &0u64.to_ne_bytes()),
            _ => return Err(Errno::NOTTY),
        }
        Ok(())
    }

    /// `None` if another holds what conflicts with `mode`.
    fn take(&self, mode: u32) -> Option<()> {
        let conflicts = |other| {
            matches!(
                (mode, other),
                (EXCLUSIVE | SHARED, EXCLUSIVE) | (EXCLUSIVE, SHARED) | (LOCKED, LOCKED)
            )
        };
        let mut held = self.board.access.lock();
        (!held.iter().any(|&(_, other)| conflicts(other))).then(|| held.push((self.client, mode)))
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
}
