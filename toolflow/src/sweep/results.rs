//! Gathers the outcomes of a sweep's tasks into its result.

use std::collections::HashMap;
use std::path::Path;

use pqcha_results::sweep::{CardTest, Point, Standing, SweepResult};
use pqcha_system::FileError;

use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::{Kind, Task};

fn standing_of(outcome: &Outcome) -> Standing {
    Standing { status: outcome.status, cause: outcome.cause.clone(), see: outcome.see.clone() }
}

pub(super) fn gather(
    folder: &Path,
    tasks: &[Task],
    is_under_way: bool,
    standing: impl Fn(&Task) -> Result<Option<Outcome>, FileError>,
) -> Result<SweepResult, FileError> {
    let (mut outcomes, mut trials) = (HashMap::new(), HashMap::new());
    for task in tasks {
        match (&task.kind, standing(task)?, task.needs.first()) {
            (Kind::Trial, Some(outcome), Some(point)) => drop(trials.insert(point, outcome)),
            (_, outcome, _) => outcomes.extend(outcome.map(|outcome| (&task.name, outcome))),
        }
    }
    let point = |task: &Task| {
        let (Kind::Point(design), outcome) = (&task.kind, outcomes.get(&task.name)?) else {
            return None;
        };
        let on_card =
            |it: &Outcome| CardTest { standing: standing_of(it), trial: it.trial.clone() };
        Some(Point {
            design: design.clone(),
            standing: standing_of(outcome),
            folder: task.name.clone(),
            built: outcome.implementation.clone(),
            attempts: outcome.attempts.clone(),
            hls: task.needs.iter().filter_map(|it| outcomes.get(it)?.synthesis.clone()).collect(),
            card: trials.get(&task.name).map(on_card),
            projection: outcome.projection.clone(),
        })
    };
    let points = tasks.iter().filter_map(point).collect();
    Ok(SweepResult {
        pqcha: env!("CARGO_PKG_VERSION").into(),
        folder: folder.display().to_string(),
        points,
        is_under_way,
    })
}
