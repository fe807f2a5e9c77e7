//! Signs and verifies a long message with no more than two copies of it in memory.
//!
//! The PE of a NIST call reads the message and writes it again, so device memory holds it twice. The
//! host therefore drops its own copy before the PE starts, and does not keep the one that comes back.

use std::hash::{DefaultHasher, Hasher};
use std::slice;

use crate::call::Value;
use crate::spec::{Buffer, ByteOrder, Function, Kind, PeSpec};
use crate::{Backend, Bytes, Call, Device, Error, Executor, Op, Reply, Request, Scheme};

/// A shorter message travels with the other buffers of its call, which saves transfers.
const LONG_MESSAGE: usize = 1 << 20;

/// The message that a verification gives back is fetched in pieces of this size.
const PIECE_BYTES: usize = 1 << 20;

/// The size of the number in which a PE reports the length of an output.
const LENGTH_BYTES: usize = 8;

/// Answers `request` in the usual way, and then takes the message out of the reply.
pub(crate) fn perform_and_detach<B: Backend + ?Sized>(
    backend: &B,
    scheme: Scheme,
    request: &Request,
) -> Result<Reply, Error> {
    let signature_bytes = scheme.output_bytes();
    match (backend.perform(scheme, request)?, request) {
        (Reply::Signed { sm }, _) => {
            Ok(Reply::Signed { sm: sm[..signature_bytes.min(sm.len())].into() })
        }
        (Reply::Opened { m }, Request::Verify { sm, .. }) => {
            opened(scheme, sm.get(signature_bytes..) == Some(&m))
        }
        (reply, _) => Ok(reply),
    }
}

/// The reply to a signature that was accepted.
fn opened(scheme: Scheme, is_same_message: bool) -> Result<Reply, Error> {
    if is_same_message {
        Ok(Reply::Opened { m: Bytes::default() })
    } else {
        let cause = format!("{scheme} verify: the PE accepts, but gives another message back");
        Err(Error::Device(cause))
    }
}

impl Executor {
    /// [`Backend::perform_detached`], with the buffers of a long message kept on the card.
    pub(crate) fn run_detached(
        &self,
        scheme: Scheme,
        mut request: Request,
    ) -> Result<Reply, Error> {
        let op = request.op();
        let (pe, function, call) = self.prepare(scheme, op, &request)?;
        let Some(ports) = Ports::of(function, op, &call).filter(|_| !self.has_guard_bytes()) else {
            return perform_and_detach(self, scheme, &request);
        };
        let scalars: Vec<_> = function
            .arguments
            .iter()
            .filter_map(|argument| Some((argument.name.as_str(), scalar(&call, &argument.name)?)))
            .collect();
        self.check_ready(pe)?;

        let mut memory = Allocations { device: self.device(), addresses: Vec::new() };
        let input_address = memory.allocate(ports.input.reach)?;
        let output_address = memory.allocate(ports.output.reach)?;
        let length_address = memory.allocate(LENGTH_BYTES)?;

        let input = take_message(&mut request);
        let signature_bytes = scheme.output_bytes();
        let sent = (op == Op::Verify).then(|| checksum(&input[signature_bytes..]));
        self.device().copy_in(input_address, &input)?;
        drop(input);

        // The request has lost its message, so the scalars are those from before.
        let (_, _, mut call) = self.prepare(scheme, op, &request)?;
        for (name, value) in scalars {
            call = call.scalar(name, value);
        }
        let call = call
            .on_card(ports.input.name, input_address)
            .on_card(ports.output.name, output_address)
            .on_card(ports.length, length_address);
        let hung_before = self.hung_instances(pe);
        let result = self.run(pe, function, slice::from_ref(&call)).remove(0);
        if self.hung_instances(pe) > hung_before {
            memory.set_aside();
        }
        if let Some(refusal) = result?.refusal {
            return Ok(Reply::Refused(refusal));
        }

        let length = reported_length(self.device(), pe, &ports.output, length_address)?;
        match sent {
            Some(sent) => {
                opened(scheme, checksum_on_card(self.device(), output_address, length)? == sent)
            }
            None => {
                let mut signature = Bytes::zeroed(signature_bytes.min(length));
                if !signature.is_empty() {
                    self.device().copy_out(output_address, &mut signature)?;
                }
                Ok(Reply::Signed { sm: signature })
            }
        }
    }
}

/// The arguments through which a message goes into a PE and comes out again.
struct Ports<'a> {
    input: Port<'a>,
    output: Port<'a>,
    /// The argument in which the PE reports the length of the output.
    length: &'a str,
}

impl<'a> Ports<'a> {
    /// `None` unless `call` has a long message, which `function` takes and gives as it is.
    fn of(function: &'a Function, op: Op, call: &Call<'_>) -> Option<Self> {
        let (input_name, output_name) = match op {
            Op::Sign => ("m", "sm"),
            Op::Verify => ("sm", "m"),
            _ => return None,
        };
        let (Some(Value::Host(data)), Kind::Input(input), Kind::Output(output)) = (
            call.get(input_name),
            &function.argument(input_name)?.kind,
            &function.argument(output_name)?.kind,
        ) else {
            return None;
        };
        if data.len() < LONG_MESSAGE {
            return None;
        }
        let length = function.arguments.iter().find(
            |argument| matches!(&argument.kind, Kind::LengthOf(name) if name == output_name),
        )?;
        Some(Self {
            input: Port::of(input_name, input, call).filter(|port| port.size == data.len())?,
            output: Port::of(output_name, output, call)?,
            length: &length.name,
        })
    }
}

/// One buffer, with its sizes in one call.
struct Port<'a> {
    name: &'a str,
    size: usize,
    /// The bytes that the PE may touch.
    reach: usize,
}

impl<'a> Port<'a> {
    /// `None` for a buffer that the executor has to swap, pad or clear.
    fn of(name: &'a str, buffer: &Buffer, call: &Call<'_>) -> Option<Self> {
        if buffer.order != ByteOrder::Little || buffer.whole_words || buffer.secret {
            return None;
        }
        let size = buffer.size.resolve(|name| scalar(call, name))?;
        let room = match &buffer.room {
            Some(room) => room.resolve(|name| scalar(call, name))?,
            None => 0,
        };
        Some(Self { name, size, reach: size.max(room) })
    }
}

/// Device memory that is freed when this is dropped.
struct Allocations<'a> {
    device: &'a dyn Device,
    addresses: Vec<u64>,
}

impl Allocations<'_> {
    fn allocate(&mut self, bytes: usize) -> Result<u64, Error> {
        let address = self.device.allocate(bytes)?;
        self.addresses.push(address);
        Ok(address)
    }

    /// Leaves the memory allocated for good: a PE that still runs may write to it at any time.
    fn set_aside(&mut self) {
        self.addresses.clear();
    }
}

impl Drop for Allocations<'_> {
    fn drop(&mut self) {
        for &address in &self.addresses {
            // The call has its result or its own error by now, and that is the one to report.
            let _ = self.device.free(address);
        }
    }
}

fn scalar(call: &Call<'_>, name: &str) -> Option<u64> {
    match call.get(name)? {
        Value::Scalar(value) => Some(value),
        Value::Host(_) | Value::OnCard(_) => None,
    }
}

/// Takes out the input that holds the message.
fn take_message(request: &mut Request) -> Bytes {
    match request {
        Request::Sign { message, .. } => std::mem::take(message),
        Request::Verify { sm, .. } => std::mem::take(sm),
        _ => Bytes::default(),
    }
}

/// How much of `output` the PE says that it has filled.
fn reported_length(
    device: &dyn Device,
    pe: &PeSpec,
    output: &Port<'_>,
    address: u64,
) -> Result<usize, Error> {
    let mut bytes = [0; LENGTH_BYTES];
    device.copy_out(address, &mut bytes)?;
    let length = u64::from_le_bytes(bytes);
    if length > output.size as u64 {
        return Err(Error::LengthBeyondBuffer {
            pe: pe.name.clone(),
            argument: output.name.to_owned(),
            length,
            capacity: output.size,
        });
    }
    Ok(length as usize)
}

/// It shows a PE that copies wrongly. The validity of a signature does not rest on it.
fn checksum(message: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for piece in message.chunks(PIECE_BYTES) {
        hasher.write(piece);
    }
    hasher.finish()
}

/// The [`checksum`] of `length` bytes of device memory.
fn checksum_on_card(device: &dyn Device, address: u64, length: usize) -> Result<u64, Error> {
    let mut hasher = DefaultHasher::new();
    let mut buffer = Bytes::zeroed(PIECE_BYTES);
    for offset in (0..length).step_by(PIECE_BYTES) {
        let piece = &mut buffer[..PIECE_BYTES.min(length - offset)];
        device.copy_out(address + offset as u64, piece)?;
        hasher.write(piece);
    }
    Ok(hasher.finish())
}
