//! `pqcha report`.

use std::path::{Path, PathBuf};

use pqcha_kat::{FileError, Output};
use pqcha_report::Page;

use crate::exit::{Exit, Stop};
use crate::terminal;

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
}

/// With this ending, a slip such as `-o *.json` cannot overwrite a result.
fn page(text: &str) -> Result<PathBuf, &'static str> {
    let is_page = [".html", ".htm"].iter().any(|it| text.to_lowercase().ends_with(it));
    (is_page || text == "-").then(|| text.into()).ok_or("expected a name that ends in .html")
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let page = Page::read(&args.results)?;
    let write = |path: &Path, text: &str| {
        let mut file = Output::create(path, page.paths())?;
        file.write(|out| out.write_all(text.as_bytes()))?;
        file.finish()
    };
    if let Some(folder) = &args.files {
        let failed = |error| FileError::new(folder.display(), format!("cannot be made: {error}"));
        std::fs::create_dir_all(folder).map_err(failed)?;
        page.files().iter().try_for_each(|(name, text)| write(&folder.join(name), text))?;
    }
    write(&args.output, &page.to_html()?)?;
    if !Output::is_stdout(&args.output) {
        terminal::print(&format!("{}\n", page.answer()))?;
    }
    Ok(Exit::Success)
}
