//! Which results of a sweep come from other versions of its tools than this machine has, or
//! cannot stand for a reason that their flow knows.

use std::collections::BTreeMap;
use std::fs;

use pqcha_system::FileError;
use serde_json::Value;

use super::store::Store;
use super::task::Task;
use super::task_dir::Flow;
use crate::sweep::outcome::Outcome;
use crate::sweep::versions::{SweepTool, Versions, first_change, vendor_release};

/// The names of the tasks whose work has to be done again, each with the reason. A task that needs
/// one of them is among them. `tasks` has each after those that it needs.
pub(crate) fn outdated<'t>(
    store: &Store,
    flow: &dyn Flow,
    tasks: &'t [Task],
) -> Result<BTreeMap<&'t str, String>, FileError> {
    let mut reasons = BTreeMap::<&str, String>::new();
    for task in tasks {
        let Some(found) = store.latest(&task.name)? else { continue };
        let of_need = || task.needs.iter().find_map(|need| reasons.get(need.as_str())).cloned();
        let reason = first_change(&recorded_tools(store, &found)).or_else(of_need);
        if let Some(reason) = reason.or_else(|| flow.objection(task, &found, store)) {
            reasons.insert(&task.name, reason);
        }
    }
    Ok(reasons)
}

/// A result without `tools` still names those whose reports it has read.
fn recorded_tools(store: &Store, outcome: &Outcome) -> Versions {
    if !outcome.tools.is_empty() {
        return outcome.tools.clone();
    }
    let of_hls = || vendor_release(&outcome.synthesis.as_ref()?.tool);
    let of_vivado = || vendor_release(&outcome.implementation.as_ref()?.tool);
    let of_yosys = || {
        let bytes = fs::read(store.path(outcome.file.as_ref()?)).ok()?;
        Some(serde_json::from_slice::<Value>(&bytes).ok()?["tool"].as_str()?.to_owned())
    };
    let named = [
        (SweepTool::Hls, of_hls()),
        (SweepTool::Vivado, of_vivado()),
        (SweepTool::Yosys, of_yosys()),
    ];
    named.into_iter().filter_map(|(tool, version)| Some((tool, version?))).collect()
}
