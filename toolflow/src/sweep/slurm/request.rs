//! What each job asks Slurm for, and the call of `sbatch` that does so.

use std::collections::BTreeSet;
use std::env;
use std::path::PathBuf;

use super::arrays::Array;
use super::commands::{ArrayId, cluster_option};
use crate::sweep::store::Store;
use crate::tools::command_line::CommandLine;
use crate::tools::table::SBATCH;

/// The name of the hidden command of pqcha that a job runs.
pub const WORKER: &str = "sweep-worker";

/// The batch script, within the sweep's folder.
pub(super) const SCRIPT_FILE: &str = "slurm/job.sh";

/// The variables that can name clusters for `sbatch`. The first that is set counts.
const CLUSTER_VARIABLES: [&str; 2] = ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"];

/// What the sweep file asks for.
pub(crate) struct Request {
    /// Options for `sbatch`.
    pub options: Vec<String>,
    /// How many jobs of the sweep may run at once.
    pub parallel: Option<u32>,
}

impl Request {
    /// Lists the clusters that `sbatch` is asked to choose from. An option overrides the environment.
    pub(super) fn clusters(&self) -> Vec<String> {
        let from_option = self.options.iter().rev().find_map(|option| {
            option.strip_prefix("--clusters=").or(option.strip_prefix("--cluster="))
        });
        let from_environment = CLUSTER_VARIABLES.into_iter().find_map(|name| env::var(name).ok());
        let list = from_option.or(from_environment.as_deref()).unwrap_or_default();
        list.split_terminator(',').map(String::from).collect()
    }

    /// Makes the call of `sbatch` for the array `number`, which has `size` jobs and starts when its
    /// `predecessors` have ended.
    pub(super) fn sbatch_line(
        &self,
        store: &Store,
        number: usize,
        size: usize,
        predecessors: &BTreeSet<ArrayId>,
    ) -> CommandLine {
        let limit = self.parallel.map(|count| format!("%{count}")).unwrap_or_default();
        let mut line = CommandLine::new(&SBATCH, store.folder())
            .args(&self.options)
            .args(["--parsable", "--export=ALL"])
            .arg(format!("--job-name={}", Array::job_name(store, number)))
            .arg(format!("--array=0-{}{limit}", size - 1))
            .arg(format!("--output=slurm/{number}-%a.log"));
        if let Some(first) = predecessors.first() {
            let ids: Vec<_> = predecessors.iter().map(|array| array.id.as_str()).collect();
            line = line.arg(format!("--dependency=afterany:{}", ids.join(":")));
            // A job can wait only for those of its own cluster.
            line = line.args(cluster_option(first.cluster.as_deref()));
        }
        line.arg(SCRIPT_FILE)
            .arg(worker_path(store, number).display())
            .arg(WORKER)
            .arg(store.folder().display())
            .arg(number)
    }
}

/// Returns the path of the copy of pqcha that the jobs of the array `number` run.
pub(super) fn worker_path(store: &Store, number: usize) -> PathBuf {
    store.path(format!("slurm/pqcha-{number}"))
}
