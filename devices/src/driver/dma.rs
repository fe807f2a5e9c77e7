//! TaPaSCo's DMA engine, which moves data between the host's bounce buffers and device memory.

use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use pqcha_runtime::Bytes;

use super::board::Board;
use super::status::{DMA_OFFSET, DMA_READ_INTERRUPT, DMA_WRITE_INTERRUPT};

// The engine's registers, in the platform's address space.
const HOST_ADDRESS: usize = DMA_OFFSET;
const DEVICE_ADDRESS: usize = DMA_OFFSET + 0x08;
const LENGTH: usize = DMA_OFFSET + 0x10;
const COMMAND: usize = DMA_OFFSET + 0x20;

// The values of the command register.
const NO_COMMAND: u32 = 0;
const TO_DEVICE: u32 = 0x1000_0001;
const FROM_DEVICE: u32 = 0x1000_1000;

/// A bus address has an offset into a buffer in this many low bits, and the buffer's id plus 1 above.
const OFFSET_BITS: u32 = 32;

/// The engine spins for this long while it waits for a command, and then sleeps between looks.
const SPIN_TIME: Duration = Duration::from_millis(1);
const SLEEP_TIME: Duration = Duration::from_micros(100);

/// Returns the address at which the engine sees the DMA buffer `id`.
pub(super) fn bus_address(id: usize) -> u64 {
    (id as u64 + 1) << OFFSET_BITS
}

/// Waits for the one command that follows each buffer that is given to the device, and carries it
/// out. It gives up if the program `has_hung_up`.
pub(super) fn serve_command(board: &Board, has_hung_up: impl Fn() -> bool) {
    let Some(command) = wait_for_command(board, has_hung_up) else { return };
    if let Err(cause) = transfer(board, command) {
        (board.report)(&format!("a DMA transfer is lost: {cause}"));
    }
    board.dma_transfers.fetch_add(1, Relaxed);
    let is_to_device = command & 1 == 1;
    board.raise_interrupt(if is_to_device { DMA_WRITE_INTERRUPT } else { DMA_READ_INTERRUPT });
}

/// Takes the next command out of its register. Returns `None` if no command can come any more.
fn wait_for_command(board: &Board, has_hung_up: impl Fn() -> bool) -> Option<u32> {
    let register = board.platform_space.register(COMMAND);
    let began = Instant::now();
    loop {
        let is_late = began.elapsed() > SPIN_TIME;
        // This comes before the look at the register, so that a program which writes a command and
        // then goes leaves nothing behind for the next program.
        let is_over = is_late && (board.is_off() || has_hung_up());
        match register.swap(NO_COMMAND, Acquire) {
            NO_COMMAND if is_over => return None,
            NO_COMMAND if is_late => thread::sleep(SLEEP_TIME),
            NO_COMMAND => thread::yield_now(),
            command => return Some(command),
        }
    }
}

/// Copies the bytes that the engine's registers describe, in the direction of `command`.
fn transfer(board: &Board, command: u32) -> Result<(), Box<dyn std::error::Error>> {
    let host_address = board.platform_space.load_u64(HOST_ADDRESS);
    let device_address = board.platform_space.load_u64(DEVICE_ADDRESS);
    let length = board.platform_space.load_u64(LENGTH);

    let id = (host_address >> OFFSET_BITS).wrapping_sub(1);
    let offset = host_address % (1 << OFFSET_BITS);
    let buffer = match board.dma_buffer(id) {
        Some(buffer) if offset.saturating_add(length) <= buffer.len() as u64 => buffer,
        _ => {
            let cause =
                format!("{length} bytes at host address {host_address:#x} lie in no DMA buffer");
            return Err(cause.into());
        }
    };
    let mut data = Bytes::zeroed(length as usize);
    match command {
        TO_DEVICE => {
            buffer.read(offset, &mut data)?;
            board.memory.write(device_address, &data)?;
        }
        FROM_DEVICE => {
            board.memory.read(device_address, &mut data)?;
            buffer.write(offset, &data)?;
        }
        _ => return Err(format!("the engine has no command {command:#x}").into()),
    }
    Ok(())
}
