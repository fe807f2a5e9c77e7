//! Connects the PEs to their registers in shared memory.
//!
//! A program starts a PE with a plain store, and makes no call into the driver. So a thread has to
//! poll the registers.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread;
use std::time::{Duration, Instant};

use pqcha_runtime::{Error, spec};

use super::board::Board;
use super::status::{FIRST_PE_INTERRUPT, REGISTER_BLOCK_BYTES};
use crate::card::Pe;
use crate::ports::registers::{
    ARGUMENT_COUNT, CONTROL, GLOBAL_INTERRUPT_ENABLE, INTERRUPT_ENABLE, INTERRUPT_STATUS,
    RETURN_VALUE,
};

// The watcher spins for `SPIN_TIME` after an event. Then it sleeps between looks, for a fraction of
// the time since the event, and for `LONGEST_SLEEP` at most.
const SPIN_TIME: Duration = Duration::from_micros(200);
const SLEEP_DIVISOR: u32 = 16;
const LONGEST_SLEEP: Duration = Duration::from_millis(2);

/// Passes starts to `instances` and their interrupts to the program, until the card is switched off.
pub(super) fn watch(board: &Board, instances: Vec<Pe>) {
    let mut slots = Vec::new();
    for (index, pe) in instances.into_iter().enumerate() {
        slots.push(Slot { board, index, pe, is_running: false });
    }
    let mut last_event = Instant::now();
    let mut transfers_seen = 0;
    while !board.is_off() {
        for slot in &mut slots {
            let was_running = slot.is_running;
            if let Err(fault) = slot.poll() {
                (board.report)(&format!("{fault}; the PE will never interrupt"));
                slot.is_running = false;
            } else if slot.is_running != was_running {
                last_event = Instant::now();
            }
        }
        let transfers = board.dma_transfers.load(Relaxed);
        if transfers != transfers_seen {
            transfers_seen = transfers;
            last_event = Instant::now();
        }
        pause(last_event.elapsed());
    }
}

/// Pauses between two looks. The watcher is quick while the program is busy with the card, and costs
/// nearly nothing while it is not.
fn pause(since_last_event: Duration) {
    if since_last_event < SPIN_TIME {
        thread::yield_now();
    } else {
        thread::sleep((since_last_event / SLEEP_DIVISOR).min(LONGEST_SLEEP));
    }
}

/// One PE instance, with its block of registers in shared memory.
struct Slot<'a> {
    board: &'a Board,
    /// The number of its register block, which also selects its interrupt.
    index: usize,
    pe: Pe,
    /// Whether the PE has been started, and has not yet interrupted.
    is_running: bool,
}

impl Slot<'_> {
    /// Passes on a start or an interrupt, if there is one.
    fn poll(&mut self) -> Result<(), Error> {
        if self.take_start_bit() {
            self.pass_start()
        } else if self.is_running && self.pe.await_interrupt(Instant::now())? {
            self.pass_interrupt()
        } else {
            Ok(())
        }
    }

    /// Tells whether the program has written the start bit, and clears the control register.
    fn take_start_bit(&self) -> bool {
        let control = self.shared(CONTROL);
        control.load(Relaxed) != 0 && control.swap(0, Acquire) & 1 == 1
    }

    /// Copies the shared registers to the PE, and starts it.
    fn pass_start(&mut self) -> Result<(), Error> {
        // The 1 with which the program has acknowledged the last interrupt is still there.
        self.shared(INTERRUPT_STATUS).store(0, Relaxed);
        for register in [GLOBAL_INTERRUPT_ENABLE, INTERRUPT_ENABLE] {
            let value = self.shared(register).load(Relaxed);
            self.pe.write(register, value.into())?;
        }
        for register in (0..ARGUMENT_COUNT).map(spec::register) {
            let value = self.board.pe_space.load_u64(self.offset_of(register));
            self.pe.write(register, value)?;
        }
        // A host without a thread for the PE is a failure of the card, and no fault of the PE.
        if let Err(error) = self.pe.power_up() {
            self.board.fail(error.to_string());
            self.is_running = false;
            return Ok(());
        }
        self.pe.write(CONTROL, 1)?;
        self.is_running = true;
        Ok(())
    }

    /// Copies the return value to the shared registers, and interrupts the program.
    fn pass_interrupt(&mut self) -> Result<(), Error> {
        let value = self.pe.read(RETURN_VALUE)?;
        self.board.pe_space.store_u64(self.offset_of(RETURN_VALUE), value);
        self.shared(INTERRUPT_STATUS).store(1, Release);
        self.pe.write(INTERRUPT_STATUS, 1)?;
        self.board.raise_interrupt(FIRST_PE_INTERRUPT + self.index as u32);
        self.is_running = false;
        Ok(())
    }

    /// Returns `register` of this instance as the program sees it.
    fn shared(&self, register: u32) -> &AtomicU32 {
        self.board.pe_space.register(self.offset_of(register))
    }

    /// Returns where `register` of this instance lies in the PEs' address space.
    fn offset_of(&self, register: u32) -> usize {
        REGISTER_BLOCK_BYTES * self.index + register as usize
    }
}
