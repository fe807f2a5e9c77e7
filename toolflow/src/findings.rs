//! What a flow finds out about a design. Every flow fills the same fields, and leaves out what it
//! cannot tell.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use pqcha_bench::{Bottleneck, Figure, Source};
use serde::{Deserialize, Serialize};

use crate::reports::Resources;
use crate::versions::Versions;

/// Where a task stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Nothing is working on it.
    Pending,
    /// It waits in Slurm's queue.
    Queued,
    /// A process is at it.
    Running,
    /// It has succeeded.
    Ok,
    /// It was built, and misses timing.
    Timing,
    /// It gives wrong answers.
    Wrong,
    /// A tool failed.
    Failed,
    /// A tool was ended for taking too long.
    Timeout,
}

impl Status {
    /// It has ended, well or badly.
    pub fn is_final(self) -> bool {
        !matches!(self, Self::Pending | Self::Queued | Self::Running)
    }

    /// The design is not to blame for certain, so another try may end otherwise.
    pub fn is_mishap(self) -> bool {
        matches!(self, Self::Failed | Self::Timeout)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What a point builds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Design {
    pub platform: String,
    /// For people: `kyber2_enc x2 + kyber2_dec x1`.
    pub design: String,
    pub pes: Vec<Instances>,
    /// As the sweep file asks: `250`, or `100..450` for a search.
    pub clock: String,
    /// Only a point of the `open` flow has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub batch: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Instances {
    pub name: String,
    pub id: u32,
    pub count: u32,
}

pub(crate) fn estimated(value: f64) -> Figure {
    Figure::single(value, Source::Estimated)
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Area {
    pub lut: Figure,
    pub ff: Figure,
    pub bram36: Figure,
    pub dsp: Figure,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uram: Option<Figure>,
}

impl From<Resources> for Area {
    fn from(Resources { lut, ff, bram36, dsp, uram }: Resources) -> Self {
        let [lut, ff, bram36, dsp] = [lut, ff, bram36, dsp].map(estimated);
        Self { lut, ff, bram36, dsp, uram: uram.map(estimated) }
    }
}

/// A design after routing, at one clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Implementation {
    pub mhz: u32,
    pub wns_ns: Figure,
    pub whs_ns: Figure,
    pub wpws_ns: Figure,
    /// The PEs alone.
    pub area: Area,
    /// With the platform's own logic.
    pub total_area: Area,
    pub tool: String,
    /// Like every stored path, it counts from the sweep's folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bitstream: Option<PathBuf>,
}

/// One clock that a point has tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attempt {
    pub mhz: u32,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wns_ns: Option<Figure>,
}

/// A kernel after HLS.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Synthesis {
    pub pe: String,
    /// The digest of its sources and settings.
    pub sources: String,
    pub tool: String,
    pub target_period_ns: f64,
    pub period_ns: Figure,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub best_cycles: Option<Figure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worst_cycles: Option<Figure>,
    pub area: Area,
    /// The folder with the packed core.
    pub core: PathBuf,
}

/// An RTL core after `tapasco import`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Imported {
    pub pe: String,
    /// TaPaSCo's `core.json`.
    pub description: PathBuf,
    pub zip: PathBuf,
}

/// A point of the `open` flow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Projection {
    /// For people: the core and its parameters.
    pub setting: String,
    pub parameters: BTreeMap<String, String>,
    pub scheme: String,
    pub op: String,
    /// Assumed.
    pub mhz: u32,
    /// Of one instance.
    pub area: Area,
    pub logic_delay_ns: Figure,
    /// The mean for one operation of a batch.
    pub cycles: Figure,
    /// Of all instances.
    pub ops_per_s: Figure,
    pub bottleneck: Bottleneck,
    /// The cores of the host that pack, or spin while they wait.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_cores: Option<Figure>,
    /// How many instances the card has room for, with `reserve` percent of it left free.
    pub fits: u32,
    pub reserve: u32,
    pub software_ns: Figure,
    pub software: String,
}

/// What `kat` and `bench` said on a card.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trial {
    pub passed: u64,
    pub failed: u64,
    pub times: Vec<Time>,
    /// Their whole results.
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Time {
    pub scheme: String,
    pub op: String,
    pub start_ns: Figure,
    pub wait_ns: Figure,
    pub release_ns: Figure,
    pub total_ns: Figure,
}

/// How a task ended, or where it stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub status: Status,
    /// Why it is not `ok`, or a caveat if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The log or report that tells more, with `:line` where one matters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub see: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub synthesis: Option<Synthesis>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub implementation: Option<Implementation>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attempts: Vec<Attempt>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trial: Option<Trial>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
    /// The JSON of the `bench` or `synth` that it has run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub projection: Option<Projection>,
    /// Those that have made it, and the results that it builds on.
    #[serde(default, skip_serializing_if = "Versions::is_empty")]
    pub tools: Versions,
}

impl Outcome {
    pub fn new(status: Status) -> Self {
        Self {
            status,
            cause: None,
            see: None,
            synthesis: None,
            implementation: None,
            attempts: Vec::new(),
            trial: None,
            imported: None,
            file: None,
            projection: None,
            tools: Versions::new(),
        }
    }

    pub fn because(status: Status, cause: impl Into<String>) -> Self {
        Self { cause: Some(cause.into()), ..Self::new(status) }
    }

    /// Another try may end otherwise: it is a mishap, or a search that met one above its answer.
    pub fn is_worth_retrying(&self) -> bool {
        let mhz = self.implementation.as_ref().map_or(0, |built| built.mhz);
        self.status.is_mishap()
            || self.attempts.iter().any(|it| it.status.is_mishap() && it.mhz > mhz)
    }

    pub fn see(self, place: impl fmt::Display) -> Self {
        Self { see: Some(place.to_string()), ..self }
    }
}
