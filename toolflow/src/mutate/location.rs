//! Finds a mutant's place in the user's files, and puts its change into words.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_devices::cores::CoreFiles;

use super::mutant::Mutant;

/// A longer expression is cut to this many characters.
const LONGEST_QUOTE: usize = 60;

pub(super) struct Location {
    /// The file, as the user would name it.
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

pub(super) struct Locator<'a> {
    /// The folder in which Yosys has run.
    folder: &'a Path,
    /// The one real path of each file of the core, and the name by which the user knows it.
    files: Vec<(PathBuf, String)>,
}

impl<'a> Locator<'a> {
    pub fn new(core: &CoreFiles, folder: &'a Path) -> Self {
        let design = &core.design;
        let with_real_path = |file: PathBuf| {
            Some((fs::canonicalize(design.folder.join(&file)).ok()?, design.shown(&file)))
        };
        Self { folder, files: core.all().into_iter().filter_map(with_real_path).collect() }
    }

    pub fn locate(&self, mutant: &Mutant) -> Location {
        let (path, span) = mutant.source.rsplit_once(':').unwrap_or((&mutant.source, ""));
        let (start, end) = span.split_once('-').unwrap_or((span, ""));
        let start = Position::parse(start).unwrap_or_default();
        let real = fs::canonicalize(self.folder.join(path)).unwrap_or_else(|_| path.into());
        let file = match self.files.iter().find(|(known, _)| *known == real) {
            Some((_, shown)) => shown.clone(),
            None => real.display().to_string(),
        };
        let expression = Position::parse(end).and_then(|end| quote(&real, start, end));
        Location { file, line: start.line, change: describe(mutant, expression) }
    }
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
    (!shown.is_empty()).then(|| if is_whole { shown } else { shown + " ..." })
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
