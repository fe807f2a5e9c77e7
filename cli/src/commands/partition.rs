//! `pqcha partition` compares the ways to split a scheme's work between software and hardware.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use pqcha_bench::link;
use pqcha_bench::partition::{self, Settings};
use pqcha_results::Board;
use pqcha_results::partition::SmallCpu;
use pqcha_runtime::{Cancel, Options};

use crate::options::heading;
use crate::options::result::{PARTITION_FILE, ResultArgs};
use crate::options::selection::Selection;
use crate::options::target::TargetArgs;
use crate::process::exit::{CommandError, Exit};
use crate::process::provenance::COMMIT;
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::Progress;

const PCIE_HEADING: &str = "Over PCIe";
const CHIP_HEADING: &str =
    "On a chip (the defaults are from Tsai, Lin and Hwang, Electronics 15(12):2511)";

/// The number of records in an official set of vectors.
const OFFICIAL_RECORDS: u8 = 100;

const MHZ_RANGE: RangeInclusive<f64> = 0.001..=1e5;
const CYCLES_RANGE: RangeInclusive<f64> = 0.0..=1e12;
const PERCENT_RANGE: RangeInclusive<f64> = 0.0..=100.0;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,

    /// Check and time every cut on N official records of each scheme
    #[arg(long, value_name = "N", default_value_t = OFFICIAL_RECORDS)]
    #[arg(help_heading = heading::SELECTION)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=i64::from(OFFICIAL_RECORDS)))]
    limit: u8,

    #[command(flatten)]
    result: ResultArgs,

    #[command(flatten)]
    target: TargetArgs,

    /// Project onto this link: vc709, au280, or a file from `bench --calibrate`
    #[arg(long, value_name = "CARD|FILE", default_value = Board::DEFAULT.name)]
    #[arg(help_heading = PCIE_HEADING)]
    link: PathBuf,

    /// Project for this clock of the PEs
    #[arg(long, value_name = "F", default_value_t = 200.0, value_parser = parse_mhz)]
    #[arg(help_heading = PCIE_HEADING)]
    mhz: f64,

    #[command(flatten)]
    small_cpu: SmallCpuArgs,
}

/// The model of a small CPU that shares a chip with the PEs.
#[derive(clap::Args)]
struct SmallCpuArgs {
    /// Set the clock of the CPU and the PEs [default: 100]
    #[arg(long, value_name = "F", value_parser = parse_mhz, help_heading = CHIP_HEADING)]
    cpu_mhz: Option<f64>,

    /// Set the CPU's cycles for moving a word of 32 bits to a PE, and from a PE [default: 11.59,15.34]
    #[arg(long, value_name = "IN,OUT", value_parser = parse_cycles::<2>, help_heading = CHIP_HEADING)]
    word_cycles: Option<[f64; 2]>,

    /// Set the CPU's cycles for an NTT, a pointwise product and an inverse NTT [default:
    /// 66394,18686,56098]
    #[arg(long, value_name = "N,N,N", value_parser = parse_cycles::<3>, help_heading = CHIP_HEADING)]
    ring_cycles: Option<[f64; 3]>,

    /// Set the CPU's cycles for ML-KEM-768's keygen, encaps and decaps [default:
    /// 1270151,1447649,1604701]
    #[arg(long, value_name = "N,N,N", value_parser = parse_cycles::<3>, help_heading = CHIP_HEADING)]
    call_cycles: Option<[f64; 3]>,

    /// Set Keccak's share of the cycles outside ring arithmetic [default: 69, which is assumed]
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent, help_heading = CHIP_HEADING)]
    keccak_share: Option<f64>,
}

impl SmallCpuArgs {
    /// Returns the model, with the default for each option that is not given.
    fn model(&self) -> SmallCpu {
        let default = SmallCpu::default();
        SmallCpu {
            mhz: self.cpu_mhz.unwrap_or(default.mhz),
            word_cycles: self.word_cycles.unwrap_or(default.word_cycles),
            ring_cycles: self.ring_cycles.unwrap_or(default.ring_cycles),
            call_cycles: self.call_cycles.unwrap_or(default.call_cycles),
            keccak_share: self.keccak_share.unwrap_or(default.keccak_share),
        }
    }
}

pub fn run(args: Args) -> Result<Exit, CommandError> {
    let mut settings = Settings {
        schemes: args.selection.schemes,
        ops: args.selection.ops,
        records: args.limit.into(),
        link: link::find(&args.link)?,
        mhz: args.mhz,
        small_cpu: args.small_cpu.model(),
        commit: COMMIT.map(String::from),
        cancel: Cancel::default(),
    };
    // A selection that cannot be run is refused before any core is built.
    settings.calls()?;

    let target_args = args.target.on_rtl_with_built_in_cores();
    let protection = target_args.protection([args.link]);
    let destination = args.result.open(&PARTITION_FILE, &protection)?;
    let target = target_args.open(Options::default(), &protection)?;
    settings.cancel = cancel_on_interrupt();

    let progress = Progress::start();
    let partition = partition::run(&target, &settings, &mut |advance| progress.advance(advance))?;
    progress.clear();
    destination.write(&partition, target.provenance(), &partition)?;
    Ok(Exit::Success)
}

fn parse_mhz(text: &str) -> Result<f64, String> {
    parse_within(text, MHZ_RANGE)
}

fn parse_percent(text: &str) -> Result<f64, String> {
    parse_within(text, PERCENT_RANGE)
}

/// Parses `N` numbers of cycles with commas between them.
fn parse_cycles<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let mut numbers = Vec::new();
    for number in text.split(',') {
        numbers.push(parse_within(number, CYCLES_RANGE)?);
    }
    numbers.try_into().map_err(|_| format!("expected {N} numbers, with commas between them"))
}

fn parse_within(text: &str, range: RangeInclusive<f64>) -> Result<f64, String> {
    match text.trim().parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => Err(format!("expected a number from {} to {}", range.start(), range.end())),
    }
}
