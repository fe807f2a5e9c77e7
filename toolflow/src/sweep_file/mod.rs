//! The sweep file, as it is written. A value that is wrong in itself is refused here, with its line.

mod axes;
mod values;

use std::path::{Path, PathBuf};

pub(crate) use axes::{Clocks, Composition, Search};
use pqcha_files::FileError;
use pqcha_files::settings::{Settings, Spanned};
use serde::Deserialize;
pub(crate) use values::{List, Positive, Span};
use values::{Memory, SbatchOption, SlurmName, SlurmTime};

use crate::schedule::slurm::Request;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    #[allow(dead_code, reason = "`Settings::parse` checks it")]
    schema: Option<u32>,
    #[serde(default)]
    pub flow: FlowName,
    pub platforms: List<String>,
    pub compositions: List<Composition>,
    pub counts: Option<List<Positive>>,
    pub clocks: Spanned<Clocks>,
    #[serde(default)]
    pub kernels: Vec<Spanned<PathBuf>>,
    #[serde(default)]
    pub effort: Effort,
    #[serde(default)]
    pub keep_projects: bool,
    pub timeout: Option<Span>,
    pub threads: Option<Positive>,
    pub jobs: Option<Positive>,
    pub folder: Option<Spanned<PathBuf>>,
    #[serde(default)]
    slurm: SlurmKeys,
    pub card: Option<CardKeys>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FlowName {
    #[default]
    Tapasco,
}

/// TaPaSCo's effort levels.
#[derive(Clone, Copy, Default, Deserialize, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Effort {
    Fastest,
    Fast,
    #[default]
    Normal,
    Optimal,
    AggressivePerformance,
    AggressiveArea,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct SlurmKeys {
    partition: Option<SlurmName>,
    account: Option<SlurmName>,
    memory: Option<Memory>,
    time: Option<SlurmTime>,
    parallel: Option<Positive>,
    #[serde(default)]
    options: Vec<Option<SbatchOption>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CardKeys {
    pub platform: Spanned<String>,
    pub device: Option<Spanned<String>>,
    pub adapter: Option<Spanned<String>>,
    pub samples: Option<Positive>,
    #[serde(default)]
    pub map: Vec<Spanned<String>>,
}

pub(crate) struct SweepFile {
    pub text: Settings,
    pub keys: Keys,
}

impl SweepFile {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = Settings::read(path)?;
        Ok(Self { keys: text.parse(1)?, text })
    }

    /// Where the sweep keeps its work.
    pub fn folder(&self) -> PathBuf {
        let mut beside = self.text.path().file_stem().unwrap_or_default().to_owned();
        beside.push(".sweep");
        self.text.resolve(self.keys.folder.as_ref().map_or(Path::new(&beside), |it| it.get_ref()))
    }

    pub fn threads(&self) -> u32 {
        self.keys.threads.map_or(4, |threads| threads.0)
    }

    pub fn slurm_request(&self) -> Request {
        let it = &self.keys.slurm;
        let mut options = vec![
            format!("--cpus-per-task={}", self.threads()),
            format!("--time={}", it.time.as_ref().map_or("1-00:00:00", |time| &time.0)),
        ];
        if it.memory.is_some()
            || !it.options.iter().flatten().any(|it| it.0.starts_with("--mem-per-"))
        {
            // The default is what TaPaSCo itself asks for a design on either card.
            options.push(format!("--mem={}", it.memory.as_ref().map_or("32G", |memory| &memory.0)));
        }
        options.extend(it.partition.iter().map(|name| format!("--partition={}", name.0)));
        options.extend(it.account.iter().map(|name| format!("--account={}", name.0)));
        options.extend(it.options.iter().flatten().map(|option| option.0.clone()));
        Request { options, parallel: it.parallel.map(|count| count.0) }
    }
}
