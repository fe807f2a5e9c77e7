//! Drafts a manifest from a folder of sources, a file list, an IP zip or a Vitis `.xo`, for
//! `pqcha core init`.
//!
//! It may use the readers of sources, the usual names of ports and the manifest's format. It starts
//! Verilator and GHDL only for a core whose text does not show it to be a plain PE. Each module uses only
//! those above it.
//!
//! | Module | Job |
//! |---|---|
//! | `archive` | Unpacking a zip or an `.xo` |
//! | `location` | Where the core lies, as the user, the draft and this program each see it |
//! | `part` | Some lines of a draft, and what they leave to do |
//! | `carried` | The whole manifest that IP from `pqcha export` brings along |
//! | `copies` | Choosing among files that define the same module |
//! | `hierarchy`, `beside` | Finding the top module, the sources that it needs, and modules beside it |
//! | `include` | Finding the folders of headers and ROM files |
//! | `selection` | Putting these together into the keys that name the design |
//! | `elaborate`, `reset` | The ports of that design; the level of its reset |
//! | `argument`, `proposal` | What is known of one argument; the NIST call that fits all of them |
//! | `exported` | What Vivado or Vitis has said of the core's arguments |
//! | `functions` | Writing a table of registers |
//! | `steps` | Writing channels and steps, for a core that needs them |
//! | `interface` | Choosing between those two |
//! | `describe` | Writing the whole text of a manifest |

mod archive;
mod argument;
mod beside;
mod carried;
mod copies;
mod describe;
mod elaborate;
mod exported;
mod functions;
mod hierarchy;
mod include;
mod interface;
mod location;
mod part;
mod proposal;
mod reset;
mod selection;
mod steps;

use std::fs;
use std::path::{Path, PathBuf};

use describe::describe;
use exported::{Declared, Exported, Register};
use location::{Location, folder_of};
use pqcha_system::{
    FileError, OutputKind, Planned, Privacy, Protection, Recognition, cannot_read, cannot_write,
    write_set,
};
use walkdir::WalkDir;

use crate::cores::BuildError;
use crate::cores::manifest::is_file_list;
use crate::cores::sources::{Source, VERILOG_ENDINGS, files_below};

/// A draft and what was unpacked for it. People edit both, so only the ledger of outputs can tell
/// whether such a file may be replaced.
const DRAFT_OUTPUT: OutputKind = OutputKind {
    name: "output of `pqcha core init`",
    privacy: Privacy::Public,
    recognition: Recognition::ByLedger,
};

/// The endings of the files in a core's folder that a draft may never replace.
const INPUT_ENDINGS: [&str; 8] = [".v", ".sv", ".vh", ".svh", ".vhd", ".vhdl", ".xml", ".rpt"];

/// What the user is told about a manifest that has been drafted.
pub struct Draft {
    /// The name of the top module.
    pub top: String,
    /// The folder into which an archive has been unpacked.
    pub unpacked: Option<PathBuf>,
    /// Each thing that only the user can do. It ends a sentence that begins with "Before use,".
    pub to_do: Vec<String>,
}

/// Drafts a manifest for the folder, the file list or the archive at `path`, and writes it to `output`. An archive
/// is unpacked beside the manifest. The top module is guessed unless `top` names it.
pub fn init(
    path: &Path,
    output: &Path,
    top: Option<&str>,
    protection: Protection,
) -> Result<Draft, BuildError> {
    let metadata = fs::metadata(path).map_err(|error| cannot_read(path, &error))?;
    let output_folder = folder_of(output);
    fs::create_dir_all(output_folder).map_err(|error| cannot_write(output_folder, &error))?;
    if metadata.is_dir() || is_file_list(path) {
        init_in_place(path, output, top, protection)
    } else {
        init_from_archive(path, output, top, protection)
    }
}

/// Drafts the function's table for the HLS kernel `name`, whose arguments lie at TaPaSCo's offsets.
///
/// Each of `arguments` is a name, and whether that argument is a pointer. Returns the text, and
/// what only the user can fill in.
pub fn at_tapascos_offsets(name: &str, arguments: &[(&str, bool)]) -> (String, Option<String>) {
    let mut exported = Exported { origin: "TaPaSCo's map".into(), ..Exported::default() };
    for (index, &(argument, is_pointer)) in arguments.iter().enumerate() {
        exported.registers.push(Register::new(argument, pqcha_runtime::spec::register(index), 64));
        exported.declared.push(Declared {
            name: argument.into(),
            flow: None,
            is_pointer: Some(is_pointer),
        });
    }
    let has_masters = true;
    let table = functions::draft(&[name], &exported, has_masters);
    (table.text(), (!table.to_do.is_empty()).then(|| table.to_do.join("; ")))
}

/// Reads the Verilog that Vitis has written into `folder`. Returns the name and the offset of each
/// register, and whether the kernel has `ap_continue`.
pub fn exported_registers(folder: &Path) -> Result<(Vec<(String, u32)>, bool), FileError> {
    let sources = Source::read_all(&files_below(folder, &VERILOG_ENDINGS))?;
    let mut exported = Exported::default();
    exported.add_comments(&sources);
    let registers = exported.registers.into_iter().map(|register| (register.name, register.offset));
    Ok((registers.collect(), exported.continues))
}

/// Drafts the manifest for a folder or a file list, whose sources stay where they are.
fn init_in_place(
    path: &Path,
    output: &Path,
    top: Option<&str>,
    protection: Protection,
) -> Result<Draft, BuildError> {
    let real = real_path(path)?;
    let (folder, file_list) = if real.is_dir() {
        (real.as_path(), None)
    } else {
        (folder_of(&real), Some(real.as_path()))
    };
    let location =
        Location { as_given: path, on_disk: folder, unpacked: None, manifest: output, file_list };
    let (text, draft) = describe(&location, top)?;

    let protection = protection.with_inputs(files_below(folder, &INPUT_ENDINGS));
    write_set(&[planned_manifest(output, text)], &protection)?;
    Ok(draft)
}

/// Unpacks `archive` into a temporary folder first, so that a failure leaves nothing behind.
fn init_from_archive(
    archive: &Path,
    output: &Path,
    top: Option<&str>,
    protection: Protection,
) -> Result<Draft, BuildError> {
    let output_folder = folder_of(output);
    let temporary =
        tempfile::tempdir_in(output_folder).map_err(|error| cannot_write(output_folder, &error))?;
    archive::unpack(archive, temporary.path())?;
    let on_disk = real_path(temporary.path())?;
    let name = Path::new(archive.file_stem().unwrap_or_default());
    let location = Location {
        as_given: archive,
        on_disk: &on_disk,
        unpacked: Some(name),
        manifest: output,
        file_list: None,
    };
    let (text, mut draft) = describe(&location, top)?;

    let destination = output.with_file_name(name);
    let kind = OutputKind { privacy: Privacy::of_copies([archive]), ..DRAFT_OUTPUT };
    let mut files = vec![planned_manifest(output, text)];
    for entry in WalkDir::new(&on_disk).into_iter().flatten() {
        let file = entry.path();
        if file.is_file() {
            let content = fs::read(file).map_err(|error| cannot_read(file, &error))?;
            files.push(Planned { path: destination.join(location.within(file)), kind, content });
        }
    }
    write_set(&files, &protection)?;
    draft.unpacked = Some(destination);
    Ok(draft)
}

fn planned_manifest(path: &Path, text: String) -> Planned {
    Planned { path: path.into(), kind: DRAFT_OUTPUT, content: text.into_bytes() }
}

fn real_path(path: &Path) -> Result<PathBuf, FileError> {
    fs::canonicalize(path).map_err(|error| cannot_read(path, &error))
}
