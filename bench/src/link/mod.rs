//! What the way to a card costs, as data. Each term says where it came from.

mod built_in;
mod curve;
mod file;
mod fit;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Source;
use crate::memory::MemoryPath;
pub(crate) use curve::Curve;

/// The costs of one card's link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub(crate) name: String,
    /// Nanoseconds by bytes. The least of them is the fixed cost of a warm transfer.
    pub(crate) transfer_ns: Term<Ways<Curve>>,
    /// What stands in for that fixed cost in the first call of a process.
    pub(crate) cold_fixed_ns: Term<Ways<f64>>,
    /// Nanoseconds of launch and interrupt, by the cycles of the job.
    pub(crate) launch_ns: Term<Curve>,
    /// The most that the host can make, with all its threads.
    pub(crate) starts_per_s: Term<f64>,
    /// A file without it is taken to have the VC709's.
    #[serde(default = "built_in::assumed_memory")]
    pub(crate) memory: Term<MemoryPath>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Term<T> {
    pub source: Source,
    pub reference: String,
    pub value: T,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ways<T> {
    pub to_card: T,
    pub from_card: T,
}

/// Where one term of a [`Link`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin<'a> {
    /// The term, in words.
    pub term: &'static str,
    /// Its label.
    pub source: Source,
    /// Its data, and what is assumed.
    pub reference: &'a str,
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({})", self.term, self.reference, self.source)
    }
}

impl<T> Term<T> {
    pub fn new(value: T, source: Source, reference: impl Into<String>) -> Self {
        Self { source, reference: reference.into(), value }
    }

    /// For another card than the one that it is from.
    pub fn assumed(self) -> Self {
        const MARK: &str = "assumed, from ";
        Self { reference: format!("{MARK}{}", self.reference.trim_start_matches(MARK)), ..self }
    }

    pub fn origin(&self, term: &'static str) -> Origin<'_> {
        Origin { term, source: self.source, reference: &self.reference }
    }
}

/// Some transfers in one direction.
#[derive(Clone, Copy)]
pub(crate) struct Transfers {
    pub count: f64,
    pub bytes: f64,
}

impl Transfers {
    /// Their nanoseconds beyond the fixed cost, as if all were of one size.
    fn streaming(self, curve: &Curve) -> f64 {
        if self.count > 0.0 {
            self.count * (curve.growing(self.bytes / self.count) - curve.least())
        } else {
            0.0
        }
    }
}

impl Link {
    /// `vc709`, `au280`, or what a file calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The terms that a projection of cold or of warm calls rests on.
    pub fn origins(&self, cold: bool) -> Vec<Origin<'_>> {
        let (transfers, launch) =
            (&self.transfer_ns, self.launch_ns.origin("launch and interrupt"));
        if cold {
            vec![self.cold_fixed_ns.origin("fixed cost"), transfers.origin("bandwidth"), launch]
        } else {
            let starts = self.starts_per_s.origin("starts a second");
            let memory = self.memory.origin("memory path");
            vec![transfers.origin("fixed cost and bandwidth"), launch, starts, memory]
        }
    }

    /// The nanoseconds of transfers, one after the other.
    pub(crate) fn transfers(&self, moved: Ways<Transfers>, cold: bool) -> f64 {
        let (curves, first) = (&self.transfer_ns.value, self.cold_fixed_ns.value);
        let time = |moved: Transfers, curve: &Curve, first: f64| {
            moved.count * if cold { first } else { curve.least() } + moved.streaming(curve)
        };
        time(moved.to_card, &curves.to_card, first.to_card)
            + time(moved.from_card, &curves.from_card, first.from_card)
    }
}
