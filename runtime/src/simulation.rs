//! What passes between the executor and a device that simulates hardware, and no other.

use std::fmt;

/// One buffer of a job, for a device that checks every access.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    /// Its argument.
    pub name: String,
    /// The register that holds its address, if that is known.
    pub register: Option<u32>,
    /// Its first byte in device memory.
    pub address: u64,
    /// How many bytes from there the PE may read.
    pub readable: usize,
    /// How many it may write.
    pub writable: usize,
    /// How many are the job's result.
    pub result: usize,
}

impl Extent {
    /// Memory that the PE may use as it likes.
    pub fn whole(name: String, address: u64, bytes: usize) -> Self {
        Self { name, register: None, address, readable: bytes, writable: bytes, result: 0 }
    }
}

/// The clock cycles of one job.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cycles {
    /// From the write that starts the PE to its interrupt.
    pub total: u64,
    /// Those in which the PE was ready for a transfer that the memory had not yet made, and no data
    /// moved. A PE may compute meanwhile, so it has lost at most these.
    pub waiting: u64,
    /// Those in which a read's data moved or was waited for.
    pub loading: u64,
    /// Those of the others in which a write's data moved, or it or its answer was waited for.
    pub storing: u64,
    /// Those in which each unit was busy, for a core that tells.
    #[doc(hidden)]
    pub busy: [u32; Cycles::UNITS],
    /// What its reads take of a path to memory that PEs share.
    #[doc(hidden)]
    pub reads: ChannelUse,
    /// The same for its writes.
    #[doc(hidden)]
    pub writes: ChannelUse,
}

/// What all masters of a PE have asked of one direction of the bus.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChannelUse {
    pub bursts: u64,
    /// The cycles in which a beat moved, or the PE kept the others waiting for its next one.
    pub cycles: u64,
}

impl Cycles {
    #[doc(hidden)]
    pub const UNITS: usize = 16;
}

/// What kind of rule a simulated PE has broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Breach {
    /// A transfer was withdrawn, changed, refused or made unasked.
    Handshake,
    /// A burst that AXI4 forbids, such as one across 4 KiB.
    Burst,
    /// An access outside the job's buffers.
    Access,
    /// The interrupt came too early, or did not go.
    Interrupt,
    /// The result depends on when the memory answers.
    Stalls,
    /// The result depends on what registers hold at power-up.
    PowerUp,
    /// The PE can never go on.
    Deadlock,
    /// It has used up its cycles.
    Deadline,
    /// The Verilog itself has stopped the simulation.
    Assertion,
    /// The memory has answered with an error, and the PE does not return what it promises then.
    BusError,
    /// A kernel's C, running on the host, has left its buffers or its arrays. It has no cycle.
    Crash,
}

impl Breach {
    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Handshake => "handshake",
            Self::Burst => "burst",
            Self::Access => "access",
            Self::Interrupt => "interrupt",
            Self::Stalls => "stalls",
            Self::PowerUp => "power-up",
            Self::Deadlock => "deadlock",
            Self::Deadline => "deadline",
            Self::Assertion => "assertion",
            Self::BusError => "bus-error",
            Self::Crash => "crash",
        }
    }
}

/// A fault that a simulation has caught. It has ended the job, and the instance starts afresh.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HardwareFault {
    /// The core's name.
    pub pe: String,
    /// The kind of fault.
    pub breach: Breach,
    /// The bus or pin, if one is to blame.
    pub port: Option<String>,
    /// Counted from the job's start; none before that.
    pub cycle: Option<u64>,
    /// What happened.
    pub message: String,
}

impl HardwareFault {
    /// A fault whose core and cycle are yet to be filled in.
    pub fn new(breach: Breach, port: Option<&str>, message: impl Into<String>) -> Self {
        let (port, message) = (port.map(str::to_owned), message.into());
        Self { pe: String::new(), breach, port, cycle: None, message }
    }
}

impl fmt::Display for HardwareFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let port = self.port.as_ref().map(|port| format!(", port {port}")).unwrap_or_default();
        let time = match self.cycle {
            Some(cycle) => format!(", cycle {cycle}"),
            None if self.breach == Breach::Crash => String::new(),
            None => ", before the start".into(),
        };
        write!(f, "`{}`{port}{time}: {}", self.pe, self.message)
    }
}
