//! What the way between a host and its card costs, as data. Each term says where it came from.
//!
//! This file has the link and its document, `curve` a time that depends on a size, and `text` the link
//! as a table. The folder uses the table of boards, and no other kind of result.

mod curve;
mod text;

use std::fmt;

pub use curve::Curve;
use serde::{Deserialize, Serialize};

use crate::{Board, Document, Source, TitledTable};

/// The file that `pqcha bench --calibrate` writes, and `--link` reads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LinkFile {
    /// The link that was measured. A benchmark has this key too, so its file also serves as a link's.
    pub link: Link,
}

impl Document for LinkFile {
    const KIND: &'static str = "link";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        vec![TitledTable::new("link", "The link", self.link.table())]
    }
}

/// The costs of one card's link. It displays as a table for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// The name of a board, or what a file calls the card.
    pub name: String,
    /// The nanoseconds of a transfer, by its bytes. The least is the fixed cost of a warm transfer.
    pub transfer_ns: Term<PerDirection<Curve>>,
    /// The nanoseconds of two transfers that run at once, one in each direction, by the bytes of each.
    /// A link without this term is taken to carry one transfer at a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub both_ways_ns: Option<Term<Curve>>,
    /// The fixed cost of a transfer in the first call of a process.
    pub cold_fixed_ns: Term<PerDirection<f64>>,
    /// The nanoseconds of a job's launch and interrupt, by the job's cycles.
    pub launch_ns: Term<Curve>,
    /// The most jobs that the host can start in a second, with all its threads.
    pub starts_per_s: Term<f64>,
    /// The PEs' path to device memory. A file without one is assumed to have the default board's.
    #[serde(default = "assumed_memory_path")]
    pub memory: Term<MemoryPath>,
}

/// What stands in the reference of a term that was timed on a disturbed host.
const DISTURBED_MARK: &str = ", disturbed by a busy host";

fn assumed_memory_path() -> Term<MemoryPath> {
    MemoryPath::of(Board::DEFAULT).assumed()
}

impl Link {
    /// Tells where the terms come from that a projection of cold or of warm calls rests on.
    pub fn origins(&self, cold: bool) -> Vec<Origin<'_>> {
        let launch = self.launch_ns.origin("launch and interrupt");
        if cold {
            vec![
                self.cold_fixed_ns.origin("fixed cost"),
                self.transfer_ns.origin("bandwidth"),
                launch,
            ]
        } else {
            let mut origins = vec![
                self.transfer_ns.origin("fixed cost and bandwidth"),
                launch,
                self.starts_per_s.origin("starts a second"),
                self.memory.origin("memory path"),
            ];
            origins.extend(self.both_ways_ns.as_ref().map(|term| term.origin("both ways at once")));
            origins
        }
    }

    /// Writes a warning if any term was timed on a disturbed host.
    pub fn warning(&self) -> Option<String> {
        let mut origins = self.origins(false).into_iter().chain(self.origins(true));
        origins.any(|origin| origin.reference.ends_with(DISTURBED_MARK)).then(|| {
            "the link was calibrated on a busy host, so its costs may be too high: calibrate again \
             when the host is idle"
                .into()
        })
    }

    /// Takes the same costs for those of the card `name`, and marks every term as assumed.
    pub fn assumed_for(self, name: &str) -> Self {
        Self {
            name: name.into(),
            transfer_ns: self.transfer_ns.assumed(),
            both_ways_ns: self.both_ways_ns.map(Term::assumed),
            cold_fixed_ns: self.cold_fixed_ns.assumed(),
            launch_ns: self.launch_ns.assumed(),
            starts_per_s: self.starts_per_s.assumed(),
            memory: self.memory.assumed(),
        }
    }
}

/// One term of a [`Link`], with where it came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term<T> {
    /// How the value was found.
    pub source: Source,
    /// The data behind the value, in words.
    pub reference: String,
    /// The value.
    pub value: T,
}

impl<T> Term<T> {
    /// Makes a term.
    pub fn new(value: T, source: Source, reference: impl Into<String>) -> Self {
        Self { source, reference: reference.into(), value }
    }

    /// Marks the term as timed on a disturbed host.
    #[must_use]
    pub fn disturbed(self) -> Self {
        Self { reference: self.reference + DISTURBED_MARK, ..self }
    }

    /// Marks the term as taken from another card. A term is marked only once.
    fn assumed(self) -> Self {
        const MARK: &str = "assumed, from ";
        let reference = format!("{MARK}{}", self.reference.trim_start_matches(MARK));
        Self { reference, ..self }
    }

    fn origin(&self, term: &'static str) -> Origin<'_> {
        Origin { term, source: self.source, reference: &self.reference }
    }
}

/// A value for each direction of a link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PerDirection<T> {
    /// The value from the host to the card.
    pub to_card: T,
    /// The value from the card to the host.
    pub from_card: T,
}

/// The one path on which all PEs of a design reach device memory.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryPath {
    /// The peak bandwidth of the DDR module, which reads, writes and the DMA engine share.
    pub ddr_bytes_per_s: f64,
    /// How many bursts of all PEs may be under way at once, in each direction.
    pub outstanding_bursts: f64,
}

impl MemoryPath {
    /// The default of Vivado's AXI Interconnect for its shared output (UG911), which TaPaSCo leaves.
    const OUTSTANDING_BURSTS: f64 = 4.0;

    /// Describes the path that TaPaSCo builds on `board`.
    pub fn of(board: &Board) -> Term<Self> {
        let path = Self {
            ddr_bytes_per_s: board.ddr_bytes_per_s,
            outstanding_bursts: Self::OUTSTANDING_BURSTS,
        };
        let reference =
            format!("TaPaSCo's one interconnect, to the {}'s {}", board.title, board.ddr);
        Term::new(path, Source::Modelled, reference)
    }
}

/// Where one term of a [`Link`] came from. It displays as one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin<'a> {
    /// The term's name, in words.
    pub term: &'static str,
    /// How the term was found.
    pub source: Source,
    /// The data behind the term, and whether it is assumed.
    pub reference: &'a str,
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({})", self.term, self.reference, self.source)
    }
}
