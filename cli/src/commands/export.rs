//! `pqcha export` writes a TaPaSCo workspace.

use std::path::PathBuf;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_system::printable;

use crate::options::force::Force;
use crate::options::heading;
use crate::options::parameters::ParameterArgs;
use crate::process::exit::{CommandError, Exit};
use crate::process::terminal;

#[derive(clap::Args)]
#[command(mut_arg("preset", |option| {
    option.requires("cores").help("Package the named cores only in this preset")
}))]
#[command(mut_arg("parameters", |option| {
    let help = "Package the named cores only with this parameter of the top module. May be repeated";
    option.requires("cores").help(help)
}))]
pub struct Args {
    /// Write into this folder, which is new or is a TaPaSCo workspace
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Also package this core as IP, in each of its presets. May be repeated
    #[arg(long = "core", value_name = "MANIFEST", help_heading = heading::DEVICE)]
    cores: Vec<PathBuf>,

    #[command(flatten)]
    parameters: ParameterArgs,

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
        let setup = args.parameters.setup(std::slice::from_ref(core));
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
