//! `pqcha hls`.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pqcha_results::hls::{FailedKernel, HlsResult};
use pqcha_results::{Board, Document};
use pqcha_system::printable;
use pqcha_toolflow::hls::{Aim, Compiler, Synthesis};
use pqcha_toolflow::sweep::Event;

use crate::exit::{Exit, Stop};
use crate::force::Force;
use crate::signals::cancel_on_interrupt;
use crate::terminal;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tool {
    Bambu,
    Vitis,
}

/// Takes the name or an alias of any board, and lists the names in the help.
fn board() -> impl TypedValueParser<Value = &'static Board> {
    let names =
        Board::ALL.iter().map(|board| PossibleValue::new(board.name).aliases(board.aliases));
    PossibleValuesParser::new(names).try_map(|name| Board::named(&name).ok_or("no such board"))
}

#[derive(clap::Args)]
pub struct Args {
    /// One of our PEs, a scheme for its three, `all`, or your own kernel.json or its folder
    #[arg(value_name = "PE", required = true)]
    kernels: Vec<String>,

    /// The compiler, which must be on the PATH
    #[arg(long, value_enum)]
    tool: Tool,

    /// Each kernel gets a folder of its name in this one
    #[arg(short, long, value_name = "DIR", default_value = "synthesised")]
    output: PathBuf,

    /// The card whose FPGA it is for
    #[arg(long, value_parser = board(), default_value = Board::DEFAULT.name, ignore_case = true)]
    board: &'static Board,

    /// The clock that it is scheduled for
    #[arg(long, value_name = "MHZ", default_value = "200", value_parser = clap::value_parser!(u32).range(10..=1000))]
    mhz: u32,

    /// Synthesise N kernels at once
    #[arg(short, long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: u16,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let spinner = terminal::progress();
    let tell = |event| match event {
        Event::Note(line) => spinner.suspend(|| terminal::log(&format!("{}\n", printable(&line)))),
        Event::Progress(line) => spinner.set_message(line),
    };
    let compiler = if matches!(args.tool, Tool::Bambu) { Compiler::Bambu } else { Compiler::Vitis };
    let aim = Aim { board: args.board, mhz: args.mhz };
    let (output, jobs, cancel) = (&args.output, args.jobs.into(), cancel_on_interrupt());
    let force = args.force.is_given;
    let results =
        Synthesis { compiler, aim, output, force, jobs, cancel, tell: &tell }.run(&args.kernels);
    spinner.finish_and_clear();

    let mut outcome = HlsResult::default();
    let mut exit = Exit::Success;
    for (pe, result) in results? {
        match result.map_err(Stop::from) {
            Ok(kernel) => outcome.kernels.push(kernel),
            Err(Stop(code, message)) => {
                terminal::error(&format!("{pe}: {message}"));
                outcome.failures.push(FailedKernel { pe, message });
                exit = exit.max(code);
            }
        }
    }
    terminal::print(&if args.json { outcome.to_json() } else { outcome.to_string() })?;
    Ok(exit)
}
