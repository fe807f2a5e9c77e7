//! `pqcha hls`.

use std::fmt::Write;
use std::path::PathBuf;

use pqcha_bench::Figure;
use pqcha_system::{printable, shell_word};
use pqcha_toolflow::hls::{Aim, Board, Compiler, Made, Synthesis};
use pqcha_toolflow::sweep::Event;
use serde_json::json;

use crate::exit::{Exit, Stop};
use crate::force::Force;
use crate::signals::cancel_on_interrupt;
use crate::terminal;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tool {
    Bambu,
    Vitis,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Card {
    Vc709,
    #[value(alias = "u280")]
    Au280,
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
    #[arg(long, value_enum, default_value = "vc709", ignore_case = true)]
    board: Card,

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
    let aim = Aim {
        board: if matches!(args.board, Card::Vc709) { Board::Vc709 } else { Board::Au280 },
        mhz: args.mhz,
    };
    let (output, jobs, cancel) = (&args.output, args.jobs.into(), cancel_on_interrupt());
    let force = args.force.is_given;
    let results =
        Synthesis { compiler, aim, output, force, jobs, cancel, tell: &tell }.run(&args.kernels);
    spinner.finish_and_clear();

    let (mut made, mut failures, mut exit) = (Vec::new(), Vec::new(), Exit::Success);
    for (pe, result) in results? {
        match result.map_err(Stop::from) {
            Ok(one) => made.push(one),
            Err(Stop(code, message)) => {
                terminal::error(&format!("{pe}: {message}"));
                failures.push(json!({"pe": pe, "message": message}));
                exit = exit.max(code);
            }
        }
    }
    let json = || format!("{:#}\n", json!({"schema": 1, "kernels": made, "failures": failures}));
    terminal::print(&if args.json { json() } else { table(&made) })?;
    Ok(exit)
}

fn table(made: &[Made]) -> String {
    let Some(first) = made.first() else { return String::new() };
    let mut text =
        format!("{:<20}{:>8}{:>8}{:>6}{:>8}  folder\n", "kernel", "LUT", "FF", "DSP", "BRAM36");
    for Made { record, folder, cached } in made {
        let cell = |figure: Option<Figure>| figure.map_or("-".into(), |it| it.value.to_string());
        let it = record.estimate;
        let [lut, ff, dsp, bram] = [it.lut, it.ff, it.dsp, it.bram36].map(cell);
        let (folder, cached) =
            (printable(&folder.to_string_lossy()), if *cached { " (from the cache)" } else { "" });
        let _ =
            writeln!(text, "{:<20}{lut:>8}{ff:>8}{dsp:>6}{bram:>8}  {folder}{cached}", record.pe);
    }
    let record = &first.record;
    let folder = shell_word(&first.folder.to_string_lossy());
    let tool = printable(&record.tool);
    text + &format!(
        "\nArea is estimated, for {} at {} MHz, by {tool}.\nNothing is tested yet: pqcha kat --core {folder}\n",
        record.board, record.mhz
    )
}
