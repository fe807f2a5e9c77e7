//! Fills in the templates that tell Yosys what to do.

use std::path::Path;

use minijinja::render;
use pqcha_devices::cores::manifest::Design;
use serde::Serialize;

use super::links::folder_link;

/// The file that Yosys is started with.
pub(super) const SCRIPT_FILE: &str = "pqcha.ys";
const DEFINES_FILE: &str = "pqcha.defines.v";

/// The characters that a source's name cannot have. Both front ends take wildcards for a pattern.
const FORBIDDEN_IN_NAMES: [char; 7] = [';', '#', '*', '?', '\\', '$', '"'];

/// The name and the text of a script, and of each file that it needs.
pub(super) type Script = Vec<(&'static str, String)>;

/// What Yosys is to do once it has read the core.
pub(crate) struct Commands {
    pub text: String,
    /// The name with which the first of them shows in the log, such as `PREP`.
    pub first_pass: &'static str,
    /// The name and the text of each file that they need.
    pub files: Vec<(&'static str, &'static str)>,
}

/// A script for each of Yosys's front ends.
#[derive(Serialize)]
pub(crate) struct Scripts {
    pub(super) with_slang: Script,
    pub(super) with_verilog: Script,
    pub(super) first_pass: &'static str,
}

impl Scripts {
    /// Writes the scripts for `design`. The error names a file that Yosys cannot be given.
    pub fn new(design: &Design, commands: Commands) -> Result<Self, String> {
        let mut sources = vec![DEFINES_FILE.to_owned()];
        for file in &design.files {
            sources.push(linked_path(design, file)?);
        }
        Ok(Self {
            with_slang: script("slang", design, &sources, &commands),
            with_verilog: script("verilog", design, &sources, &commands),
            first_pass: commands.first_pass,
        })
    }
}

fn script(front_end: &str, design: &Design, sources: &[String], commands: &Commands) -> Script {
    let folders: Vec<_> = (0..design.search.len()).map(folder_link).collect();
    let assignments: Vec<_> =
        design.parameters.iter().map(|(name, value)| slang_assignment(name, value)).collect();

    let text = render!(
        include_str!("pqcha.ys.j2"),
        front_end,
        folders,
        sources,
        top => design.top,
        parameters => design.parameters,
        commands => commands.text,
    );
    let options = render!(include_str!("pqcha.options.j2"), assignments, folders, sources);
    let defines = render!(include_str!("pqcha.defines.v.j2"), defines => design.defines);
    let mut script = vec![(SCRIPT_FILE, text), (DEFINES_FILE, defines), ("pqcha.options", options)];
    script.extend(commands.files.iter().map(|&(name, text)| (name, text.to_owned())));
    script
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
