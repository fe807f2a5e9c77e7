//! What `verilator -E` prints: the text that is compiled, without comments, and with every macro
//! expanded.
//!
//! In it, `` `line 1 "a.vh" 1 `` marks the start of a file, and `` `line 7 "top.v" 2 `` the return
//! to the one that has included it. With a 0 at its end, it only sets the line's number.

use std::path::{Path, PathBuf};

use crate::cores::manifest::dotted;

const UNITS: [&str; 5] = ["module", "macromodule", "interface", "package", "program"];

/// Paths count from the design's folder.
pub(super) struct Preprocessed<'a> {
    pub lines: Vec<Line<'a>>,
    pub inclusions: Vec<Inclusion>,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub file: &'a Path,
    pub number: u64,
    text: &'a str,
}

pub(super) struct Inclusion {
    pub includer: PathBuf,
    pub header: PathBuf,
}

/// That of a module, an interface, a package or a program.
pub(super) struct Definition<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub line: Line<'a>,
}

impl<'a> Preprocessed<'a> {
    pub fn parse(printed: &'a str) -> Self {
        let (mut lines, mut inclusions) = (Vec::new(), Vec::new());
        let (mut file, mut number) = (Path::new(""), 1);
        let mut open = Vec::new();
        for text in printed.lines() {
            let directive: Option<Vec<_>> =
                text.strip_prefix("`line ").map(|rest| rest.split('"').collect());
            let Some([next_number, next_file, level]) = directive.as_deref() else {
                lines.push(Line { file, number, text });
                number += 1;
                continue;
            };
            file = Path::new(*next_file);
            number = next_number.trim().parse().unwrap_or(number);
            match level.trim() {
                "1" => open.push(dotted(file)),
                "2" => {
                    let includer = dotted(file);
                    inclusions.extend(open.pop().map(|header| Inclusion { includer, header }));
                }
                _ => {}
            }
        }
        Self { lines, inclusions }
    }

    /// Those that stand within no other.
    pub fn definitions(&self) -> Vec<Definition<'a>> {
        let words = self.lines.iter().flat_map(|line| line.words().map(|word| (word, *line)));
        let mut words = words.filter(|(word, _)| !["automatic", "static"].contains(word));
        let mut definitions = Vec::new();
        while let Some((kind, _)) = words.next() {
            // These two only declare a name, or use one.
            if ["extern", "virtual"].contains(&kind) {
                words.next();
            } else if UNITS.contains(&kind)
                && let Some((name, line)) = words.next().filter(|(name, _)| *name != "class")
            {
                let kind = kind.trim_start_matches("macro");
                definitions.push(Definition { kind, name, line });
                words.find(|(word, _)| word.strip_prefix("end") == Some(kind));
            }
        }
        definitions
    }
}

impl<'a> Line<'a> {
    /// What stands between double quotes.
    pub fn strings(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.split('"').skip(1).step_by(2)
    }

    /// The names and keywords. A name that begins with a backslash goes on to the next space.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let pieces = self.text.split('"').step_by(2).flat_map(str::split_whitespace);
        let words = pieces.flat_map(|piece| {
            let is_of_word = |letter: char| letter.is_ascii_alphanumeric() || "_$".contains(letter);
            piece.split(move |letter| !is_of_word(letter) && !piece.starts_with('\\'))
        });
        words.filter(|word| !word.is_empty())
    }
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
