//! `pqcha core init` drafts a manifest for a core.

use std::path::{Path, PathBuf};

use pqcha_devices::OpenError;
use pqcha_devices::cores::draft::{self, Draft};
use pqcha_devices::cores::manifest::FILE_NAME;
use pqcha_system::printable;

use crate::options::force::Force;
use crate::options::heading;
use crate::process::exit::{CommandError, Exit};
use crate::process::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Read the core from this folder, file list or archive. An archive is unpacked beside the manifest
    #[arg(value_name = "PATH")]
    path: PathBuf,

    /// Write the manifest to this file
    #[arg(short, long, value_name = "FILE", default_value = FILE_NAME)]
    #[arg(help_heading = heading::OUTPUT)]
    output: PathBuf,

    /// Take this module as the top [default: the one that no other module uses]
    #[arg(long, value_name = "MODULE")]
    top: Option<String>,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    let protection = args.force.protection([args.path.clone()]);
    let draft = draft::init(&args.path, &args.output, args.top.as_deref(), protection)
        .map_err(OpenError::from)?;
    terminal::print(&to_text(&draft, &args.output))?;
    Ok(Exit::Success)
}

/// Says what was written, and what the user must still fill in.
fn to_text(draft: &Draft, manifest: &Path) -> String {
    let unpacked = match &draft.unpacked {
        Some(folder) => format!(", which is unpacked in {}", folder.display()),
        None => String::new(),
    };
    let written = format!("{} is drafted for {}{unpacked}.", manifest.display(), draft.top);
    let mut lines = vec![written];
    match &draft.to_do[..] {
        [] => lines.push("It has no blanks to fill.".into()),
        [only] => lines.push(format!("Before use, {only}.")),
        several => {
            lines.push("Before use:".into());
            lines.extend(several.iter().map(|to_do| format!("  - {to_do}")));
        }
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}
