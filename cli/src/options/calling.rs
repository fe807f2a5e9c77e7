//! The options that choose a way to call PEs: how buffers move, and how many calls go at once.

use std::num::NonZeroUsize;

use pqcha_runtime::{Calling, Transfer};

use crate::process::exit::CommandError;

/// The largest batch. This many signatures take some 100 MB, on the card and on the host.
const LARGEST_BATCH: usize = 16_384;

/// The largest number of PEs that a TaPaSCo design holds.
const MOST_PES: usize = 128;

/// The heading of these options in the help.
pub const HEADING: &str = super::heading::CALLING;

/// The options with one value each, for a command that calls in one way.
#[derive(clap::Args)]
pub struct OneWay {
    /// Choose how buffers move: `packed` makes one transfer each way, and `separate` moves every
    /// buffer on its own, as PQC-HA does [default: packed]
    #[arg(long, value_name = "T", value_parser = parse_transfer, help_heading = HEADING)]
    transfer: Option<Transfer>,

    /// Let N calls share their transfers, and their start if the PE has a count argument [default: 1]
    #[arg(long, value_name = "N", value_parser = parse_batch, help_heading = HEADING)]
    batch: Option<NonZeroUsize>,

    /// Keep N instances of each PE busy [default: all]
    #[arg(long, value_name = "N", value_parser = parse_pes, help_heading = HEADING)]
    pes: Option<NonZeroUsize>,
}

impl OneWay {
    /// Tells whether any of these options is on the command line.
    pub fn is_given(&self) -> bool {
        self.transfer.is_some() || self.batch.is_some() || self.pes.is_some()
    }

    /// Returns the way to call. Fails for a batch with separate transfers.
    pub fn way(&self) -> Result<Calling, CommandError> {
        let transfer = self.transfer.unwrap_or_default();
        let batch = self.batch.unwrap_or(NonZeroUsize::MIN);
        if transfer == Transfer::Separate && batch.get() > 1 {
            return Err(batch_needs_packed());
        }
        Ok(way(transfer, batch, self.pes))
    }
}

/// The options with a list of values each, for a command that compares ways.
#[derive(clap::Args)]
pub struct SeveralWays {
    /// Choose how buffers move: `packed` makes one transfer each way, and `separate` moves every
    /// buffer on its own, as PQC-HA does. Give both to compare them
    #[arg(long, value_name = "T,..", value_parser = parse_transfer, value_delimiter = ',')]
    #[arg(default_value = "packed", help_heading = HEADING)]
    transfer: Vec<Transfer>,

    /// Let N calls share their transfers, and their start if the PE has a count argument
    #[arg(long, value_name = "N,..", value_parser = parse_batch, value_delimiter = ',')]
    #[arg(default_value = "1", help_heading = HEADING)]
    batch: Vec<NonZeroUsize>,

    /// Keep N instances of each PE busy
    #[arg(long, value_name = "N,..", value_parser = parse_pes, value_delimiter = ',')]
    #[arg(default_value = "1", help_heading = HEADING)]
    pes: Vec<NonZeroUsize>,
}

impl SeveralWays {
    /// Lists every combination of the values once. Batches apply only to packed transfers, so this
    /// fails for a batch without those.
    pub fn ways(&self) -> Result<Vec<Calling>, CommandError> {
        let has_batches = self.batch.iter().any(|batch| batch.get() > 1);
        if has_batches && !self.transfer.contains(&Transfer::Packed) {
            return Err(batch_needs_packed());
        }
        let mut ways = Vec::new();
        for &transfer in &self.transfer {
            for &batch in &self.batch {
                for &pes in &self.pes {
                    let way = way(transfer, batch, Some(pes));
                    if !ways.contains(&way) {
                        ways.push(way);
                    }
                }
            }
        }
        Ok(ways)
    }
}

/// Makes a way to call. Separate transfers get a batch of one, whatever `batch` is.
fn way(transfer: Transfer, batch: NonZeroUsize, instances: Option<NonZeroUsize>) -> Calling {
    let mut way = Calling::default();
    way.transfer = transfer;
    way.batch = if transfer == Transfer::Separate { NonZeroUsize::MIN } else { batch };
    way.instances = instances;
    way
}

fn batch_needs_packed() -> CommandError {
    CommandError::usage("--transfer separate moves one buffer at a time, so --batch needs `packed`")
}

fn parse_transfer(text: &str) -> Result<Transfer, &'static str> {
    [Transfer::Separate, Transfer::Packed]
        .into_iter()
        .find(|transfer| text.eq_ignore_ascii_case(&transfer.to_string()))
        .ok_or("expected separate or packed")
}

fn parse_batch(text: &str) -> Result<NonZeroUsize, String> {
    parse_count(text, LARGEST_BATCH)
}

fn parse_pes(text: &str) -> Result<NonZeroUsize, String> {
    parse_count(text, MOST_PES)
}

/// Parses a number from 1 to `most`.
fn parse_count(text: &str, most: usize) -> Result<NonZeroUsize, String> {
    match text.parse::<NonZeroUsize>() {
        Ok(count) if count.get() <= most => Ok(count),
        _ => Err(format!("expected a number from 1 to {most}")),
    }
}
