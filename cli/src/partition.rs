//! `pqcha partition`.

use std::path::PathBuf;

use pqcha_bench::link;
use pqcha_bench::partition::{self, Settings};
use pqcha_results::partition::SmallCpu;
use pqcha_results::{Board, Document};
use pqcha_runtime::{Calling, Cancel};

use crate::device::DeviceArgs;
use crate::exit::{Exit, Stop};
use crate::results::{self, ResultArgs};
use crate::selection::Selection;
use crate::terminal;

const PCIE: &str = "Over PCIe";
const CHIP: &str = "On a chip (the defaults are from Tsai, Lin and Hwang, Electronics 15(12):2511)";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    only: Selection,

    /// Official records of each scheme that every cut must pass, and is timed on
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u8).range(1..=100))]
    limit: u8,

    #[command(flatten)]
    results: ResultArgs,

    #[command(flatten)]
    device: DeviceArgs,

    /// What to project onto: vc709, au280, or a file from `bench --calibrate`
    #[arg(long, value_name = "CARD|FILE", default_value = Board::DEFAULT.name, help_heading = PCIE)]
    link: PathBuf,

    /// The PEs' clock
    #[arg(long, value_name = "F", default_value_t = 200.0, value_parser = mhz, help_heading = PCIE)]
    mhz: f64,

    /// The clock of the CPU and the PEs [default: 100]
    #[arg(long, value_name = "F", value_parser = mhz, help_heading = CHIP)]
    cpu_mhz: Option<f64>,

    /// The CPU's cycles for a word of 32 bits to a PE, and for one from it [default: 11.59,15.34]
    #[arg(long, value_name = "IN,OUT", value_parser = cycles::<2>, help_heading = CHIP)]
    word_cycles: Option<[f64; 2]>,

    /// Its cycles for an NTT, a pointwise product and an inverse NTT [default: 66394,18686,56098]
    #[arg(long, value_name = "N,N,N", value_parser = cycles::<3>, help_heading = CHIP)]
    ring_cycles: Option<[f64; 3]>,

    /// Its cycles for ML-KEM-768's keygen, encaps and decaps [default: 1270151,1447649,1604701]
    #[arg(long, value_name = "N,N,N", value_parser = cycles::<3>, help_heading = CHIP)]
    call_cycles: Option<[f64; 3]>,

    /// Keccak's share of what is not ring arithmetic [default: 69, which is assumed]
    #[arg(long, value_name = "PERCENT", value_parser = |text: &str| within(text, 0.0, 100.0), help_heading = CHIP)]
    keccak_share: Option<f64>,
}

fn within(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|it| (least..=most).contains(it));
    number.ok_or_else(|| format!("expected a number from {least} to {most}"))
}

fn mhz(text: &str) -> Result<f64, String> {
    within(text, 0.001, 1e5)
}

fn cycles<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers = text.split(',').map(|it| within(it, 0.0, 1e12)).collect::<Result<Vec<_>, _>>()?;
    numbers.try_into().map_err(|_| format!("expected {N} numbers, with commas between them"))
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let usual = SmallCpu::default();
    let mut settings = Settings {
        schemes: args.only.schemes,
        ops: args.only.ops,
        records: args.limit.into(),
        link: link::find(&args.link)?,
        mhz: args.mhz,
        small_cpu: SmallCpu {
            mhz: args.cpu_mhz.unwrap_or(usual.mhz),
            word_cycles: args.word_cycles.unwrap_or(usual.word_cycles),
            ring_cycles: args.ring_cycles.unwrap_or(usual.ring_cycles),
            call_cycles: args.call_cycles.unwrap_or(usual.call_cycles),
            keccak_share: args.keccak_share.unwrap_or(usual.keccak_share),
        },
        commit: option_env!("PQCHA_COMMIT").map(Into::into),
        cancel: Cancel::default(),
    };
    settings.calls()?;
    let protection = args.device.protection([args.link]);
    let destination = args.results.open(&results::PARTITION, &protection, false)?;
    let (target, cancel) =
        args.device.beside_ours().open(false, Calling::default(), &protection)?;
    settings.cancel = cancel;
    let spinner = terminal::progress();
    let found =
        partition::run(&target, &settings, &mut |what| spinner.set_message(what.to_owned()))?;
    drop(spinner);
    destination.give(&found.to_json(), &found.to_string())
}
