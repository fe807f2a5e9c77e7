//! Generated records for the functions that belong to no scheme. The model gives their answers.

pub(crate) mod block;
pub(crate) mod gcm;
mod hash;
mod ring;
mod tag;

use pqcha_devices::Probe;
use pqcha_software::Seeded;
use pqcha_software::algorithm::Aim;
use pqcha_software::functions::StandardFunction;

use super::{MODELLED_FORMAT, seed_label};
use crate::problem::Problem;
use crate::record::{Pending, Record, Records, Stated, Step, Subject};

/// How many cases stand for the vector file of a ring PE or of GCM: every kind of ring job twice.
const VECTOR_COUNT: u64 = 2 * ring::KINDS_OF_JOB;

/// How many checks a ring PE or GCM gets: every kind of ring job on every extreme polynomial.
const CHECK_COUNT: u64 = ring::KINDS_OF_JOB * ring::EXTREMES.len() as u64;

/// The ids of those checks that a simulation also runs with stalls and from other power-ups.
const CROSS_CHECKED: [u64; 2] = [50, 55];

/// Which records are to be made.
#[derive(Clone, Copy)]
pub(crate) enum Series {
    /// Those that stand for a vector file.
    Vectors,
    /// The edges of blocks, words, pages and ranges.
    Checks {
        seed: u64,
        is_simulated: bool,
        is_thorough: bool,
    },
    Random {
        seed: u64,
        count: u64,
    },
}

impl Series {
    fn seed(self) -> u64 {
        match self {
            Self::Vectors => 0,
            Self::Checks { seed, .. } | Self::Random { seed, .. } => seed,
        }
    }

    /// Returns the word that gives its records other inputs than those of another series.
    fn label(self) -> &'static str {
        match self {
            Self::Vectors => "vectors",
            Self::Checks { .. } => "checks",
            Self::Random { .. } => "random",
        }
    }

    /// Returns what the summary shows in place of a file's dialect.
    fn format(self) -> String {
        match self {
            Self::Vectors => MODELLED_FORMAT.into(),
            _ => seed_label(self.seed()),
        }
    }
}

/// One call, and what it is about.
struct Case {
    title: String,
    step: Step,
    aim: Aim,
}

impl Case {
    fn new(title: String, step: Step) -> Self {
        Self { title, step, aim: Aim::default() }
    }
}

/// Makes the case with an id from a seeded stream. With `true`, it is one at an edge.
type MakeCase = fn(StandardFunction, &mut Seeded, u64, bool) -> Result<Case, Problem>;

/// Makes the records of `series`, for a PE that has `stated` this of itself.
pub(crate) fn records(function: StandardFunction, series: Series, stated: &Stated) -> Records {
    match function {
        StandardFunction::Hash(function) => hash::records(function, series, stated.limits.clone()),
        StandardFunction::Block(block) => {
            let convention =
                stated.convention.clone().unwrap_or_else(|| block.default_convention());
            block::records(block, convention, series)
        }
        StandardFunction::Ring | StandardFunction::RingWords => {
            numbered_cases(function, series, ring::case)
        }
        StandardFunction::Seal => numbered_cases(function, series, gcm::case),
        StandardFunction::Open => {
            Box::new(numbered_cases(function, series, gcm::case).chain(wrong_tags(series)))
        }
    }
}

/// Makes the checks of the tag's comparison, which follow the other checks of opening.
fn wrong_tags(series: Series) -> impl Iterator<Item = Result<Pending, Problem>> {
    let cases =
        if let Series::Checks { seed, .. } = series { tag::cases(seed) } else { Vec::new() };
    (CHECK_COUNT..).zip(cases).map(move |(id, case)| {
        Ok(pending(StandardFunction::Open, series, id, Probe::Plain, move || Ok(case)))
    })
}

/// Makes the records of a function whose cases each follow from their id.
fn numbered_cases(function: StandardFunction, series: Series, make_case: MakeCase) -> Records {
    let label = series.label();
    let count = match series {
        Series::Vectors => VECTOR_COUNT,
        Series::Checks { .. } => CHECK_COUNT,
        Series::Random { count, .. } => count,
    };
    let is_edge = matches!(series, Series::Checks { .. });
    let is_simulated = matches!(series, Series::Checks { is_simulated: true, .. });
    Box::new((0..count).map(move |id| {
        let is_cross_checked = is_simulated && CROSS_CHECKED.contains(&id);
        let probe = if is_cross_checked { Probe::CrossChecked } else { Probe::Plain };
        Ok(pending(function, series, id, probe, move || {
            let mut random =
                Seeded::new(series.seed(), &format!("{label} {} {id}", function.name()));
            make_case(function, &mut random, id, is_edge)
        }))
    }))
}

fn pending(
    function: StandardFunction,
    series: Series,
    id: u64,
    probe: Probe,
    make_case: impl FnOnce() -> Result<Case, Problem> + Send + 'static,
) -> Pending {
    Pending::generated(Subject::Function(function), &series.format(), move || {
        let Case { title, step, aim } = make_case()?;
        Ok(Record { id, title: Some(title), steps: vec![step], probe, aim, ..Record::default() })
    })
}
