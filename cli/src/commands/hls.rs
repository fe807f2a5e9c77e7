//! `pqcha hls` compiles HLS kernels into Verilog cores.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pqcha_results::Board;
use pqcha_results::hls::{FailedKernel, HlsResult};
use pqcha_system::printable;
use pqcha_toolflow::hls::{Compiler, HlsTarget, Synthesis};

use crate::options::force::Force;
use crate::options::heading;
use crate::process::exit::{CommandError, Exit};
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::{self, Progress};

const SYNTHESIS_HEADING: &str = "Synthesis";

#[derive(clap::Args)]
pub struct Args {
    /// Synthesise these kernels: a built-in PE, a scheme for its three PEs, `all`, or your own
    /// kernel.json or its folder
    #[arg(value_name = "PE", required = true)]
    kernels: Vec<String>,

    /// Use this compiler, which must be on the PATH
    #[arg(long, value_enum, help_heading = SYNTHESIS_HEADING)]
    tool: CompilerName,

    /// Write into this folder, where each kernel gets a folder of its name
    #[arg(short, long, value_name = "DIR", default_value = "synthesised")]
    #[arg(help_heading = heading::OUTPUT)]
    output: PathBuf,

    /// Synthesise for the FPGA of this card
    #[arg(long, value_parser = board_parser(), default_value = Board::DEFAULT.name)]
    #[arg(help_heading = SYNTHESIS_HEADING)]
    #[arg(ignore_case = true)]
    board: &'static Board,

    /// Schedule for this clock
    #[arg(long, value_name = "MHZ", default_value = "200", help_heading = SYNTHESIS_HEADING)]
    #[arg(value_parser = clap::value_parser!(u32).range(10..=1000))]
    mhz: u32,

    /// Synthesise N kernels at once
    #[arg(short, long, value_name = "N", default_value = "1", help_heading = SYNTHESIS_HEADING)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    jobs: u16,

    /// Print the result as JSON
    #[arg(long, help_heading = heading::OUTPUT)]
    json: bool,

    #[command(flatten)]
    force: Force,
}

/// The values of `--tool`.
#[derive(Clone, Copy, clap::ValueEnum)]
enum CompilerName {
    Bambu,
    Vitis,
}

impl From<CompilerName> for Compiler {
    fn from(name: CompilerName) -> Self {
        match name {
            CompilerName::Bambu => Self::Bambu,
            CompilerName::Vitis => Self::Vitis,
        }
    }
}

/// Returns a parser that takes the name or an alias of any board, and lists the names in the help.
fn board_parser() -> impl TypedValueParser<Value = &'static Board> {
    let names =
        Board::ALL.iter().map(|board| PossibleValue::new(board.name).aliases(board.aliases));
    PossibleValuesParser::new(names).try_map(|name| Board::named(&name).ok_or("no such board"))
}

/// Synthesises every kernel, even if some fail. The exit code is the highest of any kernel.
pub fn run(args: &Args) -> Result<Exit, CommandError> {
    let progress = Progress::start();
    let synthesis = Synthesis {
        compiler: args.tool.into(),
        target: HlsTarget { board: args.board, mhz: args.mhz },
        output: &args.output,
        force: args.force.is_given,
        jobs: args.jobs.into(),
        cancel: cancel_on_interrupt(),
        on_note: &|line| progress.log_line(&printable(line)),
        on_progress: &|advance| progress.advance(advance),
    };
    let outcomes = synthesis.run(&args.kernels)?;
    progress.clear();

    let mut result = HlsResult::default();
    let mut exit = Exit::Success;
    for (pe, outcome) in outcomes {
        match outcome.map_err(CommandError::from) {
            Ok(kernel) => result.kernels.push(kernel),
            Err(error) => {
                terminal::error(&format!("{pe}: {}", error.message));
                result.failures.push(FailedKernel { pe, message: error.message });
                exit = exit.max(error.exit);
            }
        }
    }
    terminal::print_document(&result, result.provenance(), args.json)?;
    Ok(exit)
}
