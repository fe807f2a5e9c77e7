//! Finds a mutant's place in the user's files, and puts its change into words.

use std::fs;
use std::path::Path;

use super::mutant::Mutant;

/// A longer expression is cut to this many characters.
const LONGEST_QUOTE: usize = 60;

pub(super) struct Location {
    /// The file, from the working folder if it lies below that.
    pub file: String,
    pub line: u32,
    pub change: String,
}

/// A place in a file. Both numbers count from 1.
#[derive(Clone, Copy, Default)]
struct Position {
    line: u32,
    column: usize,
}

impl Position {
    /// Reads `LINE.COLUMN`, or `LINE` alone.
    fn parse(text: &str) -> Option<Self> {
        let (line, column) = text.split_once('.').unwrap_or((text, "1"));
        Some(Self { line: line.parse().ok()?, column: column.parse().ok()? })
    }
}

/// Locates `mutant`. Yosys has run in `folder`, and names each file by a path from there.
pub(super) fn locate(mutant: &Mutant, folder: &Path) -> Location {
    let (path, span) = mutant.source.rsplit_once(':').unwrap_or((&mutant.source, ""));
    let (start, end) = span.split_once('-').unwrap_or((span, ""));
    let start = Position::parse(start).unwrap_or_default();
    let real = fs::canonicalize(folder.join(path)).unwrap_or_else(|_| path.into());
    let working_folder = fs::canonicalize(".").unwrap_or_default();
    let file = real.strip_prefix(working_folder).unwrap_or(&real).display().to_string();
    let expression = Position::parse(end).and_then(|end| quote(&real, start, end));
    Location { file, line: start.line, change: describe(mutant, expression) }
}

/// Returns the text from `start` to `end` of the file at `path`, as far as it is on the first line.
fn quote(path: &Path, start: Position, end: Position) -> Option<String> {
    let bytes = fs::read(path).ok()?;
    let line = bytes.split(|&byte| byte == b'\n').nth(start.line.checked_sub(1)? as usize)?;
    let is_on_one_line = end.line == start.line;
    let last =
        if is_on_one_line { end.column.saturating_sub(1).min(line.len()) } else { line.len() };
    let text = String::from_utf8_lossy(line.get(start.column.checked_sub(1)?..last)?);
    let text = text.trim();
    let shown: String = text.chars().take(LONGEST_QUOTE).collect();
    let is_whole = is_on_one_line && shown.len() == text.len();
    // Yosys gives a whole block as the place of some cells, and its first word would tell nothing.
    (!shown.is_empty() && shown != "begin").then(|| if is_whole { shown } else { shown + " ..." })
}

fn describe(mutant: &Mutant, expression: Option<String>) -> String {
    // These are the ports of Yosys's own cells.
    let port = match mutant.port.as_str() {
        "A" => "first operand",
        "B" => "second operand",
        "S" => "condition",
        "Y" => "result",
        "D" => "register's next value",
        "Q" => "register",
        "EN" => "register's enable",
        "SRST" | "ARST" => "register's reset",
        other => other,
    };
    let mut what = format!("bit {} of the {port}", mutant.bit);
    if let Some(expression) = expression {
        what += &format!(" in `{expression}`");
    }
    if let Some((wire, bit)) = &mutant.wire {
        what += &format!(" ({wire}[{bit}])");
    }
    let control = mutant.control_bit.unwrap_or_default();
    match mutant.mode.as_str() {
        "const0" => format!("{what} is stuck at 0"),
        "const1" => format!("{what} is stuck at 1"),
        "cnot0" => format!("{what} is inverted while its bit {control} is 0"),
        "cnot1" => format!("{what} is inverted while its bit {control} is 1"),
        _ => format!("{what} is inverted"),
    }
}
