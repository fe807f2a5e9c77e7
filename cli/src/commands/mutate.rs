//! `pqcha mutate` plants faults in a core, and lists those that the default run of `kat` misses.

use std::path::PathBuf;

use pqcha_devices::cores::verilator::Verilator;
use pqcha_kat::Subject;
use pqcha_runtime::Scheme;
use pqcha_software::functions::StandardFunction;
use pqcha_toolflow::mutate::{Listener, MOST_MUTANTS, MutateError, Settings, mutate};

use crate::options::heading;
use crate::options::parameters::ParameterArgs;
use crate::options::values::parse_function;
use crate::process::exit::{CommandError, Exit};
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// Mutate this core: a manifest, a folder with a core.toml, or the name of a built-in core
    #[arg(long, value_name = "MANIFEST", help_heading = heading::DEVICE)]
    core: PathBuf,

    #[command(flatten)]
    parameters: ParameterArgs,

    /// Test only this scheme [default: all that the core has]. May be repeated
    #[arg(long = "scheme", value_name = "S", value_delimiter = ',')]
    #[arg(help_heading = heading::SELECTION)]
    schemes: Vec<Scheme>,

    /// Test only this function, which belongs to no scheme, such as sha3-256. May be repeated
    #[arg(long = "function", value_name = "F", value_delimiter = ',', value_parser = parse_function)]
    #[arg(help_heading = heading::SELECTION)]
    functions: Vec<StandardFunction>,

    /// Plant N mutants
    #[arg(long, value_name = "N", default_value_t = 200, help_heading = heading::SELECTION)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MOST_MUTANTS as i64))]
    count: u16,

    /// Pick the mutants with this seed
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = heading::SELECTION)]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(i32::MAX)))]
    seed: u32,

    /// Give the survivors a longer run with the thorough checks, and count what that catches
    #[arg(long, help_heading = heading::SELECTION)]
    thorough: bool,

    /// Give the survivors a longer run with N random cases of each scheme or function
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    #[arg(help_heading = heading::SELECTION)]
    random: Option<u64>,

    /// Print the result as JSON
    #[arg(long, help_heading = heading::OUTPUT)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit, CommandError> {
    let schemes = args.schemes.into_iter().map(Subject::Scheme);
    let settings = Settings {
        count: args.count.into(),
        seed: args.seed,
        subjects: schemes.chain(args.functions.into_iter().map(Subject::Function)).collect(),
        thorough: args.thorough,
        random: args.random.unwrap_or(0),
    };
    let setup = args.parameters.setup(&[args.core]);
    for manifest in setup.manifests()? {
        let mut provenance = manifest.provenance();
        let progress = Progress::start();
        let listener = Listener {
            on_progress: &|advance| progress.advance(advance),
            on_note: &|note| progress.log_line(note),
        };
        let cancel = cancel_on_interrupt();
        let result =
            mutate(&manifest, &settings, &cancel, listener).map_err(|error| match error {
                // Ctrl-C ends Verilator and the compiler too, which must not be reported as their failure.
                _ if cancel.is_cancelled() => CommandError::new(
                    Exit::Interrupted,
                    "interrupted; the same command goes on from here",
                ),
                MutateError::Tool(error) => error.into(),
                MutateError::CoreFails(message) => CommandError::new(Exit::Disagreement, message),
            })?;
        progress.clear();
        provenance.add_tool("yosys", &result.tool);
        if let Ok(verilator) = Verilator::find() {
            provenance.add_tool("verilator", &verilator.version);
        }
        terminal::print_document(&result, provenance, args.json)?;
    }
    Ok(Exit::Success)
}
