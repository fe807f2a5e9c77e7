//! Generated records for a lone block, such as an NTT.

use pqcha_devices::Probe;
use pqcha_runtime::spec::Convention;
use pqcha_software::Seeded;
use pqcha_software::blocks::{Block, BlockCase, BlockJob};
use pqcha_software::functions::{Job, StandardFunction};

use super::{Case, Series, pending};
use crate::record::{Expected, Question, Records, Step, View};

/// How many seeded cases stand for a vector file.
const VECTOR_COUNT: u64 = 100;

/// One call of a series, before its inputs are drawn.
#[derive(Clone, Copy)]
struct Planned {
    id: u64,
    case: BlockCase,
    probe: Probe,
}

impl Planned {
    /// Makes the call, and says what it is about.
    fn job(self, block: Block, convention: &Convention, series: Series) -> (String, BlockJob) {
        let label = format!("{} {} {}", series.label(), block.name(), self.id);
        let mut title = self.case.title(block, convention);
        if self.probe == Probe::CrossChecked {
            title += ", with stalls, at other addresses and from other power-ups";
        }
        (title, self.case.job(block, convention, &mut Seeded::new(series.seed(), &label)))
    }
}

fn plan(block: Block, series: Series) -> impl Iterator<Item = Planned> {
    let seeded = |count| (0..count).map(|_| (BlockCase::SEEDED, Probe::Plain));
    let cases: Box<dyn Iterator<Item = _>> = match series {
        Series::Vectors => Box::new(seeded(VECTOR_COUNT)),
        Series::Random { count, .. } => Box::new(seeded(count)),
        Series::Checks { is_simulated, is_thorough, .. } => {
            let edges = BlockCase::edges(block, is_thorough).into_iter();
            let cross_check = is_simulated.then_some((BlockCase::SEEDED, Probe::CrossChecked));
            Box::new(edges.map(|case| (case, Probe::Plain)).chain(cross_check))
        }
    };
    cases.zip(0..).map(|((case, probe), id)| Planned { id, case, probe })
}

/// Makes the calls of `series`, each with its title.
pub(crate) fn jobs(
    block: Block,
    convention: &Convention,
    series: Series,
) -> impl Iterator<Item = (String, BlockJob)> {
    plan(block, series).map(move |planned| planned.job(block, convention, series))
}

pub(super) fn records(block: Block, convention: Convention, series: Series) -> Records {
    Box::new(plan(block, series).map(move |planned| {
        let convention = convention.clone();
        Ok(pending(StandardFunction::Block(block), series, planned.id, planned.probe, move || {
            let (title, job) = planned.job(block, &convention, series);
            Ok(Case::new(title, step(job)))
        }))
    }))
}

/// Makes the step that accepts every result which is right under the convention of `job`.
fn step(job: BlockJob) -> Step {
    let name = job.output_names()[0];
    let view = View::Coefficients(Box::new(job.clone()));
    let expected = Expected::new(name, name, view, job.modelled().into());
    Step::new(Question::Job(StandardFunction::Block(job.block), Job::Block(job)), [expected])
}
