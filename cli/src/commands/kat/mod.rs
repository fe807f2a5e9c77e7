//! `pqcha kat` runs known-answer tests and prints their summary.
//!
//! This file has the command, `coverage` its LCOV file, and `bad_usage` writes its JUnit report if
//! the command line cannot be parsed. They may use `options`, `process` and the library crates.

mod bad_usage;
mod coverage;

use std::path::PathBuf;

pub use bad_usage::report_bad_usage;
use coverage::CoverageFile;
use pqcha_devices::{DeviceName, Target};
use pqcha_kat::{JunitFile, Kind, Plan, Summary, Verdict};
use pqcha_results::Provenance;
use pqcha_runtime::{Error, Options};
use pqcha_software::functions::StandardFunction;
use pqcha_system::{FileError, Protection, check_distinct, is_stdout};

use crate::options::calling::OneWay;
use crate::options::heading;
use crate::options::selection::Selection;
use crate::options::target::TargetArgs;
use crate::options::values::parse_function;
use crate::process::exit::{CommandError, Exit};
use crate::process::provenance::with_commit;
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// Run these vector files, or folders of them; `-` is standard input [default: the twelve official
    /// sets, generated and checked by their digests]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    calling: OneWay,

    /// Run only the first N records of each file and scheme
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    #[arg(help_heading = heading::SELECTION)]
    limit: Option<u64>,

    /// Run only this function of no scheme, such as sha3-256, ring or aes-256-gcm-open.
    /// May be repeated
    #[arg(long = "function", value_name = "F", value_delimiter = ',', value_parser = parse_function)]
    #[arg(help_heading = heading::SELECTION)]
    functions: Vec<StandardFunction>,

    /// Run only the record with this number. `checks:N` is one of the checks beyond the vectors
    #[arg(long, value_name = "N", value_parser = parse_record, help_heading = heading::SELECTION)]
    #[arg(conflicts_with_all = ["random", "output"])]
    record: Option<(Kind, u64)>,

    /// Leave out the checks beyond the vectors
    #[arg(long, help_heading = heading::SELECTION)]
    vectors_only: bool,

    /// Run the longer series of checks too. That takes up to about four times as long
    #[arg(long, conflicts_with = "vectors_only", help_heading = heading::SELECTION)]
    thorough: bool,

    /// Write line and toggle coverage to this LCOV file. The summary shows it for each Verilog module
    #[arg(long, value_name = "FILE", help_heading = heading::OUTPUT)]
    coverage: Option<PathBuf>,

    /// Exit with 2 if any call is skipped, or a vector file in a folder cannot be run
    #[arg(long, help_heading = heading::OUTPUT)]
    strict: bool,

    /// Also run N fresh cases for each scheme against the reference model
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    #[arg(help_heading = heading::SELECTION)]
    random: Option<u64>,

    /// Make generated inputs from this seed [default: 0 for the checks, a fresh one for --random]
    #[arg(long, value_name = "N", help_heading = heading::SELECTION)]
    seed: Option<u64>,

    /// Save failed random cases in this folder [default: the current folder]
    #[arg(long, value_name = "FOLDER", requires = "random", help_heading = heading::OUTPUT)]
    save_failures: Option<PathBuf>,

    /// Answer a NIST .req file with hedged signatures
    #[arg(long, help_heading = heading::SELECTION)]
    hedged: bool,

    /// Write the PEs' answers in the input's format. Name a file, or for several inputs a folder
    #[arg(short, long, value_name = "PATH", help_heading = heading::OUTPUT)]
    output: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long, help_heading = heading::OUTPUT)]
    json: bool,

    /// Also write a JUnit report. An earlier one is removed first, even if this run cannot start
    #[arg(long, value_name = "FILE", help_heading = heading::OUTPUT)]
    junit: Option<PathBuf>,
}

impl Args {
    /// Removes the earlier JUnit report, if a report is asked for.
    ///
    /// Call this before [`protection`](Self::protection), whose search for a core's files takes long
    /// enough for a run to be killed in it.
    fn claim_junit_file(&self) -> Option<JunitFile> {
        let path = self.junit.as_deref()?;
        if self.json && is_stdout(path) {
            return None;
        }
        Some(JunitFile::claim(path, &self.files))
    }

    fn protection(&self) -> Protection {
        self.target.protection(self.files.iter().cloned())
    }

    /// Fails if some of the options do not go together.
    fn check(&self) -> Result<(), CommandError> {
        if self.target.has_waveform() && self.record.is_none() {
            return Err(CommandError::usage(
                "a waveform is of one record: choose it with --record",
            ));
        }
        let mut other_outputs = self.output.iter().chain(&self.junit);
        if self.json && other_outputs.any(|path| is_stdout(path)) {
            return Err(CommandError::usage(
                "--json needs standard output for itself; name a file for the other output",
            ));
        }
        if let Some(path) = &self.coverage {
            let device = self.target.device_name();
            if device != DeviceName::Rtl {
                return Err(CommandError::usage(format!(
                    "--coverage needs the device `rtl`, not `{device}`"
                )));
            }
            if is_stdout(path) {
                return Err(CommandError::usage(
                    "the summary needs standard output; name a file for --coverage",
                ));
            }
            check_distinct(
                [path].into_iter().chain(&self.output).chain(&self.junit).map(PathBuf::as_path),
            )?;
        }
        if self.calling.is_given() && self.target.device_name() == DeviceName::Software {
            return Err(CommandError::usage(
                "--transfer, --batch and --pes need a card, not `software`",
            ));
        }
        Ok(())
    }

    /// Checks the options, and opens the device with guards around all buffers.
    fn open_target(
        &self,
        protection: &Protection,
    ) -> Result<(Target, Option<CoverageFile>), CommandError> {
        self.check()?;
        let mut options = Options::default();
        options.guard = true;
        options.calling = self.calling.way()?;
        let mut setup = self.target.setup();
        // A run that can test nothing should say so at once, and not after a build of minutes.
        let selection = self.selection();
        setup.defers_build = setup.manifests().is_ok_and(|manifests| {
            !manifests.iter().any(|manifest| selection.can_test(&manifest.pe))
        });
        let Some(path) = &self.coverage else {
            return Ok((self.target.open_setup(setup, options, protection)?, None));
        };
        let output = CoverageFile::create_output(path, protection)?;
        let (target, coverage) = self.target.open_with_coverage(setup, options, protection)?;
        Ok((target, Some(CoverageFile { output, coverage })))
    }

    /// Returns a plan that has only the schemes, operations and functions that are asked for.
    fn selection(&self) -> Plan {
        let mut plan = Plan::default();
        plan.schemes.clone_from(&self.selection.schemes);
        plan.ops.clone_from(&self.selection.ops);
        plan.functions = self.functions.iter().map(|function| function.name().into()).collect();
        plan
    }

    fn into_plan(self, protection: Protection) -> Plan {
        let mut plan = self.selection();
        plan.files = self.files;
        plan.record = self.record;
        plan.limit = self.limit;
        plan.vectors_only = self.vectors_only;
        plan.thorough = self.thorough;
        plan.strict = self.strict;
        plan.seed = self.seed;
        plan.random = self.random.unwrap_or(0);
        plan.failed_cases = self.save_failures.unwrap_or_default();
        plan.hedged = self.hedged;
        plan.answers = self.output;
        plan.respond_on_stdout = !self.json;
        plan.junit = self.junit;
        plan.protection = protection;
        plan.cancel = cancel_on_interrupt();
        plan
    }
}

pub fn run(args: Args) -> Result<Exit, CommandError> {
    let junit = args.claim_junit_file();
    let protection = args.protection();
    let (target, coverage_file) = args.open_target(&protection).inspect_err(|error| {
        if let Some(junit) = junit
            && error.exit != Exit::Interrupted
        {
            junit.report_start_error(&error.message, &protection.inputs);
        }
    })?;
    let as_json = args.json;
    let plan = args.into_plan(protection);

    let progress = Progress::start();
    let mut summary = pqcha_kat::run_watched(&target, &plan, &|advance| progress.advance(advance));
    let provenance = with_commit(target.provenance());
    // Each model hands its coverage over as it ends.
    drop(target);
    if let Some(file) = coverage_file.filter(|_| !summary.interrupted) {
        file.finish(&mut summary);
    }
    progress.clear();
    print_summary(&summary, &provenance, as_json)?;
    conclude(summary)
}

/// Writes `message` into the JUnit report, for a command that ends before [`run`].
pub fn report_start_error(args: &Args, message: &str) {
    if let Some(junit) = args.claim_junit_file() {
        junit.report_start_error(message, &args.protection().inputs);
    }
}

/// Prints the summary. Its text goes to standard error if another output has taken standard output.
fn print_summary(
    summary: &Summary,
    provenance: &Provenance,
    as_json: bool,
) -> Result<(), FileError> {
    if as_json {
        terminal::print(&summary.to_json(provenance))
    } else if summary.took_stdout {
        terminal::log_marked(summary);
        Ok(())
    } else {
        terminal::print_marked(summary)
    }
}

/// Prints the errors that the run has met, and turns its verdict into the end of the command.
fn conclude(summary: Summary) -> Result<Exit, CommandError> {
    let errors = summary.all_errors();
    for error in &errors {
        terminal::error(error);
    }
    match summary.verdict() {
        Verdict::BadInput if errors.is_empty() => {
            Err(CommandError::usage("nothing was tested in full"))
        }
        Verdict::DeviceFailed => match summary.device_error {
            Some(error) => Err(error.into()),
            None => Ok(Exit::DeviceFailed),
        },
        Verdict::Interrupted => Err(Error::Cancelled.into()),
        verdict => Ok(verdict.into()),
    }
}

/// Parses `N`, which is a record of the vectors, or `checks:N`.
fn parse_record(text: &str) -> Result<(Kind, u64), &'static str> {
    let (kind, digits) = match text.strip_prefix("checks:") {
        Some(digits) => (Kind::Checks, digits),
        None => (Kind::Vectors, text),
    };
    let number = digits.parse().map_err(|_| "expected a number, or checks:NUMBER")?;
    Ok((kind, number))
}
