//! Runs one of pqcha's HLS kernels, compiled for the host, as the logic of a PE.
#![allow(unsafe_code, reason = "calls the C kernels")]

use pqcha_kernels::{Argument, Kernel};
use pqcha_runtime::spec::Function;
use pqcha_runtime::{Error, builtin_pes};

use super::logic::{Ending, Logic};
use super::memory::Memory;
use super::ports;

/// The C function of a built-in PE.
#[derive(Clone, Copy, Debug)]
pub struct HostedKernel {
    kernel: Kernel,
    /// The description of the kernel's arguments.
    function: &'static Function,
}

impl HostedKernel {
    /// Finds the kernel of the built-in PE with this id.
    pub fn new(id: u32) -> Option<Self> {
        let kernel = *pqcha_kernels::all().iter().find(|kernel| kernel.id() == id)?;
        let pe = builtin_pes().iter().find(|pe| pe.id == id)?;
        Some(Self { kernel, function: pe.functions.first()? })
    }
}

impl Logic for HostedKernel {
    fn run(&mut self, registers: &[u64], memory: &Memory) -> Result<Ending, Error> {
        let accesses = ports::accesses(self.kernel.name(), self.function, registers, memory)?;
        let claim = memory.claim(accesses);

        let mut arguments = Vec::with_capacity(self.function.arguments.len());
        let mut next_buffer = 0;
        for (argument, &value) in self.function.arguments.iter().zip(registers) {
            if argument.kind.buffer().is_some() {
                arguments.push(Argument::Pointer(claim.pointer(next_buffer)));
                next_buffer += 1;
            } else {
                arguments.push(Argument::Value(value));
            }
        }
        // SAFETY: the kernel was built from a kernel.json that is generated from `function`, so the
        // arguments fit. `ports::accesses` has checked that each pointer is aligned for its port and
        // overlaps no output. The claim outlives the call, and covers the size that the kernel
        // uses, as the sanitizer tests check with buffers of exactly that size.
        let status = unsafe { self.kernel.call(&arguments) };
        drop(claim);

        // As on the card, a C `int` fills only the low half of the register.
        Ok(Ending::Return(u64::from(status as u32)))
    }
}
