//! `pqcha trace` writes the reference model's intermediate values for one record.

use std::path::PathBuf;

use pqcha_kat::{Plan, RecordTrace};
use pqcha_results::Provenance;
use pqcha_runtime::{Op, Scheme};

use crate::options::force::Force;
use crate::options::heading;
use crate::process::exit::{CommandError, Exit};
use crate::process::provenance::with_commit;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Write one document, with bytes as hex strings and polynomials as arrays of coefficients
    Json,
    /// Write one word a line, for Verilog's $readmemh
    Hex,
}

#[derive(clap::Args)]
pub struct Args {
    /// Take the record from this vector file, or from an ACVP prompt and its results [default: the
    /// official set of --scheme]
    #[arg(value_name = "FILE", required_unless_present = "scheme")]
    files: Vec<PathBuf>,

    /// Trace this scheme. It is needed if there is no file, or the file holds several schemes
    #[arg(long, value_name = "S", help_heading = heading::SELECTION)]
    scheme: Option<Scheme>,

    /// Trace the record with this `count` or `tcId` [default: the first record]
    #[arg(long, value_name = "N", help_heading = heading::SELECTION)]
    record: Option<u64>,

    /// Trace one of the checks beyond the vectors instead, by the record number that `kat` gave it
    #[arg(long, value_name = "N", requires = "scheme", conflicts_with_all = ["files", "record"])]
    #[arg(help_heading = heading::SELECTION)]
    check: Option<u64>,

    /// Make the check of --check from this seed
    #[arg(long, value_name = "N", requires = "check", help_heading = heading::SELECTION)]
    seed: Option<u64>,

    /// Count the checks of --check as `kat --thorough` does
    #[arg(long, requires = "check", help_heading = heading::SELECTION)]
    thorough: bool,

    /// Trace only this operation. May be repeated
    #[arg(long = "op", value_name = "OP", value_delimiter = ',', help_heading = heading::SELECTION)]
    ops: Vec<Op>,

    /// Write only this value, such as `rho` or `t_hat`. May be repeated
    #[arg(long = "value", value_name = "NAME", value_delimiter = ',')]
    #[arg(help_heading = heading::SELECTION)]
    values: Vec<String>,

    /// Write the values in this format
    #[arg(long, value_enum, default_value_t = Format::Json, help_heading = heading::OUTPUT)]
    format: Format,

    /// Do the same as --format json
    #[arg(long, conflicts_with = "format", help_heading = heading::OUTPUT)]
    json: bool,

    /// Write JSON to this file, or hex into this folder, which gets a file for each value
    #[arg(short, long, value_name = "PATH", default_value = "-", help_heading = heading::OUTPUT)]
    output: PathBuf,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: Args) -> Result<Exit, CommandError> {
    let mut plan = Plan::default();
    plan.protection = args.force.protection([]);
    plan.files = args.files;
    plan.schemes = args.scheme.into_iter().collect();
    plan.ops = args.ops;
    plan.seed = args.seed;
    plan.thorough = args.thorough;
    let mut trace = match args.scheme.zip(args.check) {
        Some((scheme, check)) => RecordTrace::of_check(&plan, scheme, check)?,
        None => RecordTrace::of_vectors(&plan, args.record)?,
    };
    if !args.values.is_empty() {
        trace.retain(&args.values).map_err(CommandError::usage)?;
    }
    let format = if args.json { Format::Json } else { args.format };
    match format {
        Format::Json => {
            trace.write_json(&args.output, &with_commit(Provenance::of_this_process()))?
        }
        Format::Hex => trace.write_hex(&args.output)?,
    }
    Ok(Exit::Success)
}
