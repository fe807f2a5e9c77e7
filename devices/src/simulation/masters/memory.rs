//! The memory behind all AXI masters of a core.

use crate::ports::fault_in_cycle;
use pqcha_runtime::{Breach, ChannelUse};

use super::address::Limits;
use super::reads::ReadPort;
use super::traffic::Time;
use super::traffic::Traffic;
use super::writes::WritePort;
use crate::cores::manifest::Manifest;
use crate::cores::verilator::Built;
use crate::cores::wiring;
use crate::ports::Direction;
use crate::ports::Fault;
use crate::ports::Pins;
use crate::ports::Port;
use crate::ports::{Activity, StallSource, Waiting};
use crate::simulation::buffers::Buffers;
use crate::simulation::conditions::BusError;

pub(in crate::simulation) struct Masters {
    /// One port for each master that reads.
    readers: Vec<ReadPort>,
    /// One port for each master that writes.
    writers: Vec<WritePort>,
    read_traffic: Traffic,
    write_traffic: Traffic,
    /// The memory's latency in cycles.
    latency: u64,
    /// The job's memory.
    pub buffers: Buffers,
    /// Whether the masters may use the memory. At any other time an access is a fault.
    pub is_job_running: bool,
}

impl Masters {
    pub fn new(pins: &mut Pins, built: &Built, manifest: &Manifest, latency: u32) -> Self {
        let limits = Limits::of(manifest);
        let mut readers = Vec::new();
        let mut writers = Vec::new();
        for bus in &built.wiring.masters {
            if bus.signals.contains_key("arvalid") {
                readers.push(ReadPort::new(pins, bus, limits));
            }
            if bus.signals.contains_key("awvalid") {
                writers.push(WritePort::new(pins, bus, writers.len(), limits));
            }
        }
        Self {
            readers,
            writers,
            read_traffic: Traffic::default(),
            write_traffic: Traffic::default(),
            latency: latency.into(),
            buffers: Buffers::default(),
            is_job_running: false,
        }
    }

    /// Finds the narrowest address port of any master of the core.
    pub fn narrowest_address(built: &Built) -> Option<&wiring::Port> {
        let mut addresses = Vec::new();
        for bus in &built.wiring.masters {
            for signal in ["araddr", "awaddr"] {
                if let Some(&port) = bus.signals.get(signal) {
                    addresses.push(&built.ports[port]);
                }
            }
        }
        addresses.into_iter().min_by_key(|port| port.bits)
    }

    /// Gives every channel its stalls for a new job, and begins to count the job's traffic.
    pub fn begin_job(&mut self, stalls: &mut StallSource, bus_error: Option<BusError>) {
        for reader in &mut self.readers {
            reader.begin_job(stalls);
        }
        for writer in &mut self.writers {
            writer.begin_job(stalls);
        }
        self.read_traffic = Traffic::new(Direction::Read, bus_error);
        self.write_traffic = Traffic::new(Direction::Write, bus_error);
    }

    /// Returns what the job has asked of the bus in `direction` so far.
    pub fn channel_use(&self, direction: Direction) -> ChannelUse {
        match direction {
            Direction::Read => self.read_traffic.used,
            Direction::Write => self.write_traffic.used,
        }
    }

    /// Returns the name of the master with `index` among those that write.
    pub fn writer_name(&self, index: usize) -> &str {
        &self.writers[index].name
    }

    /// Fails if a master has an unfinished write in `cycle`, which is the last of its job.
    pub fn check_writes_are_answered(&self, cycle: u64) -> Result<(), Fault> {
        let Some(Waiting { port, state }) = self.writers.iter().find_map(WritePort::waiting) else {
            return Ok(());
        };
        let message = format!("the job ends before its last write is answered: {state}");
        Err(fault_in_cycle(Breach::Interrupt, Some(port), cycle, message))
    }

    /// Lists everything that is unfinished: first the reads, and then the writes.
    pub fn waiting(&self) -> Vec<Waiting<'_>> {
        let reads = self.readers.iter().filter_map(ReadPort::waiting);
        let writes = self.writers.iter().filter_map(WritePort::waiting);
        reads.chain(writes).collect()
    }
}

impl Port for Masters {
    /// Writes go first, so a read in the cycle of a write's response finds the new bytes.
    #[inline]
    fn drive(&mut self, pins: &mut Pins, now: u64) {
        for writer in &mut self.writers {
            writer.drive(pins, now, &mut self.buffers);
        }
        for reader in &mut self.readers {
            reader.drive(pins, now, &self.buffers);
        }
    }

    #[inline]
    fn sample(&mut self, pins: &Pins, now: u64, activity: &mut Activity) -> Result<(), Fault> {
        let time = Time { now, answer_due: now + self.latency };
        let buffers = self.is_job_running.then_some(&self.buffers);
        for reader in &mut self.readers {
            reader.sample(pins, time, buffers, activity, &mut self.read_traffic)?;
        }
        for writer in &mut self.writers {
            writer.sample(pins, time, buffers, activity, &mut self.write_traffic)?;
        }
        Ok(())
    }
}
