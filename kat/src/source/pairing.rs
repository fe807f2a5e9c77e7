//! Gives each ACVP file of results its prompt.

use std::collections::HashSet;

use pqcha_system::FileError;

use super::file::Source;
use crate::formats::acvp::{FileKind, Outline};
use crate::problem::Problem;

/// Returns `sources` with each prompt and its results made into one source, in the prompt's place.
///
/// A prompt with several files of results runs once for each. Results that fit several prompts are
/// left out, and get an entry in `errors`.
pub(super) fn pair(sources: Vec<Source>, errors: &mut Vec<FileError>) -> Vec<Source> {
    let mut placed = Vec::new();
    let mut used = HashSet::new();
    for (index, results) in sources.iter().enumerate() {
        let Some(outline) = results.outline_of(FileKind::Results) else { continue };
        match prompts_for(results, outline, &sources)[..] {
            [] => {}
            [prompt] => {
                placed.push((prompt, sources[prompt].with_results(results)));
                used.extend([prompt, index]);
            }
            [first, second, ..] => {
                let cause = format!(
                    "these results fit both {} and {}",
                    sources[first].name, sources[second].name
                );
                let problem = Problem::new(cause).hint("run each pair on its own");
                errors.push(problem.in_file(&results.name));
                used.insert(index);
            }
        }
    }
    placed.extend(sources.into_iter().enumerate().filter(|(index, _)| !used.contains(index)));
    placed.sort_by_key(|(index, _)| *index);
    placed.into_iter().map(|(_, source)| source).collect()
}

/// Returns the indices of the prompts that `results` may answer. If some of them lie in the same
/// folder as the results, it returns only those.
fn prompts_for(results: &Source, outline: &Outline, sources: &[Source]) -> Vec<usize> {
    let fits = |&index: &usize| {
        let prompt = sources[index].outline_of(FileKind::Prompt);
        prompt.is_some_and(|prompt| outline.may_answer(prompt))
    };
    let is_beside = |&index: &usize| sources[index].path.parent() == results.path.parent();
    let mut prompts: Vec<usize> = (0..sources.len()).filter(fits).collect();
    if prompts.iter().any(is_beside) {
        prompts.retain(is_beside);
    }
    prompts
}
