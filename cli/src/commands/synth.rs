//! `pqcha synth` estimates a core's area and logic delay with Yosys.

use std::path::PathBuf;

use pqcha_devices::Setup;
use pqcha_devices::cores::manifest::Override;
use pqcha_toolflow::synth::synthesise;

use crate::options::values::parse_parameter;
use crate::process::exit::{CommandError, Exit};
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::{self, Progress};

#[derive(clap::Args)]
pub struct Args {
    /// Synthesise this core: a manifest, a folder with a core.toml, or the name of a built-in core
    #[arg(long, value_name = "MANIFEST", default_value = "mlkem")]
    core: PathBuf,

    /// Use one of the manifest's sets of parameters. The built-in core mlkem has fast and small
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,

    /// Set a parameter of the top module, to a value written as in a manifest. May be repeated
    #[arg(long = "parameter", value_name = "NAME=VALUE", value_parser = parse_parameter)]
    parameters: Vec<Override>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit, CommandError> {
    let setup = Setup {
        cores: vec![args.core],
        preset: args.preset,
        parameters: args.parameters,
        ..Setup::default()
    };
    for manifest in setup.manifests()? {
        let progress = Progress::start();
        let result = synthesise(&manifest, &cancel_on_interrupt(), &|step| progress.show(step))?;
        progress.clear();
        terminal::print_document(&result, args.json)?;
    }
    Ok(Exit::Success)
}
