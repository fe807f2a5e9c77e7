//! Moves a job's values through the control port: its arguments, its return value, and the buffers
//! that pass word by word.

use pqcha_runtime::RegisterWrite;

use super::host::Host;
use crate::cores::manifest::Control;
use crate::ports::Fault;
use crate::simulation::testbench::Testbench;

/// The bytes of a 32-bit register.
pub(super) const WORD_BYTES: u32 = 4;

const LOW_WORD: u64 = 0xffff_ffff;

/// Writes one argument, in as many transfers as its register and the bus need.
pub(super) fn write_argument(
    host: &mut Host,
    testbench: &mut Testbench<'_>,
    control: &Control,
    argument: &RegisterWrite,
) -> Result<(), Fault> {
    let RegisterWrite { register, value, .. } = *argument;
    if control.word_ports.contains(&register) {
        write_word_port(host, testbench, register)
    } else if control.narrow.contains(&register) {
        write_checked(host, testbench, register, value & LOW_WORD, WORD_BYTES)
    } else if host.control.carries_64_bits_at(register.into()) {
        write_checked(host, testbench, register, value, 2 * WORD_BYTES)
    } else {
        write_checked(host, testbench, register, value & LOW_WORD, WORD_BYTES)?;
        write_checked(host, testbench, register + WORD_BYTES, value >> 32, WORD_BYTES)
    }
}

/// Makes one write, and fails if the core refuses it.
fn write_checked(
    host: &mut Host,
    testbench: &mut Testbench<'_>,
    offset: u32,
    value: u64,
    bytes: u32,
) -> Result<(), Fault> {
    host.write_register(testbench, offset, value, bytes)?;
    host.control.check_response(format_args!("the write to register {offset:#x}"))
}

/// Reads the return value. It is 0 for a core that has no return register.
pub(super) fn read_return_value(
    host: &mut Host,
    testbench: &mut Testbench<'_>,
    control: &Control,
) -> Result<u64, Fault> {
    let register = match control.return_register {
        Some(register) if host.control.can_read(register.into()) => register,
        _ => return Ok(0),
    };
    let first = host.read_register(testbench, register)?;
    let value = if control.narrow.contains(&register) {
        first & LOW_WORD
    } else if host.control.carries_64_bits_at(register.into()) {
        first
    } else {
        let high_word = host.read_register(testbench, register + WORD_BYTES)?;
        (high_word << 32) | (first & LOW_WORD)
    };
    let transfer = "the read of the return register (if it has none, set `return = false`)";
    host.control.check_response(transfer)?;
    Ok(value)
}

/// Writes the buffer of the word port at `offset` to it, if that buffer is an input. Zeros fill up
/// the last word.
fn write_word_port(
    host: &mut Host,
    testbench: &mut Testbench<'_>,
    offset: u32,
) -> Result<(), Fault> {
    let Some(input) = testbench.masters.buffers.input_of(offset) else { return Ok(()) };
    let words: Vec<u32> = input.chunks(WORD_BYTES as usize).map(little_endian_word).collect();
    for word in words {
        host.write_register(testbench, offset, word.into(), WORD_BYTES)?;
        check_word_response(host, offset)?;
    }
    Ok(())
}

fn little_endian_word(bytes: &[u8]) -> u32 {
    let mut word = [0; WORD_BYTES as usize];
    word[..bytes.len()].copy_from_slice(bytes);
    u32::from_le_bytes(word)
}

/// Fills the buffer of the word port at `offset` from it, if that buffer is an output.
pub(super) fn read_word_port(
    host: &mut Host,
    testbench: &mut Testbench<'_>,
    offset: u32,
) -> Result<(), Fault> {
    let length = testbench.masters.buffers.output_of(offset).map_or(0, |output| output.len());
    let mut bytes = Vec::with_capacity(length);
    while bytes.len() < length {
        let word = host.read_register(testbench, offset)? as u32;
        check_word_response(host, offset)?;
        bytes.extend_from_slice(&word.to_le_bytes());
    }
    if let Some(output) = testbench.masters.buffers.output_of(offset) {
        output.copy_from_slice(&bytes[..length]);
    }
    Ok(())
}

fn check_word_response(host: &Host, offset: u32) -> Result<(), Fault> {
    host.control.check_response(format_args!("a word at {offset:#x}"))
}
