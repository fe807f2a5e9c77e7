//! Finds the top module among a folder's sources, and the sources that it needs.

use std::collections::BTreeSet;

use crate::cores::declared::tokens;
use crate::cores::sources::{Source, in_compile_order, without_comments};
use crate::cores::wiring::is_interrupt;

/// The words that mark a module as a testbench, as in `tb_top`.
const TESTBENCH_WORDS: [&str; 4] = ["tb", "test", "testbench", "autotb"];

/// A core that is built on our RTL library declares its AXI ports with these two macros.
const CONTROL_PORTS_MACRO: &str = "PQCHA_CONTROL_PORTS";
const MASTER_PORTS_MACRO: &str = "PQCHA_MASTER_PORTS";

/// A module is taken for the top if it needs this many times the sources of every other candidate.
const DOMINANCE: usize = 4;

/// Finds the one module of `sources` that only testbenches use, or the likeliest of several. `copies`
/// count only as users. The error is the end of a sentence that begins with the folder.
pub(super) fn guess_top(sources: &[Source], copies: &[Source]) -> Result<String, String> {
    let is_design = |source: &&Source| !is_testbench(source) && !has_no_ports(source);
    let users: Vec<_> = sources.iter().chain(copies).filter(is_design).collect();
    let mut unused = Vec::new();
    for (index, source) in sources.iter().enumerate().filter(|(_, source)| is_design(source)) {
        let is_unused = |module: &&String| !users.iter().any(|user| user.names(module, source));
        unused
            .extend(source.modules.iter().filter(is_unused).map(|module| (index, module.as_str())));
    }
    // An interface that no module uses is no candidate.
    unused
        .retain(|&(index, _)| sources[index].is_vhdl || sources[index].words.contains("endmodule"));
    // A spare building block may have an AXI port too, but it has no interrupt.
    for is_likely in [has_axi_port, has_axi_port_and_interrupt] {
        if unused.iter().any(|&(index, _)| is_likely(&sources[index])) {
            unused.retain(|&(index, _)| is_likely(&sources[index]));
        }
    }

    let mut by_size: Vec<_> = unused
        .iter()
        .map(|&(index, module)| (reached_from(sources, vec![index]).len(), module))
        .collect();
    by_size.sort_unstable();
    match by_size[..] {
        [] => Err("has no module that could be the top".into()),
        [(_, top)] => Ok(top.into()),
        [.., (second, _), (largest, top)] if largest >= DOMINANCE * second => Ok(top.into()),
        _ => {
            let names: Vec<_> = unused.iter().map(|&(_, module)| module).collect();
            Err(format!("has several modules that could be the top: {}", names.join(", ")))
        }
    }
}

/// Keeps the sources with the indices `roots`, the files of macros, and all that these use. Returns them
/// in the order of compilation.
pub(super) fn needed_sources(sources: Vec<Source>, mut roots: Vec<usize>) -> Vec<Source> {
    roots.extend((0..sources.len()).filter(|&index| has_only_macros(&sources[index])));
    let reached = reached_from(&sources, roots);
    let mut needed = Vec::new();
    for (index, source) in sources.into_iter().enumerate() {
        if reached.contains(&index) {
            needed.push(source);
        }
    }
    in_compile_order(needed)
}

/// Lists the indices `to_visit`, and those of all `sources` that these need.
pub(super) fn reached_from(sources: &[Source], mut to_visit: Vec<usize>) -> BTreeSet<usize> {
    let mut visited = BTreeSet::new();
    while let Some(index) = to_visit.pop() {
        if visited.insert(index) {
            let user = &sources[index];
            let is_needed = |other: &Source| user.uses(other) || other.completes(user);
            to_visit.extend((0..sources.len()).filter(|&other| is_needed(&sources[other])));
        }
    }
    visited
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

fn has_axi_port_and_interrupt(source: &Source) -> bool {
    // By itself, `int` is SystemVerilog's type.
    has_axi_port(source) && source.words.iter().any(|word| word != "int" && is_interrupt(word))
}

/// Tells whether `source` has a module with a testbench's name.
pub(super) fn is_testbench(source: &Source) -> bool {
    source.modules.iter().any(|module| {
        module.to_ascii_lowercase().split('_').any(|word| TESTBENCH_WORDS.contains(&word))
    })
}

/// Tells whether `source` has no module with ports, so that it is a testbench whatever its name.
fn has_no_ports(source: &Source) -> bool {
    if source.is_vhdl {
        return !source.modules.is_empty() && !source.words.contains("port");
    }
    let code = without_comments(&source.text);
    let tokens = tokens(&code);
    let mut headers = (0..tokens.len()).filter(|&index| tokens[index] == "module").peekable();
    headers.peek().is_some()
        && headers.all(|start| matches!(tokens[start..], [_, _, ";", ..] | [_, _, "(", ")", ..]))
}

fn has_only_macros(source: &Source) -> bool {
    source.modules.is_empty() && source.packages.is_empty() && source.words.contains("define")
}

fn lower_case_words(source: &Source) -> impl Iterator<Item = String> {
    source.words.iter().map(|word| word.to_ascii_lowercase())
}
