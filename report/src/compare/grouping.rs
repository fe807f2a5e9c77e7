//! Reads what the user has named, and finds out which results are of one design.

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

/// Sorts the results into designs, in the order in which these first come, and names them.
///
/// A folder is one design. A single result joins the first design that is of the same core and has none of
/// its figures yet. So a second run of the same command begins a second design.
pub(super) fn designs(arguments: &[Argument]) -> Vec<Design<'_>> {
    let mut designs: Vec<Design<'_>> = Vec::new();
    for argument in arguments {
        match argument {
            Argument::Folder { name, results } => {
                designs.push(Design { folder: Some(name), ..Design::of(results) });
            }
            Argument::Result(result) => place(result, &mut designs),
        }
    }
    name(&mut designs);
    designs
}

/// Sorts single `results` into designs, as [`designs`] does.
pub(super) fn designs_among<'a>(
    results: impl Iterator<Item = &'a StoredResult>,
) -> Vec<Design<'a>> {
    let mut designs = Vec::new();
    for result in results {
        place(result, &mut designs);
    }
    name(&mut designs);
    designs
}

fn place<'a>(result: &'a StoredResult, designs: &mut Vec<Design<'a>>) {
    let alone = Design::of([result]);
    let is_its_design = |design: &&mut Design<'_>| {
        design.folder.is_none()
            && may_be_of_one_design(design.results[0], result)
            && !design.shares_a_key_with(&alone)
    };
    match designs.iter_mut().find(is_its_design) {
        Some(design) => design.add(result),
        None => designs.push(alone),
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
