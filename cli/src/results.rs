//! Where a command's figures go: to the terminal as text or JSON, and to a file.

use std::path::{Path, PathBuf};

use pqcha_results::bench::Benchmark;
use pqcha_results::hybrid::Hybrid;
use pqcha_results::link::LinkFile;
use pqcha_results::partition::Partition;
use pqcha_results::{Document, ResultFile};
use pqcha_system::{Output, OutputKind, Privacy, Protection, Recognition, is_stdout};

use crate::exit::{Exit, Stop};
use crate::terminal;

pub const BENCH: OutputKind =
    result("result of `pqcha bench`", |path| holds(path, &[Benchmark::KIND, Hybrid::KIND]));

/// It takes a card to make one, so no other result replaces it.
pub const LINK: OutputKind =
    result("link from `pqcha bench --calibrate`", |path| holds(path, &[LinkFile::KIND]));

pub const PARTITION: OutputKind =
    result("result of `pqcha partition`", |path| holds(path, &[Partition::KIND]));

const fn result(name: &'static str, is_earlier: fn(&Path) -> bool) -> OutputKind {
    OutputKind { name, privacy: Privacy::Public, recognition: Recognition::ByContent(is_earlier) }
}

/// Tells whether the file is a result of one of `kinds`. Another program's file may have the one key by
/// which a result without `kind` is recognised, so the keys that all these results share count too.
fn holds(path: &Path, kinds: &[&str]) -> bool {
    let Ok(file) = ResultFile::open(path) else { return false };
    let Some(kind) = file.kind() else { return false };
    let names_a_host = kind != LinkFile::KIND;
    kinds.contains(&kind) && file.has("schema") && file.has("host") == names_a_host
}

#[derive(clap::Args)]
pub struct ResultArgs {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// Also write the JSON to this file, for `pqcha report`
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub struct Destination {
    file: Option<Output>,
    prints_json: bool,
}

impl ResultArgs {
    /// A bad output is found here, before the work. With `is_data`, JSON that goes to no file is printed.
    pub fn open(
        &self,
        kind: &OutputKind,
        protection: &Protection,
        is_data: bool,
    ) -> Result<Destination, Stop> {
        let file = self.output.as_deref().filter(|path| !is_stdout(path));
        let file = file.map(|path| Output::create(path, kind, protection)).transpose()?;
        let prints_json = self.json || (file.is_none() && (self.output.is_some() || is_data));
        Ok(Destination { file, prints_json })
    }
}

impl Destination {
    pub fn give(self, json: &str, text: &str) -> Result<Exit, Stop> {
        // Whichever of the two fails, the other has the result.
        let printed = terminal::print(if self.prints_json { json } else { text });
        if let Some(mut file) = self.file {
            file.write(|out| out.write_all(json.as_bytes()))?;
            file.finish()?;
        }
        printed?;
        Ok(Exit::Success)
    }
}
