//! `pqcha sweep`.

use std::path::{Path, PathBuf};

use pqcha_results::Document;
use pqcha_results::sweep::{Status, SweepResult};
use pqcha_toolflow::sweep::{Event, Options, Sweep};

use crate::exit::{Exit, Stop};
use crate::force::Force;
use crate::signals::cancel_on_interrupt;
use crate::terminal;

pub const EXITS: &str = "\
The same command resumes a sweep that was stopped.

Exit codes:
  0    every point is ok; or the jobs are submitted or cancelled
  1    a point misses timing, or gives wrong answers
  2    bad usage, or a mistake in the sweep file
  3    a tool is missing, has failed or has timed out
  4    points are left to do
  130  interrupted";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("later").args(["slurm", "collect"]))]
pub struct Args {
    /// The sweep file, in TOML
    #[arg(value_name = "FILE")]
    file: PathBuf,

    /// Print the commands for what is left, and run none
    #[arg(long, conflicts_with_all = ["collect", "cancel", "wait", "json", "csv"])]
    dry_run: bool,

    /// Submit what is left as Slurm job arrays
    #[arg(long)]
    slurm: bool,

    /// Show the results so far, and start nothing
    #[arg(long, conflicts_with_all = ["retry", "jobs", "no_card"])]
    collect: bool,

    /// With --slurm or --collect: wait until no job is left
    #[arg(long, requires = "later")]
    wait: bool,

    /// End the sweep's Slurm jobs, and what a killed run has left running
    #[arg(long, conflicts_with_all = ["later", "retry", "jobs", "no_card", "json", "csv"])]
    cancel: bool,

    /// Run again what has failed or timed out
    #[arg(long)]
    retry: bool,

    /// Run N steps at once on this machine [default: `jobs` of the file, or 1]
    #[arg(short, long, value_name = "N", conflicts_with = "slurm")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    jobs: Option<u32>,

    /// Leave out the file's `[card]` step
    #[arg(long)]
    no_card: bool,

    /// Print the results as JSON
    #[arg(long)]
    json: bool,

    /// Print the results as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let spinner = terminal::progress();
    let tell = |event| match event {
        Event::Note(line) => spinner.suspend(|| terminal::log(&format!("{line}\n"))),
        Event::Progress(line) => spinner.set_message(line),
    };
    let (jobs, retry, no_card) = (args.jobs, args.retry, args.no_card);
    let options =
        Options { jobs, retry, no_card, force: args.force.is_given, cancel: cancel_on_interrupt() };
    let sweep = Sweep::open(&args.file, options, &tell)?;

    let (text, exit) = if args.dry_run {
        (sweep.dry_run(args.slurm)?, Exit::Success)
    } else if args.cancel {
        sweep.cancel()?;
        (String::new(), Exit::Success)
    } else if args.slurm && !args.wait {
        let results = sweep.submit(false)?;
        let is_submitted =
            results.statuses().any(|it| matches!(it, Status::Queued | Status::Running));
        if is_submitted {
            tell(Event::Note(
                "--collect shows the results so far, and --cancel ends the jobs".into(),
            ));
        }
        (render(&results, args), if is_submitted { Exit::Success } else { verdict(&results) })
    } else {
        let results = if args.slurm {
            sweep.submit(true)?
        } else if args.collect {
            sweep.collect(args.wait)?
        } else {
            sweep.run()?
        };
        (render(&results, args), verdict(&results))
    };
    spinner.finish_and_clear();
    terminal::print(&text)?;
    Ok(exit)
}

fn render(results: &SweepResult, args: &Args) -> String {
    match (args.json, args.csv) {
        (true, _) => results.to_json(),
        (_, true) => results.to_csv(),
        _ => results.to_string(),
    }
}

/// The highest code that any point gives.
fn verdict(results: &SweepResult) -> Exit {
    let exit = |status| match status {
        Status::Ok => Exit::Success,
        Status::Timing | Status::Wrong => Exit::Disagreement,
        Status::Failed | Status::Timeout => Exit::DeviceFailed,
        Status::Pending | Status::Queued | Status::Running => Exit::Unfinished,
    };
    results.statuses().map(exit).max().unwrap_or(Exit::Unfinished)
}

pub fn work(folder: &Path, array: usize) -> Result<Exit, Stop> {
    let log = |line: &str| terminal::log(&format!("{line}\n"));
    pqcha_toolflow::sweep::work(folder, array, &cancel_on_interrupt(), &log)?;
    Ok(Exit::Success)
}
