//! `pqcha export`.

use std::path::PathBuf;

use pqcha_devices::Setup;
use pqcha_devices::cores::manifest::Override;
use pqcha_devices::cores::package::{ip_name, variants};
use pqcha_system::printable;

use crate::device::parameter;
use crate::exit::{Exit, Stop};
use crate::force::Force;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A new folder, or a TaPaSCo workspace
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Also package this core as IP, in each of its presets; may be repeated
    #[arg(long = "core", value_name = "MANIFEST")]
    cores: Vec<PathBuf>,

    /// Only in this preset
    #[arg(long, value_name = "NAME", requires = "cores")]
    preset: Option<String>,

    /// Only with this parameter of the top module; may be repeated
    #[arg(long = "parameter", value_name = "NAME=VALUE", value_parser = parameter, requires = "cores")]
    parameters: Vec<Override>,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let (preset, parameters, mut more) =
        (args.preset.clone(), args.parameters.clone(), Vec::<(String, _)>::new());
    for core in &args.cores {
        let setup = Setup {
            cores: vec![core.clone()],
            preset: preset.clone(),
            parameters: parameters.clone(),
            ..Setup::default()
        };
        for manifest in setup.manifests()? {
            let named = if preset.is_some() || !parameters.is_empty() {
                vec![(ip_name(&manifest, preset.as_deref()), manifest)]
            } else {
                variants(&manifest)
            };
            if let Some((name, _)) = named.iter().find(|new| more.iter().any(|it| it.0 == new.0)) {
                return Err(Stop::usage(format!(
                    "two cores are called `{name}`: give one another `name`"
                )));
            }
            more.extend(named);
        }
    }
    let done = pqcha_toolflow::export::export(&args.folder, more, args.force.protection([]))?;
    for note in &done.notes {
        terminal::log(&format!("note: {}\n", printable(note)));
    }
    if let Some(warning) = &done.warning {
        terminal::log(&format!("warning: {}\n", printable(warning)));
    }
    terminal::print(&format!(
        "{} files written, {} unchanged. {} says how to go on. The RTL cores are for\n  {}\n",
        done.written,
        done.unchanged,
        printable(&args.folder.join("jobs/README.md").to_string_lossy()),
        done.imports.join("\n  ")
    ))?;
    Ok(Exit::Success)
}
