//! The sweep file, as it is written. A value that is wrong in itself is refused here, with its line.

mod axes;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use axes::{Clocks, Composition, Search, distinct};
use pqcha_devices::cores::manifest::{Manifest, Override};
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned};
use serde::Deserialize;
use serde::de::IgnoredAny;
pub(crate) use values::{List, Parameter, Positive, Span};
use values::{Memory, SbatchOption, SlurmName, SlurmTime};

use crate::ip::workspace::Workspace;
use crate::sweep::schedule::slurm::Request;

/// Each point takes a folder and minutes of work, so more is likely a slip.
const MOST_POINTS: usize = 20_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    #[allow(dead_code, reason = "`Settings::parse` checks it")]
    schema: Option<u32>,
    #[serde(default)]
    pub flow: FlowName,
    pub platforms: List<String>,
    #[serde(default)]
    pub compositions: List<Composition>,
    pub counts: Option<List<Positive>>,
    #[serde(default = "assumed_clock")]
    pub clocks: Spanned<Clocks>,
    pub hls_mhz: Option<Positive>,
    #[serde(default)]
    pub cores: BTreeMap<String, CoreKeys>,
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
    pub core: Option<Spanned<PathBuf>>,
    #[serde(default)]
    pub parameters: BTreeMap<Spanned<String>, List<Parameter>>,
    pub batches: Option<List<Positive>>,
    pub scheme: Option<Spanned<String>>,
    pub op: Option<Spanned<String>>,
    pub records: Option<Positive>,
    pub reserve: Option<Spanned<u32>>,
}

fn assumed_clock() -> Spanned<Clocks> {
    Spanned::new(0..0, Clocks::Each(vec![Spanned::new(0..0, Positive(200))]))
}

/// An RTL core for the `tapasco` flow.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoreKeys {
    pub core: Spanned<PathBuf>,
    pub preset: Option<Spanned<String>>,
    #[serde(default)]
    pub parameters: BTreeMap<Spanned<String>, Parameter>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FlowName {
    #[default]
    Tapasco,
    Open,
}

impl FlowName {
    /// The keys that it cannot do without, and those that only the other flow has.
    fn keys(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Tapasco => {
                ("compositions clocks", "core parameters batches scheme op records reserve", "open")
            }
            Self::Open => {
                ("core", "compositions kernels cores hls_mhz effort keep_projects card", "tapasco")
            }
        }
    }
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
    pub workspace: Option<Workspace>,
}

impl SweepFile {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = Settings::read(path)?;
        let (keys, given): (Keys, BTreeMap<Spanned<String>, IgnoredAny>) =
            (text.parse(1)?, text.parse(1)?);
        let (needed, foreign, other) = keys.flow.keys();
        if let Some(key) = given.keys().find(|key| foreign.split(' ').any(|it| it == key.get_ref()))
        {
            return Err(text.error(key.span(), format!("`{key}` needs `flow = \"{other}\"`")));
        } else if let Some(key) =
            needed.split(' ').find(|key| given.keys().all(|it| it.get_ref() != key))
        {
            return Err(FileError::new(path.display(), format!("missing key `{key}`")));
        }
        Ok(Self { keys, text, workspace: Workspace::around(path) })
    }

    /// Our core `ours` as this file means it: in a workspace, that is the workspace's copy.
    pub fn our_core(&self, ours: Manifest) -> Result<Manifest, FileError> {
        match &self.workspace {
            Some(workspace) => workspace.core(ours),
            None => Ok(ours),
        }
    }

    /// The manifest that the file names, or one of our cores.
    pub fn core(&self, named: &Spanned<PathBuf>) -> Result<Manifest, FileError> {
        let path = self.text.resolve(named.get_ref());
        let ours =
            Manifest::built_in()?.into_iter().find(|it| Path::new(&it.pe.name) == named.get_ref());
        match ours {
            _ if path.exists() => Manifest::find(&path),
            Some(ours) => self.our_core(ours),
            None => Err(self.text.error(
                named.span(),
                format!("{} does not exist, and is none of our cores", path.display()),
            )),
        }
    }

    /// The value that this file gives to the parameter `name`, with the line that names it.
    pub fn parameter(&self, name: &Spanned<String>, parameter: &Parameter) -> Override {
        let FileError { file, line, .. } = self.text.error(name.span(), "");
        Override {
            name: name.get_ref().clone(),
            value: parameter.value.clone(),
            origin: (file, line),
        }
    }

    /// Fails if the combinations of axes with these `lengths` are too many. Nothing is listed before.
    pub fn check_points(&self, lengths: &[usize]) -> Result<(), FileError> {
        let points = lengths.iter().fold(1usize, |points, &length| points.saturating_mul(length));
        if points > MOST_POINTS {
            let cause = format!("it makes {points} points, and a sweep has at most {MOST_POINTS}");
            return Err(FileError::new(self.text.path().display(), cause)
                .advise("shorten its lists, or split it"));
        }
        Ok(())
    }

    /// For each call of a tool.
    pub fn timeout_seconds(&self) -> u64 {
        self.keys.timeout.map_or(24 * 3600, |span| span.0.as_secs())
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
            // TaPaSCo itself asks for 32 GiB for a design on either card.
            let usual = if matches!(self.keys.flow, FlowName::Open) { "4G" } else { "32G" };
            options.push(format!("--mem={}", it.memory.as_ref().map_or(usual, |memory| &memory.0)));
        }
        options.extend(it.partition.iter().map(|name| format!("--partition={}", name.0)));
        options.extend(it.account.iter().map(|name| format!("--account={}", name.0)));
        options.extend(it.options.iter().flatten().map(|option| option.0.clone()));
        Request { options, parallel: it.parallel.map(|count| count.0) }
    }
}
