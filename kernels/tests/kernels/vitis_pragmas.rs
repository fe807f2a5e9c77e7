//! Tests that each kernel's pragmas, as Vitis HLS sees them, have a form and a place that Vitis takes.
//!
//! The rules are those of AMD's pragma reference (UG1399) and of Vitis's open front end of 2020.2.

use crate::pe::Pe;
use crate::source::preprocess;
use crate::tools::check_in_parallel;

#[derive(Debug, PartialEq)]
enum Fault {
    /// Vitis labels every loop, and a clang loop pragma before a label is an error.
    ForeignPragma,
    UnknownForm,
    /// A directive is not directly in the body of the loop or function that it is for.
    WrongPlace,
    /// The minimum trip count is above the maximum.
    EmptyTripCount,
    /// An array is partitioned before it has been declared.
    UndeclaredArray,
    PipelinedAndUnrolled,
    /// Vitis unrolls every loop within a pipelined one, so the source must mark it as unrolled.
    RolledLoopInPipeline,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Function,
    Loop,
    Other,
}

/// The text between a pair of braces.
struct Block {
    kind: Kind,
    /// What stands before the opening brace, such as `for (...)`, without white space.
    head: String,
    /// Where the head begins in the source.
    start: usize,
    is_pipelined: bool,
    is_unrolled: bool,
    /// Whether clang's pragma to unroll, which Bambu takes, stands before the block.
    follows_clang_unroll: bool,
}

/// One pass over a preprocessed source, and what it has found.
#[derive(Default)]
struct Scan {
    faults: Vec<Fault>,
    /// The heads of the loops that either form of pragma unrolls.
    unrolled: Vec<String>,
    /// The blocks around the current position, the outermost first.
    open: Vec<Block>,
}

impl Scan {
    fn of(source: &str) -> Self {
        let mut scan = Self::default();
        let mut head = String::new();
        let mut head_start = 0;
        let mut parentheses = 0;
        let mut follows_clang_unroll = false;
        let mut line_start = 0;
        for line in source.split_inclusive('\n') {
            if let Some(pragma) = line.trim().strip_prefix("#pragma ") {
                follows_clang_unroll = pragma == "clang loop unroll(full)";
                scan.pragma(pragma, &source[..line_start]);
                line_start += line.len();
                continue;
            }
            for (column, letter) in line.char_indices() {
                match letter {
                    '(' => parentheses += 1,
                    ')' => parentheses -= 1,
                    '{' => scan.enter(&head, head_start, follows_clang_unroll),
                    '}' => scan.leave(),
                    _ => {}
                }
                // A statement ends here, unless this is a semicolon in the head of a `for`.
                if parentheses == 0 && "{};".contains(letter) {
                    head.clear();
                    head_start = line_start + column;
                    follows_clang_unroll = false;
                } else if !letter.is_whitespace() {
                    head.push(letter);
                }
            }
            line_start += line.len();
        }
        scan
    }

    /// Handles an opening brace.
    fn enter(&mut self, head: &str, start: usize, follows_clang_unroll: bool) {
        let kind = if head == "do" || head.starts_with("for(") || head.starts_with("while(") {
            Kind::Loop
        } else if self.open.is_empty() && head.ends_with(')') {
            Kind::Function
        } else {
            Kind::Other
        };
        self.open.push(Block {
            kind,
            head: head.into(),
            start,
            is_pipelined: false,
            is_unrolled: false,
            follows_clang_unroll,
        });
    }

    /// Handles a closing brace.
    fn leave(&mut self) {
        let block = self.open.pop().unwrap();
        let is_in_pipeline = self.open.iter().any(|outer| outer.is_pipelined);
        if block.is_pipelined && block.is_unrolled {
            self.faults.push(Fault::PipelinedAndUnrolled);
        }
        if block.kind == Kind::Loop && is_in_pipeline && !block.is_unrolled {
            self.faults.push(Fault::RolledLoopInPipeline);
        }
        if block.is_unrolled || block.follows_clang_unroll {
            self.unrolled.push(block.head);
        }
    }

    /// Checks the form and the place of a pragma. `before` is the source up to the pragma.
    fn pragma(&mut self, text: &str, before: &str) {
        let words: Vec<&str> = text.split([' ', '=']).filter(|word| !word.is_empty()).collect();
        let is_number = |word: &str| word.parse::<u32>().is_ok();
        // Each known form gives the kind of block that it belongs in, and the array that it partitions.
        let (place, array) = match words[..] {
            ["HLS", "UNROLL"] | ["HLS", "PIPELINE", "II", "1"] => (Kind::Loop, None),
            ["HLS", "LOOP_TRIPCOUNT", "min", least, "max", most]
                if is_number(least) && is_number(most) =>
            {
                if least.parse::<u32>().unwrap() > most.parse::<u32>().unwrap() {
                    self.faults.push(Fault::EmptyTripCount);
                }
                (Kind::Loop, None)
            }
            ["HLS", "INLINE"]
            | ["HLS", "INLINE", "off"]
            | ["HLS", "ALLOCATION", "function", "instances", _, "limit", "1"] => {
                (Kind::Function, None)
            }
            // Releases before 2021.1 do not know `type=`.
            ["HLS", "ARRAY_PARTITION", "variable", array, "complete"] => {
                (Kind::Function, Some(array))
            }
            [
                "HLS",
                "ARRAY_PARTITION",
                "variable",
                array,
                "cyclic",
                "factor",
                banks,
                "dim",
                dim,
            ] if is_number(banks) && is_number(dim) => (Kind::Function, Some(array)),
            ["HLS", ..] => {
                self.faults.push(Fault::UnknownForm);
                return;
            }
            _ => {
                self.faults.push(Fault::ForeignPragma);
                return;
            }
        };
        let Some(block) = self.open.last_mut().filter(|block| block.kind == place) else {
            self.faults.push(Fault::WrongPlace);
            return;
        };
        block.is_unrolled |= words[1] == "UNROLL";
        block.is_pipelined |= words[1] == "PIPELINE";
        if let Some(array) = array
            && !mentions_variable(&before[block.start..], array)
        {
            self.faults.push(Fault::UndeclaredArray);
        }
    }
}

/// Says whether `code` names the variable of `array`. For a member such as `hash.lanes`, that is `hash`.
fn mentions_variable(code: &str, array: &str) -> bool {
    let variable = array.split('.').next().unwrap();
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    code.split(is_separator).any(|name| name == variable)
}

#[test]
fn every_pragma_has_a_form_and_a_place_that_vitis_takes() {
    check_in_parallel(&Pe::all(), |pe| {
        // Vitis is built on clang, and the second macro is defined from 2020.1 on.
        for macros in [&["-D__SYNTHESIS__"][..], &["-D__SYNTHESIS__", "-D__VITIS_HLS__"]] {
            let source = preprocess(pe, &[macros, &["-D__clang__"]].concat());
            assert_eq!(Scan::of(&source).faults, [], "{}", pe.name);
        }
    });
}

#[test]
fn vitis_and_bambu_unroll_the_same_loops() {
    check_in_parallel(&Pe::all(), |pe| {
        let by_vitis = Scan::of(&preprocess(pe, &["-D__SYNTHESIS__"])).unrolled;
        let by_bambu = Scan::of(&preprocess(pe, &["-D__BAMBU__"])).unrolled;
        assert!(!by_vitis.is_empty(), "{}", pe.name);
        assert_eq!(by_vitis, by_bambu, "{}", pe.name);
    });
}

#[test]
fn each_rule_catches_a_sample_that_breaks_it() {
    use Fault::*;
    // Each sample is the body of a function, with `@` for `#pragma` and `|` for the end of a line.
    let samples = [
        ("for (;;) {|@HLS UNROLL|}", vec![]),
        ("@clang loop unroll(full)|for (;;) {}", vec![ForeignPragma]),
        ("for (;;) {|@HLS UNROLL fully|}", vec![UnknownForm]),
        ("int a[2];|@HLS ARRAY_PARTITION variable=a type=complete", vec![UnknownForm]),
        ("@HLS UNROLL|for (;;) {}", vec![WrongPlace]),
        ("for (;;) { if (1) {|@HLS LOOP_TRIPCOUNT min=1 max=2|} }", vec![WrongPlace]),
        ("for (;;) {|@HLS INLINE|}", vec![WrongPlace]),
        ("while (1) {|@HLS LOOP_TRIPCOUNT min=3 max=2|}", vec![EmptyTripCount]),
        ("@HLS ARRAY_PARTITION variable=a complete|int a[2];", vec![UndeclaredArray]),
        ("for (;;) {|@HLS UNROLL|@HLS PIPELINE II=1|}", vec![PipelinedAndUnrolled]),
        ("for (;;) {|@HLS PIPELINE II=1|for (;;) {} }", vec![RolledLoopInPipeline]),
    ];
    for (body, expected) in samples {
        let lines = body.replace('|', "\n").replace('@', "#pragma ");
        let source = format!("void f(void) {{\n{lines}\n}}\n");
        assert_eq!(Scan::of(&source).faults, expected, "{body}");
    }
}
