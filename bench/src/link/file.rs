//! A link in a file: ours, or a platform benchmark of TaPaSCo's.

use std::path::Path;

use pqcha_results::link::{Curve, Link, LinkFile, PerDirection, Term};
use pqcha_results::{Board, Document, Source};
use pqcha_system::FileError;
use pqcha_system::json::Json;
use serde::Deserialize;

use super::built_in::{built_in, transfer_ns};

#[derive(Deserialize)]
struct Benchmark {
    #[serde(rename = "Transfer Speed")]
    speeds: Vec<Speed>,
    #[serde(rename = "Interrupt Latency", default)]
    latencies: Vec<Latency>,
    #[serde(rename = "Job Throughput", default)]
    jobs: Vec<Jobs>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Speed {
    #[serde(rename = "Chunk Size")]
    bytes: f64,
    read: f64,
    write: f64,
}

#[derive(Deserialize)]
struct Latency {
    #[serde(rename = "Cycle Count")]
    cycles: f64,
    #[serde(rename = "Avg Latency")]
    microseconds: f64,
}

#[derive(Deserialize)]
struct Jobs {
    #[serde(rename = "Jobs per second")]
    per_second: f64,
}

/// Finds a link by the name of a board, or else reads it from a [`LinkFile`] or from a file of
/// `tapasco-benchmark`.
pub fn find(name: &Path) -> Result<Link, FileError> {
    if let Some(board) = name.to_str().and_then(Board::named) {
        return Ok(built_in(board));
    }
    let boards: Vec<_> = Board::ALL.iter().map(|board| board.name).collect();
    let advice = &format!(
        "a link is {}, or a file from `pqcha bench --calibrate` or from tapasco-benchmark",
        boards.join(", ")
    );
    let json =
        Json::read(name).map_err(|it| if it.line.is_none() { it.advise(advice) } else { it })?;
    let link = if json.has("link") {
        LinkFile::from_json(&json)?.link
    } else if json.has("Transfer Speed") {
        from_benchmark(name, json.parse()?).map_err(|(key, cause)| json.error_at(key, cause))?
    } else {
        return Err(FileError::new(name.display(), "holds no link").advise(advice));
    };
    let PerDirection { to_card, from_card } = link.cold_fixed_ns.value;
    let memory = link.memory.value;
    let is_sane = |number: &f64| Curve::SANE_NUMBERS.contains(number);
    if ![to_card, from_card].iter().all(is_sane) {
        Err(json.error_at("cold_fixed_ns", "a fixed cost must be above 0"))
    } else if !is_sane(&link.starts_per_s.value) {
        let key = if json.has("link") { "starts_per_s" } else { "Job Throughput" };
        Err(json.error_at(key, "the starts a second must be above 0"))
    } else if ![memory.ddr_bytes_per_s, memory.outstanding_bursts].iter().all(is_sane) {
        Err(json.error_at("memory", "the memory's bandwidth and bursts must be above 0"))
    } else {
        Ok(link)
    }
}

/// What the file lacks is assumed to be as on the default board. The error has the key that is at fault.
fn from_benchmark(path: &Path, file: Benchmark) -> Result<Link, (&'static str, String)> {
    let reference = path.file_name().unwrap_or_default().display().to_string();
    let mut link = built_in(Board::DEFAULT)
        .assumed_for(&path.file_stem().unwrap_or_default().to_string_lossy());
    let curve = |way: fn(&Speed) -> f64| {
        let points: Vec<_> = file.speeds.iter().map(|it| transfer_ns(it.bytes, way(it))).collect();
        Curve::try_from(points).map_err(|cause| ("Transfer Speed", cause))
    };
    let curves = PerDirection { to_card: curve(|it| it.write)?, from_card: curve(|it| it.read)? };
    link.transfer_ns = Term::new(curves, Source::Measured, &reference);
    if !file.latencies.is_empty() {
        let points: Vec<_> =
            file.latencies.iter().map(|it| (it.cycles, 1000.0 * it.microseconds)).collect();
        let curve = Curve::try_from(points).map_err(|cause| ("Interrupt Latency", cause))?;
        link.launch_ns = Term::new(curve, Source::Measured, &reference);
    }
    if let Some(most) = file.jobs.iter().map(|it| it.per_second).reduce(f64::max) {
        link.starts_per_s = Term::new(most, Source::Measured, reference);
    }
    Ok(link)
}
