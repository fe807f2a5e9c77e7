//! `pqcha man` writes a manual page for pqcha, and one for each of its commands.

use std::io;
use std::path::{Path, PathBuf};

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use pqcha_results::counted;
use pqcha_system::{
    OutputKind, Planned, Privacy, Recognition, cannot_write, printable, shell_word, write_set,
};

use super::help::{examples, exit_codes};
use crate::options::force::Force;
use crate::process::exit::{CommandError, Exit};
use crate::process::terminal;

/// The first line of each page, which is a comment.
const MARK: &str = ".\\\" This page was written by pqcha man.\n";

const PAGE: OutputKind = OutputKind {
    name: "page from `pqcha man`",
    privacy: Privacy::Public,
    recognition: Recognition::ByContent(|path| {
        pqcha_system::first_bytes(path, MARK.len() as u64) == MARK.as_bytes()
    }),
};

#[derive(clap::Args)]
pub struct Args {
    /// Write the pages into this folder, such as ~/.local/share/man/man1
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    #[command(flatten)]
    force: Force,
}

/// Writes the pages of `program`, which is the definition of the whole command line.
pub fn run(args: &Args, program: Command) -> Result<Exit, CommandError> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let mut pages = Vec::new();
    add_pages(&program, &args.folder, &mut pages)
        .map_err(|error| cannot_write(&args.folder, &error))?;
    write_set(&pages, &args.force.protection([]))?;
    terminal::print(&format!(
        "{} are in {}. `man -l {}` shows the first.\n",
        counted(pages.len(), "page"),
        printable(&args.folder.to_string_lossy()),
        shell_word(&args.folder.join("pqcha.1").to_string_lossy())
    ))?;
    Ok(Exit::Success)
}

/// Adds the page of `command`, and those of the commands below it.
fn add_pages(command: &Command, folder: &Path, pages: &mut Vec<Planned>) -> io::Result<()> {
    // The page has sections of its own for what ends the help, and the help's short form of the usage.
    let usage = command.clone().render_usage().to_string();
    let described = command
        .clone()
        .after_help(None::<&str>)
        .after_long_help(None::<&str>)
        .override_usage(usage.trim_start_matches("Usage: ").to_owned());
    let man = Man::new(described)
        .date("\"\"")
        .source(concat!("pqcha ", env!("CARGO_PKG_VERSION")))
        .manual("User Commands");
    let mut content = MARK.as_bytes().to_vec();
    man.render(&mut content)?;
    last_sections(command.get_bin_name().unwrap_or(command.get_name())).to_writer(&mut content)?;
    pages.push(Planned { path: folder.join(man.get_filename()), kind: PAGE, content });
    command.get_subcommands().try_for_each(|below| add_pages(below, folder, pages))
}

/// Writes the examples and the exit codes of the command with this `full_name`.
fn last_sections(full_name: &str) -> Roff {
    let mut roff = Roff::new();
    roff.control("SH", ["EXAMPLES"]);
    for (purpose, line) in examples(full_name) {
        roff.control("PP", []).text([roman(format!("{purpose}:"))]);
        roff.control("RS", ["4"]).control("nf", []).text([bold(*line)]);
        roff.control("fi", []).control("RE", []);
    }
    roff.control("SH", ["EXIT STATUS"]).control("nf", []);
    for line in exit_codes(full_name).lines().filter(|line| *line != "Exit codes:") {
        roff.text([roman(line)]);
    }
    roff.control("fi", []);
    if full_name != "pqcha" {
        roff.control("SH", ["SEE ALSO"]).text([bold("pqcha"), roman("(1)")]);
    }
    roff
}
