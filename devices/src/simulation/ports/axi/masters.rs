//! The memory behind all AXI masters of a core.

use pqcha_runtime::ChannelUse;

use super::address::Limits;
use super::reads::ReadPort;
use super::traffic::Traffic;
use super::writes::WritePort;
use crate::cores::manifest::Manifest;
use crate::cores::verilator::Built;
use crate::cores::wiring::Port;
use crate::simulation::buffers::Buffers;
use crate::simulation::conditions::{BusError, Direction};
use crate::simulation::fault::Fault;
use crate::simulation::model::Model;
use crate::simulation::ports::{Activity, StallSource, Time, Waiting};

pub(in crate::simulation) struct Masters {
    /// One port for each master that reads.
    readers: Vec<ReadPort>,
    /// One port for each master that writes.
    writers: Vec<WritePort>,
    read_traffic: Traffic,
    write_traffic: Traffic,
}

impl Masters {
    pub fn new(model: &mut Model, built: &Built, manifest: &Manifest) -> Self {
        let limits = Limits::of(manifest);
        let mut readers = Vec::new();
        let mut writers = Vec::new();
        for bus in &built.wiring.masters {
            if bus.signals.contains_key("arvalid") {
                readers.push(ReadPort::new(model, bus, limits));
            }
            if bus.signals.contains_key("awvalid") {
                writers.push(WritePort::new(model, bus, writers.len(), limits));
            }
        }
        Self {
            readers,
            writers,
            read_traffic: Traffic::default(),
            write_traffic: Traffic::default(),
        }
    }

    /// Finds the narrowest address port of any master of the core.
    pub fn narrowest_address(built: &Built) -> Option<&Port> {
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

    /// Drives the masters' inputs. Writes go first, so a read in the cycle of a write's response
    /// finds the new bytes.
    #[inline]
    pub fn drive(&mut self, model: &mut Model, now: u64, buffers: &mut Buffers) {
        for writer in &mut self.writers {
            writer.drive(model, now, buffers);
        }
        for reader in &mut self.readers {
            reader.drive(model, now, buffers);
        }
    }

    /// Samples the masters' outputs. `buffers` is `None` while no job is running.
    #[inline]
    pub fn sample(
        &mut self,
        model: &Model,
        time: Time,
        buffers: Option<&Buffers>,
    ) -> Result<Activity, Fault> {
        let mut activity = Activity::default();
        for reader in &mut self.readers {
            reader.sample(model, time, buffers, &mut activity, &mut self.read_traffic)?;
        }
        for writer in &mut self.writers {
            writer.sample(model, time, buffers, &mut activity, &mut self.write_traffic)?;
        }
        Ok(activity)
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

    /// Finds the first master that has an unfinished write.
    pub fn unfinished_write(&self) -> Option<Waiting<'_>> {
        self.writers.iter().find_map(WritePort::waiting)
    }

    /// Lists everything that is unfinished: first the reads, and then the writes.
    pub fn waiting(&self) -> Vec<Waiting<'_>> {
        let reads = self.readers.iter().filter_map(ReadPort::waiting);
        let writes = self.writers.iter().filter_map(WritePort::waiting);
        reads.chain(writes).collect()
    }
}
