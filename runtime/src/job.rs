//! The buffers of one call, from allocation to release. Each is allocated and moved on its own.

use std::ops::Deref;
use std::time::Instant;

use crate::call::Value;
use crate::guard::{self, Rules};
use crate::spec::{Argument, ByteOrder, Function, Kind, Meaning, PeSpec, Size};
use crate::{
    Bytes, Call, Completed, Cost, Device, Error, Extent, Instance, Refusal, RegisterWrite,
};

/// One buffer that the job allocates.
struct Slot<'a> {
    argument: &'a Argument,
    /// The argument's place among the register writes.
    index: usize,
    /// The content of an input, in the PE's byte order; `None` for an output.
    data: Option<Input<'a>>,
    /// As the call sees it.
    length: usize,
    order: ByteOrder,
    /// In device memory.
    size: usize,
    room: usize,
    secret: bool,
    address: Option<u64>,
    /// An output on its way back; with guard bytes, the whole allocation in both directions.
    host: Bytes,
}

enum Input<'a> {
    AsGiven(&'a [u8]),
    Swapped(Bytes),
}

impl<'a> Input<'a> {
    fn new(data: &'a [u8], order: ByteOrder) -> Self {
        if order == ByteOrder::Little {
            return Self::AsGiven(data);
        }
        let mut swapped = Bytes::concat(&[data, &vec![0; order.padded(data.len()) - data.len()]]);
        order.swap(&mut swapped);
        Self::Swapped(swapped)
    }
}

impl Deref for Input<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::AsGiven(data) => data,
            Self::Swapped(data) => data,
        }
    }
}

/// Dropping a job clears and frees what it still holds, unless it was [set aside](Self::set_aside).
pub(crate) struct Job<'a> {
    device: &'a dyn Device,
    pe: &'a PeSpec,
    function: &'a Function,
    /// Guard bytes on each side of a buffer; 0 without them.
    margin: usize,
    slots: Vec<Slot<'a>>,
    registers: Vec<RegisterWrite>,
    /// Each buffer's place among the register writes, its size and its room.
    buffers: Vec<(usize, usize, usize)>,
    pub cost: Cost,
}

impl<'a> Job<'a> {
    /// Holds `call` against `function`. Nothing reaches the device yet.
    pub fn plan(
        device: &'a dyn Device,
        (pe, function): (&'a PeSpec, &'a Function),
        call: &Call<'a>,
        guarded: bool,
    ) -> Result<Self, Error> {
        let invalid = |name: &str, why: &str| {
            Error::InvalidCall(format!("`{name}` in a call of `{}` {why}", pe.name))
        };
        if let Some((name, _)) = call.values.iter().find(|(n, _)| function.argument(n).is_none()) {
            return Err(invalid(name, "is not one of its arguments"));
        }
        let scalar = |name: &str| match (&function.argument(name)?.kind, call.get(name)) {
            (Kind::Scalar, Some(Value::Scalar(value))) | (&Kind::Constant(value), None) => {
                Some(value)
            }
            (Kind::Count, None) => Some(1),
            _ => None,
        };

        let margin = if guarded { guard::WIDTH } else { 0 };
        let (slots, registers, buffers, cost) = Default::default();
        let mut job = Self { device, pe, function, margin, slots, registers, buffers, cost };
        for (index, argument) in function.arguments.iter().enumerate() {
            let name = argument.name.as_str();
            let wrong = || invalid(name, "is missing, or of the wrong kind");
            let is_input = matches!(argument.kind, Kind::Input(_) | Kind::InOut(_));
            let value = match (argument.kind.buffer(), call.get(name)) {
                (None, _) => scalar(name).ok_or_else(wrong)?,
                (Some(buffer), Some(Value::OnCard(address))) => {
                    let bytes =
                        |size: &Size| size.resolve(scalar).map_or(0, |it| buffer.order.padded(it));
                    job.buffers.push((
                        index,
                        bytes(&buffer.size),
                        buffer.room.as_ref().map_or(0, bytes),
                    ));
                    address
                }
                (Some(buffer), given) => {
                    let data = match given {
                        Some(Value::Host(data)) if is_input => Some(data),
                        None if !is_input => None,
                        _ => return Err(wrong()),
                    };
                    let no_size = || invalid(name, "has a size that is missing or too large");
                    let resolve = |size: &Size| size.resolve(scalar).ok_or_else(no_size);
                    let size = resolve(&buffer.size)?;
                    let room = buffer.room.as_ref().map_or(Ok(0), resolve)?;
                    if let Some(actual) = data.map(<[u8]>::len).filter(|&actual| actual != size) {
                        let (of, argument) = (pe.name.clone(), name.to_owned());
                        return Err(Error::Length { of, argument, expected: size, actual });
                    }
                    let (secret, address, host) = (buffer.secret, None, Bytes::default());
                    let (order, length) = (buffer.order, size);
                    let (data, size) =
                        (data.map(|data| Input::new(data, order)), order.padded(size));
                    job.buffers.push((index, size, room));
                    job.slots.push(Slot {
                        argument,
                        index,
                        data,
                        length,
                        order,
                        size,
                        room,
                        secret,
                        address,
                        host,
                    });
                    0
                }
            };
            job.registers.push(RegisterWrite::new(argument.register, value));
        }
        Ok(job)
    }

    /// The start phase: allocate, copy in, write the arguments, start.
    pub fn start(&mut self, instance: &mut dyn Instance) -> Result<(), Error> {
        let began = Instant::now();
        let bus = &mut self.cost.bus;
        for slot in &mut self.slots {
            // The card answers first, so a size that it cannot hold never reaches the host's allocator.
            let address = self.device.allocate(slot.extent(self.margin))?;
            slot.address = Some(address);
            bus.allocations += 1;
            self.registers[slot.index].value = address + self.margin as u64;

            let outgoing = if self.margin > 0 {
                slot.host = guard::image(
                    slot.data.as_deref().unwrap_or_default(),
                    slot.size.max(slot.room),
                );
                &slot.host
            } else {
                slot.data.as_deref().unwrap_or_default()
            };
            if !outgoing.is_empty() {
                self.device.copy_in(address, outgoing)?;
                bus.dma_transfers += 1;
                bus.bytes += outgoing.len() as u64;
            }
        }
        instance.declare(&|| self.extents());
        instance.start(&self.registers)?;
        self.cost.bus.register_writes += self.registers.len() as u64 + 1;
        self.cost.start = began.elapsed();
        Ok(())
    }

    fn extents(&self) -> Vec<Extent> {
        let extent = |&(index, size, room): &(usize, usize, usize)| {
            let Argument { name, register, kind } = &self.function.arguments[index];
            let result = if matches!(kind, Kind::Input(_)) { 0 } else { size };
            Extent {
                name: name.clone(),
                register: Some(*register),
                address: self.registers[index].value,
                readable: size.max(room),
                writable: result.max(room),
                result,
            }
        };
        self.buffers.iter().map(extent).collect()
    }

    /// The release phase: read the return value, copy out, free.
    pub fn release(mut self, instance: &mut dyn Instance) -> Result<Completed, Error> {
        let began = Instant::now();
        let value = instance.return_value()?;
        self.cost.cycles = instance.cycles();
        // A kernel returns a C `int`, and the rest of the register is undefined.
        let refusal = self.meaning(value as i32)?;
        for slot in &mut self.slots {
            if self.margin == 0 && slot.is_written() && refusal.is_none() {
                slot.host = Bytes::zeroed(slot.size);
            }
            if let Some(address) = slot.address.filter(|_| !slot.host.is_empty()) {
                self.device.copy_out(address, &mut slot.host)?;
                self.cost.bus.dma_transfers += 1;
                self.cost.bus.bytes += slot.host.len() as u64;
            }
        }
        self.give_back()?;
        self.cost.release = began.elapsed().saturating_sub(self.cost.clearing);

        let lengths = self.lengths();
        if self.margin > 0 {
            self.strip_guards(refusal.is_none(), &lengths)?;
        }
        let outputs = if refusal.is_none() { self.outputs(&lengths)? } else { Vec::new() };
        Ok(Completed { refusal, outputs, value, cost: self.cost })
    }

    /// Leaves the buffers allocated for good: a PE that still runs may write to them at any time.
    pub fn set_aside(mut self) {
        self.slots.clear();
    }

    fn meaning(&self, value: i32) -> Result<Option<Refusal>, Error> {
        let pe = || self.pe.name.clone();
        match self.function.returns.iter().find(|(known, _)| *known == value) {
            Some((_, Meaning::Done)) => Ok(None),
            Some((_, Meaning::Refused(refusal))) => Ok(Some(*refusal)),
            Some((_, Meaning::Failed(why))) => {
                Err(Error::Failed { pe: pe(), value, meaning: why.clone() })
            }
            None if self.function.returns.is_empty() => Ok(None),
            None => Err(Error::UnknownReturn { pe: pe(), value }),
        }
    }

    /// Clears secrets and frees every buffer, also after the first error.
    fn give_back(&mut self) -> Result<(), Error> {
        let mut result = Ok(());
        for slot in &mut self.slots {
            let Some(address) = slot.address.take() else { continue };
            if slot.secret {
                let began = Instant::now();
                result =
                    result.and(self.device.copy_in(address, &vec![0; slot.extent(self.margin)]));
                self.cost.bus.clearing_transfers += 1;
                self.cost.clearing += began.elapsed();
            }
            result = result.and(self.device.free(address));
        }
        result
    }

    /// What the PE reported as the lengths of outputs, by their names.
    fn lengths(&self) -> Vec<(&'a str, u64)> {
        let reported = |slot: &Slot<'a>| match &slot.argument.kind {
            Kind::LengthOf(name) => Some((
                name.as_str(),
                u64::from_le_bytes(*slot.host.get(self.margin..)?.first_chunk()?),
            )),
            _ => None,
        };
        self.slots.iter().filter_map(reported).collect()
    }

    /// Inspects every image, and leaves the bytes between its guards.
    fn strip_guards(&mut self, done: bool, lengths: &[(&str, u64)]) -> Result<(), Error> {
        for slot in &mut self.slots {
            let reported = lengths.iter().find(|(name, _)| *name == slot.argument.name);
            let filled =
                reported.map_or(slot.size, |&(_, length)| length.min(slot.size as u64) as usize);
            let rules = match slot.data.as_deref() {
                Some(data) if slot.is_written() => {
                    Rules { data, may_write: slot.size.max(slot.room), must_write: 0 }
                }
                Some(data) => Rules { data, may_write: slot.room, must_write: 0 },
                None if done => Rules { data: &[], may_write: slot.size, must_write: filled },
                None => Rules { data: &[], may_write: slot.size.max(slot.room), must_write: 0 },
            };
            if let Some((what, offset)) = guard::inspect(&slot.host, &rules) {
                let (pe, argument) = (self.pe.name.clone(), slot.argument.name.clone());
                return Err(Error::Misbehaved { pe, what, argument, offset });
            }
            slot.host = slot.host[self.margin..self.margin + slot.size].into();
        }
        Ok(())
    }

    fn outputs(&mut self, lengths: &[(&str, u64)]) -> Result<Vec<(String, Bytes)>, Error> {
        let slots = self
            .slots
            .iter_mut()
            .filter(|slot| matches!(slot.argument.kind, Kind::Output(_) | Kind::InOut(_)));
        let mut outputs: Vec<_> = slots
            .map(|slot| {
                slot.order.swap(&mut slot.host);
                slot.host.truncate(slot.length);
                (slot.argument.name.clone(), std::mem::take(&mut slot.host))
            })
            .collect();
        for &(name, length) in lengths {
            let Some((_, output)) = outputs.iter_mut().find(|(n, _)| n == name) else { continue };
            let capacity = output.len();
            if length > capacity as u64 {
                let (pe, argument) = (self.pe.name.clone(), name.to_owned());
                return Err(Error::LengthBeyondBuffer { pe, argument, length, capacity });
            }
            output.truncate(length as usize);
        }
        Ok(outputs)
    }
}

impl Slot<'_> {
    fn is_written(&self) -> bool {
        !matches!(self.argument.kind, Kind::Input(_))
    }

    /// Bytes to allocate. An empty buffer still needs an address, and libtapasco refuses length 0.
    fn extent(&self, margin: usize) -> usize {
        (self.size.max(self.room) + 2 * margin).max(1)
    }
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        // Buffers are left only after an error, and that error is the one to report.
        let _ = self.give_back();
    }
}
