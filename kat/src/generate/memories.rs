//! The checks as files that Verilog's `$readmemh` loads. `docs/reference/checks.md` describes them.

use std::path::Path;

use pqcha_runtime::{Framing, Op, Request, Scheme};
use pqcha_system::{OutputKind, Planned, Privacy, Recognition, first_bytes};

use crate::formats::checks::output_names;
use crate::record::{Record, Step, inputs};

/// How each file starts. The number is the version of the format.
const MARK: &str = "// pqcha checks 1: ";

const KIND: OutputKind = OutputKind {
    name: "file of checks for a testbench",
    privacy: Privacy::Public,
    recognition: Recognition::ByContent(|path| first_bytes(path, 64).starts_with(MARK.as_bytes())),
};

/// Returns the name that pqcha gave to the hex file at `path`, if it wrote that file.
pub(super) fn name_in_header(path: &Path) -> Option<String> {
    let start = first_bytes(path, 128);
    let start = String::from_utf8_lossy(&start);
    let (scheme_and_file, _size) = start.strip_prefix(MARK)?.split_once(':')?;
    let (_scheme, file) = scheme_and_file.split_once(' ')?;
    Some(format!("{file}.hex"))
}

/// The values whose length differs from call to call.
const OF_ANY_LENGTH: [&str; 4] = ["m", "sm", "prefix", "rnd"];

/// One call, and the check that it belongs to.
struct Call<'a> {
    check: &'a Record,
    step: &'a Step,
    request: &'a Request,
}

impl Call<'_> {
    /// Returns the input or output called `name`, if the call has it.
    fn value(&self, name: &str) -> Option<&[u8]> {
        let outputs = self.step.expected.iter().map(|output| (output.output, &output.value[..]));
        let mut values = inputs(self.request).into_iter().chain(outputs);
        values.find(|(known, _)| *known == name).map(|(_, value)| value)
    }
}

/// The files of one scheme, and the constants that give their sizes.
struct Memories<'a> {
    scheme: Scheme,
    folder: &'a Path,
    files: Vec<Planned>,
    constants: String,
}

/// Lays out the files for `checks` in `folder`.
pub(super) fn files(scheme: Scheme, checks: &[&Record], folder: &Path) -> Vec<Planned> {
    let constants = format!("{MARK}{scheme}, the sizes of the files\n");
    let mut memories = Memories { scheme, folder, files: Vec::new(), constants };
    for op in scheme.ops() {
        let mut calls = Vec::new();
        for &check in checks {
            for step in &check.steps {
                let request = step.question.request().filter(|request| request.op() == op);
                calls.extend(request.map(|request| Call { check, step, request }));
            }
        }
        memories.add_operation(op, &calls);
    }
    let content = memories.constants.into_bytes();
    memories.files.push(Planned { path: folder.join("checks.svh"), kind: KIND, content });
    memories.files
}

impl Memories<'_> {
    fn add_operation(&mut self, op: Op, calls: &[Call<'_>]) {
        self.add_constant(&format!("{op}_calls"), calls.len());
        let number_and_title = |call: &Call<'_>| {
            format!("{:08x} // {}", call.check.id, call.check.title.as_deref().unwrap_or_default())
        };
        self.add_file(&format!("{op}_check"), 32, calls.iter().map(number_and_title).collect());
        self.add_flags(&format!("{op}_refused"), calls, |call| call.step.refusal.is_some());
        if calls.iter().any(|call| call.request.framing().is_some()) {
            let is_mu = |call: &Call<'_>| call.request.framing() == Some(&Framing::Mu);
            self.add_flags(&format!("{op}_external_mu"), calls, is_mu);
        }

        let mut names = Vec::new();
        let input_names = calls.iter().flat_map(|call| inputs(call.request)).map(|(name, _)| name);
        for name in input_names.chain(output_names(op).iter().copied()) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        for name in names {
            self.add_value(&format!("{op}_{name}"), name, calls);
        }
    }

    /// Adds the `file` with the value `name` of every call, one byte a line.
    fn add_value(&mut self, file: &str, name: &str, calls: &[Call<'_>]) {
        let values: Vec<_> = calls.iter().map(|call| call.value(name)).collect();
        let mut absent = Vec::new();
        if OF_ANY_LENGTH.contains(&name) {
            let length = |value: &Option<&[u8]>| format!("{:08x}", value.map_or(0, <[u8]>::len));
            self.add_file(&format!("{file}_length"), 32, values.iter().map(length).collect());
        } else {
            // A refused call has no outputs. Zeros keep the later calls in their places.
            absent.resize(values.iter().flatten().next().map_or(0, |value| value.len()), 0);
            self.add_constant(&format!("{file}_length"), absent.len());
        }
        let bytes: Vec<u8> =
            values.iter().flat_map(|value| value.unwrap_or(&absent)).copied().collect();
        self.add_constant(&format!("{file}_bytes"), bytes.len());
        let mut content = self.header(file, bytes.len(), 8).into_bytes();
        for digits in hex::encode(bytes).as_bytes().chunks(2) {
            content.extend(digits);
            content.push(b'\n');
        }
        self.add(file, content);
    }

    fn add_flags(&mut self, file: &str, calls: &[Call<'_>], is_set: impl Fn(&Call<'_>) -> bool) {
        self.add_file(
            file,
            1,
            calls.iter().map(|call| u8::from(is_set(call)).to_string()).collect(),
        );
    }

    /// Adds a `file` that has one of `lines` for each word of `bits` bits.
    fn add_file(&mut self, file: &str, bits: u32, lines: Vec<String>) {
        let text = self.header(file, lines.len(), bits) + &lines.join("\n") + "\n";
        self.add(file, text.into_bytes());
    }

    fn header(&self, file: &str, words: usize, bits: u32) -> String {
        format!("{MARK}{} {file}: {words} words of {bits} bits\n", self.scheme)
    }

    fn add(&mut self, file: &str, content: Vec<u8>) {
        self.files.push(Planned {
            path: self.folder.join(format!("{file}.hex")),
            kind: KIND,
            content,
        });
    }

    fn add_constant(&mut self, name: &str, value: usize) {
        self.constants += &format!("localparam int {} = {value};\n", name.to_uppercase());
    }
}
