//! Checks beyond the vectors: the wrong inputs and rare paths that no official file reaches.
//!
//! Every input and every expected answer comes from the reference model, so each check tests one PE.

mod dsa;
mod hard;
mod hardware;
mod kem;
mod list;

use pqcha_runtime::{Family, Scheme};

use crate::error::Problem;
use crate::record::{Record, Records};
use list::List;
pub(crate) use list::flipped;

/// What stands for the file of a check.
pub(crate) const NAME: &str = "checks beyond the vectors";

/// The checks for `scheme`. `seed` picks the keys, messages and positions. A simulation gets more,
/// which are made from `case`, a random one.
pub(crate) fn records(scheme: Scheme, seed: u64, case: Option<Record>) -> Result<Records, Problem> {
    let mut list = List::new(scheme, seed);
    list.add_key_generation();
    match scheme.family() {
        Family::Kem => kem::add(&mut list)?,
        Family::Dsa => dsa::add(&mut list)?,
    }
    let more = case.map(|case| hardware::records(scheme, seed, case, list.len()));
    Ok(Box::new(list.into_records(seed).chain(more.into_iter().flatten())))
}
