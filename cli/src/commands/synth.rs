//! `pqcha synth` estimates a core's area and logic delay with Yosys.

use std::path::PathBuf;

use pqcha_toolflow::synth::synthesise;

use crate::options::force::Force;
use crate::options::parameters::ParameterArgs;
use crate::options::result::{ResultArgs, SYNTH_FILE};
use crate::process::exit::{CommandError, Exit};
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::Progress;

#[derive(clap::Args)]
pub struct Args {
    /// Synthesise this core: a manifest, a folder with a core.toml, or the name of a built-in core
    #[arg(long, value_name = "MANIFEST", default_value = "mlkem")]
    core: PathBuf,

    #[command(flatten)]
    parameters: ParameterArgs,

    #[command(flatten)]
    result: ResultArgs,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: Args) -> Result<Exit, CommandError> {
    let setup = args.parameters.setup(&[args.core]);
    let manifest = setup.manifests()?.remove(0);
    let destination = args.result.open(&SYNTH_FILE, &args.force.protection(setup.input_files()))?;
    let mut provenance = manifest.provenance();

    let progress = Progress::start();
    let result = synthesise(&manifest, &cancel_on_interrupt(), &|step| progress.show(step))?;
    progress.clear();
    provenance.add_tool("yosys", &result.tool);
    destination.write(&result, provenance, &result)?;
    Ok(Exit::Success)
}
