//! Fills in the templates that tell Yosys what to do.

use std::path::Path;

use minijinja::render;
use pqcha_devices::cores::manifest::Design;
use serde::Serialize;

use super::figures::{CELLS_REPORT, TIMING_REPORT};
use super::links::folder_link;

/// The file that Yosys is started with.
pub(super) const SCRIPT_FILE: &str = "pqcha.ys";
const DEFINES_FILE: &str = "pqcha.defines.v";

/// The characters that a source's name cannot have. Both front ends take wildcards for a pattern.
const FORBIDDEN_IN_NAMES: [char; 7] = [';', '#', '*', '?', '\\', '$', '"'];

/// The name and the text of a script, and of each file that it needs.
pub(super) type Script = Vec<(&'static str, String)>;

/// A script for each of Yosys's front ends.
#[derive(Serialize)]
pub(super) struct Scripts {
    pub with_slang: Script,
    pub with_verilog: Script,
}

impl Scripts {
    /// Writes the scripts for `design`. The error names a file that Yosys cannot be given.
    pub fn new(design: &Design) -> Result<Self, String> {
        let mut sources = vec![DEFINES_FILE.to_owned()];
        for file in &design.files {
            sources.push(linked_path(design, file)?);
        }
        Ok(Self {
            with_slang: script("slang", design, &sources),
            with_verilog: script("verilog", design, &sources),
        })
    }
}

fn script(front_end: &str, design: &Design, sources: &[String]) -> Script {
    let folders: Vec<_> = (0..design.search.len()).map(folder_link).collect();
    let assignments: Vec<_> =
        design.parameters.iter().map(|(name, value)| slang_assignment(name, value)).collect();

    let commands = render!(
        include_str!("pqcha.ys.j2"),
        front_end,
        folders,
        sources,
        top => design.top,
        parameters => design.parameters,
        cells_report => CELLS_REPORT,
        timing_report => TIMING_REPORT,
    );
    let options = render!(include_str!("pqcha.options.j2"), assignments, folders, sources);
    let defines = render!(include_str!("pqcha.defines.v.j2"), defines => design.defines);
    vec![
        (SCRIPT_FILE, commands),
        (DEFINES_FILE, defines),
        ("pqcha.options", options),
        ("pqcha.v", include_str!("timed_rams.v").into()),
    ]
}

/// Returns the path of `file` through the link to its folder, in quotes.
fn linked_path(design: &Design, file: &Path) -> Result<String, String> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    if name.contains(FORBIDDEN_IN_NAMES) {
        return Err(format!("Yosys cannot be given a file called `{name}`"));
    }
    let index = design.search.iter().position(|folder| Some(folder.as_path()) == file.parent());
    let folder = folder_link(index.unwrap_or_default());
    Ok(quoted(&format!("{folder}/{name}")))
}

/// Returns `name=value` as one word of slang's file of options.
///
/// In that file, `$NAME` is a variable of the environment even within quotes. So a string gets
/// Verilog's escape for the `$`.
fn slang_assignment(name: &str, value: &str) -> String {
    let value = value.replace('$', "\\044");
    quoted(&format!("{name}={value}"))
}

fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{escaped}\"")
}
