//! Runs a user's HLS kernel, compiled for the host, as the logic of a PE.
//!
//! Each instance has a process of its own. `kernel/host/harness.c` describes the requests that it takes
//! and the replies that it gives.

use std::io::{self, Read, Write};
use std::sync::Arc;

use pqcha_runtime::{Breach, Bytes, Error, HardwareFault};
use pqcha_system::tool::PipedProgram;

use crate::card::memory::Access;
use crate::card::{Ending, Logic, Memory, ports};
use crate::kernel::host::HostProgram;

// These are the kinds of argument, as the harness numbers them.
const SCALAR: u64 = 0;
const INPUT: u64 = 1;
const OUTPUT: u64 = 2;

// These are the outcomes of a job, as the harness numbers them.
const RETURNED: u64 = 0;
const STRAYED: u64 = 1;
const SIGNALLED: u64 = 2;

// These are the signals that tell how a kernel has crashed, as Linux numbers them.
const SIGILL: u64 = 4;
const SIGTRAP: u64 = 5;
const SIGABRT: u64 = 6;
const SIGFPE: u64 = 8;

/// One instance of a kernel.
pub struct CompiledKernel {
    program: Arc<HostProgram>,
    /// The process that runs the jobs. There is none before the first job, or after a crash.
    process: Option<PipedProgram>,
}

/// An argument on its way to the kernel.
enum Argument {
    Scalar(u64),
    Buffer { access: Access, bytes: Bytes },
}

/// How a job has ended.
enum Reply {
    /// The top function has returned this value.
    Returned(u64),
    /// The kernel has touched the byte at `offset` from the start of the argument `index`, and may not.
    Strayed { index: usize, offset: i64 },
    /// The kernel has crashed with this signal.
    Signalled(u64),
    /// The harness could not map the job's buffers.
    NoMemory,
}

impl CompiledKernel {
    /// Makes an instance. Its process starts only with its first job.
    pub fn new(program: Arc<HostProgram>) -> Self {
        Self { program, process: None }
    }

    /// Gathers a job's arguments from its `registers`, with a copy of each buffer in `memory`.
    fn arguments(&self, registers: &[u64], memory: &Memory) -> Result<Vec<Argument>, Error> {
        let pe = &self.program.pe;
        let function = &pe.functions[0];
        let mut accesses = ports::accesses(&pe.name, function, registers, memory)?.into_iter();
        let mut arguments = Vec::new();
        for (argument, &value) in function.arguments.iter().zip(registers) {
            if argument.kind.buffer().is_some()
                && let Some(access) = accesses.next()
            {
                let mut bytes = Bytes::zeroed(access.range.len());
                memory.read(value, &mut bytes)?;
                arguments.push(Argument::Buffer { access, bytes });
            } else {
                arguments.push(Argument::Scalar(value));
            }
        }
        Ok(arguments)
    }

    fn start(&self) -> Result<PipedProgram, Error> {
        let name = &self.program.pe.name;
        let started = self.program.start();
        started.map_err(|error| Error::Device(format!("`{name}` cannot be started: {error}")))
    }

    fn crash(&self, port: Option<&str>, message: String) -> Error {
        let mut fault = HardwareFault::new(Breach::Crash, port, message);
        fault.pe.clone_from(&self.program.pe.name);
        Error::Hardware(Box::new(fault))
    }

    /// Describes an access at `offset` from the start of the argument `index` as a fault.
    fn stray_access(&self, arguments: &[Argument], index: usize, offset: i64) -> Error {
        let Some(Argument::Buffer { bytes, .. }) = arguments.get(index) else {
            return self.crash(None, "it has overwritten memory that is not its own".into());
        };
        let name = &self.program.pe.functions[0].arguments[index].name;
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
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start()?,
        };
        // A process that stops reading has left its reason as a reply.
        let _ = send_job(&mut process.requests, &arguments);
        let Ok(reply) = receive_reply(&mut process.replies, &mut arguments) else {
            let status = process.wait().map(|status| status.to_string()).unwrap_or_default();
            return Err(self.crash(None, format!("it has ended its process ({status})")));
        };
        match reply {
            Reply::Returned(value) => {
                self.process = Some(process);
                write_outputs(&arguments, memory)?;
                // As on the card, a C `int` fills only the low half of the register.
                Ok(Ending::Return(u64::from(value as u32)))
            }
            Reply::Strayed { index, offset } => Err(self.stray_access(&arguments, index, offset)),
            Reply::Signalled(signal) => Err(self.crash(None, meaning_of_signal(signal).into())),
            Reply::NoMemory => {
                Err(Error::Device("the host has no memory for a job's buffers".into()))
            }
        }
    }
}

fn send_job(pipe: &mut impl Write, arguments: &[Argument]) -> io::Result<()> {
    pipe.write_all(&(arguments.len() as u64).to_le_bytes())?;
    for argument in arguments {
        match argument {
            Argument::Scalar(value) => send_head(pipe, SCALAR, *value)?,
            Argument::Buffer { access, bytes } => {
                let kind = if access.writes { OUTPUT } else { INPUT };
                send_head(pipe, kind, bytes.len() as u64)?;
                pipe.write_all(bytes)?;
            }
        }
    }
    Ok(())
}

/// Sends an argument's kind, and its value or length, in one write.
fn send_head(pipe: &mut impl Write, kind: u64, number: u64) -> io::Result<()> {
    pipe.write_all([kind.to_le_bytes(), number.to_le_bytes()].as_flattened())
}

/// Waits for the end of a job. After a return, the outputs are in `arguments`.
fn receive_reply(pipe: &mut impl Read, arguments: &mut [Argument]) -> io::Result<Reply> {
    let mut head = [[0; size_of::<u64>()]; 3];
    pipe.read_exact(head.as_flattened_mut())?;
    let [outcome, value, offset] = head.map(u64::from_le_bytes);
    match outcome {
        RETURNED => {
            receive_outputs(pipe, arguments)?;
            Ok(Reply::Returned(value))
        }
        STRAYED => Ok(Reply::Strayed { index: value as usize, offset: offset as i64 }),
        SIGNALLED => Ok(Reply::Signalled(value)),
        _ => Ok(Reply::NoMemory),
    }
}

fn receive_outputs(pipe: &mut impl Read, arguments: &mut [Argument]) -> io::Result<()> {
    for argument in arguments {
        if let Argument::Buffer { access, bytes } = argument
            && access.writes
        {
            pipe.read_exact(bytes)?;
        }
    }
    Ok(())
}

/// Copies the outputs among `arguments` to the card's memory.
fn write_outputs(arguments: &[Argument], memory: &Memory) -> Result<(), Error> {
    for argument in arguments {
        if let Argument::Buffer { access, bytes } = argument
            && access.writes
        {
            memory.write(access.range.start as u64, bytes)?;
        }
    }
    Ok(())
}

fn meaning_of_signal(signal: u64) -> &'static str {
    match signal {
        SIGILL | SIGTRAP => "it reaches beyond the bounds of an array",
        SIGABRT => "it has overrun a local array, or one of its assertions has failed",
        SIGFPE => "it divides by zero",
        _ => "it touches memory far from its buffers, or its local arrays overflow the stack",
    }
}
