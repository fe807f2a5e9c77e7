//! The options that choose a way to call PEs.

use std::num::NonZeroUsize;

use pqcha_runtime::{Calling, Transfer};

use crate::exit::Stop;

/// A batch of this many signatures takes some 100 MB, on the card and on the host.
const LARGEST_BATCH: usize = 16_384;

/// As many PEs as a TaPaSCo design holds.
const MOST_PES: usize = 128;

pub const HEADING: &str = "Ways to call";

#[derive(clap::Args)]
pub struct One {
    /// `packed`: one transfer each way; `separate`: every buffer on its own, as in PQC-HA [default: packed]
    #[arg(long, value_name = "T", value_parser = transfer, help_heading = HEADING)]
    transfer: Option<Transfer>,

    /// Calls that share their transfers, and with a count argument their start [default: 1]
    #[arg(long, value_name = "N", value_parser = batch, help_heading = HEADING)]
    batch: Option<NonZeroUsize>,

    /// Instances of each PE that the pipeline keeps busy [default: all]
    #[arg(long, value_name = "N", value_parser = pes, help_heading = HEADING)]
    pes: Option<NonZeroUsize>,
}

#[derive(clap::Args)]
pub struct Several {
    /// `packed`: one transfer each way; `separate`: every buffer on its own, as in PQC-HA; or both, side by side
    #[arg(long, value_name = "T,..", value_parser = transfer, value_delimiter = ',')]
    #[arg(default_value = "packed", help_heading = HEADING)]
    transfer: Vec<Transfer>,

    /// Calls that share their transfers, and with a count argument their start
    #[arg(long, value_name = "N,..", value_parser = batch, value_delimiter = ',')]
    #[arg(default_value = "1", help_heading = HEADING)]
    batch: Vec<NonZeroUsize>,

    /// Instances of each PE that the pipeline keeps busy
    #[arg(long, value_name = "N,..", value_parser = pes, value_delimiter = ',')]
    #[arg(default_value = "1", help_heading = HEADING)]
    pes: Vec<NonZeroUsize>,
}

fn transfer(text: &str) -> Result<Transfer, &'static str> {
    let known = [Transfer::Separate, Transfer::Packed];
    let named = |it: &Transfer| text.eq_ignore_ascii_case(&it.to_string());
    known.into_iter().find(named).ok_or("expected separate or packed")
}

fn up_to(most: usize, text: &str) -> Result<NonZeroUsize, String> {
    let number = text.parse().ok().filter(|number: &NonZeroUsize| number.get() <= most);
    number.ok_or_else(|| format!("expected a number from 1 to {most}"))
}

fn batch(text: &str) -> Result<NonZeroUsize, String> {
    up_to(LARGEST_BATCH, text)
}

fn pes(text: &str) -> Result<NonZeroUsize, String> {
    up_to(MOST_PES, text)
}

fn way(transfer: Transfer, batch: NonZeroUsize, pes: Option<NonZeroUsize>) -> Calling {
    let mut way = Calling::default();
    (way.transfer, way.instances) = (transfer, pes);
    way.batch = if transfer == Transfer::Separate { NonZeroUsize::MIN } else { batch };
    way
}

fn no_batches() -> Stop {
    Stop::usage("--transfer separate moves one buffer at a time, so --batch needs `packed`")
}

impl One {
    pub fn is_given(&self) -> bool {
        self.transfer.is_some() || self.batch.is_some() || self.pes.is_some()
    }

    pub fn way(&self) -> Result<Calling, Stop> {
        let batch = self.batch.unwrap_or(NonZeroUsize::MIN);
        let way = way(self.transfer.unwrap_or_default(), batch, self.pes);
        if way.batch == batch { Ok(way) } else { Err(no_batches()) }
    }
}

impl Several {
    /// Every combination, once. Beside `packed`, `separate` stands with no batch.
    pub fn ways(&self) -> Result<Vec<Calling>, Stop> {
        if !self.transfer.contains(&Transfer::Packed) && self.batch.iter().any(|it| it.get() > 1) {
            return Err(no_batches());
        }
        let mut ways = Vec::new();
        for &transfer in &self.transfer {
            for &batch in &self.batch {
                for &pes in &self.pes {
                    let way = way(transfer, batch, Some(pes));
                    ways.extend((!ways.contains(&way)).then_some(way));
                }
            }
        }
        Ok(ways)
    }
}
