//! `pqcha compare` sets the results of several designs side by side, and fails on a regression.

use std::path::PathBuf;

use pqcha_results::Provenance;

use crate::options::force::Force;
use crate::options::heading;
use crate::options::result::{COMPARISON_FILE, ResultArgs};
use crate::process::exit::{CommandError, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// Hold the others against this result: a JSON file, a sweep's folder, or a folder with the results
    /// of one design
    #[arg(value_name = "OLD")]
    old: PathBuf,

    /// Compare these results. Those of one core, such as its `bench` and its `synth`, count as one design
    #[arg(value_name = "NEW", required = true)]
    new: Vec<PathBuf>,

    /// Exit with 1 if a figure is worse by more than this, or a figure or a pass is lost
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    fail_over: Option<f64>,

    /// Show every row, however many there are
    #[arg(long, conflicts_with = "json", help_heading = heading::OUTPUT)]
    details: bool,

    #[command(flatten)]
    result: ResultArgs,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: Args) -> Result<Exit, CommandError> {
    let mut paths = vec![args.old];
    paths.extend(args.new);
    let comparison = pqcha_report::compare(&paths, args.fail_over)?;
    let destination = args.result.open(&COMPARISON_FILE, &args.force.protection(paths))?;
    destination.write(
        &comparison,
        Provenance::of_this_process(),
        &comparison.text(args.details),
    )?;
    Ok(if comparison.has_failed() { Exit::Disagreement } else { Exit::Success })
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse::<f64>().ok();
    let percent = number.filter(|percent| percent.is_finite() && *percent >= 0.0);
    percent.ok_or("expected a percentage of 0 or more, such as 5 or 0.5")
}
