//! The options that say where a measurement goes: to the terminal as text or JSON, and to a file.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use pqcha_results::bench::Benchmark;
use pqcha_results::comparison::Comparison;
use pqcha_results::hybrid::Hybrid;
use pqcha_results::leak::LeakResult;
use pqcha_results::link::LinkFile;
use pqcha_results::partition::Partition;
use pqcha_results::synth::SynthResult;
use pqcha_results::{Document, Provenance, ResultFile};
use pqcha_system::{FileError, Output, OutputKind, Privacy, Protection, Recognition, is_stdout};

use super::heading;
use crate::process::provenance::with_commit;
use crate::process::terminal;

pub const BENCH_FILE: OutputKind = result_file("result of `pqcha bench`", |path| {
    is_result_of_kind(path, &[Benchmark::KIND, Hybrid::KIND])
});

/// A link is a kind of its own, so that no other result replaces it: it takes a card to measure one.
pub const LINK_FILE: OutputKind = result_file("link from `pqcha bench --calibrate`", |path| {
    is_result_of_kind(path, &[LinkFile::KIND])
});

pub const PARTITION_FILE: OutputKind =
    result_file("result of `pqcha partition`", |path| is_result_of_kind(path, &[Partition::KIND]));

pub const LEAK_FILE: OutputKind =
    result_file("result of `pqcha leak`", |path| is_result_of_kind(path, &[LeakResult::KIND]));

pub const COMPARISON_FILE: OutputKind =
    result_file("result of `pqcha compare`", |path| is_result_of_kind(path, &[Comparison::KIND]));

pub const SYNTH_FILE: OutputKind =
    result_file("result of `pqcha synth`", |path| is_result_of_kind(path, &[SynthResult::KIND]));

/// Describes a result file that may replace each file for which `is_earlier_result` holds.
const fn result_file(name: &'static str, is_earlier_result: fn(&Path) -> bool) -> OutputKind {
    let recognition = Recognition::ByContent(is_earlier_result);
    OutputKind { name, privacy: Privacy::Public, recognition }
}

/// Tells whether the file is a result of one of `kinds`.
///
/// A result without the key `kind` is recognised by one other key, which another program's file may
/// have too. So the file must also have `schema`, and must have `host` if and only if its kind names one.
fn is_result_of_kind(path: &Path, kinds: &[&str]) -> bool {
    let Ok(file) = ResultFile::open(path) else { return false };
    let Some(kind) = file.kind() else { return false };
    let names_a_host = [Benchmark::KIND, Hybrid::KIND, Partition::KIND].contains(&kind);
    kinds.contains(&kind) && file.has("schema") && file.has("host") == names_a_host
}

#[derive(clap::Args)]
pub struct ResultArgs {
    /// Print the result as JSON
    #[arg(long, help_heading = heading::OUTPUT)]
    json: bool,

    /// Also write the JSON to this file, for a report or a comparison
    #[arg(short, long, value_name = "FILE", help_heading = heading::OUTPUT)]
    output: Option<PathBuf>,
}

impl ResultArgs {
    /// Creates the output file, if one is named. Call this before the work, so that a bad path is
    /// found early.
    pub fn open(
        &self,
        kind: &OutputKind,
        protection: &Protection,
    ) -> Result<Destination, FileError> {
        let mut destination = Destination { file: None, prints_json: self.json };
        match &self.output {
            Some(path) if is_stdout(path) => destination.prints_json = true,
            Some(path) => destination.file = Some(Output::create(path, kind, protection)?),
            None => {}
        }
        Ok(destination)
    }
}

/// Where a result will go.
pub struct Destination {
    /// The file for the JSON.
    file: Option<Output>,
    /// Whether standard output gets the JSON in place of the text.
    prints_json: bool,
}

impl Destination {
    /// Makes sure that the JSON is not lost: if it goes to no file, it is printed in place of the text.
    pub fn always_with_json(mut self) -> Self {
        self.prints_json |= self.file.is_none();
        self
    }

    /// Prints `document`, or `text` in its place, and writes the file. If one of the two steps fails,
    /// the other is still made, so that the result is not lost.
    pub fn write(
        self,
        document: &impl Document,
        provenance: Provenance,
        text: &impl Display,
    ) -> Result<(), FileError> {
        let json = document.to_json(&with_commit(provenance));
        let printed =
            if self.prints_json { terminal::print(&json) } else { terminal::print_marked(text) };
        if let Some(file) = self.file {
            terminal::write_text(file, &json)?;
        }
        printed
    }
}
