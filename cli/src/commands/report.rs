//! `pqcha report` turns result files into an HTML page, and into single plots and tables.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_report::Page;
use pqcha_system::{
    OutputKind, Planned, Privacy, Protection, Recognition, first_bytes, is_stdout, write_set,
};

use crate::options::force::Force;
use crate::process::exit::{CommandError, Exit};
use crate::process::terminal;

/// The title of a page stands within this many bytes of its start.
const HEAD_BYTES: u64 = 1024;

const PAGE: OutputKind = OutputKind {
    name: "page from `pqcha report`",
    privacy: Privacy::Public,
    recognition: Recognition::ByContent(is_report_page),
};

/// People edit plots and tables for their papers, and keep files of their own under the same names.
/// So one is replaced only if the ledger shows it to be as pqcha wrote it.
const PLOT_OR_TABLE: OutputKind = OutputKind {
    name: "plot or table from `pqcha report`",
    privacy: Privacy::Public,
    recognition: Recognition::ByLedger,
};

#[derive(clap::Args)]
pub struct Args {
    /// Read these results: the JSON of any command, a sweep's folder, or a folder of results
    #[arg(value_name = "RESULT", required = true)]
    results: Vec<PathBuf>,

    /// Write the page to this file; `-` is standard output
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    #[arg(value_parser = parse_page_path)]
    output: PathBuf,

    /// Also write each plot as SVG and PDF, and each table as CSV, Markdown and LaTeX, into this folder
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,

    #[command(flatten)]
    force: Force,
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    let page = Page::read(&args.results)?;
    let html = page.to_html()?.into_bytes();
    let mut files = vec![Planned { path: args.output.clone(), kind: PAGE, content: html }];
    if let Some(folder) = &args.files {
        for (name, content) in page.files()? {
            let path = folder.join(name);
            files.push(Planned { path, kind: PLOT_OR_TABLE, content });
        }
    }
    let protection = args.force.protection(page.paths().to_vec());
    write_set(&files, &protection)?;
    if let Some(folder) = &args.files {
        warn_of_earlier_files(folder, &files);
    }
    if !is_stdout(&args.output) {
        terminal::print(&format!("{}\n", page.answer()))?;
    }
    Ok(Exit::Success)
}

/// Names the plots and tables in `folder` that only an earlier report has written. They stay, since a paper
/// may include them, and it would then print old figures.
fn warn_of_earlier_files(folder: &Path, written: &[Planned]) {
    let written: HashSet<&Path> = written.iter().map(|file| file.path.as_path()).collect();
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if !written.contains(path.as_path()) && Protection::is_earlier_output(&path, &PLOT_OR_TABLE)
        {
            names.extend(path.file_stem().map(|stem| stem.to_string_lossy().into_owned()));
        }
    }
    if !names.is_empty() {
        terminal::warning(&format!(
            "{} also has plots or tables that are from an earlier report: {}",
            folder.display(),
            Vec::from_iter(names).join(", ")
        ));
    }
}

fn is_report_page(path: &Path) -> bool {
    let head = first_bytes(path, HEAD_BYTES);
    String::from_utf8_lossy(&head).contains("<title>pqcha report</title>")
}

/// Accepts only `-` or the name of an HTML file, since browsers go by the ending and no other format
/// is written.
fn parse_page_path(text: &str) -> Result<PathBuf, &'static str> {
    let name = text.to_lowercase();
    if name == "-" || name.ends_with(".html") || name.ends_with(".htm") {
        Ok(text.into())
    } else {
        Err("expected a name that ends in .html")
    }
}
