//! Finds the line of a log that says why a call of `tapasco` has failed.

use std::path::Path;

use pqcha_results::sweep::Status;

use crate::sweep::outcome::Outcome;
use crate::sweep::store::entries;
use crate::sweep::task_dir::TaskDir;
use crate::sweep::tool_call::Ended;
use crate::tools::log;

/// The name of Vivado's project, and of its folder beside the log of a composition.
pub(super) const VIVADO_PROJECT: &str = "microarch";

/// The most characters of a log's line that a table's notes show.
const LONGEST_QUOTE: usize = 300;

/// Says why the call that has `ended` has not made `product`. That is in the words of `vendor_log`
/// if it has an error, and else in TaPaSCo's.
pub(super) fn explain(
    task_dir: &TaskDir,
    ended: &Ended,
    vendor_log: &Path,
    product: &str,
) -> Outcome {
    // Each run of a project has a log of its own, to which the main one only points.
    let runs = vendor_log.with_file_name(VIVADO_PROJECT).join(format!("{VIVADO_PROJECT}.runs"));
    let mut logs: Vec<_> = entries(&runs).iter().map(|run| run.join("runme.log")).collect();
    logs.sort();
    logs.push(vendor_log.into());
    if let Some(outcome) = logs.iter().find_map(|log| vendors_error(task_dir, log)) {
        return outcome;
    }
    task_dir.failure(match tapascos_error(&ended.printed) {
        Some(message) => format!("tapasco: {}", quote(message)),
        None => format!("tapasco ended ({}) without {product}", ended.status),
    })
}

/// Finds the first error in the vendor's log at `path`. The later ones follow from it.
fn vendors_error(task_dir: &TaskDir, path: &Path) -> Option<Outcome> {
    let text = log::read(path);
    let (number, line) = (1..).zip(text.lines()).find(|(_, line)| line.starts_with("ERROR:"))?;
    let place = format!("{}:{number}", task_dir.relative(path).display());
    Some(Outcome::because(Status::Failed, quote(line)).see(place))
}

/// Finds the message of the first error that TaPaSCo has logged, or else the line that tells of a crash.
fn tapascos_error(printed: &str) -> Option<&str> {
    let logged = printed.lines().find_map(|line| {
        let (_, after_level) = line.split_once("ERROR")?;
        let (_, message) = after_level.split_once("] ")?;
        Some(message)
    });
    let is_crash = |line: &&str| line.contains("Exception") || line.contains("Error");
    logged.or_else(|| printed.lines().find(is_crash))
}

/// Returns a `line` of a log without its colours, and short enough for a table's notes.
pub(super) fn quote(line: &str) -> String {
    // A colour is set by a sequence from the escape character to the next `m`.
    let mut pieces = line.trim().split('\x1b');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain += piece.split_once('m').map_or(piece, |(_colour, text)| text);
    }
    match plain.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{}...", &plain[..end]),
        None => plain,
    }
}
