//! Files that define the same module. A tool's folder has each several times: for synthesis, for
//! simulation, and as a stub. In a user's folder, the second is more likely a backup.

use std::path::{Path, PathBuf};

use pqcha_system::FileError;

use crate::cores::sources::{Source, VERILOG, files_below, without_comments};

/// The folders in which Vivado and Vitis keep their versions of a module.
const TOOL_FOLDERS: [&str; 5] = ["syn", "synth", "sim", "simulation", "impl"];

/// The sources below `folder`, with the first file for each module; and the files that are left over.
pub(super) fn one_of_each(folder: &Path) -> Result<(Vec<Source>, Vec<Source>), FileError> {
    let mut found = files_below(folder, &VERILOG);
    found.sort_by_key(|path| (is_shell(path), path.components().count()));
    let mut sources = Vec::<Source>::new();
    let mut copies = Vec::new();
    for path in found {
        let source = Source::read(&path)?;
        if sources.iter().any(|known| shared_name(known, &source).is_some()) {
            copies.push(source);
        } else {
            sources.push(source);
        }
    }
    Ok((sources, copies))
}

/// Fails if one of `copies` defines something in the `chosen` sources otherwise, unless a tool has
/// made the two. They lie in `folder`, which the user calls `given`.
pub(super) fn check(
    chosen: &[Source],
    copies: &[Source],
    (given, folder): (&Path, &Path),
) -> Result<(), FileError> {
    let within = |source: &Source| -> PathBuf {
        source.path.strip_prefix(folder).unwrap_or(&source.path).into()
    };
    let is_a_tools = |source: &Source| {
        let is_in_its_folder =
            within(source).iter().any(|part| TOOL_FOLDERS.iter().any(|name| part == *name));
        is_in_its_folder || is_shell(&source.path)
    };
    for copy in copies.iter().filter(|copy| !is_a_tools(copy)) {
        for source in chosen {
            if let Some(name) = shared_name(source, copy).filter(|_| code(source) != code(copy)) {
                let [first, second] = [source, copy].map(|source| given.join(within(source)));
                let cause = format!("`{name}` is defined twice: here, and in {}", second.display());
                let advice = "move one of them away, or name a folder that holds only the design";
                return Err(FileError::new(first.display(), cause).advise(advice));
            }
        }
    }
    Ok(())
}

fn is_shell(path: &Path) -> bool {
    ["_stub.v", "_bb.v", "_netlist.v"].iter().any(|ending| path.to_string_lossy().ends_with(ending))
}

/// A module or a package that both define.
fn shared_name<'a>(one: &'a Source, other: &Source) -> Option<&'a String> {
    let mut names = one.modules.iter().chain(&one.packages);
    names.find(|name| other.modules.contains(name) || other.packages.contains(name))
}

/// Without its comments and spacing.
fn code(source: &Source) -> String {
    without_comments(&source.text).split_whitespace().collect()
}
