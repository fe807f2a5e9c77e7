//! Writes the text of a manifest for a folder of Verilog.
//!
//! A draft has comments for the person who completes it, so it is written line by line.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use pqcha_system::FileError;
use serde_json::json;

use super::carried::CarriedManifest;
use super::copies::{FoundSources, check_copies};
use super::exported::Exported;
use super::location::Location;
use super::{Draft, functions, hierarchy, steps};
use crate::cores::BuildError;
use crate::cores::manifest::SCHEMA;
use crate::cores::sources::{Source, files_below};

/// The endings of headers and ROM files.
const HEADER_AND_ROM_ENDINGS: [&str; 5] = [".vh", ".svh", ".dat", ".mem", ".hex"];

/// Returns the text of a manifest for the core at `location`, and what the user is told about it.
/// The top module is guessed unless `given_top` names it.
pub(super) fn describe(
    location: &Location,
    given_top: Option<&str>,
) -> Result<(String, Draft), BuildError> {
    if let Some(CarriedManifest { text, top }) = CarriedManifest::find(location)?
        && given_top.is_none()
    {
        return Ok((text, Draft { top, unpacked: None, to_do: None }));
    }
    let FoundSources { chosen, copies } = FoundSources::read(location.on_disk)?;
    if chosen.is_empty() {
        return Err(location.error("holds no Verilog").advise(why_no_verilog(location)).into());
    }

    let mut exported = Exported::read(location.on_disk)?;
    let top = match given_top {
        Some(top) => top.to_owned(),
        None => find_top(&chosen, &exported, location)?,
    };
    let Some(top_index) = chosen.iter().position(|source| source.has_module(&top)) else {
        return Err(location.error(format!("has no module `{top}`")).into());
    };
    let has_masters = hierarchy::has_masters(&chosen[top_index]);
    let sources = hierarchy::needed_sources(chosen, top_index);
    check_copies(&sources, &copies, location)?;
    exported.add_comments(&sources);

    let name = core_name(&exported, &top);
    let mut lines = vec![
        format!("schema = {SCHEMA}"),
        format!("name = {}", json!(name)),
        format!("top = {}", json!(top)),
        "# id = 1    # for the tapasco device: as given to `tapasco import`".into(),
    ];
    lines.extend(path_lines(&sources, location));
    let include = include_folders(&sources, location.on_disk);
    let include: Vec<_> = include.iter().map(PathBuf::as_path).collect();
    let function = match steps::draft(name, &top, &sources, &include, location.on_disk)? {
        Some(with_steps) => with_steps,
        None => {
            lines.extend(control_lines(&exported));
            functions::draft(name, &exported, has_masters)
        }
    };
    let text = format!("{}\n\n{}", lines.join("\n"), function.text);
    Ok((text, Draft { top, unpacked: None, to_do: function.to_do }))
}

fn why_no_verilog(location: &Location) -> &'static str {
    if !files_below(location.on_disk, &[".vhd", ".vhdl"]).is_empty() {
        "it has VHDL, which is not drafted: write `top` and `sources` into a manifest yourself"
    } else if location.as_given.extension().is_some_and(|ending| ending == "xo") {
        "an .xo for sw_emu has only C: build it for hw or hw_emu"
    } else {
        "pqcha looks for .v and .sv files"
    }
}

/// Returns the top module that a tool has named, if one of `sources` has it, or else a guess.
fn find_top(
    sources: &[Source],
    exported: &Exported,
    location: &Location,
) -> Result<String, FileError> {
    if let Some(top) = &exported.top
        && sources.iter().any(|source| source.has_module(top))
    {
        return Ok(top.clone());
    }
    hierarchy::guess_top(sources)
        .map_err(|cause| location.error(cause).advise("name it with --top"))
}

/// Returns the name that a tool has given the core, if a manifest can have it, or else `top`.
fn core_name<'a>(exported: &'a Exported, top: &'a str) -> &'a str {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    match &exported.name {
        Some(name) if name.chars().all(is_allowed) => name,
        _ => top,
    }
}

/// Writes the key `sources`, and `include` if it is needed.
fn path_lines(sources: &[Source], location: &Location) -> Vec<String> {
    let mut lines = vec!["sources = [".to_owned()];
    for source in sources {
        lines.push(format!("  {},", json!(written_path(&source.path, location))));
    }
    lines.push("]".into());

    let folders = include_folders(sources, location.on_disk);
    if !folders.is_empty() {
        let paths: Vec<_> = folders.iter().map(|folder| written_path(folder, location)).collect();
        lines.push(format!("include = {}", json!(paths)));
    }
    lines
}

/// Lists the folders that `include` needs, so that every header and ROM file below `core_folder` is
/// found. It needs none if they all lie beside `sources`.
fn include_folders(sources: &[Source], core_folder: &Path) -> BTreeSet<PathBuf> {
    let has_sources =
        |folder: &Path| sources.iter().any(|source| source.path.parent() == Some(folder));
    let files = files_below(core_folder, &HEADER_AND_ROM_ENDINGS);
    let own_folders: Vec<&Path> = files.iter().filter_map(|file| file.parent()).collect();
    if own_folders.iter().all(|folder| has_sources(folder)) {
        return BTreeSet::new();
    }

    let mut include = BTreeSet::new();
    for own_folder in own_folders {
        // A source may name a file with its folder, as in "axi/types.svh", so the one above counts too.
        for folder in own_folder.ancestors().take(2) {
            if folder.starts_with(core_folder) && !has_sources(folder) {
                include.insert(folder.to_owned());
            }
        }
    }
    include
}

/// Returns the text by which the draft names the file or the folder at `path`.
fn written_path(path: &Path, location: &Location) -> String {
    let path: PathBuf = location.in_manifest(path).components().collect();
    if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy().into_owned() }
}

/// Writes the keys `protocol` and `return`, as far as a tool has told them.
fn control_lines(exported: &Exported) -> Vec<String> {
    let mut lines = Vec::new();
    if exported.continues {
        lines.push("protocol = \"ap_ctrl_chain\"".into());
    }
    if let Some(register) = exported.registers.iter().find(|register| register.is_return_value()) {
        lines.push(format!("return = {:#x}", register.offset));
    } else if !exported.registers.is_empty() {
        lines.push("return = false".into());
    }
    lines
}
