//! The steps that all single calls share: reading inputs and randomness, making the call, and
//! writing its outputs.

use std::path::Path;

use pqcha_kat::Operand;
use pqcha_runtime::{Bytes, Cancel, Error, Op, Options, Reply, Request, Scheme};
use pqcha_system::{FileError, Output, OutputKind, Protection, check_distinct, is_stdout};

use crate::options::heading;
use crate::options::target::TargetArgs;
use crate::options::values::scheme_names;
use crate::process::exit::{CommandError, Exit};
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal;

/// The options of every single call.
#[derive(clap::Args)]
pub struct CallArgs {
    #[arg(help = format!("Use this scheme, which is one of {}", scheme_names()))]
    scheme: Scheme,

    #[command(flatten)]
    target: TargetArgs,
}

/// The option of every single call that writes a value.
#[derive(clap::Args)]
pub struct FormatArgs {
    /// Write the outputs in this format [default: raw in a file, hex on standard output]
    #[arg(long, value_enum, help_heading = heading::OUTPUT)]
    format: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Raw,
    Hex,
}

impl FormatArgs {
    /// Returns `value` as it is to be written to `path`.
    fn encode(&self, value: &[u8], path: &Path) -> Bytes {
        let default = if is_stdout(path) && !path.is_file() { Format::Hex } else { Format::Raw };
        match self.format.unwrap_or(default) {
            Format::Raw => value.into(),
            Format::Hex => hex_line(value),
        }
    }
}

/// Encodes `value` as a line of hex. The value may be secret, so the line is never in a `String`.
fn hex_line(value: &[u8]) -> Bytes {
    let digits = 2 * value.len();
    let mut line = Bytes::from(vec![b'\n'; digits + 1]);
    // Encoding fails only for a buffer of another length.
    let _ = hex::encode_to_slice(value, &mut line[..digits]);
    line
}

/// One value of a reply, and the file that it goes to.
#[derive(Clone, Copy)]
pub struct OutputFile<'a> {
    /// The value's name in NIST's interface, such as `ct`.
    pub field: &'static str,
    pub path: &'a Path,
    pub kind: OutputKind,
}

/// A call that is being prepared. Read its inputs, and then [`perform`](Self::perform) it.
pub struct SingleCall<'a> {
    pub scheme: Scheme,
    target: &'a TargetArgs,
    cancel: Cancel,
    /// The files that no output may replace. Each input is added as it is read.
    protection: Protection,
}

/// What a device has answered.
pub struct Answer {
    pub reply: Reply,
    /// The scheme, the operation and the device, as in `ml-kem-768 encaps on virtual`.
    pub title: String,
}

impl<'a> SingleCall<'a> {
    /// Begins a call of `op`. Fails if the scheme has no such operation.
    pub fn new(args: &'a CallArgs, op: Op) -> Result<Self, CommandError> {
        let scheme = args.scheme;
        if !scheme.has(op) {
            let [first, second, third] = scheme.ops();
            let message = format!("{scheme} has only {first}, {second} and {third}");
            return Err(CommandError::usage(message));
        }
        Ok(Self {
            scheme,
            target: &args.target,
            cancel: cancel_on_interrupt(),
            protection: args.target.protection([]),
        })
    }

    /// Reads a value of exactly `bytes` bytes. An error calls it `name`, such as "public key".
    pub fn read_value(
        &mut self,
        path: &Path,
        bytes: usize,
        name: &str,
    ) -> Result<Bytes, CommandError> {
        let description = format!("the {name} of {}", self.scheme);
        self.read_with(path, |operand| operand.sized(bytes, &description))
    }

    /// Returns random bytes from the file at `path`, or from the operating system if there is none.
    pub fn randomness(&mut self, path: Option<&Path>, bytes: usize) -> Result<Bytes, CommandError> {
        if let Some(path) = path {
            return self.read_value(path, bytes, "randomness");
        }
        let mut random = Bytes::zeroed(bytes);
        getrandom::fill(&mut random).map_err(|error| {
            CommandError::new(
                Exit::DeviceFailed,
                format!("the system gives no randomness: {error}"),
            )
        })?;
        Ok(random)
    }

    /// Reads the file at `path` with `read`, and keeps the outputs from replacing it.
    pub fn read_with<T>(
        &mut self,
        path: &Path,
        read: impl FnOnce(Operand<'_>) -> Result<T, FileError>,
    ) -> Result<T, CommandError> {
        let is_stdin = path == Path::new("-");
        if is_stdin && self.protection.inputs.iter().any(|input| input == path) {
            return Err(CommandError::usage(
                "standard input can give only one of the inputs; name a file for the other",
            ));
        }
        self.protection.inputs.push(path.into());
        let value = read(Operand::new(path, &self.cancel));
        if self.cancel.is_cancelled() {
            return Err(Error::Cancelled.into());
        }
        Ok(value?)
    }

    /// Makes the call. The reply holds no copy of the message: see
    /// [`Backend::perform_detached`](pqcha_runtime::Backend).
    ///
    /// The device is open only during the call, so that commands in a pipeline can take turns on one
    /// card.
    pub fn perform(&self, request: Request) -> Result<Answer, CommandError> {
        let target = self.target.open(Options::default(), &self.protection)?;
        let title = format!("{} {} on {}", self.scheme, request.op(), target.label());
        let reply = target.backend().perform_detached(self.scheme, request)?;
        Ok(Answer { reply, title })
    }

    /// Makes the call, and writes its values to `files`. If one cannot be written, none is left.
    pub fn perform_and_write(
        self,
        request: Request,
        files: &[OutputFile<'_>],
        format: &FormatArgs,
    ) -> Result<Exit, CommandError> {
        // Standard output comes last, since a file may be refused and printing cannot be taken back.
        let mut files = files.to_vec();
        files.sort_by_key(|file| is_stdout(file.path));
        check_distinct(files.iter().map(|file| file.path))?;
        let mut outputs = Vec::new();
        for file in &files {
            outputs.push(Output::create(file.path, &file.kind, &self.protection)?);
        }

        let Answer { reply, title } = self.perform(request)?;
        if let Reply::Refused(refusal) = reply {
            return Err(CommandError::new(Exit::Disagreement, format!("{title}: {refusal}")));
        }

        for (file, output) in files.iter().zip(&mut outputs) {
            let value = reply.field(file.field).unwrap_or_default();
            let content = format.encode(value, file.path);
            output.write(|writer| {
                writer.write_all(&content)?;
                writer.flush()
            })?;
        }
        Output::finish_all(outputs)?;
        terminal::log_line(&title);
        Ok(Exit::Success)
    }
}
