//! The result of `pqcha partition`: a KEM in five cuts between a host and PEs, on two buses.
//!
//! This file has the document and its parts. `answer`, `text` and `tables` show it. The folder uses the
//! bus counts of a benchmark, and the published figures.

mod answer;
mod tables;
mod text;

use serde::{Deserialize, Serialize};

use crate::bench::BusPerOp;
use crate::published::tsai;
use crate::{Document, Figure, Host, TitledTable};

/// One whole run of `pqcha partition`. It displays as tables for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Partition {
    /// The machine that did the host's share of each cut.
    pub host: Host,
    /// The commit that pqcha was built from, if it was built in a checkout.
    pub commit: Option<String>,
    /// The number of official records of each scheme that every cut has passed.
    pub records: usize,
    /// The name of the PCIe link that the cuts are projected onto.
    pub link: String,
    /// The PEs' assumed clock behind PCIe.
    pub mhz: f64,
    /// The CPU that the cuts are projected onto for the on-chip bus.
    pub small_cpu: SmallCpu,
    /// Why the host's times, and so the speed-ups over PCIe, are not to be trusted.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Inner products on the ring PE, to hold against the published ones.
    pub products: Vec<InnerProduct>,
    /// One entry for each scheme and operation.
    #[serde(rename = "partitions")]
    pub calls: Vec<CallCuts>,
}

impl Document for Partition {
    const KIND: &'static str = "partition";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        tables::all(self)
    }
}

/// What goes into hardware.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cut {
    /// Nothing goes into hardware.
    Software,
    /// The hashing goes into hardware.
    Keccak,
    /// The ring arithmetic goes into hardware.
    Ring,
    /// The hashing and the ring arithmetic go into hardware.
    Both,
    /// The whole call goes into hardware.
    Whole,
}

impl Cut {
    /// Every cut, in the order of the variants.
    pub const ALL: [Self; 5] = [Self::Software, Self::Keccak, Self::Ring, Self::Both, Self::Whole];

    /// Returns the cut's name in tables and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Software => "software",
            Self::Keccak => "keccak",
            Self::Ring => "ring",
            Self::Both => "both",
            Self::Whole => "whole",
        }
    }

    /// Tells whether hardware does the hashing.
    pub fn moves_keccak(self) -> bool {
        matches!(self, Self::Keccak | Self::Both | Self::Whole)
    }

    /// Tells whether hardware does the ring arithmetic.
    pub fn moves_ring(self) -> bool {
        matches!(self, Self::Ring | Self::Both | Self::Whole)
    }
}

/// What connects the CPU with the PEs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bus {
    /// The link between this host and a card.
    Pcie,
    /// The bus between a [`SmallCpu`] and PEs on the same chip.
    OnChip,
}

impl Bus {
    /// Both buses.
    pub const ALL: [Self; 2] = [Self::Pcie, Self::OnChip];

    /// Returns the bus's name for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pcie => "PCIe",
            Self::OnChip => "on-chip",
        }
    }
}

/// A small CPU beside the PEs, on one clock, that moves every word itself. The default is the Rocket
/// core of [`tsai`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SmallCpu {
    /// The clock of the CPU and the PEs.
    pub mhz: f64,
    /// The cycles for a word of 32 bits to a PE, and for one from it.
    pub word_cycles: [f64; 2],
    /// The cycles for an NTT, a pointwise product and an inverse NTT in software.
    pub ring_cycles: [f64; 3],
    /// The cycles for each of [`tsai::CALLS`] in software.
    pub call_cycles: [f64; 3],
    /// Keccak's percentage of the cycles that are not ring arithmetic.
    pub keccak_share: f64,
}

impl Default for SmallCpu {
    fn default() -> Self {
        Self {
            mhz: tsai::MHZ,
            word_cycles: tsai::WORD_CYCLES,
            ring_cycles: tsai::RING_CYCLES,
            call_cycles: tsai::CALLS.map(|call| call.software_cycles),
            // This is assumed from another 32-bit RISC-V, where SHA-3 takes 56.9% and the NTT 18%.
            keccak_share: 69.0,
        }
    }
}

/// The cycles of one inner product on the ring PE.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InnerProduct {
    /// The number of polynomials in each of the two vectors.
    pub k: usize,
    /// The cycles when the PE fetches its data in bursts.
    pub bursts: PeCycles,
    /// The cycles when the small CPU moves every word through the PE's control port.
    pub word_by_word: Figure,
    /// The cycles that Tsai et al. give.
    pub published: Figure,
}

/// The cycles that the PEs spend, by phase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PeCycles {
    /// The cycles of reading the inputs.
    pub loading: Figure,
    /// The cycles between reading and writing.
    pub computing: Figure,
    /// The cycles of writing the outputs.
    pub storing: Figure,
}

impl PeCycles {
    /// Lists the cycles of loading, computing and storing.
    pub fn parts(&self) -> [f64; 3] {
        [self.loading.value, self.computing.value, self.storing.value]
    }

    /// Adds up the cycles of all phases.
    pub fn total(&self) -> f64 {
        self.parts().iter().sum()
    }
}

/// One operation of one scheme, under every cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallCuts {
    /// The scheme's name.
    pub scheme: String,
    /// The operation's name.
    pub op: String,
    /// The fastest library on this host.
    pub software: String,
    /// The time of the fastest library.
    pub software_ns: Figure,
    /// What Tsai et al. gain with ring arithmetic in hardware, if they ran this call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub published_speed_up: Option<Figure>,
    /// The costs under each cut.
    pub cuts: Vec<CutCosts>,
}

/// What one call costs under one cut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CutCosts {
    /// What is in hardware.
    pub cut: Cut,
    /// The time of the work that stays on the host.
    pub host_ns: HostWork,
    /// The cycles of the work that goes to the PEs.
    pub cycles: PeCycles,
    /// The bus operations that were counted.
    pub bus_per_op: BusPerOp,
    /// The call's time over PCIe.
    pub pcie: CallTime,
    /// The call's time on a chip with the small CPU.
    pub on_chip: CallTime,
}

impl CutCosts {
    /// Returns the call's time on `bus`.
    pub fn on(&self, bus: Bus) -> &CallTime {
        match bus {
            Bus::Pcie => &self.pcie,
            Bus::OnChip => &self.on_chip,
        }
    }
}

/// The host's nanoseconds, by kind of work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostWork {
    /// The time of hashing.
    pub keccak: Figure,
    /// The time of ring arithmetic.
    pub ring: Figure,
    /// The time of sampling polynomials.
    pub sampling: Figure,
    /// The time of encoding, decoding and all other work.
    pub coding: Figure,
}

impl HostWork {
    /// Lists the times in the order of the fields.
    pub fn parts(&self) -> [Figure; 4] {
        [self.keccak, self.ring, self.sampling, self.coding]
    }

    /// Adds up the nanoseconds of all kinds of work.
    pub fn total(&self) -> f64 {
        self.parts().iter().map(|part| part.value).sum()
    }
}

/// The projected time of one call on one bus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallTime {
    /// The time in which the CPU computes.
    pub host_ns: Figure,
    /// The time that the bus takes.
    pub bus_ns: Figure,
    /// The time in which the PEs compute.
    pub pe_ns: Figure,
    /// The speed-up over [`Cut::Software`] on the same CPU.
    pub speed_up: Figure,
}

impl CallTime {
    /// Lists the nanoseconds of the host, the bus and the PEs.
    pub fn parts(&self) -> [f64; 3] {
        [self.host_ns.value, self.bus_ns.value, self.pe_ns.value]
    }

    /// Adds up the nanoseconds of the whole call.
    pub fn total(&self) -> f64 {
        self.parts().iter().sum()
    }
}
