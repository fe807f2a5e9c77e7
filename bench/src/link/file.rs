//! Finds the link that a user names: a board's, or the one in a file.

use std::path::Path;

use pqcha_results::link::{Curve, Link, LinkFile};
use pqcha_results::{Board, Document};
use pqcha_system::FileError;
use pqcha_system::json::Json;

use super::built_in::built_in;
use super::tapasco_benchmark;

/// The key under which a [`LinkFile`] has its link.
const LINK_KEY: &str = "link";

/// Finds a link by the name of a board, or else reads it from a [`LinkFile`] or from a file of
/// `tapasco-benchmark`.
pub fn find(name: &Path) -> Result<Link, FileError> {
    if let Some(board) = name.to_str().and_then(Board::named) {
        return Ok(built_in(board));
    }
    let json = match Json::read(name) {
        // An error without a line is about the file as a whole, so the name may be what is wrong.
        Err(error) if error.line.is_none() => return Err(error.advise(what_a_link_is())),
        read => read?,
    };
    let link = if json.has(LINK_KEY) {
        LinkFile::from_json(&json)?.link
    } else if json.has(tapasco_benchmark::TRANSFERS_KEY) {
        tapasco_benchmark::read(name, &json)?
    } else {
        return Err(FileError::new(name.display(), "holds no link").advise(what_a_link_is()));
    };
    check_numbers(&link, &json)?;
    Ok(link)
}

fn what_a_link_is() -> String {
    let boards: Vec<_> = Board::ALL.iter().map(|board| board.name).collect();
    format!(
        "a link is {}, or a file from `pqcha bench --calibrate` or from tapasco-benchmark",
        boards.join(", ")
    )
}

/// Fails if a number of `link` would break a projection. The curves have checked their own numbers.
fn check_numbers(link: &Link, json: &Json) -> Result<(), FileError> {
    let is_sane = |number: f64| Curve::SANE_NUMBERS.contains(&number);
    let cold_fixed_ns = link.cold_fixed_ns.value;
    if !is_sane(cold_fixed_ns.to_card) || !is_sane(cold_fixed_ns.from_card) {
        return Err(json.error_at("cold_fixed_ns", "a fixed cost must be above 0"));
    }
    if !is_sane(link.starts_per_s.value) {
        let key = if json.has(LINK_KEY) { "starts_per_s" } else { tapasco_benchmark::JOBS_KEY };
        return Err(json.error_at(key, "the starts a second must be above 0"));
    }
    let memory = link.memory.value;
    if !is_sane(memory.ddr_bytes_per_s) || !is_sane(memory.outstanding_bursts) {
        return Err(json.error_at("memory", "the memory's bandwidth and bursts must be above 0"));
    }
    Ok(())
}
