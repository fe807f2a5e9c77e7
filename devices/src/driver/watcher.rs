//! Connects the PEs to their registers in shared memory.
//!
//! A start is a plain store, with no call into the driver, so a thread has to look for it.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::thread;
use std::time::{Duration, Instant};

use pqcha_runtime::{Error, spec};

use super::board::Board;
use super::status::{FIRST_PE_INTERRUPT, STRIDE};
use crate::card::pe::{self, Pe};

/// Until the card is switched off.
pub(super) fn watch(board: &Board, mut pes: Vec<Pe>) {
    let mut running = vec![false; pes.len()];
    let (mut last_event, mut transfers) = (Instant::now(), 0);
    while !board.is_off() {
        for (index, (pe, running)) in pes.iter_mut().zip(&mut running).enumerate() {
            match step(board, index, pe, *running) {
                Ok(now) if now == *running => {}
                Ok(now) => (*running, last_event) = (now, Instant::now()),
                Err(fault) => {
                    (board.report)(&format!("{fault}; the PE will never interrupt"));
                    *running = false;
                }
            }
        }
        if transfers != board.transfers.load(Relaxed) {
            (transfers, last_event) = (board.transfers.load(Relaxed), Instant::now());
        }
        // Quick while the program is busy with the card, and nearly free while it is not.
        match last_event.elapsed() {
            quiet if quiet < Duration::from_micros(200) => thread::yield_now(),
            quiet => thread::sleep((quiet / 16).min(Duration::from_millis(2))),
        }
    }
}

/// Passes on a start or an interrupt, and tells whether the PE is running now.
fn step(board: &Board, index: usize, pe: &mut Pe, running: bool) -> Result<bool, Error> {
    let at = |register: u32| STRIDE * index + register as usize;
    let word = |register| board.pe_space.word(at(register));
    if word(pe::CONTROL).load(Relaxed) != 0 && word(pe::CONTROL).swap(0, Acquire) & 1 == 1 {
        // The 1 with which the program acknowledged the last interrupt is still there.
        word(pe::INTERRUPT_STATUS).store(0, Relaxed);
        for register in [pe::GLOBAL_INTERRUPT_ENABLE, pe::INTERRUPT_ENABLE] {
            pe.write(register, word(register).load(Relaxed).into())?;
        }
        for register in (0..pe::ARGUMENTS).map(spec::register) {
            pe.write(register, board.pe_space.long(at(register)))?;
        }
        if let Err(error) = pe.power_up() {
            board.fail(error.to_string());
            return Ok(false);
        }
        return pe.write(pe::CONTROL, 1).map(|()| true);
    }
    if !running || !pe.await_interrupt(Instant::now())? {
        return Ok(running);
    }
    let value = pe.read(pe::RETURN_VALUE)?;
    word(pe::RETURN_VALUE).store(value as u32, Release);
    word(pe::RETURN_VALUE + 4).store((value >> 32) as u32, Release);
    word(pe::INTERRUPT_STATUS).store(1, Release);
    pe.write(pe::INTERRUPT_STATUS, 1)?;
    board.raise(FIRST_PE_INTERRUPT + index as u32);
    Ok(false)
}
