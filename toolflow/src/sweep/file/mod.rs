//! The sweep file. A value that is wrong in itself is refused here, with its line. A flow checks the
//! rest as it plans.
//!
//! | Module | Job |
//! |---|---|
//! | `values` | Single values, each of which checks itself |
//! | `axes` | The values that can be written in several ways |
//! | `budget`, `mix`, `route` | The tables of these names |
//! | `slurm` | The table `[slurm]`, and what it becomes for `sbatch` |
//! | `keys` | All keys, and which flow has them. A new key is added here |
//! | this one | Reading the file, and what its keys mean to every flow |
//!
//! This folder may use `ip`, the settings of `route`, and the request of `slurm`.

mod axes;
mod budget;
mod keys;
mod mix;
mod route;
mod slurm;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) use axes::{Clocks, Composition, Search, distinct};
pub(crate) use keys::{CardKeys, CoreKeys, Effort, FlowName};
pub(crate) use mix::{MixEntry, MixKeys};
use pqcha_devices::cores::manifest::{Manifest, Override};
use pqcha_results::sweep::Budget;
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned};
use serde::de::IgnoredAny;
pub(crate) use values::{List, Parameter, Positive};

use self::keys::Keys;
use self::route::RouteKeys;
use super::slurm::Request;
use crate::ip::workspace::Workspace;

/// The newest `schema` of a sweep file.
const SCHEMA: u32 = 1;

/// The most points of a sweep. Each takes a folder and minutes of work, so more is likely a slip.
const MOST_POINTS: usize = 20_000;

const DEFAULT_TIMEOUT_SECONDS: u64 = 24 * 60 * 60;
const DEFAULT_THREADS: u32 = 4;

pub(crate) struct SweepFile {
    pub text: Settings,
    pub keys: Keys,
    /// The exported workspace that the file lies in, if it does.
    pub workspace: Option<Workspace>,
}

impl SweepFile {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = Settings::read(path)?;
        let keys = text.parse(SCHEMA).map_err(|error| budget::advise_on_digits(error, &text))?;
        let file = Self { keys, text, workspace: Workspace::around(path) };
        file.check_keys_of_flow()?;
        Ok(file)
    }

    /// Fails if the file has a key of another flow, or lacks one that its own flow needs.
    fn check_keys_of_flow(&self) -> Result<(), FileError> {
        let given: BTreeMap<Spanned<String>, IgnoredAny> = self.text.parse(SCHEMA)?;
        for key in given.keys() {
            if let Some(flow) = FlowName::that_alone_has(key.get_ref())
                && flow != self.keys.flow
            {
                return Err(
                    self.error_at(key, format!("`{key}` needs `flow = \"{}\"`", flow.name()))
                );
            }
        }
        for required in self.keys.flow.required_keys() {
            if !given.keys().any(|key| key.get_ref() == required) {
                return Err(self.error(format!("missing key `{required}`")));
            }
        }
        Ok(())
    }

    /// Makes an error about the file as a whole.
    pub fn error(&self, cause: impl Into<String>) -> FileError {
        FileError::new(self.text.path().display(), cause)
    }

    /// Makes an error on the line of `value`.
    pub fn error_at<T>(&self, value: &Spanned<T>, cause: impl Into<String>) -> FileError {
        self.text.error(value.span(), cause)
    }

    /// Returns our core `built_in` as this file means it. In a workspace, that is the workspace's copy.
    pub fn our_core(&self, built_in: Manifest) -> Result<Manifest, FileError> {
        match &self.workspace {
            Some(workspace) => workspace.core(built_in),
            None => Ok(built_in),
        }
    }

    /// Reads the core that is `named`: the manifest at that path, or else our core of that name.
    pub fn core(&self, named: &Spanned<PathBuf>) -> Result<Manifest, FileError> {
        let path = self.text.resolve(named.get_ref());
        if path.exists() {
            return Manifest::find(&path);
        }
        for built_in in Manifest::built_in()? {
            if Path::new(&built_in.pe.name) == named.get_ref() {
                return self.our_core(built_in);
            }
        }
        let cause = format!("{} does not exist, and is none of our cores", path.display());
        Err(self.error_at(named, cause))
    }

    /// Returns the value that this file gives to the parameter `name`, with the line that names it.
    pub fn parameter(&self, name: &Spanned<String>, parameter: &Parameter) -> Override {
        let FileError { file, line, .. } = self.error_at(name, "");
        Override {
            name: name.get_ref().clone(),
            value: parameter.value.clone(),
            origin: (file, line),
        }
    }

    /// Fails if axes of these `lengths` have too many combinations. Call it before listing any.
    pub fn check_point_count(&self, lengths: &[usize]) -> Result<(), FileError> {
        let points = lengths.iter().copied().fold(1, usize::saturating_mul);
        if points > MOST_POINTS {
            let cause = format!("it makes {points} points, and a sweep has at most {MOST_POINTS}");
            return Err(self.error(cause).advise("shorten its lists, or split it"));
        }
        Ok(())
    }

    /// Returns the most area that the PEs of a design may take. No task depends on it.
    pub fn budget(&self) -> Option<Budget> {
        self.keys.budget.as_ref().map(|keys| keys.0)
    }

    /// Returns how each setting of the `open` flow is routed, if it is.
    pub fn route(&self) -> Option<&RouteKeys> {
        self.keys.route.0.as_ref()
    }

    /// Returns how long each call of a tool may take.
    pub fn timeout_seconds(&self) -> u64 {
        self.keys.timeout.map_or(DEFAULT_TIMEOUT_SECONDS, |timeout| timeout.0.as_secs())
    }

    /// Returns how many threads each call of a tool may use.
    pub fn threads(&self) -> u32 {
        self.keys.threads.map_or(DEFAULT_THREADS, Positive::get)
    }

    /// Returns how many tasks run at once on one machine.
    pub fn jobs(&self) -> u32 {
        self.keys.jobs.map_or(1, Positive::get)
    }

    /// Returns where the sweep keeps its work. By default that is `NAME.sweep` beside `NAME.toml`.
    pub fn folder(&self) -> PathBuf {
        if let Some(folder) = &self.keys.folder {
            return self.text.resolve(folder.get_ref());
        }
        let mut name = self.text.path().file_stem().unwrap_or_default().to_owned();
        name.push(".sweep");
        self.text.resolve(name)
    }

    pub(super) fn slurm_request(&self) -> Request {
        self.keys.slurm.request(self.threads(), self.keys.flow.default_memory())
    }
}
