//! The buffers that a job's registers point to, for a kernel that runs on the host.

use pqcha_runtime::Error;
use pqcha_runtime::spec::{Function, Kind};

use crate::card::Memory;
use crate::card::memory::Access;

/// Ports that carry bytes. Every other port carries 64-bit words, and needs an aligned address.
const BYTE_PORTS: [&str; 3] = ["m", "sm", "prefix"];

/// For each buffer of `function` in turn, the memory that the kernel `pe` uses. No output overlaps
/// another buffer. The arguments of `function` are those of `registers`, in order.
pub(crate) fn accesses(
    pe: &str,
    function: &Function,
    registers: &[u64],
    memory: &Memory,
) -> Result<Vec<Access>, Error> {
    let arguments = || function.arguments.iter().zip(registers);
    let value_of =
        |name: &str| arguments().find(|(other, _)| other.name == name).map(|(_, &value)| value);
    let mut accesses = Vec::new();
    for (argument, &address) in arguments() {
        let Some(buffer) = argument.kind.buffer() else { continue };
        let port = argument.name.as_str();
        let fault =
            |why: String| Error::Device(format!("bus fault in `{pe}`, port `{port}`: {why}"));
        if address % 8 != 0 && !BYTE_PORTS.contains(&port) {
            return Err(fault(format!("{address:#x} is not a multiple of 8")));
        }
        let bytes = buffer.size.resolve(value_of).map_or(usize::MAX, |size| buffer.padded(size));
        let writes = !matches!(argument.kind, Kind::Input(_));
        let access =
            memory.access(address, bytes, writes).map_err(|error| fault(error.to_string()))?;
        if accesses.iter().any(|other| access.conflicts_with(other)) {
            return Err(fault("an output overlaps another buffer".into()));
        }
        accesses.push(access);
    }
    Ok(accesses)
}
