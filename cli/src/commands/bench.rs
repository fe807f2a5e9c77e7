//! `pqcha bench` times calls of PEs, measures a card's link, or runs the hybrid workload.

use std::ffi::OsString;
use std::path::PathBuf;

use pqcha_bench::hybrid::{self, Damage};
use pqcha_bench::{Settings, Step, link};
use pqcha_devices::Target;
use pqcha_results::Board;
use pqcha_results::bench::Text;
use pqcha_results::link::LinkFile;
use pqcha_runtime::Options;
use pqcha_software::functions::StandardFunction;
use pqcha_system::Protection;

use crate::options::calling::{self, SeveralWays};
use crate::options::heading;
use crate::options::result::{BENCH_FILE, Destination, LINK_FILE, ResultArgs};
use crate::options::selection::Selection;
use crate::options::target::TargetArgs;
use crate::options::values::parse_function;
use crate::process::exit::{CommandError, Exit};
use crate::process::provenance::COMMIT;
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::{self, Progress};

/// The hidden command with which `bench` times calls in processes of their own.
pub const WORKER: &str = "bench-worker";

const METHOD_HEADING: &str = "How calls are timed";
const MODEL_HEADING: &str = "The link model";
const HYBRID_HEADING: &str = "The hybrid workload";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,

    /// Time only this hash or lone block, such as sha3-256 or ml-kem-ntt. May be repeated
    #[arg(long = "function", value_name = "F", value_delimiter = ',', value_parser = parse_function)]
    #[arg(conflicts_with_all = ["cold", "calibrate", "workload"], help_heading = heading::SELECTION)]
    functions: Vec<StandardFunction>,

    /// Time N calls of each PE in each way [default: 300, or 8 batches; 100 if cold; 20 on rtl]
    #[arg(long, value_name = "N", help_heading = METHOD_HEADING)]
    samples: Option<usize>,

    /// Make the keys and messages from this seed
    #[arg(long, value_name = "N", default_value_t, help_heading = METHOD_HEADING)]
    seed: u64,

    /// Time the first call of a new process, on the PE and in software, as PQC-HA does
    #[arg(long, conflicts_with_all = ["same_key", "assume_count"], help_heading = METHOD_HEADING)]
    cold: bool,

    #[command(flatten)]
    result: ResultArgs,

    /// After the verdict, show all figures of each operation: phases, bus operations and busy units
    #[arg(long, conflicts_with_all = ["calibrate", "workload"], help_heading = heading::OUTPUT)]
    details: bool,

    #[command(flatten)]
    target: TargetArgs,

    #[command(flatten)]
    calling: SeveralWays,

    /// Give all calls one key, which then stays on the card
    #[arg(long, help_heading = calling::HEADING)]
    same_key: bool,

    /// Project onto this link: vc709, au280, or a file from --calibrate or tapasco-benchmark
    #[arg(long, value_name = "CARD|FILE", default_value = Board::DEFAULT.name)]
    #[arg(help_heading = MODEL_HEADING)]
    link: PathBuf,

    /// Project for this clock [default: the card's, or 200]
    #[arg(long, value_name = "F", help_heading = MODEL_HEADING)]
    mhz: Option<f64>,

    /// Project for a call of N cycles [default: the cycles that rtl counts]
    #[arg(long, value_name = "N", help_heading = MODEL_HEADING)]
    cycles: Option<u64>,

    /// Project as if the PE had a count argument, and so took one start for a batch
    #[arg(long, help_heading = MODEL_HEADING)]
    assume_count: bool,

    /// Project for AXI masters of this width [default: what rtl counts on them, or 64]
    #[arg(long, value_name = "BITS", help_heading = MODEL_HEADING)]
    #[arg(conflicts_with_all = ["cold", "calibrate", "workload"])]
    master_bits: Option<u32>,

    /// Measure the device's link in place of any call, and give it as JSON for --link
    #[arg(long, help_heading = MODEL_HEADING, conflicts_with_all = [
        "schemes", "ops", "samples", "seed", "cold", "transfer", "batch", "pes", "same_key", "mhz",
        "cycles", "assume_count",
    ])]
    calibrate: bool,

    /// Time this workload: `hybrid` exchanges a key, and then sends data through AES-256-GCM and back
    #[arg(long, value_name = "W", value_parser = ["hybrid"], help_heading = HYBRID_HEADING)]
    #[arg(conflicts_with_all = ["ops", "cold", "same_key", "mhz", "cycles", "assume_count", "calibrate"])]
    workload: Option<String>,

    /// Read the data from this file; `-` is standard input [default: a file of 320 KB, and 30 frames
    /// of 640 x 480]
    #[arg(long, value_name = "FILE", requires = "workload", help_heading = HYBRID_HEADING)]
    input: Option<PathBuf>,

    /// Damage the sealed chunks on their way, so that opening them must fail: `flip` a bit, `swap` two
    /// chunks, or `cut` off the last
    #[arg(long, value_name = "HOW", value_parser = parse_damage, requires = "workload")]
    #[arg(help_heading = HYBRID_HEADING)]
    damage: Option<Damage>,
}

fn parse_damage(text: &str) -> Result<Damage, &'static str> {
    match text {
        "flip" => Ok(Damage::Flip),
        "swap" => Ok(Damage::Swap),
        "cut" => Ok(Damage::Cut),
        _ => Err("expected flip, swap or cut"),
    }
}

impl Args {
    fn protection(&self) -> Protection {
        let inputs = self.input.iter().chain([&self.link]);
        self.target.protection(inputs.cloned())
    }

    /// Opens the device. A virtual card gets the largest number of instances that any way uses.
    fn open_target(&self, protection: &Protection) -> Result<Target, CommandError> {
        let ways = self.calling.ways()?;
        let mut options = Options::default();
        options.calling.instances = ways.iter().filter_map(|way| way.instances).max();
        self.target.open(options, protection)
    }

    fn settings(&self) -> Result<Settings, CommandError> {
        let mut settings = Settings::default();
        settings.schemes = self.selection.schemes.clone();
        settings.ops = self.selection.ops.clone();
        settings.functions = self.functions.clone();
        settings.ways = self.calling.ways()?;
        settings.link = link::find(&self.link)?;
        settings.method.samples = self.samples;
        settings.method.seed = self.seed;
        settings.method.cold = self.cold;
        settings.method.same_key = self.same_key;
        settings.method.assume_count = self.assume_count;
        settings.method.mhz = self.mhz;
        settings.method.cycles = self.cycles;
        settings.method.master_bits = self.master_bits;
        settings.commit = COMMIT.map(String::from);
        settings.worker = worker_command();
        Ok(settings)
    }
}

/// Returns the command line of a worker. It has this process's options, so it opens the same device.
fn worker_command() -> Option<Vec<OsString>> {
    let this_program = std::env::current_exe().ok()?;
    let options_after_bench =
        std::env::args_os().skip(1).skip_while(|word| word != "bench").skip(1);
    let mut command = vec![this_program.into(), WORKER.into()];
    command.extend(options_after_bench);
    Some(command)
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    let mut settings = args.settings()?;
    let protection = args.protection();
    let file_kind = if args.calibrate { LINK_FILE } else { BENCH_FILE };
    let destination = args.result.open(&file_kind, &protection)?;
    let target = args.open_target(&protection)?;
    settings.cancel = cancel_on_interrupt();

    if args.calibrate {
        calibrate(target, &settings, destination)?;
    } else if args.workload.is_some() {
        time_hybrid_workload(args, &target, &settings, destination)?;
    } else {
        time_calls(args, target, &settings, destination)?;
    }
    Ok(Exit::Success)
}

fn calibrate(
    target: Target,
    settings: &Settings,
    destination: Destination,
) -> Result<(), CommandError> {
    let progress = Progress::start();
    let provenance = target.provenance();
    let (link, notes) =
        pqcha_bench::calibrate(target, settings, &mut |step| show(&progress, step))?;
    progress.clear();
    for note in &notes {
        terminal::note(note);
    }
    if let Some(warning) = link.warning() {
        terminal::warning(&warning);
    }
    let file = LinkFile { link };
    Ok(destination.always_with_json().write(&file, provenance, &file.link)?)
}

fn time_hybrid_workload(
    args: &Args,
    target: &Target,
    settings: &Settings,
    destination: Destination,
) -> Result<(), CommandError> {
    let progress = Progress::start();
    let input = args.input.as_deref();
    let hybrid =
        hybrid::run(target, settings, input, args.damage, &mut |step| show(&progress, step))?;
    progress.clear();
    Ok(destination.write(&hybrid, target.provenance(), &hybrid)?)
}

fn time_calls(
    args: &Args,
    target: Target,
    settings: &Settings,
    destination: Destination,
) -> Result<(), CommandError> {
    let progress = Progress::start();
    let (benchmark, provenance) =
        pqcha_bench::run(target, settings, &mut |step| show(&progress, step))?;
    progress.clear();
    let text = Text { run: &benchmark, provenance: &provenance, has_details: args.details };
    Ok(destination.write(&benchmark, provenance.clone(), &text)?)
}

fn show(progress: &Progress, step: Step<'_>) {
    progress.count(step.done as u64, step.total as u64);
    progress.show(step.name);
}

/// Does one `job` for the `pqcha bench` that has started this process, and prints the answer.
pub fn run_worker(args: &Args, job: &str) -> Result<Exit, CommandError> {
    let open_target = || args.open_target(&args.protection());
    let answer = pqcha_bench::serve_worker(job, open_target)?;
    terminal::print(&answer)?;
    Ok(Exit::Success)
}
