//! What the single calls share: their files, their randomness, and the call itself.

use std::path::Path;

use pqcha_kat::Operand;
use pqcha_runtime::{Bytes, Cancel, Error, Op, Reply, Request, Scheme};
use pqcha_system::{Output, OutputKind, Protection, check_distinct, is_stdout};

use crate::device::DeviceArgs;
use crate::exit::{Exit, Stop};
use crate::signals::cancel_on_interrupt;
use crate::terminal;

#[derive(clap::Args)]
pub struct CallArgs {
    /// kyber512|768|1024, dilithium2|3|5, ml-kem-512|768|1024 or ml-dsa-44|65|87
    pub scheme: Scheme,

    #[command(flatten)]
    device: DeviceArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Raw,
    Hex,
}

#[derive(clap::Args)]
pub struct FormatArgs {
    /// How outputs are written [default: raw in a file, hex on standard output]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

/// One call under way.
pub struct Call<'a> {
    pub scheme: Scheme,
    device: &'a DeviceArgs,
    cancel: Cancel,
    /// Its inputs grow with each file that is read.
    protection: Protection,
}

impl CallArgs {
    /// `family` is the one that has the operation, unless both do.
    pub fn begin(&self, op: Op) -> Result<Call<'_>, Stop> {
        if !self.scheme.has(op) {
            let ops = self.scheme.ops();
            return Err(Stop::usage(format!(
                "{} has only {}, {} and {}",
                self.scheme, ops[0], ops[1], ops[2]
            )));
        }
        Ok(Call {
            scheme: self.scheme,
            device: &self.device,
            cancel: cancel_on_interrupt(),
            protection: self.device.protection([]),
        })
    }
}

impl Call<'_> {
    /// A value of `bytes` bytes, which is a `what`.
    pub fn read(&mut self, path: &Path, bytes: usize, what: &str) -> Result<Bytes, Stop> {
        let what = format!("the {what} of {}", self.scheme);
        self.input(path, |operand| operand.sized(bytes, &what))
    }

    /// From the file `given`, or else from the operating system.
    pub fn randomness(&mut self, given: Option<&Path>, bytes: usize) -> Result<Bytes, Stop> {
        if let Some(path) = given {
            return self.read(path, bytes, "randomness");
        }
        let mut random = Bytes::zeroed(bytes);
        getrandom::fill(&mut random).map_err(|error| {
            Stop(Exit::DeviceFailed, format!("the system gives no randomness: {error}"))
        })?;
        Ok(random)
    }

    /// Reads the file at `path` with `read`, and keeps the outputs from replacing it.
    pub fn input<T>(
        &mut self,
        path: &Path,
        read: impl FnOnce(Operand<'_>) -> Result<T, pqcha_system::FileError>,
    ) -> Result<T, Stop> {
        if path == Path::new("-") && self.protection.inputs.iter().any(|input| input == path) {
            return Err(Stop::usage(
                "standard input can give only one of the inputs; name a file for the other",
            ));
        }
        self.protection.inputs.push(path.into());
        let value = read(Operand::new(path, &self.cancel));
        if self.cancel.is_cancelled() { Err(Error::Cancelled.into()) } else { Ok(value?) }
    }

    /// The reply, and a title with the scheme, the operation and the device. The reply holds no
    /// message: see [`Backend::perform_detached`](pqcha_runtime::Backend).
    ///
    /// The device is open only meanwhile, so that commands in a pipeline can take turns on one card.
    pub fn perform(&self, request: Request) -> Result<(Reply, String), Stop> {
        let (target, _) = self.device.open(false, Default::default(), &self.protection)?;
        let title = format!("{} {} on {}", self.scheme, request.op(), target.label());
        Ok((target.backend().perform_detached(self.scheme, request)?, title))
    }

    /// Makes the call, and writes each of its `fields` to its path. If one cannot be written, no file is left.
    pub fn finish(
        self,
        request: Request,
        format: &FormatArgs,
        fields: &[(&str, &Path, OutputKind)],
    ) -> Result<Exit, Stop> {
        // What is printed cannot be taken back, so it comes after the files, which may be refused.
        let mut fields = fields.to_vec();
        fields.sort_by_key(|(_, path, _)| is_stdout(path));
        check_distinct(fields.iter().map(|(_, path, _)| *path))?;
        let begin = |(_, path, kind): &(_, &Path, _)| Output::create(path, kind, &self.protection);
        let mut outputs = fields.iter().map(begin).collect::<Result<Vec<_>, _>>()?;
        let (reply, title) = self.perform(request)?;
        if let Reply::Refused(refusal) = reply {
            return Err(Stop(Exit::Disagreement, format!("{title}: {refusal}")));
        }
        for (&(name, path, _), output) in fields.iter().zip(&mut outputs) {
            let value = reply.field(name).unwrap_or_default();
            let is_hex = format
                .format
                .map_or(is_stdout(path) && !path.is_file(), |format| format == Format::Hex);
            let bytes = if is_hex { hex_line(value) } else { value.into() };
            output.write(|out| out.write_all(&bytes).and_then(|()| out.flush()))?;
        }
        Output::finish_all(outputs)?;
        terminal::log(&format!("{title}\n"));
        Ok(Exit::Success)
    }
}

fn hex_line(value: &[u8]) -> Bytes {
    let mut line = Bytes::from(vec![b'\n'; 2 * value.len() + 1]);
    // It fails only for a buffer of another length.
    let _ = hex::encode_to_slice(value, &mut line[..2 * value.len()]);
    line
}
