//! `pqcha sweep` takes many designs through a flow, on this machine or on Slurm.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use pqcha_results::sweep::{Status, SweepResult};
use pqcha_results::{Document, Provenance};
use pqcha_system::FileError;
use pqcha_toolflow::Event;
use pqcha_toolflow::flows::load_sweep;
use pqcha_toolflow::sweep::{Gathered, Listing, Options};

use crate::options::force::Force;
use crate::options::heading::OUTPUT;
use crate::process::exit::{CommandError, Exit};
use crate::process::provenance::with_commit;
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::{self, Progress};

/// The end of `pqcha sweep --help`.
pub const HELP: &str = "\
The same command resumes a sweep that was stopped.

--dry-run prints a summary, and --details adds the commands. Into a pipe or a file, a dry
run of the `tapasco` flow or with --slurm implies --details.

Exit codes:
  0    every point is ok; or the jobs are submitted or cancelled
  1    a point misses timing, or gives wrong answers
  2    bad usage, or a mistake in the sweep file
  3    a tool is missing, has failed or has timed out
  4    points are left to do
  130  interrupted";

const RUNNING: &str = "Running";
const FOLLOWING: &str = "Slurm, and a sweep that is under way";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("slurm_or_collect").args(["slurm", "collect"]))]
pub struct Args {
    /// Read the sweep from this TOML file
    #[arg(value_name = "FILE")]
    file: PathBuf,

    /// Sum up the sweep and the steps that are left, and run none
    #[arg(long, help_heading = RUNNING)]
    #[arg(conflicts_with_all = ["collect", "cancel", "wait", "json", "csv"])]
    dry_run: bool,

    /// Run N steps at once on this machine [default: `jobs` of the file, or 1]
    #[arg(short, long, value_name = "N", conflicts_with = "slurm", help_heading = RUNNING)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    jobs: Option<u32>,

    /// Repeat the steps that have failed or timed out, and timings that a busy host disturbed
    #[arg(long, help_heading = RUNNING)]
    retry: bool,

    /// Leave out the file's `[card]` step
    #[arg(long, help_heading = RUNNING)]
    no_card: bool,

    /// Submit the steps that are left as Slurm job arrays
    #[arg(long, help_heading = FOLLOWING)]
    slurm: bool,

    /// Show the results so far, and start nothing
    #[arg(long, conflicts_with_all = ["retry", "jobs", "no_card"], help_heading = FOLLOWING)]
    collect: bool,

    /// Wait until no job is left. This needs --slurm or --collect
    #[arg(long, requires = "slurm_or_collect", help_heading = FOLLOWING)]
    wait: bool,

    /// End the sweep's Slurm jobs, and any program that a killed run has left running
    #[arg(long, help_heading = FOLLOWING)]
    #[arg(conflicts_with_all = ["slurm_or_collect", "retry", "jobs", "no_card", "json", "csv"])]
    cancel: bool,

    /// Show every point; with --dry-run, the commands of every step that is left
    #[arg(long, conflicts_with_all = ["cancel", "json", "csv"], help_heading = OUTPUT)]
    details: bool,

    /// Print the results as JSON
    #[arg(long, help_heading = OUTPUT)]
    json: bool,

    /// Print the results as CSV
    #[arg(long, conflicts_with = "json", help_heading = OUTPUT)]
    csv: bool,

    #[command(flatten)]
    force: Force,
}

impl Args {
    fn listing(&self) -> Listing {
        if self.details {
            Listing::Everything
        } else if io::stdout().is_terminal() {
            Listing::Summary
        } else {
            Listing::ForScript
        }
    }
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    let progress = Progress::start();
    let tell = |event| match event {
        Event::Note(line) => progress.log_line(&line),
        Event::Progress(step) => progress.show(&step),
        Event::Count { done, total } => progress.count(done as u64, total as u64),
    };
    let options = Options {
        jobs: args.jobs,
        retry: args.retry,
        no_card: args.no_card,
        force: args.force.is_given,
        cancel: cancel_on_interrupt(),
        provenance: with_commit(Provenance::of_this_process()),
    };
    let sweep = load_sweep(&args.file, options, &tell)?;

    if args.dry_run {
        let text = sweep.dry_run(args.slurm, args.listing())?;
        progress.clear();
        terminal::print(&text)?;
        return Ok(Exit::Success);
    }
    if args.cancel {
        sweep.cancel()?;
        return Ok(Exit::Success);
    }

    let Gathered { results, provenance } = if args.slurm {
        sweep.submit(args.wait)?
    } else if args.collect {
        sweep.collect(args.wait)?
    } else {
        sweep.run()?
    };
    let is_left_to_slurm = args.slurm && !args.wait && has_active_jobs(&results);
    if is_left_to_slurm {
        progress.log_line("--collect shows the results so far, and --cancel ends the jobs");
    }
    progress.clear();
    print_results(&results, &provenance, args)?;
    if let Some(warning) = results.disturbance_warning() {
        warning.lines().for_each(terminal::log_line);
    }
    Ok(if is_left_to_slurm { Exit::Success } else { highest_exit(&results) })
}

/// Runs one task of the Slurm job array number `array` of the sweep in `folder`.
pub fn run_worker(folder: &Path, array: usize) -> Result<Exit, CommandError> {
    pqcha_toolflow::flows::run_slurm_job(
        folder,
        array,
        &cancel_on_interrupt(),
        &terminal::log_line,
    )?;
    Ok(Exit::Success)
}

fn print_results(
    results: &SweepResult,
    provenance: &Provenance,
    args: &Args,
) -> Result<(), FileError> {
    if args.json {
        terminal::print(&results.to_json(provenance))
    } else if args.csv {
        terminal::print(&results.to_csv())
    } else if args.details {
        terminal::print_marked(&results.details())
    } else {
        terminal::print_marked(results)
    }
}

fn has_active_jobs(results: &SweepResult) -> bool {
    results.statuses().any(|status| matches!(status, Status::Queued | Status::Running))
}

/// Returns the highest exit code that any point gives.
fn highest_exit(results: &SweepResult) -> Exit {
    let exit_of = |status| match status {
        Status::Ok => Exit::Success,
        Status::Timing | Status::Wrong => Exit::Disagreement,
        Status::Failed | Status::Timeout => Exit::DeviceFailed,
        Status::Pending | Status::Queued | Status::Running => Exit::Unfinished,
    };
    results.statuses().map(exit_of).max().unwrap_or(Exit::Unfinished)
}
