//! Finds out whether a lone block that has failed is right under another convention.
//!
//! One answer suggests a convention. It counts only if the block then passes all its vectors and checks
//! under it, and if it explains every call that has failed in the run.

use std::ops::RangeInclusive;

use pqcha_runtime::Bytes;
use pqcha_runtime::spec::Convention;
use pqcha_software::Seeded;
use pqcha_software::blocks::{Block, BlockCase, BlockJob};

use crate::checks::functions::{Series, block};

/// How many answers are asked to suggest a convention. One can fail to by chance, or through a rare fault.
const SUGGESTING_CALLS: usize = 3;

const COEFFICIENTS: usize = 256;

/// A block that does not reduce fully has more than one in this many coefficients beyond 0 to q - 1.
const SELDOM: usize = 10;

/// Makes a call on the block, and returns its result if it gave one.
pub(crate) type Ask<'a> = &'a dyn Fn(&BlockJob) -> Option<Bytes>;

/// What is known of one block that has failed.
pub(crate) struct ConventionSearch {
    block: Block,
    stated: Convention,
    /// The convention that an answer has suggested, if one has.
    suggested: Option<Trial>,
}

/// How the block fares under one convention. Results are compared only modulo q, and their range is noted.
struct Trial {
    convention: Convention,
    /// The least and the greatest coefficient of the right results.
    seen: RangeInclusive<i64>,
    /// The range that the manifest states, and how many coefficients of those results lay beyond it.
    stated_range: RangeInclusive<i64>,
    values_beyond: usize,
    right_calls: usize,
    wrong_calls: usize,
    /// The title of the first call that was wrong.
    first_wrong: Option<String>,
}

impl ConventionSearch {
    /// Searches for the convention of the block of `failed`. `checks` is the run's series of checks.
    pub fn new(failed: &BlockJob, checks: Series, ask: Ask<'_>) -> Self {
        let block = failed.block;
        let stated = failed.convention.clone();
        let suggested = suggest(block, &stated, ask).map(|convention| {
            let trial = Trial::run(block, convention.clone(), &stated, checks, ask);
            // A block that fails on some large inputs has a fault, and one that fails on most may want
            // signed ones.
            let has_standard_inputs = stated.input.range == block.default_convention().input.range;
            if !has_standard_inputs || trial.wrong_calls <= trial.right_calls {
                return trial;
            }
            let mut centred = convention;
            centred.input.range = block.centred_range();
            let other = Trial::run(block, centred, &stated, checks, ask);
            if other.wrong_calls < trial.wrong_calls { other } else { trial }
        });
        Self { block, stated, suggested }
    }

    /// Holds a call that has failed in the run against the suggested convention.
    pub fn add_failure(&mut self, title: &str, job: &BlockJob, output: Option<&Bytes>) {
        if let Some(trial) = &mut self.suggested
            && let Some(job) = job.under(&trial.convention)
            && !trial.fits(&job, output)
        {
            trial.first_wrong.get_or_insert_with(|| title.to_owned());
        }
    }

    /// Says what was found, in one note or two.
    pub fn notes(&self) -> Vec<String> {
        let name = self.block.name();
        let is_wrong = format!("no convention explains the failures of {name}");
        let Some(trial) = &self.suggested else {
            return vec![format!(
                "{is_wrong}: no factor, order, range or root gives its results; if all its \
                 coefficients are wrong, check `coefficient_bits` and `byte_order`"
            )];
        };
        let mut found = trial.convention.clone();
        let stated_range = &self.stated.output.range;
        let keeps_to_it =
            [trial.seen.start(), trial.seen.end()].map(|end| stated_range.contains(end));
        found.output.range = match keeps_to_it {
            [true, true] => stated_range.clone(),
            _ => self.block.usual_range(&found, &trial.seen),
        };
        let advice = match self.block.manifest_line(&found) {
            Some(line) => format!("write under [function.{name}]: {line}"),
            None => format!("remove `convention` from [function.{name}]"),
        };
        match &trial.first_wrong {
            _ if found == self.stated => vec![is_wrong],
            Some(title) => vec![
                format!("{is_wrong}: the nearest one leaves it wrong on \"{title}\""),
                format!("to see only the faults that remain, {advice}"),
            ],
            None if trial.is_seldom_beyond_its_range() => vec![
                format!(
                    "{name} is right modulo q, but {} of {} coefficients lay beyond its range, between {} and {}; \
                     so few are more likely a missing correction than a convention",
                    trial.values_beyond,
                    trial.values(),
                    trial.seen.start(),
                    trial.seen.end()
                ),
                format!("only if that is meant, {advice}"),
            ],
            None => vec![self.describe(&found, &trial.seen), format!("if that is meant, {advice}")],
        }
    }

    fn describe(&self, found: &Convention, seen: &RangeInclusive<i64>) -> String {
        let name = self.block.name();
        let clauses = self.block.describe(found);
        if clauses.is_empty() {
            return format!("{name} follows the standard, and not the convention that is stated");
        }
        let mut sentence =
            format!("{name} is right but for its convention: {}", clauses.join("; "));
        if found.output.range != self.stated.output.range {
            sentence += &format!("; it gave values from {} to {}", seen.start(), seen.end());
        }
        sentence
    }
}

/// Asks the block for a few results, and returns the first convention that gives one of them.
fn suggest(block: Block, stated: &Convention, ask: Ask<'_>) -> Option<Convention> {
    // These inputs mean the same to a block that takes them as signed.
    let mut with_small_inputs = stated.clone();
    with_small_inputs.input.range = 0..=*block.centred_range().end();
    let random = &mut Seeded::new(0, "convention");
    let mut convention = (0..SUGGESTING_CALLS).find_map(|_| {
        let job = BlockCase::SEEDED.job(block, &with_small_inputs, random);
        job.find_convention(&ask(&job)?)
    })?;
    convention.input.range = stated.input.range.clone();
    Some(convention)
}

impl Trial {
    /// Gives the block its vectors and its `checks` under `convention`.
    fn run(
        block: Block,
        convention: Convention,
        stated: &Convention,
        checks: Series,
        ask: Ask<'_>,
    ) -> Self {
        let mut trial = Self {
            convention: convention.clone(),
            seen: 0..=0,
            stated_range: stated.output.range.clone(),
            values_beyond: 0,
            right_calls: 0,
            wrong_calls: 0,
            first_wrong: None,
        };
        for series in [Series::Vectors, checks] {
            for (title, job) in block::jobs(block, &convention, series) {
                if trial.fits(&job, ask(&job).as_ref()) {
                    trial.right_calls += 1;
                } else {
                    trial.wrong_calls += 1;
                    trial.first_wrong.get_or_insert(title);
                }
            }
        }
        trial
    }

    fn values(&self) -> usize {
        self.right_calls * COEFFICIENTS
    }

    fn is_seldom_beyond_its_range(&self) -> bool {
        self.values_beyond != 0 && self.values_beyond * SELDOM < self.values()
    }

    /// Tells whether `output` is right for `job` modulo q, and notes its range if so.
    fn fits(&mut self, job: &BlockJob, output: Option<&Bytes>) -> bool {
        let Some(output) = output else { return false };
        if job.wrong_coefficients(output).iter().any(|wrong| !wrong.is_congruent) {
            return false;
        }
        for value in job.values_of(output) {
            self.values_beyond += usize::from(!self.stated_range.contains(&value));
            self.seen = value.min(*self.seen.start())..=value.max(*self.seen.end());
        }
        true
    }
}
