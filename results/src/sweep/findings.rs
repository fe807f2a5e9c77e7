//! What the flows find out about a point. The steps of a sweep store these types too, so every path
//! in them counts from the sweep's folder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Status;
use crate::bench::Bottleneck;
use crate::paragraph::listed;
use crate::route::{Route, SlowestPath};
use crate::{Area, Figure};

/// A design after routing, at one clock.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Implementation {
    /// The clock that the design was built for.
    pub mhz: u32,
    /// The worst setup slack.
    pub wns_ns: Figure,
    /// The worst hold slack.
    pub whs_ns: Figure,
    /// The worst pulse-width slack.
    pub wpws_ns: Figure,
    /// The area of the PEs alone.
    pub area: Area,
    /// The area of the PEs and the platform's own logic.
    pub total_area: Area,
    /// The tool that routed the design, with its version.
    pub tool: String,
    /// The bitstream, if one was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bitstream: Option<PathBuf>,
}

/// One clock that a point has tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// The clock.
    pub mhz: u32,
    /// How the build at this clock ended.
    pub status: Status,
    /// The worst setup slack, if the build came as far as routing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wns_ns: Option<Figure>,
}

/// A kernel after HLS.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Synthesis {
    /// The kernel's name.
    pub pe: String,
    /// The digest of the kernel's sources and settings.
    pub sources: String,
    /// The HLS compiler, with its version.
    pub tool: String,
    /// The clock period that the compiler was asked for.
    pub target_period_ns: f64,
    /// The clock period that the compiler expects.
    pub period_ns: Figure,
    /// The fewest cycles of a call, unless a loop's length depends on its data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best_cycles: Option<Figure>,
    /// The most cycles of a call, unless a loop's length depends on its data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_cycles: Option<Figure>,
    /// The area that the compiler expects.
    pub area: Area,
    /// The folder with the packed core.
    pub core: PathBuf,
}

/// What the `open` flow finds for a point: simulated cycles, estimated area and modelled throughput.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Projection {
    /// The core and its parameters, in words.
    pub setting: String,
    /// The parameters that the sweep has set, as Verilog text.
    pub parameters: BTreeMap<String, String>,
    /// The name of the scheme that was timed. A mix of several schemes has their names, joined by `+`.
    pub scheme: String,
    /// The name of the operation that was timed, or `mix`.
    pub op: String,
    /// The calls of a mix. The other figures are then those of a mean operation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mix: Vec<MixedCall>,
    /// The assumed clock.
    pub mhz: u32,
    /// The area of one instance.
    pub area: Area,
    /// The delay of the slowest path, with no routing.
    pub logic_delay_ns: Figure,
    /// The setting's Fmax on another part than the card's, if the sweep routes. No other figure uses it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub routed: Option<RoutedClock>,
    /// Why the setting has no route, though the sweep has asked for one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub not_routed: Option<String>,
    /// The mean cycles of one operation in a batch.
    pub cycles: Figure,
    /// The throughput of all instances together.
    pub ops_per_s: Figure,
    /// What limits the throughput.
    pub bottleneck: Bottleneck,
    /// The cores of the host that pack, or spin while they wait. A stored point without this figure was
    /// projected with no limit in the path to memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_cores: Option<Figure>,
    /// The number of instances that the board has room for, with `reserve` left free.
    pub fits: u32,
    /// The percentage of each resource that is left to TaPaSCo and to the router.
    pub reserve: u32,
    /// The time of the same call in the fastest library.
    pub software_ns: Figure,
    /// The fastest library, and the CPU that it ran on.
    pub software: String,
    /// Whether the host was disturbed while software was timed, so that no comparison with it holds.
    #[serde(default)]
    pub disturbed: bool,
}

impl Projection {
    /// Returns the area of `count` instances.
    pub fn area_of(&self, count: u32) -> Area {
        let times = |one: Figure| Figure::single(f64::from(count) * one.value, one.source);
        let Area { lut, ff, dsp, bram36, uram } = self.area;
        Area {
            lut: times(lut),
            ff: times(ff),
            dsp: times(dsp),
            bram36: times(bram36),
            uram: uram.map(times),
        }
    }

    /// Names what was timed, as in `ml-kem-768 encaps` or `a mix of ml-kem-768 (1 keygen, 9 decaps)`.
    pub fn workload(&self) -> String {
        if self.mix.is_empty() {
            return format!("{} {}", self.scheme, self.op);
        }
        let mut schemes = Vec::new();
        for calls in self.mix.chunk_by(|call, next| call.scheme == next.scheme) {
            let weighted = |call: &MixedCall| format!("{} {}", call.weight, call.op);
            let operations: Vec<_> = calls.iter().map(weighted).collect();
            schemes.push(format!("{} ({})", calls[0].scheme, operations.join(", ")));
        }
        format!("a mix of {}", listed(&schemes))
    }
}

/// The best route of one instance of a setting.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RoutedClock {
    /// The FPGA that the clock holds for.
    pub part: String,
    /// The Fmax of the best seed.
    pub fmax_mhz: Figure,
    /// How many seeds have given a route.
    pub seeds: usize,
    /// By how many percent the slowest route is below the best, if there are several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fmax_spread_percent: Option<f64>,
    /// The path that sets the Fmax.
    pub slowest_path: SlowestPath,
}

impl RoutedClock {
    /// Takes the best seed of `route`, if any has succeeded.
    pub fn of(route: &Route) -> Option<Self> {
        let best = route.best()?;
        Some(Self {
            part: route.part.clone(),
            fmax_mhz: best.fmax_mhz,
            seeds: route.timings().count(),
            fmax_spread_percent: route.spread_percent(),
            slowest_path: best.slowest_path.clone(),
        })
    }
}

/// One call of a mix, on the design of one point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MixedCall {
    /// The scheme's name.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
    /// How often the call comes, relative to the others.
    pub weight: f64,
    /// The mean cycles of one such operation in a batch.
    pub cycles: Figure,
    /// The call's part of the design's throughput.
    pub ops_per_s: Figure,
    /// The throughput that the design would have with this call alone.
    pub alone_ops_per_s: Figure,
}

/// What `pqcha kat` and `pqcha bench` found on a card.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The number of records and checks that passed.
    pub passed: u64,
    /// The number of records and checks that failed.
    pub failed: u64,
    /// The times of each call.
    pub times: Vec<CardTimes>,
    /// The files with the whole results of both commands.
    pub files: Vec<PathBuf>,
}

/// The phases of one call on a card.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardTimes {
    /// The scheme's name.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
    /// The time to allocate, copy in, write the arguments and start the PE.
    pub start_ns: Figure,
    /// The time from the start to the interrupt.
    pub wait_ns: Figure,
    /// The time to read the return value, copy out and free.
    pub release_ns: Figure,
    /// The time of start, wait and release together.
    pub total_ns: Figure,
}
