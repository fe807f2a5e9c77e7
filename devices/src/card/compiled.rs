//! A user's HLS kernel, compiled for the host, as the logic of a PE.
//!
//! Each instance has a process of its own. The harness around the kernel describes their messages.

use std::io::{self, Read, Write};
use std::process::{Child, Stdio};
use std::sync::Arc;

use crate::kernel::host::HostProgram;
use pqcha_runtime::{Breach, Bytes, Error, HardwareFault};

use crate::card::memory::Access;
use crate::card::{Ending, Logic, Memory, ports};

// The kinds of argument.
const SCALAR: u64 = 0;
const INPUT: u64 = 1;
const OUTPUT: u64 = 2;

// The outcomes of a job.
const RETURNED: u64 = 0;
const STRAYED: u64 = 1;
const SIGNALLED: u64 = 2;

/// One instance.
pub struct CompiledKernel {
    program: Arc<HostProgram>,
    /// `None` before the first job, and after a crash.
    process: Option<Process>,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It fails only if the process has ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// An argument on its way to the kernel.
enum Argument {
    Scalar(u64),
    Buffer(Access, Bytes),
}

impl CompiledKernel {
    /// Its process starts only with its first job.
    pub fn new(program: Arc<HostProgram>) -> Self {
        Self { program, process: None }
    }

    fn arguments(&self, registers: &[u64], memory: &Memory) -> Result<Vec<Argument>, Error> {
        let pe = &self.program.pe;
        let function = &pe.functions[0];
        let mut accesses = ports::accesses(&pe.name, function, registers, memory)?.into_iter();
        let mut arguments = Vec::new();
        for (argument, &value) in function.arguments.iter().zip(registers) {
            let Some(access) = argument.kind.buffer().and_then(|_| accesses.next()) else {
                arguments.push(Argument::Scalar(value));
                continue;
            };
            let mut bytes = Bytes::zeroed(access.range.len());
            memory.read(value, &mut bytes)?;
            arguments.push(Argument::Buffer(access, bytes));
        }
        Ok(arguments)
    }

    fn start(&self) -> Result<Process, Error> {
        let child = self.program.command().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        child.map(Process).map_err(|error| {
            Error::Device(format!("`{}` cannot be started: {error}", self.program.pe.name))
        })
    }

    fn crash(&self, port: Option<&str>, message: String) -> Error {
        let mut fault = HardwareFault::new(Breach::Crash, port, message);
        fault.pe.clone_from(&self.program.pe.name);
        Error::Hardware(Box::new(fault))
    }

    /// The fault of an access at `offset` from the start of the argument `index`.
    fn stray_access(&self, arguments: &[Argument], index: usize, offset: i64) -> Error {
        let names = &self.program.pe.functions[0].arguments;
        let (Some(Argument::Buffer(_, bytes)), Some(argument)) =
            (arguments.get(index), names.get(index))
        else {
            return self.crash(None, "it has overwritten memory that is not its own".into());
        };
        let name = &argument.name;
        let message = if (0..bytes.len() as i64).contains(&offset) {
            format!("it writes byte {offset} of `{name}`, which is an input")
        } else {
            format!("it touches byte {offset} of `{name}`, which has {}", bytes.len())
        };
        self.crash(Some(name), message)
    }
}

impl Logic for CompiledKernel {
    fn run(&mut self, registers: &[u64], memory: &Memory) -> Result<Ending, Error> {
        let mut arguments = self.arguments(registers, memory)?;
        let mut process = self.process.take().map_or_else(|| self.start(), Ok)?;
        let Ok([outcome, value, offset]) = process.exchange(&mut arguments) else {
            let status = process.0.wait().map(|status| status.to_string()).unwrap_or_default();
            return Err(self.crash(None, format!("it has ended its process ({status})")));
        };
        match outcome {
            RETURNED => self.process = Some(process),
            STRAYED => return Err(self.stray_access(&arguments, value as usize, offset as i64)),
            SIGNALLED => return Err(self.crash(None, meaning_of_signal(value).into())),
            _ => return Err(Error::Device("the host has no memory for a job's buffers".into())),
        }
        for argument in &arguments {
            if let Argument::Buffer(access, bytes) = argument
                && access.writes
            {
                memory.write(access.range.start as u64, bytes)?;
            }
        }
        // As on the card, a C `int` fills only the low half of the register.
        Ok(Ending::Return(u64::from(value as u32)))
    }
}

impl Process {
    /// Runs one job, and gives the head of the reply. After a return, the outputs are in `arguments`.
    fn exchange(&mut self, arguments: &mut [Argument]) -> io::Result<[u64; 3]> {
        let (Some(requests), Some(replies)) = (&mut self.0.stdin, &mut self.0.stdout) else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        // A process that stops reading has left its reason as a reply.
        let _ = send(requests, arguments);
        let mut head = [[0; 8]; 3];
        replies.read_exact(head.as_flattened_mut())?;
        let head = head.map(u64::from_le_bytes);
        for argument in arguments.iter_mut().filter(|_| head[0] == RETURNED) {
            if let Argument::Buffer(access, bytes) = argument
                && access.writes
            {
                replies.read_exact(bytes)?;
            }
        }
        Ok(head)
    }
}

fn send(pipe: &mut impl Write, arguments: &[Argument]) -> io::Result<()> {
    pipe.write_all(&(arguments.len() as u64).to_le_bytes())?;
    for argument in arguments {
        let (kind, number, bytes): (_, _, &[u8]) = match argument {
            Argument::Scalar(value) => (SCALAR, *value, &[]),
            Argument::Buffer(access, bytes) => {
                (if access.writes { OUTPUT } else { INPUT }, bytes.len() as u64, bytes)
            }
        };
        pipe.write_all([kind, number].map(u64::to_le_bytes).as_flattened())?;
        pipe.write_all(bytes)?;
    }
    Ok(())
}

/// By Linux's numbers.
fn meaning_of_signal(signal: u64) -> &'static str {
    match signal {
        4 | 5 => "it reaches beyond the bounds of an array",
        6 => "it has overrun a local array, or one of its assertions has failed",
        8 => "it divides by zero",
        _ => "it touches memory far from its buffers, or its local arrays overflow the stack",
    }
}
