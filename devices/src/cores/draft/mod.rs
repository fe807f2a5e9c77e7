//! Drafts a manifest from a folder of Verilog, an IP zip or a Vitis `.xo`. It needs no tool.

mod archive;
mod carried;
mod copies;
mod exported;
mod functions;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use exported::{Exported, Register};
use pqcha_system::{
    FileError, OutputKind, Planned, Privacy, Protection, Recognition, cannot_read, cannot_write,
    write_set,
};
use serde_json::json;
use walkdir::WalkDir;

use crate::cores::sources::{Source, VERILOG, files_below, in_order};
use crate::cores::wiring::is_interrupt;

pub struct Draft {
    pub top: String,
    /// Where an archive has gone.
    pub unpacked: Option<PathBuf>,
    /// What only the user can fill in.
    pub to_do: Option<&'static str>,
    /// The top module has AXI4-Stream ports, which the card leaves unconnected.
    pub has_streams: bool,
}

/// People fill in a draft, and mend what was unpacked.
const DRAFT: OutputKind = OutputKind {
    name: "output of `pqcha core init`",
    privacy: Privacy::Public,
    recognition: Recognition::ByLedger,
};

/// Writes a manifest to `output`. An archive is unpacked beside it.
pub fn init(
    path: &Path,
    output: &Path,
    top: Option<&str>,
    protection: Protection,
) -> Result<Draft, FileError> {
    let is_folder = fs::metadata(path).map_err(|error| cannot_read(path, &error))?.is_dir();
    let home = output.parent().filter(|folder| !folder.as_os_str().is_empty());
    let home = home.unwrap_or(Path::new("."));
    fs::create_dir_all(home).map_err(|error| cannot_write(home, &error))?;
    let manifest =
        |text: String| Planned { path: output.into(), kind: DRAFT, content: text.into() };
    if is_folder {
        let whole = |path: &Path| fs::canonicalize(path).map_err(|error| cannot_read(path, &error));
        let folder = whole(path)?;
        let route = pathdiff::diff_paths(&folder, whole(home)?).unwrap_or(folder.clone());
        let (text, draft) = describe(path, &folder, &route, top)?;
        let sources = files_below(&folder, &[".v", ".sv", ".vh", ".svh", ".xml"]);
        write_set(&[manifest(text)], &protection.with_inputs(sources))?;
        return Ok(draft);
    }

    let name = Path::new(path.file_stem().unwrap_or_default());
    let folder = output.with_file_name(name);
    let work = tempfile::tempdir_in(home).map_err(|error| cannot_write(home, &error))?;
    archive::unpack(path, work.path())?;
    let (text, draft) = describe(path, work.path(), name, top)?;
    let mut files = vec![manifest(text)];
    for entry in WalkDir::new(work.path()).into_iter().flatten() {
        let unpacked = entry.path();
        let Some(within) = unpacked.strip_prefix(work.path()).ok().filter(|_| unpacked.is_file())
        else {
            continue;
        };
        let content = fs::read(unpacked).map_err(|error| cannot_read(unpacked, &error))?;
        let kind = OutputKind { privacy: Privacy::of_copies([path]), ..DRAFT };
        files.push(Planned { path: folder.join(within), kind, content });
    }
    write_set(&files, &protection)?;
    Ok(Draft { unpacked: Some(folder), ..draft })
}

/// The functions of a manifest for the kernel `name`, from each argument's name and whether it is a pointer;
/// and what only the user can fill in.
pub fn at_tapascos_offsets(
    name: &str,
    arguments: &[(&str, bool)],
) -> (String, Option<&'static str>) {
    let register = |(index, &(name, is_pointer)): (usize, &(&str, bool))| Register {
        name: name.into(),
        offset: pqcha_runtime::spec::register(index),
        bits: 64,
        is_pointer: Some(is_pointer),
        is_const: false,
    };
    let registers = arguments.iter().enumerate().map(register).collect();
    functions::draft(
        name,
        &Exported { registers, origin: "TaPaSCo's map".into(), ..Exported::default() },
        true,
    )
}

/// The name and the offset of each register in Vitis's Verilog in `folder`, and whether it has `ap_continue`.
pub fn exported_registers(folder: &Path) -> Result<(Vec<(String, u32)>, bool), FileError> {
    let sources = files_below(folder, &VERILOG).into_iter().map(|path| Source::read(&path));
    let mut exported = Exported::default();
    exported.add_comments(&sources.collect::<Result<Vec<_>, _>>()?);
    Ok((
        exported.registers.into_iter().map(|it| (it.name, it.offset)).collect(),
        exported.continues,
    ))
}

/// The manifest of what the user calls `given`, which lies in `folder`, and which it reaches as `route`.
fn describe(
    given: &Path,
    folder: &Path,
    route: &Path,
    top: Option<&str>,
) -> Result<(String, Draft), FileError> {
    if let Some((text, top)) = carried::manifest(folder, route)?.filter(|_| top.is_none()) {
        return Ok((text, Draft { top, unpacked: None, to_do: None, has_streams: false }));
    }
    let (sources, copies) = copies::one_of_each(folder)?;
    if sources.is_empty() {
        let advice = match () {
            () if !files_below(folder, &[".vhd", ".vhdl"]).is_empty() => {
                "it has VHDL, which Verilator cannot read"
            }
            () if given.extension().is_some_and(|it| it == "xo") => {
                "an .xo for sw_emu has only C: build it for hw or hw_emu"
            }
            () => "pqcha looks for .v and .sv files",
        };
        return Err(FileError::new(given.display(), "holds no Verilog").advise(advice));
    }

    let mut exported = Exported::read(folder)?;
    let declares =
        |name: &str| sources.iter().position(|it| it.modules.iter().any(|module| module == name));
    let top = match top.or(exported.top.as_deref().filter(|it| declares(it).is_some())) {
        Some(top) => top.to_owned(),
        None => guess_top(&sources)
            .map_err(|cause| FileError::new(given.display(), cause).advise("name it with --top"))?,
    };
    let root = declares(&top)
        .ok_or_else(|| FileError::new(given.display(), format!("has no module `{top}`")))?;
    let has_masters =
        sources[root].words.iter().any(|it| it.to_ascii_lowercase().ends_with("arlen"));
    let has_streams =
        sources[root].words.iter().any(|it| it.to_ascii_lowercase().ends_with("_tvalid"));
    let needed = needed(&sources, root);
    let sources = in_order(
        sources
            .into_iter()
            .enumerate()
            .filter(|it| needed.contains(&it.0))
            .map(|it| it.1)
            .collect(),
    );
    copies::check(&sources, &copies, (given, folder))?;
    exported.add_comments(&sources);

    let quoted = |path: &Path| {
        let path: PathBuf =
            route.join(path.strip_prefix(folder).unwrap_or(path)).components().collect();
        json!(if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy() })
    };
    let name = exported
        .name
        .clone()
        .filter(|it| it.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        .unwrap_or(top.clone());
    let mut lines = vec![
        "schema = 1".into(),
        format!("name = {}", json!(name)),
        format!("top = {}", json!(top)),
    ];
    lines.push("# id = 1    # for the tapasco device: as given to `tapasco import`".into());
    lines.push("sources = [".into());
    lines.extend(sources.iter().map(|source| format!("  {},", quoted(&source.path))));
    lines.push("]".into());
    // Headers and ROM files are found beside the sources without this.
    let others = files_below(folder, &[".vh", ".svh", ".dat", ".mem", ".hex"]);
    let is_apart = |it: &&Path| sources.iter().all(|source| source.path.parent() != Some(it));
    let include: BTreeSet<_> = others
        .iter()
        .flat_map(|it| it.ancestors().skip(1).take(2))
        .filter(|it| it.starts_with(folder))
        .filter(is_apart)
        .collect();
    if others.iter().filter_map(|it| it.parent()).any(|it| is_apart(&it)) {
        lines.push(format!(
            "include = {}",
            json!(include.into_iter().map(quoted).collect::<Vec<_>>())
        ));
    }
    lines.extend(exported.continues.then(|| "protocol = \"ap_ctrl_chain\"".into()));
    match exported.registers.iter().find(|it| it.name == "ap_return") {
        Some(register) => lines.push(format!("return = {:#x}", register.offset)),
        None => lines.extend((!exported.registers.is_empty()).then(|| "return = false".into())),
    }
    let (functions, to_do) = functions::draft(&name, &exported, has_masters);
    Ok((
        format!("{}\n\n{functions}", lines.join("\n")),
        Draft { top, unpacked: None, to_do, has_streams },
    ))
}

/// The module with an AXI port that no other but a test bench uses.
fn guess_top(sources: &[Source]) -> Result<String, String> {
    let is_bench = |name: &str| {
        name.to_ascii_lowercase()
            .split('_')
            .any(|it| ["tb", "test", "testbench", "autotb"].contains(&it))
    };
    let designs = || sources.iter().filter(|it| !it.modules.iter().any(|name| is_bench(name)));
    let is_valid = |word: &String| word.to_ascii_lowercase().replace('_', "").contains("awvalid");
    let mut with_axi: Vec<_> = designs().filter(|it| it.words.iter().any(is_valid)).collect();
    // A spare building block has no interrupt.
    let interrupts = |it: &&Source| it.words.iter().any(|word| word != "int" && is_interrupt(word));
    if with_axi.iter().any(interrupts) {
        with_axi.retain(interrupts);
    }
    let unused = with_axi
        .into_iter()
        .flat_map(|it| &it.modules)
        .filter(|name| designs().all(|it| !it.words.contains(*name)));
    match &unused.map(String::as_str).collect::<Vec<_>>()[..] {
        [top] => Ok((*top).into()),
        [] => Err("has no top module with an AXI port".into()),
        several => {
            Err(format!("has several modules that could be the top: {}", several.join(", ")))
        }
    }
}

/// The places of the sources that the one at `root` leads to, and of those that hold only macros.
fn needed(sources: &[Source], root: usize) -> BTreeSet<usize> {
    let is_macros = |it: &Source| {
        it.modules.is_empty() && it.packages.is_empty() && it.words.contains("define")
    };
    let mut open: Vec<_> =
        (0..sources.len()).filter(|&at| at == root || is_macros(&sources[at])).collect();
    let mut needed = BTreeSet::new();
    while let Some(at) = open.pop() {
        if needed.insert(at) {
            open.extend((0..sources.len()).filter(|&other| sources[at].uses(&sources[other])));
        }
    }
    needed
}
