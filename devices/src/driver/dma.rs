//! TaPaSCo's DMA engine, which moves data between the host's bounce buffers and device memory.

use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use pqcha_runtime::Bytes;

use super::board::Board;
use super::status::{DMA_OFFSET, READ_INTERRUPT, WRITE_INTERRUPT};

const HOST_ADDRESS: usize = DMA_OFFSET;
const DEVICE_ADDRESS: usize = DMA_OFFSET + 0x08;
const LENGTH: usize = DMA_OFFSET + 0x10;
const COMMAND: usize = DMA_OFFSET + 0x20;

const TO_DEVICE: u32 = 0x1000_0001;
const FROM_DEVICE: u32 = 0x1000_1000;

/// The bus address of buffer `id`.
pub(super) fn bus_address(id: usize) -> u64 {
    (id as u64 + 1) << 32
}

/// Waits for the one command that follows each buffer given to the device, and carries it out.
/// It gives up if the client `has_gone`.
pub(super) fn serve_command(board: &Board, has_gone: impl Fn() -> bool) {
    let (registers, began) = (&board.platform_space, Instant::now());
    let command = loop {
        // Looking once more after it has gone leaves no command behind for the next program.
        let is_slow = began.elapsed() > Duration::from_millis(1);
        let gone = is_slow && (board.is_off() || has_gone());
        match registers.word(COMMAND).swap(0, Acquire) {
            0 if gone => return,
            0 if is_slow => thread::sleep(Duration::from_micros(100)),
            0 => thread::yield_now(),
            command => break command,
        }
    };
    let [host, device, length] =
        [HOST_ADDRESS, DEVICE_ADDRESS, LENGTH].map(|register| registers.long(register));
    if let Err(why) = transfer(board, command, (host, device, length)) {
        (board.report)(&format!("a DMA transfer is lost: {why}"));
    }
    board.transfers.fetch_add(1, Relaxed);
    board.raise(if command & 1 == 1 { WRITE_INTERRUPT } else { READ_INTERRUPT });
}

fn transfer(
    board: &Board,
    command: u32,
    (host, device, length): (u64, u64, u64),
) -> Result<(), Box<dyn std::error::Error>> {
    let (id, offset) = ((host >> 32).wrapping_sub(1), host & 0xFFFF_FFFF);
    let buffer =
        board.buffer(id).filter(|buffer| offset.saturating_add(length) <= buffer.len() as u64);
    let buffer = buffer
        .ok_or_else(|| format!("{length} bytes at host address {host:#x} lie in no DMA buffer"))?;
    let mut data = Bytes::zeroed(length as usize);
    match command {
        TO_DEVICE => {
            buffer.read(offset, &mut data)?;
            Ok(board.memory.write(device, &data)?)
        }
        FROM_DEVICE => {
            board.memory.read(device, &mut data)?;
            Ok(buffer.write(offset, &data)?)
        }
        _ => Err(format!("the engine has no command {command:#x}").into()),
    }
}
