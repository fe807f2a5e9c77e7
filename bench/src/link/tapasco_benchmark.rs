//! Reads a link from the JSON that the program `tapasco-benchmark` writes.

use std::path::Path;

use pqcha_results::link::{Curve, Link, PerDirection, Term};
use pqcha_results::units::NS_PER_US;
use pqcha_results::{Board, Source};
use pqcha_system::FileError;
use pqcha_system::json::Json;
use serde::Deserialize;

use super::built_in::built_in;
use super::transfers::{pair_at_bandwidth, point_at_bandwidth};

/// The keys of the file's three lists, by which an error finds its line.
pub(super) const TRANSFERS_KEY: &str = "Transfer Speed";
const LATENCIES_KEY: &str = "Interrupt Latency";
pub(super) const JOBS_KEY: &str = "Job Throughput";

#[derive(Deserialize)]
struct Benchmark {
    #[serde(rename = "Transfer Speed")]
    speeds: Vec<Speed>,
    #[serde(rename = "Interrupt Latency", default)]
    latencies: Vec<Latency>,
    #[serde(rename = "Job Throughput", default)]
    jobs: Vec<Jobs>,
}

/// The bandwidth of transfers of one size, in MiB/s.
#[derive(Deserialize)]
struct Speed {
    #[serde(rename = "Chunk Size")]
    bytes: f64,
    #[serde(rename = "Read")]
    from_card: f64,
    #[serde(rename = "Write")]
    to_card: f64,
    /// The sum of both directions, if one thread writes while another reads.
    #[serde(rename = "ReadWrite")]
    both_ways: Option<f64>,
}

/// The time that a job of some cycles takes beyond the PE's own.
#[derive(Deserialize)]
struct Latency {
    #[serde(rename = "Cycle Count")]
    cycles: f64,
    #[serde(rename = "Avg Latency")]
    microseconds: f64,
}

/// The jobs that some number of threads start in a second.
#[derive(Deserialize)]
struct Jobs {
    #[serde(rename = "Jobs per second")]
    per_second: f64,
}

/// Makes a link of `json`, which was read from `path`. What the file lacks is assumed to be as on the
/// default board, but for transfers in both directions at once.
pub(super) fn read(path: &Path, json: &Json) -> Result<Link, FileError> {
    let benchmark: Benchmark = json.parse()?;
    let curve = |key: &str, points: Vec<(f64, f64)>| {
        Curve::try_from(points).map_err(|cause| json.error_at(key, cause))
    };
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let reference = path.file_name().unwrap_or_default().display().to_string();
    let mut link = built_in(Board::DEFAULT).assumed_for(&name);

    let mut to_card = Vec::new();
    let mut from_card = Vec::new();
    let mut both_ways = Vec::new();
    for speed in &benchmark.speeds {
        to_card.push(point_at_bandwidth(speed.bytes, speed.to_card));
        from_card.push(point_at_bandwidth(speed.bytes, speed.from_card));
        both_ways.extend(speed.both_ways.map(|sum| pair_at_bandwidth(speed.bytes, sum)));
    }
    let curves = PerDirection {
        to_card: curve(TRANSFERS_KEY, to_card)?,
        from_card: curve(TRANSFERS_KEY, from_card)?,
    };
    link.transfer_ns = Term::new(curves, Source::Measured, &reference);
    // Another card's time for a pair would not fit this card's times for the two transfers.
    link.both_ways_ns = None;
    if !both_ways.is_empty() {
        let pairs = curve(TRANSFERS_KEY, both_ways)?;
        link.both_ways_ns = Some(Term::new(pairs, Source::Measured, &reference));
    }

    if !benchmark.latencies.is_empty() {
        let latencies = benchmark.latencies.iter();
        let points = latencies.map(|latency| (latency.cycles, NS_PER_US * latency.microseconds));
        let launch_ns = curve(LATENCIES_KEY, points.collect())?;
        link.launch_ns = Term::new(launch_ns, Source::Measured, &reference);
    }
    if let Some(most) = benchmark.jobs.iter().map(|jobs| jobs.per_second).reduce(f64::max) {
        link.starts_per_s = Term::new(most, Source::Measured, reference);
    }
    Ok(link)
}
