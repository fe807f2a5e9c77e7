//! `pqcha export`.

use std::path::PathBuf;

use pqcha_kat::printable;

use crate::exit::{Exit, Stop};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A new folder, or a TaPaSCo workspace
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Replace files that differ from pqcha's
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let done = pqcha_toolflow::export::export(&args.folder, args.force)?;
    if let Some(warning) = &done.warning {
        terminal::log(&format!("warning: {}\n", printable(warning)));
    }
    terminal::print(&format!(
        "{} files written, {} unchanged. {} says how to go on.\n",
        done.written,
        done.unchanged,
        printable(&args.folder.join("jobs/README.md").to_string_lossy())
    ))?;
    Ok(Exit::Success)
}
