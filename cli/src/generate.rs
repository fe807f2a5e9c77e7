//! `pqcha generate`.

use std::io::{self, Write};
use std::path::PathBuf;

use pqcha_kat::{Generator, Operand, write_gcm};
use pqcha_runtime::{Cancel, Error, Scheme, UnknownName};
use pqcha_system::{Output, OutputKind, Privacy, Recognition};

use crate::exit::{Exit, Stop};
use crate::force::Force;
use crate::signals::cancel_on_interrupt;

#[derive(clap::Args)]
pub struct Args {
    /// kyber512|768|1024, dilithium2|3|5, ml-kem-512|768|1024, ml-dsa-44|65|87 or aes-256-gcm
    #[arg(value_name = "SCHEME", value_parser = subject)]
    subject: Subject,

    /// 48 bytes for NIST's generator [default: 00 01 .. 2F, which gives the published file]
    #[arg(long, value_name = "HEX", value_parser = entropy)]
    entropy: Option<[u8; 48]>,

    /// Number of records
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: usize,

    /// Sign with randomness instead of deterministically
    #[arg(long)]
    hedged: bool,

    /// Where to write; `-` is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    force: Force,
}

#[derive(Clone, Copy)]
enum Subject {
    Scheme(Scheme),
    Gcm,
}

fn subject(text: &str) -> Result<Subject, UnknownName> {
    match text.eq_ignore_ascii_case("aes-256-gcm") {
        true => Ok(Subject::Gcm),
        false => text.parse().map(Subject::Scheme),
    }
}

fn entropy(text: &str) -> Result<[u8; 48], String> {
    let bytes = Operand::from_hex_argument(text).map_err(|cause| format!("not hex: {cause}"))?;
    let found = bytes.len();
    bytes[..].try_into().map_err(|_| format!("expected 48 bytes (96 hex digits), found {found}"))
}

/// A writer that fails once Ctrl-C has been pressed.
struct Interruptible<'a>(&'a mut dyn Write, &'a Cancel);

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.1.is_cancelled() {
            Err(io::Error::other(Error::Cancelled))
        } else {
            self.0.write(bytes)
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let entropy = args.entropy.unwrap_or_else(Generator::standard_entropy);
    let generator = match args.subject {
        Subject::Scheme(scheme) => {
            let mut generator = Generator::new(scheme);
            (generator.entropy, generator.count, generator.hedged) =
                (entropy, args.count, args.hedged);
            generator.objection().map_or(Ok(Some(generator)), |it| Err(Stop::usage(it)))?
        }
        Subject::Gcm if args.hedged || args.count == 0 => {
            return Err(Stop::usage(
                "a file for aes-256-gcm has at least one record, and is not hedged",
            ));
        }
        Subject::Gcm => None,
    };
    let cancel = cancel_on_interrupt();
    // The keys of the standard entropy are published. Nobody else has those of another.
    let is_published = entropy == Generator::standard_entropy();
    let kind = OutputKind {
        name: "file from `pqcha generate`",
        privacy: if is_published { Privacy::Public } else { Privacy::Private },
        recognition: Recognition::ByLedger,
    };
    let mut output = Output::create(&args.output, &kind, &args.force.protection([]))?;
    let written = output.write(|out| match &generator {
        Some(generator) => generator.write(&mut Interruptible(out, &cancel)),
        None => write_gcm(&mut Interruptible(out, &cancel), &entropy, args.count),
    });
    if cancel.is_cancelled() {
        return Err(Error::Cancelled.into());
    }
    written.and_then(|()| output.finish())?;
    Ok(Exit::Success)
}
