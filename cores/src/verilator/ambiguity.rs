//! Sources that could mean two designs. Verilator would take one without a word, and another tool
//! perhaps the other.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_files::FileError;

use crate::manifest::Design;
use crate::sources::Source;

const KEEP_ONE: &str =
    "remove or rename one of them, or change `sources` and `include` to leave it out";

/// Paths count from the design's folder.
pub(super) struct Inclusion {
    pub includer: PathBuf,
    pub header: PathBuf,
}

/// Fails if Verilator's `warnings` tell of a module or a package with two definitions.
pub(super) fn check_definitions(design: &Design, warnings: &str) -> Result<(), FileError> {
    for warning in warnings.split("-MODDUP: ").skip(1) {
        let second = warning.split_once(": Duplicate declaration of ");
        let first = warning.lines().find_map(|line| line.split_once(": ... Location of original"));
        let Some(((second, rest), (first, _))) = second.zip(first) else { continue };
        let Some(((first, first_line), (second, second_line))) = place(first).zip(place(second))
        else {
            continue;
        };
        // A file that is both listed and included is read twice, and means one thing.
        if design.real(first) == design.real(second) && first_line == second_line {
            continue;
        }
        let (kind, name) =
            rest.lines().next().and_then(|what| what.split_once(": ")).unwrap_or_default();
        let cause = format!(
            "the {kind} `{}` is defined twice: here, and in {}:{first_line}",
            name.trim_matches('\''),
            design.shown(first)
        );
        return Err(FileError::new(design.shown(second), cause).at(second_line).advise(KEEP_ONE));
    }
    Ok(())
}

/// The file and the line in `rtl/sub.v:3:8`.
fn place(text: &str) -> Option<(&Path, u64)> {
    let (file_and_line, _column) = text.trim().rsplit_once(':')?;
    let (file, line) = file_and_line.rsplit_once(':')?;
    Some((Path::new(file), line.parse().ok()?))
}

/// Every place where Verilator looks for the module that it has found in `file`.
pub(super) fn rivals(design: &Design, file: &Path) -> Vec<PathBuf> {
    let name = Path::new(file.file_name().unwrap_or_default());
    let in_folder =
        |folder: &PathBuf| ["v", "sv"].map(|ending| folder.join(name.with_extension(ending)));
    design.search.iter().flat_map(in_folder).collect()
}

/// Fails if one of `modules`, which Verilator has found by their names, has a rival that differs.
pub(super) fn check_modules(design: &Design, modules: &[PathBuf]) -> Result<(), FileError> {
    for file in modules {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let defines_it_too = |rival: &PathBuf| {
            let source = Source::read(&design.folder.join(rival));
            differs(design, file, rival)
                && source.is_ok_and(|source| source.modules.iter().any(|module| *module == name))
        };
        if let Some(rival) = rivals(design, file).into_iter().find(defines_it_too) {
            let cause = format!(
                "the module `{name}` is defined twice: here, and in {}",
                design.shown(&rival)
            );
            return Err(FileError::new(design.shown(file), cause)
                .advise("list the one that you mean in `sources`"));
        }
    }
    Ok(())
}

/// Fails if Verilator has taken a header from its search path, while another of that name lies
/// beside the file that includes it. Yosys and Vivado look there first.
pub(super) fn check_headers(design: &Design, inclusions: &[Inclusion]) -> Result<(), FileError> {
    for Inclusion { includer, header } in inclusions {
        for name in design.names_of(header) {
            let beside = includer.with_file_name(name);
            let is_named_so = || {
                let text = fs::read(design.folder.join(includer)).unwrap_or_default();
                String::from_utf8_lossy(&text).contains(&format!("\"{}\"", name.display()))
            };
            if differs(design, header, &beside) && is_named_so() {
                let cause = format!(
                    "includes `{}`, which is {} to Verilator, but {} to Yosys and Vivado",
                    name.display(),
                    design.shown(header),
                    design.shown(&beside)
                );
                return Err(FileError::new(design.shown(includer), cause)
                    .advise("remove or rename one of them, or include it by a longer path"));
            }
        }
    }
    Ok(())
}

/// Whether `rival` exists, and has another content than `file`.
fn differs(design: &Design, file: &Path, rival: &Path) -> bool {
    let content = |file: &Path| fs::read(design.folder.join(file)).ok();
    content(rival).is_some_and(|rival| Some(rival) != content(file))
}
