//! The faults that a simulated device catches in a PE.

use std::fmt;

/// The kind of rule that a simulated PE has broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Breach {
    /// A transfer was withdrawn, changed, refused or made unasked.
    Handshake,
    /// The PE made a burst that AXI4 forbids, such as one across a 4 KiB boundary.
    Burst,
    /// The PE accessed memory outside the job's buffers.
    Access,
    /// The interrupt came too early or could not be cleared, or the PE used the bus outside a job.
    Interrupt,
    /// The result depends on when the memory answers.
    Stalls,
    /// The result depends on what registers hold at power-up.
    PowerUp,
    /// The PE fails if its buffers lie at other addresses.
    Addresses,
    /// The PE can never go on.
    Deadlock,
    /// The PE has used up the cycles that a job may take.
    Deadline,
    /// The Verilog itself has stopped the simulation.
    Assertion,
    /// The memory has answered with an error, and the PE does not return the value that it promises
    /// for that case.
    BusError,
    /// The PE fails a batch of calls, each of which it does alone. Such a fault has no cycle.
    Batch,
    /// A kernel's C, running on the host, has accessed memory outside its buffers or arrays. Such a
    /// fault has no cycle.
    Crash,
    /// A step of the core's manifest cannot be done for this call.
    Steps,
}

impl Breach {
    /// Returns the name that this kind has in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Handshake => "handshake",
            Self::Burst => "burst",
            Self::Access => "access",
            Self::Interrupt => "interrupt",
            Self::Stalls => "stalls",
            Self::PowerUp => "power-up",
            Self::Addresses => "addresses",
            Self::Deadlock => "deadlock",
            Self::Deadline => "deadline",
            Self::Assertion => "assertion",
            Self::BusError => "bus-error",
            Self::Batch => "batch",
            Self::Crash => "crash",
            Self::Steps => "steps",
        }
    }
}

/// A fault that a simulation has caught. The fault has ended the job, and the instance starts afresh.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HardwareFault {
    /// The core's name.
    pub pe: String,
    /// The kind of fault.
    pub breach: Breach,
    /// The bus or pin, if one is to blame.
    pub port: Option<String>,
    /// The cycle of the fault, counted from the job's start. It is `None` for a fault before the start.
    pub cycle: Option<u64>,
    /// What happened, in words.
    pub message: String,
}

impl HardwareFault {
    /// Makes a fault. The caller fills in its [`pe`](Self::pe) and its [`cycle`](Self::cycle) afterwards.
    pub fn new(breach: Breach, port: Option<&str>, message: impl Into<String>) -> Self {
        Self {
            pe: String::new(),
            breach,
            port: port.map(str::to_owned),
            cycle: None,
            message: message.into(),
        }
    }
}

impl fmt::Display for HardwareFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.pe)?;
        if let Some(port) = &self.port {
            write!(f, ", port {port}")?;
        }
        match self.cycle {
            Some(cycle) => write!(f, ", cycle {cycle}")?,
            None if matches!(self.breach, Breach::Batch | Breach::Crash) => {}
            None => write!(f, ", before the start")?,
        }
        write!(f, ": {}", self.message)
    }
}
