//! Reads what `verilator -E` prints: the text that is compiled, without comments, and with every macro
//! expanded.
//!
//! In it, `` `line 1 "a.vh" 1 `` marks the start of a file, and `` `line 7 "top.v" 2 `` the return
//! to the one that has included it. With a 0 at its end, it only sets the line's number.

use std::path::{Path, PathBuf};

use crate::cores::manifest::dotted;

/// The keywords that begin a definition with a name of its own.
const DEFINING_KEYWORDS: [&str; 5] = ["module", "macromodule", "interface", "package", "program"];

/// The preprocessed text of a design. Paths count from the design's folder.
pub(super) struct Preprocessed<'a> {
    pub lines: Vec<Line<'a>>,
    pub inclusions: Vec<Inclusion>,
}

/// One line of the text, with the place where it stood before preprocessing.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub file: &'a Path,
    pub number: u64,
    pub text: &'a str,
}

/// One `` `include ``: the file in which it stands, and the file that Verilator has taken for it.
pub(super) struct Inclusion {
    pub includer: PathBuf,
    pub header: PathBuf,
}

/// The definition of a module, an interface, a package or a program.
pub(super) struct Definition<'a> {
    /// The keyword, such as `module`.
    pub kind: &'a str,
    pub name: &'a str,
    /// The line on which the name stands.
    pub line: Line<'a>,
}

/// A `` `line `` directive.
struct LineDirective<'a> {
    /// The number of the next line, if it can be read.
    number: Option<u64>,
    /// The file of the next line.
    file: &'a Path,
    /// `1` at the start of a file, `2` after its end, and otherwise `0`.
    level: &'a str,
}

impl<'a> LineDirective<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let parts: Vec<_> = text.strip_prefix("`line ")?.split('"').collect();
        let [number, file, level] = parts[..] else { return None };
        Some(Self {
            number: number.trim().parse().ok(),
            file: Path::new(file),
            level: level.trim(),
        })
    }
}

impl<'a> Preprocessed<'a> {
    pub fn parse(printed: &'a str) -> Self {
        let mut lines = Vec::new();
        let mut inclusions = Vec::new();
        let mut open_files = Vec::new();
        let mut file = Path::new("");
        let mut number = 1;
        for text in printed.lines() {
            let Some(directive) = LineDirective::parse(text) else {
                lines.push(Line { file, number, text });
                number += 1;
                continue;
            };
            file = directive.file;
            number = directive.number.unwrap_or(number);
            if directive.level == "1" {
                open_files.push(dotted(file));
            } else if directive.level == "2"
                && let Some(header) = open_files.pop()
            {
                inclusions.push(Inclusion { includer: dotted(file), header });
            }
        }
        Self { lines, inclusions }
    }

    /// Lists the definitions that stand within no other.
    pub fn definitions(&self) -> Vec<Definition<'a>> {
        let all_words = self.lines.iter().flat_map(|line| line.words().map(|word| (word, *line)));
        // A lifetime may stand between a keyword and its name.
        let mut words = all_words.filter(|&(word, _)| word != "automatic" && word != "static");
        let mut definitions = Vec::new();
        while let Some((keyword, _)) = words.next() {
            if keyword == "extern" || keyword == "virtual" {
                // The keyword after these two only declares a name, or uses one.
                words.next();
            } else if DEFINING_KEYWORDS.contains(&keyword)
                && let Some((name, line)) = words.next()
                && name != "class"
            {
                let kind = keyword.trim_start_matches("macro");
                definitions.push(Definition { kind, name, line });
                // This skips the body, with any definitions in it.
                words.find(|(word, _)| word.strip_prefix("end") == Some(kind));
            }
        }
        definitions
    }
}

impl<'a> Line<'a> {
    /// Gives each text that stands between double quotes.
    pub fn strings(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.split('"').skip(1).step_by(2)
    }

    /// Gives the names and the keywords that stand outside strings.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let outside_strings = self.text.split('"').step_by(2);
        outside_strings.flat_map(str::split_whitespace).flat_map(words_of)
    }
}

/// Splits a `piece` that has no spaces. A name that begins with a backslash goes on to its end.
fn words_of(piece: &str) -> impl Iterator<Item = &str> {
    let is_escaped_name = piece.starts_with('\\');
    let is_of_word = |letter: char| letter.is_ascii_alphanumeric() || "_$".contains(letter);
    let words = piece.split(move |letter| !is_escaped_name && !is_of_word(letter));
    words.filter(|word| !word.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_definitions_count_each_at_its_line() {
        let printed = "`line 1 \"a.sv\" 1\nextern module one (input x);\ninterface class shape; endclass\n\
            `line 1 \"h.vh\" 1\npackage automatic keys; endpackage : keys\n`line 4 \"a.sv\" 2\n\
            macromodule\n\\one$[0] (interface bus); initial $display(\"endmodule module no\");\n\
            endmodule typedef virtual interface wires handle;\ninterface wires; endinterface\n";
        let found = Preprocessed::parse(printed).definitions().into_iter().map(|definition| {
            let Definition { kind, name, line } = definition;
            format!("{kind} {name} {}:{}", line.file.display(), line.number)
        });
        let expected = ["package keys h.vh:1", "module \\one$[0] a.sv:5", "interface wires a.sv:7"];
        assert_eq!(found.collect::<Vec<_>>(), expected);
    }
}
