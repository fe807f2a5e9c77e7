//! `pqcha synth`.

use std::path::PathBuf;

use pqcha_devices::Setup;
use pqcha_devices::cores::manifest::Override;
use pqcha_system::printable;
use pqcha_toolflow::synth::{Synthesised, synthesise};
use serde_json::json;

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
        terminal::print(&if json { to_json(&result) } else { describe(&result) })?;
    }
    Ok(Exit::Success)
}

fn to_json(result: &Synthesised) -> String {
    let mut json = json!({"schema": 1});
    for (key, value) in json!(result).as_object().into_iter().flatten() {
        json[key] = value.clone();
    }
    format!("{json:#}\n")
}

fn describe(result: &Synthesised) -> String {
    let it = &result.estimate;
    let rows = [
        ("LUT", it.lut),
        ("FF", it.ff),
        ("DSP", it.dsp),
        ("BRAM36", it.bram36),
        ("logic delay, ns", it.logic_delay_ns),
    ];
    let parameters: String =
        result.parameters.iter().map(|(name, value)| format!(" {name}={value}")).collect();
    let cached = if result.cached { " (from the cache)" } else { "" };
    let lines =
        [format!("{}{parameters}, for the 7 series, by {}{cached}", result.core, result.tool)]
            .into_iter()
            .chain(rows.map(|(name, figure)| {
                format!("  {name:<16}{:>9}  {}", figure.value, figure.source)
            }))
            .chain([
                "The delay has no routing: it compares designs, and is no clock to claim.".into(),
                format!("The log and the slowest path are in {}", result.folder.display()),
            ]);
    lines.map(|line| printable(&line) + "\n").collect()
}
