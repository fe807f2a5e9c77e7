//! `pqcha export` writes a TaPaSCo workspace.

use std::path::PathBuf;

use pqcha_devices::Setup;
use pqcha_devices::cores::manifest::{Manifest, Override};
use pqcha_system::printable;

use crate::options::force::Force;
use crate::options::values::parse_parameter;
use crate::process::exit::{CommandError, Exit};
use crate::process::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Write into this folder, which is new or is a TaPaSCo workspace
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Also package this core as IP, in each of its presets. May be repeated
    #[arg(long = "core", value_name = "MANIFEST")]
    cores: Vec<PathBuf>,

    /// Package the named cores only in this preset
    #[arg(long, value_name = "NAME", requires = "cores")]
    preset: Option<String>,

    /// Package the named cores only with this parameter of the top module. May be repeated
    #[arg(long = "parameter", value_name = "NAME=VALUE", requires = "cores")]
    #[arg(value_parser = parse_parameter)]
    parameters: Vec<Override>,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    let cores = named_cores(args)?;
    let exported = pqcha_toolflow::ip::export(&args.folder, cores, args.force.protection([]))?;
    for note in &exported.notes {
        terminal::note(note);
    }
    if let Some(warning) = &exported.warning {
        terminal::warning(warning);
    }
    let readme = args.folder.join("jobs/README.md");
    terminal::print(&format!(
        "{} files written, {} unchanged. {} says how to go on. The RTL cores are for\n  {}\n",
        exported.written,
        exported.unchanged,
        printable(&readme.to_string_lossy()),
        exported.imports.join("\n  ")
    ))?;
    Ok(Exit::Success)
}

/// Returns each variant of the cores that `--core` names, with its name as IP. Fails if two cores
/// would get the same name.
fn named_cores(args: &Args) -> Result<Vec<(String, Manifest)>, CommandError> {
    let mut all: Vec<(String, Manifest)> = Vec::new();
    for core in &args.cores {
        // Each core gets a setup of its own, since exported cores may offer the same functions.
        let setup = Setup {
            cores: vec![core.clone()],
            preset: args.preset.clone(),
            parameters: args.parameters.clone(),
            ..Setup::default()
        };
        let variants = setup.ip_variants()?;
        for (name, _) in &variants {
            if all.iter().any(|(earlier_name, _)| earlier_name == name) {
                return Err(CommandError::usage(format!(
                    "two cores are called `{name}`: give one another `name`"
                )));
            }
        }
        all.extend(variants);
    }
    Ok(all)
}
