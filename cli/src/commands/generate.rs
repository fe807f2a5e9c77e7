//! `pqcha generate` writes test vectors, or the checks beyond them, from the reference model.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use pqcha_kat::{CheckSet, Generator, Operand, write_gcm};
use pqcha_runtime::{Cancel, Error, Scheme, UnknownName};
use pqcha_system::{Output, OutputKind, Privacy, Recognition, is_stdout};

use crate::options::force::Force;
use crate::options::heading;
use crate::options::values::scheme_names;
use crate::process::exit::{CommandError, Exit};
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::Progress;

const VECTORS_HEADING: &str = "A response file";
const CHECKS_HEADING: &str = "The checks beyond the vectors";

/// The name that asks for vectors of the cipher in place of a scheme's.
const GCM_NAME: &str = "aes-256-gcm";

/// The length of the seed of NIST's random generator.
const ENTROPY_BYTES: usize = 48;

type Entropy = [u8; ENTROPY_BYTES];

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "SCHEME", value_parser = parse_algorithm)]
    #[arg(help = format!("Write vectors for one of {} or {GCM_NAME}", scheme_names()))]
    algorithm: Algorithm,

    /// Seed NIST's generator with these 48 bytes [default: 00 01 .. 2F, which gives the published file]
    #[arg(long, value_name = "HEX", value_parser = parse_entropy, help_heading = VECTORS_HEADING)]
    entropy: Option<Entropy>,

    /// Write N records
    #[arg(long, value_name = "N", default_value_t = 100, help_heading = VECTORS_HEADING)]
    count: usize,

    /// Sign with randomness instead of deterministically
    #[arg(long, help_heading = VECTORS_HEADING)]
    hedged: bool,

    /// Write the checks beyond the vectors instead, for `kat` to replay or for a testbench of your own
    #[arg(long, conflicts_with_all = ["entropy", "count", "hedged"], help_heading = CHECKS_HEADING)]
    checks: bool,

    /// Write the longer series of checks too
    #[arg(long, requires = "checks", help_heading = CHECKS_HEADING)]
    thorough: bool,

    /// Make the checks from this seed [default: 0]
    #[arg(long, value_name = "N", requires = "checks", help_heading = CHECKS_HEADING)]
    seed: Option<u64>,

    /// Write the checks in this format [default: text]
    #[arg(long, value_enum, requires = "checks", help_heading = CHECKS_HEADING)]
    format: Option<Format>,

    /// Write to this file, or hex into this folder; `-` is standard output
    #[arg(short, long, value_name = "PATH", default_value = "-", help_heading = heading::OUTPUT)]
    output: PathBuf,

    #[command(flatten)]
    force: Force,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Write one file, which `kat` replays
    Text,
    /// Write a folder of files for Verilog's $readmemh
    Hex,
}

/// What the vectors are for.
#[derive(Clone, Copy)]
enum Algorithm {
    Scheme(Scheme),
    Gcm,
}

impl Args {
    fn entropy(&self) -> Entropy {
        self.entropy.unwrap_or_else(Generator::standard_entropy)
    }

    fn generator(&self, scheme: Scheme) -> Generator {
        let mut generator = Generator::new(scheme);
        generator.entropy = self.entropy();
        generator.count = self.count;
        generator.hedged = self.hedged;
        generator
    }

    /// Fails if no file can be made with these options.
    fn check(&self) -> Result<(), CommandError> {
        if self.format == Some(Format::Hex) && self.output == Path::new("-") {
            return Err(CommandError::usage(
                "--format hex writes many files: name a folder with -o",
            ));
        }
        match self.algorithm {
            Algorithm::Gcm if self.checks => Err(CommandError::usage(format!(
                "--checks needs a scheme; `pqcha kat --function {GCM_NAME}-open` runs those of the cipher"
            ))),
            Algorithm::Scheme(scheme) => match self.generator(scheme).objection() {
                Some(objection) => Err(CommandError::usage(objection)),
                None => Ok(()),
            },
            Algorithm::Gcm if self.hedged || self.count == 0 => Err(CommandError::usage(format!(
                "a file for {GCM_NAME} has at least one record, and is not hedged"
            ))),
            Algorithm::Gcm => Ok(()),
        }
    }

    /// Describes the file. The keys that come from the standard entropy are published, but those from
    /// any other are known to nobody else, so their file is private.
    fn output_kind(&self) -> OutputKind {
        let is_published = self.entropy() == Generator::standard_entropy();
        OutputKind {
            name: "file from `pqcha generate`",
            privacy: if is_published { Privacy::Public } else { Privacy::Private },
            recognition: Recognition::ByLedger,
        }
    }
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    args.check()?;
    let cancel = cancel_on_interrupt();
    let protection = args.force.protection([]);
    // The line would mix with vectors on the terminal, or with what the reader of a pipe prints there.
    let shares_terminal = is_stdout(&args.output) && !Path::new("/dev/stdout").is_file();
    let progress = if shares_terminal { Progress::hidden() } else { Progress::start() };
    let checks = match args.algorithm {
        Algorithm::Scheme(scheme) if args.checks => {
            progress.show(&format!("the checks of {scheme}"));
            Some(CheckSet::new(scheme, args.seed.unwrap_or(0), args.thorough)?)
        }
        _ => {
            progress.show("records");
            None
        }
    };
    if let Some(checks) = checks.as_ref().filter(|_| args.format == Some(Format::Hex)) {
        checks.write_hex(&args.output, &protection)?;
        return Ok(Exit::Success);
    }

    let mut output = Output::create(&args.output, &args.output_kind(), &protection)?;
    let on_written = |records: usize| progress.count(records as u64, args.count as u64);
    let written = output.write(|writer| {
        let mut writer = Interruptible { writer, cancel: &cancel };
        match (&checks, args.algorithm) {
            (Some(checks), _) => checks.write(&mut writer),
            (None, Algorithm::Scheme(scheme)) => {
                args.generator(scheme).write_counted(&mut writer, &on_written)
            }
            (None, Algorithm::Gcm) => {
                write_gcm(&mut writer, &args.entropy(), args.count, &on_written)
            }
        }
    });
    if cancel.is_cancelled() {
        return Err(Error::Cancelled.into());
    }
    written?;
    output.finish()?;
    Ok(Exit::Success)
}

/// A writer that fails once Ctrl-C has been pressed.
struct Interruptible<'a> {
    writer: &'a mut dyn Write,
    cancel: &'a Cancel,
}

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.cancel.is_cancelled() {
            return Err(io::Error::other(Error::Cancelled));
        }
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

fn parse_algorithm(text: &str) -> Result<Algorithm, UnknownName> {
    if text.eq_ignore_ascii_case(GCM_NAME) {
        return Ok(Algorithm::Gcm);
    }
    text.parse().map(Algorithm::Scheme)
}

fn parse_entropy(text: &str) -> Result<Entropy, String> {
    let bytes = Operand::from_hex_argument(text).map_err(|cause| format!("not hex: {cause}"))?;
    Entropy::try_from(&bytes[..]).map_err(|_| {
        let digits = 2 * ENTROPY_BYTES;
        format!("expected {ENTROPY_BYTES} bytes ({digits} hex digits), found {}", bytes.len())
    })
}
