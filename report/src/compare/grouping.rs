//! Reads what the user has named, and finds out which results are of one design.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::PathBuf;

use pqcha_results::comparison::Comparison;
use pqcha_results::{Document, StoredResult, design_names, is_folder_of_results};
use pqcha_system::FileError;

use super::design::Design;

/// The most files and folders that one comparison takes. Each is held against every other.
const MOST_ARGUMENTS: usize = 256;

/// What one word of the command line stands for.
pub(super) enum Argument {
    /// A result's file, or a sweep's folder.
    Result(Box<StoredResult>),
    /// A folder with the results of one design.
    Folder { name: String, results: Vec<StoredResult> },
}

pub(super) fn read(paths: &[PathBuf]) -> Result<Vec<Argument>, FileError> {
    if let Some(excess) = paths.get(MOST_ARGUMENTS) {
        let cause = format!("a comparison takes at most {MOST_ARGUMENTS} files and folders");
        return Err(FileError::new(excess.display(), cause));
    }
    let mut arguments = Vec::new();
    for path in paths {
        let name = path.display().to_string();
        if is_folder_of_results(path) {
            arguments.push(Argument::Folder { name, results: StoredResult::open_all(path)? });
            continue;
        }
        let result = StoredResult::open(path)?;
        if result.document.kind() == Comparison::KIND {
            let error = FileError::new(name, "is a comparison itself");
            return Err(error.advise("give the results that it was made from"));
        }
        arguments.push(Argument::Result(Box::new(result)));
    }
    Ok(arguments)
}

/// Sorts the results into designs, in the order in which these first come, and names them. A folder is one
/// design, and single results are sorted as [`place`] says.
pub(super) fn designs(arguments: &[Argument]) -> Vec<Design<'_>> {
    let mut singles = Vec::new();
    let mut folders_with_file: HashMap<&OsStr, usize> = HashMap::new();
    for argument in arguments {
        match argument {
            Argument::Result(result) => singles.push(Design::of([&**result])),
            Argument::Folder { results, .. } => {
                for result in results {
                    *folders_with_file.entry(file_name(result)).or_default() += 1;
                }
            }
        }
    }

    let mut designs = Vec::new();
    let mut next_singles = singles.iter();
    for argument in arguments {
        if let Argument::Folder { name, results } = argument {
            // Of two files with the same figures, the first is compared. That must be the one which the
            // other folders have too, and not a stray copy.
            let mut results = Vec::from_iter(results);
            results.sort_by_key(|result| Reverse(folders_with_file[file_name(result)]));
            designs.push(Design { folder: Some(name), ..Design::of(results) });
        } else if let Some(single) = next_singles.next() {
            place(single, &singles, &mut designs);
        }
    }
    name(&mut designs);
    designs
}

fn file_name(result: &StoredResult) -> &OsStr {
    result.path.file_name().unwrap_or_default()
}

/// Sorts single `results` into designs, as [`designs`] does.
pub(super) fn designs_among<'a>(
    results: impl Iterator<Item = &'a StoredResult>,
) -> Vec<Design<'a>> {
    let singles: Vec<_> = results.map(|result| Design::of([result])).collect();
    let mut designs = Vec::new();
    for single in &singles {
        place(single, &singles, &mut designs);
    }
    name(&mut designs);
    designs
}

/// Adds the one result of `single` to a design that is of the same core and has none of its figures yet, or
/// else begins a design. So a second run of the same command begins a second design.
///
/// Several designs may fit. If `all_singles` have further runs of the same command, these go to the designs
/// in their order. Otherwise the result goes with the files that it follows.
fn place<'a>(single: &Design<'a>, all_singles: &[Design<'a>], designs: &mut Vec<Design<'a>>) {
    let result = single.results[0];
    let is_of_its_core = |other: &Design<'_>| may_be_of_one_design(other.results[0], result);
    let runs =
        all_singles.iter().filter(|other| is_of_its_core(other) && other.shares_a_key_with(single));
    let is_repeated = runs.count() > 1;

    let mut fitting = designs.iter_mut().filter(|design| {
        design.folder.is_none() && is_of_its_core(design) && !design.shares_a_key_with(single)
    });
    let chosen = if is_repeated { fitting.next() } else { fitting.next_back() };
    match chosen {
        Some(design) => design.add(result),
        None => designs.push(Design::of([result])),
    }
}

/// Tells whether both are of the same cores, or neither names any.
fn may_be_of_one_design(first: &StoredResult, second: &StoredResult) -> bool {
    let names_no_core = |result: &StoredResult| result.cores().next().is_none();
    let are_equally_old = first.provenance.is_some() == second.provenance.is_some();
    first.is_of_same_design(second)
        || (names_no_core(first) && names_no_core(second) && are_equally_old)
}

/// Names each design after its cores. Designs that this does not tell apart get their files' names too.
fn name(designs: &mut [Design<'_>]) {
    let leading: Vec<_> = designs.iter().map(leading_result).collect();
    let names = design_names(&leading);
    let with_files: Vec<String> = designs
        .iter()
        .zip(&names)
        .map(|(design, name)| format!("{name} ({})", design.files()[0]))
        .collect();
    for (index, design) in designs.iter_mut().enumerate() {
        let is_unique =
            |all: &[String]| all.iter().filter(|name| **name == all[index]).count() == 1;
        design.name = if is_unique(&names) {
            names[index].clone()
        } else if is_unique(&with_files) {
            with_files[index].clone()
        } else {
            format!("{} ({})", names[index], index + 1)
        };
    }
}

/// Picks the result that a design is named after: the first that names a core, or else the first.
fn leading_result<'a>(design: &Design<'a>) -> &'a StoredResult {
    let naming_a_core = design.results.iter().find(|result| result.cores().next().is_some());
    naming_a_core.unwrap_or(&design.results[0])
}
