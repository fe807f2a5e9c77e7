//! Generated records for a hash function.

use pqcha_devices::Probe;
use pqcha_runtime::spec::Limits;
use pqcha_software::Seeded;
use pqcha_software::functions::{HashFunction, HashJob, Job, StandardFunction};

use super::{Case, Series, pending};
use crate::problem::Problem;
use crate::record::{Question, Records, Step};

/// The lengths of one case, and the conditions under which a simulation runs it.
#[derive(Clone, Copy)]
struct Lengths {
    message: usize,
    /// Only SHAKE looks at this.
    output: usize,
    probe: Probe,
}

impl Lengths {
    fn plain(message: usize, output: usize) -> Self {
        Self { message, output, probe: Probe::Plain }
    }
}

/// Makes the records of `series`. Each length becomes the nearest within `limits`.
pub(super) fn records(function: HashFunction, series: Series, limits: Limits) -> Records {
    let rate = function.rate();
    let (label, all_lengths): (_, Box<dyn Iterator<Item = Lengths>>) = match series {
        // Every length up to a block and a word.
        Series::Vectors => {
            ("lengths", Box::new((0..=rate + 8).map(|bytes| Lengths::plain(bytes, 32))))
        }
        Series::Checks { is_simulated, .. } => {
            ("checks", Box::new(edges(rate, is_simulated).into_iter()))
        }
        Series::Random { seed, count } => {
            let mut random = Seeded::new(seed, function.name());
            let draw = move |_| Lengths::plain(random.below(1000), 1 + random.below(500));
            ("random", Box::new((0..count).map(draw)))
        }
    };
    Box::new(all_lengths.zip(0..).map(move |(mut lengths, id)| {
        lengths.message = limits.message.nearest(lengths.message);
        lengths.output = limits.output.nearest(lengths.output);
        Ok(pending(StandardFunction::Hash(function), series, id, lengths.probe, move || {
            let mut random =
                Seeded::new(series.seed(), &format!("{label} {} {id}", function.name()));
            case(function, &mut random, lengths)
        }))
    }))
}

/// Lists the edges of blocks, words and pages. Short messages get long outputs, and long ones short.
fn edges(rate: usize, is_simulated: bool) -> Vec<Lengths> {
    let edges = [0, 1, 8, rate - 1, rate, rate + 1, 2 * rate - 1, 2 * rate, 4096, 9001];
    let pairs = edges.into_iter().zip(edges.into_iter().rev());
    let mut all: Vec<_> =
        pairs.map(|(message, output)| Lengths::plain(message, output.max(1))).collect();
    if is_simulated {
        for (message, output) in [(3, 5), (3 * rate + 5, 2 * rate + 3)] {
            all.push(Lengths { message, output, probe: Probe::CrossChecked });
        }
    }
    all
}

fn case(function: HashFunction, random: &mut Seeded, lengths: Lengths) -> Result<Case, Problem> {
    let length = function.digest_bytes().unwrap_or(lengths.output);
    let mut title = format!("{} bytes in, {length} out", lengths.message);
    if lengths.probe == Probe::CrossChecked {
        title += ", with stalls, at other addresses and from other power-ups";
    }
    let job = HashJob { function, message: random.bytes(lengths.message), length };
    let step = Step::modelled(Question::Job(StandardFunction::Hash(function), Job::Hash(job)))?;
    Ok(Case::new(title, step))
}
