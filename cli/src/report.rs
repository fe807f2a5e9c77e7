//! `pqcha report`.

use std::path::PathBuf;

use pqcha_report::Page;
use pqcha_system::{OutputKind, Planned, Privacy, Recognition, first_bytes, is_stdout, write_set};

use crate::exit::{Exit, Stop};
use crate::force::Force;
use crate::terminal;

const PAGE: OutputKind = OutputKind {
    name: "page from `pqcha report`",
    privacy: Privacy::Public,
    recognition: Recognition::ByContent(|path| {
        String::from_utf8_lossy(&first_bytes(path, 1024)).contains("<title>pqcha report</title>")
    }),
};

/// Tables and plots go into papers, where people edit them, and beside pages of the same names.
const EXHIBIT: OutputKind = OutputKind {
    name: "plot or table from `pqcha report`",
    privacy: Privacy::Public,
    recognition: Recognition::ByLedger,
};

#[derive(clap::Args)]
pub struct Args {
    /// The JSON of `bench`, `partition`, `sweep` or `kat`, or a sweep's folder
    #[arg(value_name = "RESULT", required = true)]
    results: Vec<PathBuf>,

    /// The page, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "report.html", value_parser = page)]
    output: PathBuf,

    /// Also write each plot as SVG, and each table as CSV and Markdown, into this folder
    #[arg(long, value_name = "DIR")]
    files: Option<PathBuf>,

    #[command(flatten)]
    force: Force,
}

/// Browsers go by the ending, and HTML is the only format that is written.
fn page(text: &str) -> Result<PathBuf, &'static str> {
    let is_page = [".html", ".htm"].iter().any(|it| text.to_lowercase().ends_with(it));
    (is_page || text == "-").then(|| text.into()).ok_or("expected a name that ends in .html")
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let page = Page::read(&args.results)?;
    let html = page.to_html()?.into_bytes();
    let mut files = vec![Planned { path: args.output.clone(), kind: PAGE, content: html }];
    if let Some(folder) = &args.files {
        files.extend(page.files().into_iter().map(|(name, text)| Planned {
            path: folder.join(name),
            kind: EXHIBIT,
            content: text.into_bytes(),
        }));
    }
    write_set(&files, &args.force.protection(page.paths().to_vec()))?;
    if !is_stdout(&args.output) {
        terminal::print(&format!("{}\n", page.answer()))?;
    }
    Ok(Exit::Success)
}
