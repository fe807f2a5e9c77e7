//! Finds the top module among a folder's sources, and the sources that it needs.

use std::collections::BTreeSet;

use crate::cores::sources::{Source, in_compile_order};
use crate::cores::wiring::is_interrupt;

/// The words that mark a module as a testbench, as in `tb_top`.
const TESTBENCH_WORDS: [&str; 4] = ["tb", "test", "testbench", "autotb"];

/// A core that is built on our RTL library declares its AXI ports with these two macros.
const CONTROL_PORTS_MACRO: &str = "PQCHA_CONTROL_PORTS";
const MASTER_PORTS_MACRO: &str = "PQCHA_MASTER_PORTS";

/// Finds the one module that only testbenches use, among those with an AXI port if there are any.
/// The error is the end of a sentence that begins with the folder.
pub(super) fn guess_top(sources: &[Source]) -> Result<String, String> {
    let designs: Vec<&Source> = sources.iter().filter(|source| !is_testbench(source)).collect();
    let mut candidates = designs.clone();
    if candidates.iter().any(|source| has_axi_port(source)) {
        candidates.retain(|source| has_axi_port(source));
    }
    // A spare building block may have an AXI port too, but it has no interrupt.
    if candidates.iter().any(|source| has_interrupt(source)) {
        candidates.retain(|source| has_interrupt(source));
    }

    let mut unused = Vec::new();
    for module in candidates.iter().flat_map(|source| &source.modules) {
        if !designs.iter().any(|source| source.words.contains(module)) {
            unused.push(module.as_str());
        }
    }
    match unused[..] {
        [top] => Ok(top.into()),
        [] => Err("has no module that could be the top".into()),
        _ => Err(format!("has several modules that could be the top: {}", unused.join(", "))),
    }
}

/// Keeps the source with the index `top`, the files of macros, and all that these use. Returns them
/// in the order of compilation.
pub(super) fn needed_sources(sources: Vec<Source>, top: usize) -> Vec<Source> {
    let mut to_visit = vec![top];
    to_visit.extend((0..sources.len()).filter(|&index| has_only_macros(&sources[index])));
    let mut visited = BTreeSet::new();
    while let Some(index) = to_visit.pop() {
        if visited.insert(index) {
            let user = &sources[index];
            to_visit.extend((0..sources.len()).filter(|&other| user.uses(&sources[other])));
        }
    }

    let mut needed = Vec::new();
    for (index, source) in sources.into_iter().enumerate() {
        if visited.contains(&index) {
            needed.push(source);
        }
    }
    in_compile_order(needed)
}

/// Tells whether `source` seems to have an AXI master that reads in bursts.
pub(super) fn has_masters(source: &Source) -> bool {
    source.words.contains(MASTER_PORTS_MACRO)
        || lower_case_words(source).any(|word| word.ends_with("arlen"))
}

/// Tells whether `source` seems to have an AXI4-Stream port.
pub(super) fn has_streams(source: &Source) -> bool {
    lower_case_words(source).any(|word| word.ends_with("_tvalid"))
}

pub(super) fn has_axi_port(source: &Source) -> bool {
    source.words.contains(CONTROL_PORTS_MACRO)
        || lower_case_words(source).any(|word| word.replace('_', "").contains("awvalid"))
}

fn has_interrupt(source: &Source) -> bool {
    // By itself, `int` is SystemVerilog's type.
    source.words.iter().any(|word| word != "int" && is_interrupt(word))
}

fn is_testbench(source: &Source) -> bool {
    source.modules.iter().any(|module| {
        module.to_ascii_lowercase().split('_').any(|word| TESTBENCH_WORDS.contains(&word))
    })
}

fn has_only_macros(source: &Source) -> bool {
    source.modules.is_empty() && source.packages.is_empty() && source.words.contains("define")
}

fn lower_case_words(source: &Source) -> impl Iterator<Item = String> {
    source.words.iter().map(|word| word.to_ascii_lowercase())
}
