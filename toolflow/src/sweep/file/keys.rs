//! The keys of a sweep file, and which flow has them. `docs/reference/sweeps.md` says what each means.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pqcha_system::settings::Spanned;
use serde::{Deserialize, Serialize};

use super::axes::{Clocks, Composition};
use super::budget::BudgetKeys;
use super::mix::MixKeys;
use super::route::RouteKey;
use super::slurm::SlurmKeys;
use super::values::{List, Parameter, Positive, TimeSpan};

/// The clock that the `open` flow assumes if the file names none.
const ASSUMED_MHZ: u32 = 200;

/// The keys at the top of the file. A message about an unknown key lists them in this order.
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
    pub(super) budget: Option<BudgetKeys>,
    pub hls_mhz: Option<Positive>,
    #[serde(default)]
    pub cores: BTreeMap<String, CoreKeys>,
    #[serde(default)]
    pub kernels: Vec<Spanned<PathBuf>>,
    #[serde(default)]
    pub effort: Effort,
    #[serde(default)]
    pub keep_projects: bool,
    pub(super) timeout: Option<TimeSpan>,
    pub(super) threads: Option<Positive>,
    pub(super) jobs: Option<Positive>,
    pub folder: Option<Spanned<PathBuf>>,
    #[serde(default)]
    pub(super) slurm: SlurmKeys,
    pub card: Option<CardKeys>,
    pub core: Option<Spanned<PathBuf>>,
    #[serde(default)]
    pub parameters: BTreeMap<Spanned<String>, List<Parameter>>,
    pub batches: Option<List<Positive>>,
    pub scheme: Option<Spanned<String>>,
    pub op: Option<Spanned<String>>,
    pub mix: Option<MixKeys>,
    pub records: Option<Positive>,
    pub reserve: Option<Spanned<u32>>,
    #[serde(default)]
    pub(super) route: RouteKey,
}

fn assumed_clock() -> Spanned<Clocks> {
    let clock = Spanned::new(0..0, Positive(ASSUMED_MHZ));
    Spanned::new(0..0, Clocks::Each(List(vec![clock])))
}

/// A table `[cores.NAME]`: an RTL core for the `tapasco` flow.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CoreKeys {
    pub core: Spanned<PathBuf>,
    pub preset: Option<Spanned<String>>,
    #[serde(default)]
    pub parameters: BTreeMap<Spanned<String>, Parameter>,
}

/// The table `[card]`: how the points of the `tapasco` flow are tested on a card.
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

/// TaPaSCo's effort levels.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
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

/// The value of `flow`.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FlowName {
    #[default]
    Tapasco,
    Open,
}

impl FlowName {
    pub const ALL: [Self; 2] = [Self::Tapasco, Self::Open];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Tapasco => "tapasco",
            Self::Open => "open",
        }
    }

    /// Lists the keys that the flow cannot do without.
    pub(super) fn required_keys(self) -> &'static [&'static str] {
        match self {
            Self::Tapasco => &["compositions", "clocks"],
            Self::Open => &["core"],
        }
    }

    /// Lists the keys that no other flow has.
    fn own_keys(self) -> &'static [&'static str] {
        match self {
            Self::Tapasco => {
                &["compositions", "kernels", "cores", "hls_mhz", "effort", "keep_projects", "card"]
            }
            Self::Open => &[
                "core",
                "parameters",
                "batches",
                "scheme",
                "op",
                "mix",
                "records",
                "reserve",
                "route",
            ],
        }
    }

    /// Finds the one flow that has `key`. Returns `None` for a key that all flows have.
    pub(super) fn that_alone_has(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|flow| flow.own_keys().contains(&key))
    }

    /// Returns the memory that a Slurm job asks for, if the file names none.
    pub(super) fn default_memory(self) -> &'static str {
        match self {
            // TaPaSCo itself asks for 32 GiB for a design on either card.
            Self::Tapasco => "32G",
            Self::Open => "4G",
        }
    }
}
