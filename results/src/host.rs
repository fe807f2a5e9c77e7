//! Describes the machine that a result comes from.

use std::env::consts;
use std::{fs, thread};

use serde::{Deserialize, Serialize};

/// The machine that ran a benchmark.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Host {
    /// The machine's name on the network. It is empty where the system does not tell it.
    pub name: String,
    /// The operating system, with its release.
    pub os: String,
    /// The processor's model where the system tells it, and otherwise its architecture.
    pub cpu: String,
    /// How many threads the process could run at once.
    pub cores: usize,
}

impl Host {
    /// Describes the machine that this process runs on.
    pub fn this() -> Self {
        let os = format!("{} {}", consts::OS, read_or_empty("/proc/sys/kernel/osrelease"));
        Self {
            name: read_or_empty("/proc/sys/kernel/hostname"),
            os: os.trim().into(),
            cpu: cpu_model().unwrap_or(consts::ARCH.into()),
            cores: Self::available_cores(),
        }
    }

    /// Counts the threads that this process can run at once.
    pub fn available_cores() -> usize {
        thread::available_parallelism().map_or(1, usize::from)
    }
}

fn read_or_empty(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_default().trim().to_owned()
}

fn cpu_model() -> Option<String> {
    let info = read_or_empty("/proc/cpuinfo");
    let mut entries = info.lines().filter_map(|line| line.split_once(':'));
    let (_, model) = entries.find(|(key, _)| key.trim() == "model name")?;
    Some(model.trim().to_owned())
}
