//! The verdict of a sweep of either flow.

use pqcha_results::sweep::{Status, SweepResult};
use pqcha_results::{Source, counted};

use crate::section::{Standing, Verdict};

pub(super) fn verdict(sweep: &SweepResult) -> Verdict {
    let count =
        |holds: fn(Status) -> bool| sweep.statuses().filter(|&status| holds(status)).count();
    let wrong = count(|status| status == Status::Wrong);
    let mishaps = count(Status::is_mishap);
    let left = count(|status| !status.is_final());
    let good = sweep.points.iter().filter(|point| point.standing.status == Status::Ok).count();

    let mut finding = format!("{good} of {} ok", counted(sweep.points.len(), "point"));
    for (number, what) in [(wrong, "wrong"), (mishaps, "lost to a tool"), (left, "still to do")] {
        if number > 0 {
            finding += &format!(", {number} {what}");
        }
    }
    let best = sweep.answers().into_iter().find_map(|answer| answer.choice);
    if let Some(best) = &best {
        finding += &format!("; the best on {} is {}", best.platform, best.design);
    }
    // A design that misses timing is a finding of a sweep, and no failure.
    let (standing, word) = if wrong > 0 {
        (Standing::Failure, "wrong answers")
    } else if mishaps > 0 {
        (Standing::Failure, "tools failed")
    } else if left > 0 {
        (Standing::Doubt, "unfinished")
    } else if good == 0 {
        (Standing::Doubt, "no design")
    } else if best.as_ref().is_some_and(|best| best.within_budget == Some(false)) {
        (Standing::Doubt, "over budget")
    } else {
        (Standing::Pass, "finished")
    };
    let mut sources = vec![Source::Estimated];
    if sweep.is_projected() {
        sources.extend([Source::Simulated, Source::Modelled]);
    }
    if sweep.has_routes() {
        sources.push(Source::Routed);
    }
    Verdict::new(standing, word, finding, sources)
}
