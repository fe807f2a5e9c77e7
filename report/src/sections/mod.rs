//! Makes the section for each kind of result, and puts the sections in their order.
//!
//! Each module is for one kind. A kind that has none gets its tables from `other`; to give it plots
//! and an answer, add a module here and a list in [`Inputs`]. The folder uses the charts, the parts of
//! a section and the inputs.

mod benchmark;
mod built_sweep;
mod hybrid;
mod kat;
mod leak;
mod other;
mod partition;
mod projected_sweep;

use crate::input::{Inputs, Named};
use crate::section::Section;

/// Makes the sections of a page, the most telling first.
pub(crate) fn all(inputs: &Inputs) -> Vec<Section> {
    let (failed_kats, passed_kats): (Vec<_>, Vec<_>) =
        inputs.kats.iter().partition(|kat| kat.result.has_failed());
    let mut benchmarks = Vec::from_iter(&inputs.benchmarks);
    benchmarks.sort_by_key(|run| benchmark::Rank::of(&run.result));

    let mut sections = Vec::new();
    // A failed test comes before any figure, since no figure of its device can be trusted.
    for Named { name, result } in failed_kats {
        sections.push(kat::section(name, result));
    }
    for Named { name, result } in benchmarks {
        sections.push(benchmark::section(name, result));
    }
    for Named { name, result } in &inputs.sweeps {
        if result.is_projected() {
            sections.push(projected_sweep::section(name, result));
        } else {
            sections.push(built_sweep::section(name, result));
        }
    }
    for Named { name, result } in &inputs.partitions {
        sections.push(partition::section(name, result));
    }
    for Named { name, result } in &inputs.hybrids {
        sections.push(hybrid::section(name, result));
    }
    for Named { name, result } in &inputs.leaks {
        sections.push(leak::section(name, result));
    }
    for Named { name, result } in passed_kats {
        sections.push(kat::section(name, result));
    }
    for Named { name, result } in &inputs.others {
        sections.push(other::section(name, result));
    }

    for section in &mut sections {
        section.make_printable();
    }
    sections
}
