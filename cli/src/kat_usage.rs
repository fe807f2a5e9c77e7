//! The JUnit report of a `pqcha kat` whose command line cannot be parsed.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use clap::error::ErrorKind;
use pqcha_kat::JunitFile;
use pqcha_system::is_stdout;

/// Puts `error` in the place of the report that `--junit` names.
pub fn report(error: &clap::Error) {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let command = words.iter().find(|word| !is_option(word));
    let may_be_kat =
        command.is_some_and(|word| word == "kat") || error.kind() == ErrorKind::InvalidSubcommand;
    // `--help` and `--version` arrive as errors too, but go to standard output.
    if !may_be_kat || !error.use_stderr() {
        return;
    }
    let paths = Paths::among(words.iter().map(|word| word.as_os_str()));
    let message = error.to_string();
    let message = message.trim_start_matches("error: ");
    for report in paths.reports.iter().filter(|path| !is_stdout(path)) {
        JunitFile::claim(report, &paths.others).report_start_error(message, &paths.others);
    }
}

fn is_option(word: &OsStr) -> bool {
    word.as_bytes().starts_with(b"-") && word != "-"
}

/// The words of a command line. clap stops at the first mistake, which may stand before `--junit`.
#[derive(Default)]
struct Paths {
    /// The values of `--junit`.
    reports: Vec<PathBuf>,
    /// All other words, any of which may name an input.
    others: Vec<PathBuf>,
}

impl Paths {
    fn among<'a>(words: impl Iterator<Item = &'a OsStr>) -> Self {
        let mut paths = Self::default();
        let mut words = words.peekable();
        while let Some(word) = words.next_if(|word| *word != "--") {
            if word == "--junit" {
                paths.reports.extend(words.next_if(|value| !is_option(value)).map(PathBuf::from));
            } else if let Some(value) = word.as_bytes().strip_prefix(b"--junit=") {
                paths.reports.push(OsStr::from_bytes(value).into());
            } else {
                paths.others.push(word.into());
            }
        }
        paths.others.extend(words.map(PathBuf::from));
        paths
    }
}
