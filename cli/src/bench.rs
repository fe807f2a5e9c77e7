//! `pqcha bench`.

use std::ffi::OsString;
use std::path::PathBuf;

use pqcha_bench::hybrid::{self, Damage};
use pqcha_bench::{Settings, link};
use pqcha_devices::Target;
use pqcha_results::link::LinkFile;
use pqcha_results::{Board, Document};
use pqcha_runtime::{Calling, Cancel};
use pqcha_system::{Protection, printable};

use crate::device::DeviceArgs;
use crate::exit::{Exit, Stop};
use crate::results::{self, ResultArgs};
use crate::selection::Selection;
use crate::{calling, terminal};

/// The hidden command with which `bench` times calls in processes of its own.
pub const WORKER: &str = "bench-worker";

const MODEL: &str = "The link model";
const HYBRID: &str = "The hybrid workload";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    only: Selection,

    /// Timed calls of each PE in each way [default: 300, or 8 batches; 100 if cold; 20 on rtl]
    #[arg(long, value_name = "N")]
    samples: Option<usize>,

    /// What the keys and messages are made from
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,

    /// Time the first call of a new process, on the PE and in software, as PQC-HA does
    #[arg(long, conflicts_with_all = ["same_key", "assume_count"])]
    cold: bool,

    #[command(flatten)]
    results: ResultArgs,

    #[command(flatten)]
    device: DeviceArgs,

    #[command(flatten)]
    calling: calling::Several,

    /// Give all calls one key, which then stays on the card
    #[arg(long, help_heading = calling::HEADING)]
    same_key: bool,

    /// What to project onto: vc709, au280, or a file from --calibrate or tapasco-benchmark
    #[arg(long, value_name = "CARD|FILE", default_value = Board::DEFAULT.name, help_heading = MODEL)]
    link: PathBuf,

    /// The clock to project for [default: the card's, or 200]
    #[arg(long, value_name = "F", help_heading = MODEL)]
    mhz: Option<f64>,

    /// The cycles of one call to project for [default: those that rtl counts]
    #[arg(long, value_name = "N", help_heading = MODEL)]
    cycles: Option<u64>,

    /// Project as if the PE had a count argument, and so took one start for a batch
    #[arg(long, help_heading = MODEL)]
    assume_count: bool,

    /// The width of the masters to project for [default: what rtl counts on them, or 64]
    #[arg(long, value_name = "BITS", help_heading = MODEL)]
    #[arg(conflicts_with_all = ["cold", "calibrate", "workload"])]
    master_bits: Option<u32>,

    /// Time no call, but measure the device's link, as JSON for --link
    #[arg(long, help_heading = MODEL, conflicts_with_all = [
        "schemes", "ops", "samples", "seed", "cold", "transfer", "batch", "pes", "same_key", "mhz",
        "cycles", "assume_count",
    ])]
    calibrate: bool,

    /// `hybrid`: a key exchange, and then data through AES-256-GCM and back
    #[arg(long, value_name = "W", value_parser = ["hybrid"], help_heading = HYBRID)]
    #[arg(conflicts_with_all = ["ops", "cold", "same_key", "mhz", "cycles", "assume_count", "calibrate"])]
    workload: Option<String>,

    /// The data, or `-` [default: a file of 320 KB, and 30 frames of 640 x 480]
    #[arg(long, value_name = "FILE", requires = "workload", help_heading = HYBRID)]
    input: Option<PathBuf>,

    /// Harm the sealed chunks on their way, which must fail: flip a bit, swap two, or cut off the last
    #[arg(long, value_name = "HOW", value_parser = damage, requires = "workload", help_heading = HYBRID)]
    damage: Option<Damage>,
}

fn damage(text: &str) -> Result<Damage, &'static str> {
    let known = [("flip", Damage::Flip), ("swap", Damage::Swap), ("cut", Damage::Cut)];
    known.into_iter().find(|it| it.0 == text).map(|it| it.1).ok_or("expected flip, swap or cut")
}

impl Args {
    fn protection(&self) -> Protection {
        self.device.protection(self.input.iter().chain([&self.link]).cloned())
    }

    /// A virtual card gets as many instances as any way uses.
    fn open(&self, protection: &Protection) -> Result<(Target, Cancel), Stop> {
        let mut most = Calling::default();
        most.instances = self.calling.ways()?.iter().filter_map(|way| way.instances).max();
        self.device.open(false, most, protection)
    }

    fn settings(&self) -> Result<Settings, Stop> {
        let mut settings = Settings::default();
        (settings.schemes, settings.ops) = (self.only.schemes.clone(), self.only.ops.clone());
        (settings.ways, settings.link) = (self.calling.ways()?, link::find(&self.link)?);
        let method = &mut settings.method;
        (method.samples, method.seed, method.cold) = (self.samples, self.seed, self.cold);
        (method.same_key, method.assume_count) = (self.same_key, self.assume_count);
        (method.mhz, method.cycles) = (self.mhz, self.cycles);
        method.master_bits = self.master_bits;
        settings.commit = option_env!("PQCHA_COMMIT").map(Into::into);
        settings.worker = worker();
        Ok(settings)
    }
}

/// This program with the same options, so that it opens the same device.
fn worker() -> Option<Vec<OsString>> {
    let command = [std::env::current_exe().ok()?.into(), WORKER.into()];
    Some(command.into_iter().chain(std::env::args_os().skip(2)).collect())
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let mut settings = args.settings()?;
    let protection = args.protection();
    let kind = if args.calibrate { results::LINK } else { results::BENCH };
    let destination = args.results.open(&kind, &protection, args.calibrate)?;
    let (target, cancel) = args.open(&protection)?;
    settings.cancel = cancel;

    let spinner = terminal::progress();
    let progress = &mut |what: &str| spinner.set_message(what.to_owned());
    let (json, text, notes) = if args.calibrate {
        let (link, notes) = pqcha_bench::calibrate(target, &settings, progress)?;
        let text = link.to_string();
        (LinkFile { link }.to_json(), text, notes)
    } else if args.workload.is_some() {
        let found = hybrid::run(&target, &settings, (args.input.as_ref(), args.damage), progress)?;
        (found.to_json(), found.to_string(), Vec::new())
    } else {
        let report = pqcha_bench::run(target, &settings, progress)?;
        (report.to_json(), report.to_string(), Vec::new())
    };
    drop(spinner);
    notes.iter().for_each(|note| terminal::log(&format!("note: {}\n", printable(note))));
    destination.give(&json, &text)
}

pub fn serve(args: &Args, job: &str) -> Result<Exit, Stop> {
    let open = || args.open(&args.protection()).map(|(target, _)| target);
    terminal::print(&pqcha_bench::serve_worker(job, open)?)?;
    Ok(Exit::Success)
}
