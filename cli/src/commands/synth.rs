//! `pqcha synth` estimates a core's area and logic delay with Yosys.

use std::path::PathBuf;

use pqcha_toolflow::synth::synthesise;

use crate::options::parameters::ParameterArgs;
use crate::process::exit::{CommandError, Exit};
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// Synthesise this core: a manifest, a folder with a core.toml, or the name of a built-in core
    #[arg(long, value_name = "MANIFEST", default_value = "mlkem")]
    core: PathBuf,

    #[command(flatten)]
    parameters: ParameterArgs,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit, CommandError> {
    let setup = args.parameters.setup(&[args.core]);
    for manifest in setup.manifests()? {
        let progress = Progress::start();
        let result = synthesise(&manifest, &cancel_on_interrupt(), &|step| progress.show(step))?;
        progress.clear();
        terminal::print_document(&result, args.json)?;
    }
    Ok(Exit::Success)
}
