//! The messages between `preload.c` and the card.
//!
//! A message is a 32-bit code and a payload, and may pass one file descriptor. In a request the code
//! is an ioctl number, and the payload is the ioctl's argument. In the answer the code is 0 or an
//! errno, and the payload is the argument as the driver has changed it.

use std::io::{IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, ReturnFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags, recvmsg, sendmsg,
};

const CODE_BYTES: usize = size_of::<u32>();

/// `preload.c` has the same limit.
const MAX_PAYLOAD_BYTES: usize = 512;

/// The argument of an ioctl. Its fields are in the host's byte order.
pub(super) struct Payload {
    /// The bytes that were sent, and zeros after them.
    bytes: [u8; MAX_PAYLOAD_BYTES],
    /// How many bytes were sent. The answer has as many.
    length: usize,
}

impl Payload {
    pub fn u32_at(&self, offset: usize) -> u32 {
        u32::from_ne_bytes(std::array::from_fn(|index| self.bytes[offset + index]))
    }

    pub fn u64_at(&self, offset: usize) -> u64 {
        u64::from_ne_bytes(std::array::from_fn(|index| self.bytes[offset + index]))
    }

    /// Overwrites the bytes at `offset`.
    pub fn put(&mut self, offset: usize, bytes: &[u8]) {
        self.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Sets every byte to 0.
    pub fn clear(&mut self) {
        self.bytes.fill(0);
    }
}

pub(super) struct Request {
    pub code: u32,
    pub payload: Payload,
    /// The descriptor that the program has passed, if any.
    pub descriptor: Option<OwnedFd>,
    /// Whether the kernel has dropped a passed descriptor, because this process has no number left.
    pub has_lost_descriptor: bool,
}

/// Waits for the next request. Fails when the program has closed the file.
pub(super) fn receive(socket: &OwnedFd) -> Result<Request, Errno> {
    let mut code = [0; CODE_BYTES];
    let mut bytes = [0; MAX_PAYLOAD_BYTES];
    let mut parts = [IoSliceMut::new(&mut code), IoSliceMut::new(&mut bytes)];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut ancillary = RecvAncillaryBuffer::new(&mut space);
    let received =
        retry_on_intr(|| recvmsg(socket, &mut parts, &mut ancillary, RecvFlags::CMSG_CLOEXEC))?;
    let length = received.bytes.checked_sub(CODE_BYTES).ok_or(Errno::PIPE)?;

    let descriptor = ancillary.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    Ok(Request {
        code: u32::from_ne_bytes(code),
        payload: Payload { bytes, length },
        descriptor,
        has_lost_descriptor: received.flags.contains(ReturnFlags::CTRUNC),
    })
}

/// Answers a request with `result` and `payload`, and passes `descriptor` if there is one.
pub(super) fn answer(
    socket: &OwnedFd,
    result: Result<(), Errno>,
    payload: &Payload,
    descriptor: Option<BorrowedFd<'_>>,
) -> Result<(), Errno> {
    let code = match result {
        Ok(()) => 0,
        Err(errno) => errno.raw_os_error(),
    };
    let code = code.to_ne_bytes();
    let parts = [IoSlice::new(&code), IoSlice::new(&payload.bytes[..payload.length])];
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut ancillary = SendAncillaryBuffer::new(&mut space);
    if descriptor.is_some() {
        ancillary.push(SendAncillaryMessage::ScmRights(descriptor.as_slice()));
    }
    retry_on_intr(|| sendmsg(socket, &parts, &mut ancillary, SendFlags::NOSIGNAL))?;
    Ok(())
}

/// Tells whether the program has closed its end of `socket`. It does not wait.
pub(super) fn has_hung_up(socket: &OwnedFd) -> bool {
    let mut polled = [PollFd::new(socket, PollFlags::empty())];
    let no_wait = Timespec::default();
    poll(&mut polled, Some(&no_wait)).is_ok() && polled[0].revents().contains(PollFlags::HUP)
}
