//! Signs and verifies a long message with no more than two copies of it in memory.
//!
//! The PE of a NIST call reads the message and writes it again, so device memory holds it twice. The
//! host therefore drops its own copy before the PE starts, and does not keep the one that comes back.

use std::hash::{DefaultHasher, Hasher};
use std::slice;

use super::request::{accepted_reply, perform_and_detach};
use crate::executor::call::Value;
use crate::spec::{Buffer, ByteOrder, Function, Kind, LENGTH_BYTES, PeSpec};
use crate::{Bytes, Call, Device, Error, Executor, Op, Reply, Request, Scheme};

/// A message is long from this size on. A shorter one moves with the other buffers of its call, which
/// saves transfers.
const LONG_MESSAGE_BYTES: usize = 1 << 20;

/// The message that a verification gives back is fetched in pieces of this size.
const PIECE_BYTES: usize = 1 << 20;

impl Executor {
    /// Implements [`Backend::perform_detached`](crate::Backend::perform_detached). The buffers of a long message stay on the card.
    pub(crate) fn run_detached(
        &self,
        scheme: Scheme,
        mut request: Request,
    ) -> Result<Reply, Error> {
        let op = request.op();
        let (pe, function, call) = self.prepare(scheme, op, &request)?;
        let arguments = match MessageArguments::of(function, op, &call) {
            Some(arguments) if !self.has_guard_bytes() => arguments,
            _ => return perform_and_detach(self, scheme, &request),
        };
        let scalars = scalars(function, &call);
        self.check_ready(pe)?;

        let device = self.device();
        let mut memory = Allocations { device, addresses: Vec::new() };
        let input_address = memory.allocate(arguments.input.reach)?;
        let output_address = memory.allocate(arguments.output.reach)?;
        let length_address = memory.allocate(LENGTH_BYTES)?;

        // Send the message, and drop the host's copy.
        let input = take_message(&mut request);
        let signature_bytes = scheme.output_bytes();
        let sent_checksum = match op {
            Op::Verify => Some(checksum(&input[signature_bytes..])),
            _ => None,
        };
        device.copy_in(input_address, &input)?;
        drop(input);

        // The request has lost its message, so its lengths are replaced by those from before.
        let (_, _, mut call) = self.prepare(scheme, op, &request)?;
        for (name, value) in scalars {
            call = call.scalar(name, value);
        }
        let call = call
            .on_card(arguments.input.name, input_address)
            .on_card(arguments.output.name, output_address)
            .on_card(arguments.length_name, length_address);

        let hung_before = self.hung_instances(pe);
        let result = self.run(pe, function, slice::from_ref(&call)).remove(0);
        if self.hung_instances(pe) > hung_before {
            memory.set_aside();
        }
        if let Some(refusal) = result?.refusal {
            return Ok(Reply::Refused(refusal));
        }

        let length = reported_length(device, pe, &arguments.output, length_address)?;
        if let Some(sent_checksum) = sent_checksum {
            let returned_checksum = checksum_on_card(device, output_address, length)?;
            return accepted_reply(scheme, returned_checksum == sent_checksum);
        }
        let mut signature = Bytes::zeroed(signature_bytes.min(length));
        if !signature.is_empty() {
            device.copy_out(output_address, &mut signature)?;
        }
        Ok(Reply::Signed { sm: signature })
    }
}

/// The arguments through which a message goes into a PE and comes out again.
struct MessageArguments<'a> {
    input: MessageBuffer<'a>,
    output: MessageBuffer<'a>,
    /// The name of the argument in which the PE reports the length of the output.
    length_name: &'a str,
}

impl<'a> MessageArguments<'a> {
    /// Finds the arguments. Returns `None` unless `call` has a long message, and `function` takes and
    /// gives that message unconverted.
    fn of(function: &'a Function, op: Op, call: &Call<'_>) -> Option<Self> {
        let (input_name, output_name) = match op {
            Op::Sign => ("m", "sm"),
            Op::Verify => ("sm", "m"),
            _ => return None,
        };
        let Value::Host(message) = call.get(input_name)? else {
            return None;
        };
        if message.len() < LONG_MESSAGE_BYTES {
            return None;
        }

        let Kind::Input(input) = &function.argument(input_name)?.kind else {
            return None;
        };
        let input = MessageBuffer::of(input_name, input, call)?;
        if input.size != message.len() {
            return None;
        }

        let Kind::Output(output) = &function.argument(output_name)?.kind else {
            return None;
        };
        let output = MessageBuffer::of(output_name, output, call)?;
        let length =
            function.arguments.iter().find(|argument| argument.kind.is_length_of(output_name))?;
        Some(Self { input, output, length_name: &length.name })
    }
}

/// A buffer that holds the message, with its sizes in one call.
struct MessageBuffer<'a> {
    name: &'a str,
    size: usize,
    /// How many bytes the PE may touch, scratch room included.
    reach: usize,
}

impl<'a> MessageBuffer<'a> {
    /// Works out the sizes of `buffer`. Returns `None` if the executor has to swap, pad or clear it.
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

    /// Leaves the memory allocated for good, because a PE that still runs may write to it at any time.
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

/// Returns the name and value of each scalar that `call` gives.
fn scalars<'a>(function: &'a Function, call: &Call<'_>) -> Vec<(&'a str, u64)> {
    let mut scalars = Vec::new();
    for argument in &function.arguments {
        if let Some(value) = scalar(call, &argument.name) {
            scalars.push((argument.name.as_str(), value));
        }
    }
    scalars
}

fn scalar(call: &Call<'_>, name: &str) -> Option<u64> {
    match call.get(name)? {
        Value::Scalar(value) => Some(value),
        Value::Host(_) | Value::OnCard(_) => None,
    }
}

/// Takes the input that holds the message out of `request`, and leaves it empty.
fn take_message(request: &mut Request) -> Bytes {
    match request {
        Request::Sign { message, .. } => std::mem::take(message),
        Request::Verify { sm, .. } => std::mem::take(sm),
        _ => Bytes::default(),
    }
}

/// Reads from `address` how many bytes of `output` the PE says that it has filled.
fn reported_length(
    device: &dyn Device,
    pe: &PeSpec,
    output: &MessageBuffer<'_>,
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

/// Returns a checksum of `message`, which shows whether the PE has copied the message wrongly. The
/// checksum is not cryptographic: the validity of a signature does not rest on it.
fn checksum(message: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for piece in message.chunks(PIECE_BYTES) {
        hasher.write(piece);
    }
    hasher.finish()
}

/// Returns the [`checksum`] of `length` bytes of device memory.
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
