//! Finds and checks the buffers that a job's registers point to, for a kernel that runs on the host.

use pqcha_runtime::Error;
use pqcha_runtime::spec::{Function, Kind};

use super::memory::{Access, Memory};

/// The ports that carry bytes. Every other port carries 64-bit words, and needs an aligned address.
const BYTE_PORTS: [&str; 3] = ["m", "sm", "prefix"];

const WORD_BYTES: u64 = 8;

/// Lists the memory that the kernel `pe` uses, with one access for each buffer of `function`, in order.
/// `registers` holds the values of the function's arguments, in order.
///
/// # Errors
/// It reports a bus fault if a buffer is not aligned, if it lies outside `memory`, or if an output
/// overlaps another buffer.
pub(super) fn accesses(
    pe: &str,
    function: &Function,
    registers: &[u64],
    memory: &Memory,
) -> Result<Vec<Access>, Error> {
    let value_of = |name: &str| {
        let index = function.arguments.iter().position(|argument| argument.name == name)?;
        registers.get(index).copied()
    };
    let mut accesses = Vec::new();
    for (argument, &address) in function.arguments.iter().zip(registers) {
        let Some(buffer) = argument.kind.buffer() else { continue };
        let port = argument.name.as_str();
        let bus_fault =
            |cause: String| Error::Device(format!("bus fault in `{pe}`, port `{port}`: {cause}"));
        if !address.is_multiple_of(WORD_BYTES) && !BYTE_PORTS.contains(&port) {
            return Err(bus_fault(format!("{address:#x} is not a multiple of {WORD_BYTES}")));
        }
        // A size too large to compute lies outside every memory.
        let bytes = buffer.size.resolve(value_of).map_or(usize::MAX, |size| buffer.padded(size));
        let range = memory.range(address, bytes).map_err(|error| bus_fault(error.to_string()))?;
        let access = Access { range, writes: !matches!(argument.kind, Kind::Input(_)) };
        if accesses.iter().any(|other| access.conflicts_with(other)) {
            return Err(bus_fault("an output overlaps another buffer".into()));
        }
        accesses.push(access);
    }
    Ok(accesses)
}
