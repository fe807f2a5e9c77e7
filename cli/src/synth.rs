//! `pqcha synth`.

use std::path::PathBuf;

use pqcha_devices::Setup;
use pqcha_devices::cores::manifest::Override;
use pqcha_results::Document;
use pqcha_toolflow::synth::synthesise;

use crate::device::parameter;
use crate::exit::{Exit, Stop};
use crate::signals::cancel_on_interrupt;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A core's manifest, a folder with a core.toml, or one of our cores
    #[arg(long, value_name = "MANIFEST", default_value = "mlkem")]
    core: PathBuf,

    /// Take one of the manifest's sets of parameters; ours for ML-KEM has fast and small
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,

    /// Set a parameter of the top module, to a value as in a manifest; may be repeated
    #[arg(long = "parameter", value_name = "NAME=VALUE", value_parser = parameter)]
    parameters: Vec<Override>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit, Stop> {
    let Args { core, preset, parameters, json } = args;
    let setup = Setup { cores: vec![core], preset, parameters, ..Setup::default() };
    for manifest in setup.manifests()? {
        let (spinner, cancel) = (terminal::progress(), cancel_on_interrupt());
        let result = synthesise(&manifest, &cancel, &|what| spinner.set_message(what.to_owned()))?;
        drop(spinner);
        terminal::print(&if json { result.to_json() } else { result.to_string() })?;
    }
    Ok(Exit::Success)
}
