//! Routes a netlist once for each seed, with several seeds side by side.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use pqcha_results::route::{SeedOutcome, SeedRun};
use rayon::ThreadPoolBuilder;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::names::Names;
use super::nextpnr::Nextpnr;
use super::settings::Settings;
use crate::error::ToolError;
use crate::event::Event;

/// Routes with each seed of `settings`. A seed that fails does not stop the others, and is an error
/// only if they all fail.
pub(super) fn route_all(
    nextpnr: &Nextpnr,
    names: &Names,
    settings: &Settings,
    on_event: &(dyn Fn(Event) + Sync),
) -> Result<Vec<SeedRun>, ToolError> {
    let pool = ThreadPoolBuilder::new()
        .num_threads(settings.jobs.min(settings.seeds.len()).max(1))
        .build()
        .map_err(|error| ToolError::Tool(format!("no thread can be started: {error}")))?;
    let board = Board { total: settings.seeds.len(), state: Mutex::default(), on_event };
    let route = |&seed: &u32| {
        let outcome = match route_one(nextpnr, names, seed, &board) {
            Err(ToolError::Tool(failure)) => SeedOutcome::Failed { failure },
            other => other?,
        };
        let run = SeedRun { seed, outcome };
        board.finish(&run);
        Ok(run)
    };
    // The bridge hands the seeds out one by one, in their order.
    let runs: Result<Vec<_>, ToolError> =
        pool.install(|| settings.seeds.iter().par_bridge().map(route).collect());
    let mut runs = runs?;
    runs.sort_by_key(|run| run.seed);

    let has_route = runs.iter().any(|run| run.timing().is_some());
    if !has_route
        && let Some(SeedRun { seed, outcome: SeedOutcome::Failed { failure } }) = runs.first()
    {
        return Err(ToolError::Tool(format!(
            "no seed has given a route\n  seed {seed}: {failure}"
        )));
    }
    Ok(runs)
}

fn route_one(
    nextpnr: &Nextpnr,
    names: &Names,
    seed: u32,
    board: &Board,
) -> Result<SeedOutcome, ToolError> {
    let finished = nextpnr.place_and_route(seed, &|step| board.show(seed, step))?;
    let folder = finished.folder.display().to_string();
    let Some(timing) = finished.report.timing(names) else {
        let cause = format!("nextpnr has found no path between two registers\n  see {folder}");
        return Err(ToolError::Tool(cause));
    };
    Ok(SeedOutcome::Routed { timing: Box::new(timing), folder, cached: finished.cached })
}

/// Joins the progress of all seeds in one line.
struct Board<'a> {
    total: usize,
    state: Mutex<BoardState>,
    on_event: &'a (dyn Fn(Event) + Sync),
}

#[derive(Default)]
struct BoardState {
    finished: usize,
    /// What each running seed is doing.
    steps: BTreeMap<u32, String>,
}

impl Board<'_> {
    fn show(&self, seed: u32, step: &str) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.steps.insert(seed, step.into());
        let mut line = format!("{} of {} seeds done", state.finished, self.total);
        for (seed, step) in &state.steps {
            line += &format!("; seed {seed}, {step}");
        }
        (self.on_event)(Event::Progress(line));
    }

    /// Counts `run` as finished. A new route may have taken many minutes, so its figure is told at once.
    fn finish(&self, run: &SeedRun) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.steps.remove(&run.seed);
        state.finished += 1;
        if let SeedOutcome::Routed { timing, cached: false, .. } = &run.outcome {
            let line = format!("seed {}: {:.1} MHz", run.seed, timing.fmax_mhz.value);
            (self.on_event)(Event::Note(line));
        }
    }
}
