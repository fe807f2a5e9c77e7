//! What `pqcha partition` finds. The field names are the keys of its JSON.

use serde::{Deserialize, Serialize};

use super::small_cpu::SmallCpu;
use crate::{BusPerOp, Figure, Host, significant};

/// What goes into hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cut {
    Software,
    Keccak,
    Ring,
    Both,
    Whole,
}

impl Cut {
    pub const ALL: [Self; 5] = [Self::Software, Self::Keccak, Self::Ring, Self::Both, Self::Whole];

    pub fn name(self) -> &'static str {
        ["software", "keccak", "ring", "both", "whole"][self as usize]
    }

    fn words(self) -> &'static str {
        [
            "all in software",
            "Keccak in hardware",
            "ring arithmetic in hardware",
            "Keccak and ring arithmetic in hardware",
            "the whole call in hardware",
        ][self as usize]
    }

    pub(super) fn moves_keccak(self) -> bool {
        !matches!(self, Self::Software | Self::Ring)
    }

    pub(super) fn moves_ring(self) -> bool {
        !matches!(self, Self::Software | Self::Keccak)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bus {
    Pcie,
    OnChip,
}

impl Bus {
    pub const ALL: [Self; 2] = [Self::Pcie, Self::OnChip];

    pub fn name(self) -> &'static str {
        ["PCIe", "on-chip"][self as usize]
    }
}

#[derive(Serialize, Deserialize)]
pub struct Partition {
    pub schema: u32,
    pub host: Host,
    pub commit: Option<String>,
    /// The official records of each scheme that every cut has passed.
    pub records: usize,
    pub link: String,
    pub mhz: f64,
    pub small_cpu: SmallCpu,
    pub products: Vec<Product>,
    pub partitions: Vec<Cuts>,
}

/// One inner product on the ring PE, in cycles.
#[derive(Serialize, Deserialize)]
pub struct Product {
    pub k: usize,
    pub bursts: Phases,
    /// With every word through the control port, at the small CPU's cost for one.
    pub word_by_word: Figure,
    pub published: Figure,
}

#[derive(Serialize, Deserialize)]
pub struct Phases {
    pub loading: Figure,
    pub computing: Figure,
    pub storing: Figure,
}

impl Phases {
    pub fn parts(&self) -> [f64; 3] {
        [self.loading, self.computing, self.storing].map(|it| it.value)
    }
}

/// One operation of one scheme.
#[derive(Serialize, Deserialize)]
pub struct Cuts {
    pub scheme: String,
    pub op: String,
    /// The fastest library on this host, and its time.
    pub software: String,
    pub software_ns: Figure,
    /// What Tsai et al. gain with ring arithmetic in hardware.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published_speed_up: Option<Figure>,
    pub cuts: Vec<Costs>,
}

/// One call under one cut.
#[derive(Serialize, Deserialize)]
pub struct Costs {
    pub cut: Cut,
    pub host_ns: Shares,
    pub cycles: Phases,
    pub bus_per_op: BusPerOp,
    pub pcie: Time,
    pub on_chip: Time,
}

impl Costs {
    pub fn on(&self, bus: Bus) -> &Time {
        if bus == Bus::Pcie { &self.pcie } else { &self.on_chip }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Shares {
    pub keccak: Figure,
    pub ring: Figure,
    pub sampling: Figure,
    pub coding: Figure,
}

impl Shares {
    pub fn parts(&self) -> [f64; 4] {
        [self.keccak, self.ring, self.sampling, self.coding].map(|it| it.value)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Time {
    pub host_ns: Figure,
    pub bus_ns: Figure,
    pub pe_ns: Figure,
    /// Over the cut `software` on the same host.
    pub speed_up: Figure,
}

impl Time {
    pub fn parts(&self) -> [f64; 3] {
        [self.host_ns, self.bus_ns, self.pe_ns].map(|it| it.value)
    }

    pub fn total(&self) -> f64 {
        self.parts().iter().sum()
    }
}

impl Partition {
    pub const SCHEMA: u32 = 1;

    /// A sentence that names the cut with the least time for all the calls together.
    pub fn best(&self, bus: Bus) -> String {
        let total = |cut: Cut| -> f64 {
            let costs = self.partitions.iter().flat_map(|it| &it.cuts);
            costs.filter(|it| it.cut == cut).map(|it| it.on(bus).total()).sum()
        };
        let least = |cuts: &[Cut]| {
            cuts.iter()
                .copied()
                .min_by(|&a, &b| total(a).total_cmp(&total(b)))
                .unwrap_or(Cut::Software)
        };
        let told = |cut: Cut| match cut {
            Cut::Software => cut.words().into(),
            _ => format!(
                "{} (speed-up {})",
                cut.words(),
                significant(total(Cut::Software) / total(cut))
            ),
        };
        let (best, part) = (least(&Cut::ALL), least(&Cut::ALL[..4]));
        let mut text = match bus {
            Bus::Pcie => format!("Over PCIe ({})", self.link),
            Bus::OnChip => format!("On a chip with a {} MHz CPU", self.small_cpu.mhz),
        };
        text += &format!(" the best cut is {}", told(best));
        if part != best {
            text += &format!("; short of that, {}", told(part));
        }
        let library: f64 = self.partitions.iter().map(|it| it.software_ns.value).sum();
        if bus == Bus::Pcie && library < total(best) {
            let times = significant(total(best) / library);
            text += &format!("; an optimised library is {times} times as fast as the best");
        }
        text + " (modelled, one call at a time)."
    }
}
