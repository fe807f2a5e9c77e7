//! The machine that the figures come from.

use std::env::consts;
use std::fs;

use serde::{Deserialize, Serialize};

/// The machine that ran a benchmark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Host {
    /// Its name on the network; empty where the system does not tell.
    pub name: String,
    /// The operating system, with its release.
    pub os: String,
    /// The processor's model where the system tells it, and otherwise its architecture.
    pub cpu: String,
    /// How many threads the process could run at once.
    pub cores: usize,
}

impl Host {
    pub(crate) fn this() -> Self {
        let read = |path| fs::read_to_string(path).unwrap_or_default().trim().to_owned();
        let info = read("/proc/cpuinfo");
        let model = info
            .lines()
            .filter_map(|line| line.split_once(':'))
            .find(|(key, _)| key.trim() == "model name");
        Self {
            name: read("/proc/sys/kernel/hostname"),
            os: format!("{} {}", consts::OS, read("/proc/sys/kernel/osrelease")).trim().into(),
            cpu: model.map_or(consts::ARCH, |(_, model)| model.trim()).to_owned(),
            cores: cores(),
        }
    }
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
