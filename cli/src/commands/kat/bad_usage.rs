//! Writes the JUnit report of a `pqcha kat` whose command line cannot be parsed, so that the report
//! of an earlier run does not pass for this one's.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::error::ErrorKind;
use pqcha_kat::JunitFile;
use pqcha_system::is_stdout;

/// Writes `mistake` into the report that `--junit` names, if the command is `kat` or is misspelt.
pub fn report_bad_usage(mistake: &clap::Error) {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let is_colour = |word: &OsStr| word.to_string_lossy().parse::<clap::ColorChoice>().is_ok();
    // Only --color and its value can stand before the command.
    let command = words.iter().find(|word| !is_option(word) && !is_colour(word));
    let is_kat = command.is_some_and(|word| word == "kat");
    if !is_kat && mistake.kind() != ErrorKind::InvalidSubcommand {
        return;
    }
    let paths = Paths::among(&words);
    let message = mistake.to_string();
    let message = message.trim_start_matches("error: ");
    for report in paths.reports.iter().filter(|path| !is_stdout(path)) {
        let junit = JunitFile::claim(report, &paths.possible_inputs);
        junit.report_start_error(message, &paths.possible_inputs);
    }
}

fn is_option(word: &OsStr) -> bool {
    word.as_bytes().starts_with(b"-") && word != "-"
}

/// The words of a command line, taken as paths. They are sorted here without clap, which stops at the
/// first mistake and so may never reach `--junit`.
#[derive(Default)]
struct Paths {
    /// The values of `--junit`.
    reports: Vec<PathBuf>,
    /// All other words. Any of them may name an input, which the report must not replace.
    possible_inputs: Vec<PathBuf>,
}

impl Paths {
    fn among(words: &[OsString]) -> Self {
        let mut paths = Self::default();
        let mut words = words.iter().peekable();
        // No word after `--` is an option.
        while let Some(word) = words.next_if(|word| *word != "--") {
            if word == "--junit" {
                if let Some(value) = words.next_if(|value| !is_option(value)) {
                    paths.reports.push(value.into());
                }
            } else if let Some(value) = word.as_bytes().strip_prefix(b"--junit=") {
                paths.reports.push(OsStr::from_bytes(value).into());
            } else {
                paths.possible_inputs.push(word.into());
            }
        }
        paths.possible_inputs.extend(words.map(PathBuf::from));
        paths
    }
}
