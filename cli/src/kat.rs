//! `pqcha kat`.

use std::path::PathBuf;

use pqcha_devices::{DeviceName, Target};
use pqcha_kat::{JunitFile, Kind, Plan, Verdict};
use pqcha_runtime::{Cancel, Error};
use pqcha_software::functions::StandardFunction;
use pqcha_system::printable;
use pqcha_system::{Protection, is_stdout};

use crate::calling;
use crate::device::DeviceArgs;
use crate::exit::{Exit, Stop};
use crate::selection::Selection;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Vector files, folders of them, or `-` [default: the twelve official sets, generated and
    /// checked by their digests]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    only: Selection,

    #[command(flatten)]
    device: DeviceArgs,

    #[command(flatten)]
    calling: calling::One,

    /// Only the first N records of each file and scheme
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,

    /// Only this function of no scheme, such as sha3-256, ring or aes-256-gcm-open; may be repeated
    #[arg(long = "function", value_name = "F", value_delimiter = ',', value_parser = function)]
    functions: Vec<String>,

    /// Only the record with this number; `checks:N` is one of the checks beyond the vectors
    #[arg(long, value_name = "N", value_parser = record, conflicts_with_all = ["random", "output"])]
    record: Option<(Kind, u64)>,

    /// Leave out the checks beyond the vectors
    #[arg(long)]
    vectors_only: bool,

    /// Exit 2 if any call is skipped, or a vector file in a folder cannot be run
    #[arg(long)]
    strict: bool,

    /// Also run N fresh cases for each scheme against the reference model
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    random: Option<u64>,

    /// What generated inputs are made from [default: 0 for the checks, a fresh one for --random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Where failed random cases are saved [default: the current folder]
    #[arg(long, value_name = "FOLDER", requires = "random")]
    save_failures: Option<PathBuf>,

    /// Answer a NIST .req file with hedged signatures
    #[arg(long)]
    hedged: bool,

    /// Write the PEs' answers in the input's format: to a file, or for several inputs to a folder
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// Also write a JUnit report. An earlier one is removed first, even if this run cannot start
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

fn function(text: &str) -> Result<String, String> {
    let names: Vec<_> = StandardFunction::all().map(StandardFunction::name).collect();
    match StandardFunction::named(text) {
        Some(function) => Ok(function.name().into()),
        None => Err(format!("expected one of {}", names.join(", "))),
    }
}

fn record(text: &str) -> Result<(Kind, u64), &'static str> {
    let (kind, number) =
        text.strip_prefix("checks:").map_or((Kind::Vectors, text), |it| (Kind::Checks, it));
    number.parse().map(|number| (kind, number)).map_err(|_| "expected a number, or checks:NUMBER")
}

/// Removes the earlier JUnit report, if one is asked for. That goes before the search for a core's
/// files, which takes long enough for a run to be killed in it.
fn claim_outputs(args: &Args) -> (Option<JunitFile>, Protection) {
    let path = args.junit.as_deref().filter(|path| !(args.json && is_stdout(path)));
    let junit = path.map(|path| JunitFile::claim(path, &args.files));
    (junit, args.device.protection(args.files.iter().cloned()))
}

/// Puts `message` in the place of the JUnit report, for a command that ends before [`run`].
pub fn report_start_error(args: &Args, message: &str) {
    if let (Some(junit), protection) = claim_outputs(args) {
        junit.report_start_error(message, &protection.inputs);
    }
}

/// Checks the options, and opens the device.
fn start(args: &Args, protection: &Protection) -> Result<(Target, Cancel), Stop> {
    if args.device.has_waveform() && args.record.is_none() {
        return Err(Stop::usage("a waveform is of one record: choose it with --record"));
    }
    if args.json && [&args.output, &args.junit].into_iter().flatten().any(|path| is_stdout(path)) {
        return Err(Stop::usage(
            "--json needs standard output for itself; name a file for the other output",
        ));
    }
    if args.calling.is_given() && args.device.name() == DeviceName::Software {
        return Err(Stop::usage("--transfer, --batch and --pes need a card, not `software`"));
    }
    args.device.open(true, args.calling.way()?, protection)
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let (junit, protection) = claim_outputs(&args);
    let (target, cancel) = start(&args, &protection).inspect_err(|Stop(exit, message)| {
        if let Some(junit) = junit.filter(|_| *exit != Exit::Interrupted) {
            junit.report_start_error(message, &protection.inputs);
        }
    })?;
    let mut plan = Plan::default();
    plan.files = args.files;
    plan.schemes = args.only.schemes;
    plan.ops = args.only.ops;
    plan.functions = args.functions;
    plan.record = args.record;
    plan.limit = args.limit;
    plan.vectors_only = args.vectors_only;
    plan.strict = args.strict;
    plan.seed = args.seed;
    plan.random = args.random.unwrap_or(0);
    plan.failed_cases = args.save_failures.unwrap_or_default();
    plan.hedged = args.hedged;
    plan.answers = args.output;
    plan.respond_on_stdout = !args.json;
    plan.junit = args.junit;
    plan.protection = protection;
    plan.cancel = cancel;

    let summary = {
        let spinner = terminal::progress();
        pqcha_kat::run(&target, &plan, &mut |file, done| {
            spinner.set_message(format!("{}: {done}", printable(file)))
        })
    };
    if args.json {
        terminal::print(&summary.to_json())?;
    } else if summary.took_stdout {
        terminal::log(&summary.to_string());
    } else {
        terminal::print(&summary.to_string())?;
    }
    let errors = summary.all_errors();
    errors.iter().for_each(|error| terminal::error(error));
    match summary.verdict() {
        Verdict::BadInput if errors.is_empty() => Err(Stop::usage("nothing was tested in full")),
        Verdict::DeviceFailed => {
            summary.device_error.map_or(Ok(Exit::DeviceFailed), |error| Err(error.into()))
        }
        Verdict::Interrupted => Err(Error::Cancelled.into()),
        verdict => Ok(verdict.into()),
    }
}
