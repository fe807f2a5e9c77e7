//! Finds the results that must be made again: those that come from other versions of the tools than
//! this machine has, and those that their flow rejects.

use std::collections::BTreeMap;

use pqcha_results::sweep::Status;
use pqcha_system::FileError;
use serde_json::Value;

use super::flow::Flow;
use super::outcome::Outcome;
use super::store::Store;
use super::task::Task;
use super::versions::{SweepTool, Versions, first_change};
use crate::stored::load_document;
use crate::tools::version::vendor_release;

/// Returns the name of each task whose work has to be done again, with the reason. A task that needs
/// one of them is among them. `tasks` must have each task after those that it needs.
pub(super) fn outdated<'t>(
    store: &Store,
    flow: &dyn Flow,
    tasks: &'t [Task],
) -> Result<BTreeMap<&'t str, String>, FileError> {
    let mut reasons = BTreeMap::<&str, String>::new();
    for task in tasks {
        let Some(stored) = store.latest(&task.name)? else { continue };
        let reason_of_need = task.needs.iter().find_map(|need| reasons.get(need.as_str())).cloned();
        let reason = first_change(&recorded_tools(store, &stored))
            .or(reason_of_need)
            .or_else(|| flow.why_outdated(task, &stored, store));
        if let Some(reason) = reason {
            reasons.insert(&task.name, reason);
        }
    }
    Ok(reasons)
}

/// Tells whether the task `name` has succeeded once, with the tools that this machine has now.
pub(crate) fn has_succeeded_before(store: &Store, name: &str) -> Result<bool, FileError> {
    let still_holds = |outcome: &Outcome| {
        outcome.status == Status::Ok && first_change(&recorded_tools(store, outcome)).is_none()
    };
    Ok([store.outcome(name)?, store.interim(name)?].iter().flatten().any(still_holds))
}

/// Returns the versions that `outcome` comes from. A result that has no `tools` still names the tools
/// whose reports it has read.
pub(super) fn recorded_tools(store: &Store, outcome: &Outcome) -> Versions {
    if !outcome.tools.is_empty() {
        return outcome.tools.clone();
    }
    let mut versions = Versions::new();
    if let Some(synthesis) = &outcome.synthesis
        && let Some(release) = vendor_release(&synthesis.tool)
    {
        versions.insert(SweepTool::Hls, release);
    }
    if let Some(implementation) = &outcome.implementation
        && let Some(release) = vendor_release(&implementation.tool)
    {
        versions.insert(SweepTool::Vivado, release);
    }
    if let Some(file) = &outcome.file
        && let Ok(document) = load_document::<Value>(&store.path(file))
        && let Some(release) = document["tool"].as_str()
    {
        versions.insert(SweepTool::Yosys, release.into());
    }
    versions
}
