//! One of pqcha's HLS kernels, compiled for the host, as the logic of a PE.
#![allow(unsafe_code, reason = "calls the C kernels")]

use pqcha_kernels::{Argument, Kernel};
use pqcha_runtime::spec::Function;
use pqcha_runtime::{Error, builtin_pes};

use crate::card::{Ending, Logic, Memory, ports};

/// The C source of a built-in PE.
#[derive(Clone, Copy, Debug)]
pub struct HostedKernel {
    kernel: Kernel,
    function: &'static Function,
}

impl HostedKernel {
    /// The kernel of the built-in PE `id`.
    pub fn new(id: u32) -> Option<Self> {
        let kernel = *pqcha_kernels::all().iter().find(|kernel| kernel.id() == id)?;
        let function = builtin_pes().iter().find(|pe| pe.id == id)?.functions.first()?;
        Some(Self { kernel, function })
    }
}

impl Logic for HostedKernel {
    fn run(&mut self, registers: &[u64], memory: &Memory) -> Result<Ending, Error> {
        let arguments = || self.function.arguments.iter().zip(registers);
        let accesses = ports::accesses(self.kernel.name(), self.function, registers, memory)?;
        let claim = memory.claim(accesses);
        let mut claimed = 0..;
        let mut pointer = || claim.pointer(claimed.next().unwrap_or_default());
        let values: Vec<_> = arguments()
            .map(|(argument, &value)| match argument.kind.buffer() {
                Some(_) => Argument::Pointer(pointer()),
                None => Argument::Value(value),
            })
            .collect();
        // SAFETY: the kernel.json that the kernel was built from is generated from `function`, so
        // the arguments fit. Each pointer is aligned for its port, overlaps no output, and is
        // claimed for the size that the kernel uses, as the sanitizers check with exact buffers.
        let status = unsafe { self.kernel.call(&values) };
        // As on the card, a C `int` fills only the low half of the register.
        Ok(Ending::Return(u64::from(status as u32)))
    }
}
