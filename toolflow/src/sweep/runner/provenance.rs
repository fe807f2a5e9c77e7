//! Says what a sweep's result is of, from what its steps have recorded.

use std::collections::{BTreeMap, BTreeSet};

use pqcha_results::Provenance;

use super::Sweep;
use crate::sweep::outcome::Outcome;
use crate::sweep::outdated::recorded_tools;
use crate::sweep::task::Task;

impl Sweep<'_> {
    /// Adds the cores of `tasks` and the tools of their `outcomes` to what the program knows of itself.
    /// Both are as they were when the steps ran, whatever has been edited or installed since.
    pub(super) fn provenance<'o>(
        &self,
        tasks: &[Task],
        outcomes: impl Iterator<Item = &'o Outcome>,
    ) -> Provenance {
        let mut provenance = self.options.provenance.clone();
        for core in tasks.iter().filter_map(|task| task.core.as_ref()) {
            if !provenance.cores().any(|known| known.is_same_hardware(core)) {
                provenance.add_core(core.clone());
            }
        }

        // Steps may have run before and after an update, or on nodes that differ.
        let mut versions: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
        for outcome in outcomes {
            for (tool, version) in recorded_tools(&self.store, outcome) {
                if let Some(name) = tool.name_in_provenance() {
                    versions.entry(name).or_default().insert(version);
                }
            }
        }
        for (name, versions) in versions {
            provenance.add_tool(name, &Vec::from_iter(versions).join(" and "));
        }
        provenance
    }
}
