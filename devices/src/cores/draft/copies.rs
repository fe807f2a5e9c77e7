//! Chooses among files that define the same module.
//!
//! A tool's folder has each module several times: for synthesis, for simulation, and as a stub. In a
//! user's folder, a second definition is more likely a backup, and only the user knows which counts.

use std::path::{Path, PathBuf};

use pqcha_system::FileError;

use super::location::Location;
use crate::cores::sources::{Source, is_vhdl, without_comments};

/// The folders in which Vivado and Vitis keep their versions of a module.
const TOOL_FOLDERS: [&str; 5] = ["syn", "synth", "sim", "simulation", "impl"];

/// The endings of the stubs, black boxes and netlists that tools write in place of a module's source.
const STAND_IN_ENDINGS: [&str; 3] = ["_stub.v", "_bb.v", "_netlist.v"];

/// All sources of a folder or a file list.
pub(super) struct FoundSources {
    /// The files that are taken. No two define the same module or package.
    pub chosen: Vec<Source>,
    /// The files that define something which one of `chosen` defines too.
    pub copies: Vec<Source>,
}

impl FoundSources {
    /// Reads the sources at `paths`. Of two that define one module, it chooses a real source before a
    /// tool's stand-in, then Verilog before VHDL, and then the one that lies less deep.
    pub fn read(mut paths: Vec<PathBuf>) -> Result<Self, FileError> {
        paths.sort_by_key(|path| (is_stand_in(path), is_vhdl(path), path.components().count()));
        let mut found = Self { chosen: Vec::new(), copies: Vec::new() };
        for source in Source::read_all(&paths)? {
            if found.chosen.iter().any(|chosen| defined_by_both(chosen, &source).is_some()) {
                found.copies.push(source);
            } else {
                found.chosen.push(source);
            }
        }
        Ok(found)
    }
}

/// Fails if one of `copies` defines a module of the `needed` sources with other code, unless a tool
/// has made that copy, or it is in the other language.
pub(super) fn check_copies(
    needed: &[Source],
    copies: &[Source],
    location: &Location,
) -> Result<(), FileError> {
    for copy in copies.iter().filter(|copy| !is_made_by_tool(copy, location)) {
        for source in needed {
            if let Some(name) = defined_by_both(source, copy)
                && source.is_vhdl == copy.is_vhdl
                && bare_code(source) != bare_code(copy)
            {
                let first = location.shown(&source.path);
                let second = location.shown(&copy.path);
                let cause = format!("`{name}` is defined twice: here, and in {}", second.display());
                let advice = "move one of them away, or name a folder that holds only the design";
                return Err(FileError::new(first.display(), cause).advise(advice));
            }
        }
    }
    Ok(())
}

fn is_made_by_tool(source: &Source, location: &Location) -> bool {
    let mut parts = location.within(&source.path).iter();
    is_stand_in(&source.path) || parts.any(|part| TOOL_FOLDERS.iter().any(|folder| part == *folder))
}

fn is_stand_in(path: &Path) -> bool {
    let path = path.to_string_lossy();
    STAND_IN_ENDINGS.iter().any(|ending| path.ends_with(ending))
}

/// Finds a module or a package that both files define.
fn defined_by_both<'a>(one: &'a Source, other: &Source) -> Option<&'a String> {
    one.declared_names()
        .find(|&name| other.declared_names().any(|declared| other.spells(declared, name)))
}

/// Returns the text of `source` without its comments and spacing.
fn bare_code(source: &Source) -> String {
    without_comments(&source.text).split_whitespace().collect()
}
