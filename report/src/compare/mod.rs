//! Sets the results of several designs side by side, for `pqcha compare` and for the page.
//!
//! Each module uses only those above it, and none uses a part of the page.
//!
//! | Module | Job |
//! |---|---|
//! | `design` | One design: its results, with each figure and verdict under its key |
//! | `grouping` | Reads the files, and finds out which are of one design |
//! | `change` | Tells a change from noise |
//! | `rows` | Sets each figure and verdict beside its like |
//! | `ranking` | Ranks the designs by time, area and their product |
//! | `regressions` | Decides what `--fail-over` fails on |
//! | `warnings` | Says where the results were not taken alike |

mod change;
mod design;
mod grouping;
mod ranking;
mod regressions;
mod rows;
mod warnings;

use std::path::PathBuf;

use design::Design;
use pqcha_results::StoredResult;
use pqcha_results::comparison::{ComparedDesign, Comparison};
use pqcha_system::FileError;

/// Reads the results at `paths`, and holds each design among them against the first. With `fail_over`,
/// it lists what has got worse by more than that percentage.
///
/// # Errors
/// It fails if a file is no result, or if a design has nothing that can be compared.
pub fn compare(paths: &[PathBuf], fail_over: Option<f64>) -> Result<Comparison, FileError> {
    let arguments = grouping::read(paths)?;
    let designs = grouping::designs(&arguments);
    check_comparable(&designs, fail_over.is_some())?;

    let mut comparison = side_by_side(&designs);
    if let Some(limit) = fail_over {
        comparison.regressions = regressions::beyond(limit, &comparison, &designs);
        comparison.fail_over = Some(limit);
        regressions::check_gate(&comparison, &designs)?;
    }
    Ok(comparison)
}

/// Sorts `results` into designs, and compares those that have something in common with another. Returns
/// `None` if there are none.
pub(crate) fn among<'a>(results: impl Iterator<Item = &'a StoredResult>) -> Option<Comparison> {
    let all = grouping::designs_among(results);
    let has_partner: Vec<bool> = all.iter().map(|design| has_partner(design, &all)).collect();
    let designs: Vec<_> = all
        .into_iter()
        .zip(has_partner)
        .filter_map(|(design, keep)| keep.then_some(design))
        .collect();
    (!designs.is_empty()).then(|| side_by_side(&designs))
}

/// Tells whether `design` shares a figure or a verdict with another of `designs`.
fn has_partner(design: &Design<'_>, designs: &[Design<'_>]) -> bool {
    let mut others = designs.iter().filter(|other| !std::ptr::eq(*other, design));
    others.any(|other| other.shares_a_key_with(design))
}

fn side_by_side(designs: &[Design<'_>]) -> Comparison {
    let compared = designs.iter().map(|design| ComparedDesign {
        name: design.name.clone(),
        files: design.files(),
        cores: design.cores(),
    });
    Comparison {
        designs: compared.collect(),
        figures: rows::figures(designs),
        verdicts: rows::verdicts(designs),
        rankings: ranking::all(designs),
        fail_over: None,
        regressions: Vec::new(),
        warnings: warnings::all(designs),
    }
}

/// Fails unless there are two designs, and each shares something with another. For a gate, each must
/// share something with the first, or it would pass unseen.
fn check_comparable(designs: &[Design<'_>], is_gate: bool) -> Result<(), FileError> {
    const ADVICE: &str = "give results of the same command, for the same calls, of each design";
    for (index, design) in designs.iter().enumerate().rev() {
        let partners = if is_gate && index > 0 { &designs[..1] } else { designs };
        if has_partner(design, partners) {
            continue;
        }
        let cause = match designs {
            [_] => "these results share no figure and no verdict, so there is nothing to compare"
                .into(),
            [first, ..] if index > 0 => {
                format!("shares no figure and no verdict with {}", first.files().join(", "))
            }
            _ => "shares no figure and no verdict with the other results".into(),
        };
        return Err(FileError::new(design.files().join(", "), cause).advise(ADVICE));
    }
    Ok(())
}
