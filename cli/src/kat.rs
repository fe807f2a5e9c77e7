//! `pqcha kat`.

use std::path::PathBuf;

use pqcha_kat::{Plan, Verdict, printable};
use pqcha_runtime::{Op, Scheme};

use crate::device::DeviceArgs;
use crate::exit::{Exit, Stop};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Vector files [default: the twelve official sets, generated and checked by their digests]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Only this scheme; may be repeated. It overrides the revision that a named file shows
    #[arg(long = "scheme", value_name = "S", value_delimiter = ',')]
    schemes: Vec<Scheme>,

    /// Only this operation: keygen, encaps, decaps, sign or verify; may be repeated
    #[arg(long = "op", value_name = "OP", value_delimiter = ',')]
    ops: Vec<Op>,

    #[command(flatten)]
    device: DeviceArgs,

    /// Only the first N records of each file and scheme
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    limit: Option<u64>,

    /// Run the vectors and no other checks
    #[arg(long)]
    vectors_only: bool,

    /// Write the PEs' answers in the input's format: to a file, or for several inputs to a folder
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let (target, cancel) = args.device.open(true)?;
    let mut plan = Plan::default();
    (plan.files, plan.schemes, plan.ops, plan.limit) =
        (args.files, args.schemes, args.ops, args.limit);
    (plan.vectors_only, plan.answers, plan.cancel) = (args.vectors_only, args.output, cancel);

    let summary = {
        let spinner = terminal::progress();
        pqcha_kat::run(&target, &plan, &mut |file, done| {
            spinner.set_message(format!("{}: {done}", printable(file)))
        })
    };
    terminal::print(&if args.json { summary.to_json() } else { summary.to_string() })?;
    summary.errors.iter().for_each(|error| terminal::error(error));
    if summary.verdict() == Verdict::BadInput && summary.errors.is_empty() {
        return Err(Stop::usage("nothing was tested in full"));
    }
    Ok(summary.verdict().into())
}
