//! `pqcha bench`.

use pqcha_bench::Settings;

use crate::device::DeviceArgs;
use crate::exit::{Exit, Stop};
use crate::selection::Selection;
use crate::terminal;

/// The hidden command with which `bench` times the software in processes of its own.
pub const WORKER: &str = "bench-worker";

const SIMULATED_SAMPLES: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    only: Selection,

    #[command(flatten)]
    device: DeviceArgs,

    /// Timed calls of each PE [default: 300; 20 on rtl]
    #[arg(long, value_name = "N")]
    samples: Option<usize>,

    /// What the keys and messages are made from
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let (target, cancel) = args.device.open(false)?;
    let mut settings = Settings::default();
    (settings.schemes, settings.ops, settings.cancel) = (args.only.schemes, args.only.ops, cancel);
    let usual = if target.conditions().is_some() { SIMULATED_SAMPLES } else { settings.samples };
    (settings.samples, settings.seed) = (args.samples.unwrap_or(usual), args.seed);
    settings.worker =
        std::env::current_exe().ok().map(|program| vec![program.into(), WORKER.into()]);

    let report = {
        let spinner = terminal::progress();
        pqcha_bench::run(&target, &settings, &mut |what| spinner.set_message(what.to_owned()))?
    };
    terminal::print(&if args.json { report.to_json() } else { report.to_string() })?;
    Ok(Exit::Success)
}

pub fn serve(job: &str) -> Result<Exit, Stop> {
    terminal::print(&pqcha_bench::serve_worker(job)?)?;
    Ok(Exit::Success)
}
