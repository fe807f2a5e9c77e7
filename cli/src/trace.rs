//! `pqcha trace`.

use std::path::PathBuf;

use pqcha_kat::{Plan, RecordTrace};
use pqcha_runtime::{Op, Scheme};

use crate::exit::{Exit, Stop};
use crate::force::Force;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One document; bytes are hex strings, and polynomials arrays of coefficients
    Json,
    /// One word a line, for Verilog's $readmemh
    Hex,
}

#[derive(clap::Args)]
pub struct Args {
    /// A vector file, or an ACVP prompt and its results [default: the official set of --scheme]
    #[arg(value_name = "FILE", required_unless_present = "scheme")]
    files: Vec<PathBuf>,

    /// The scheme, where there is no file or it holds several
    #[arg(long, value_name = "S")]
    scheme: Option<Scheme>,

    /// The record's `count` or `tcId` [default: the first record]
    #[arg(long, value_name = "N")]
    record: Option<u64>,

    /// One of the checks beyond the vectors instead, by the record number that `kat` gave
    #[arg(long, value_name = "N", requires = "scheme", conflicts_with_all = ["files", "record"])]
    check: Option<u64>,

    /// The seed of that check
    #[arg(long, value_name = "N", requires = "check")]
    seed: Option<u64>,

    /// Only this operation; may be repeated
    #[arg(long = "op", value_name = "OP", value_delimiter = ',')]
    ops: Vec<Op>,

    /// Only this value, such as `rho` or `t_hat`; may be repeated
    #[arg(long = "value", value_name = "NAME", value_delimiter = ',')]
    values: Vec<String>,

    /// How to write the values
    #[arg(long, value_enum, default_value_t = Format::Json)]
    format: Format,

    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// For JSON a file; for hex a folder, which gets a file for each value
    #[arg(short, long, value_name = "PATH", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let mut plan = Plan::default();
    plan.protection = args.force.protection([]);
    (plan.files, plan.schemes, plan.ops, plan.seed) =
        (args.files, args.scheme.into_iter().collect(), args.ops, args.seed);
    let mut trace = match args.scheme.zip(args.check) {
        Some((scheme, check)) => RecordTrace::of_check(&plan, scheme, check)?,
        None => RecordTrace::of_vectors(&plan, args.record)?,
    };
    if !args.values.is_empty() {
        trace.retain(&args.values).map_err(Stop::usage)?;
    }
    match args.format {
        Format::Hex if !args.json => trace.write_hex(&args.output)?,
        _ => trace.write_json(&args.output)?,
    }
    Ok(Exit::Success)
}
