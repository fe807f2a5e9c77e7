//! One mutant, as the command `mutate -list` of Yosys writes it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

/// The ports of a cell that take its clock. The simulation of a changed clock would be a race.
const CLOCK_PORTS: [&str; 2] = ["CLK", "C"];

/// A change of one bit at one port of one cell.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Mutant {
    /// The plusarg that turns it on. The numbers start at 1, and 0 is the core as it is.
    pub number: usize,
    /// `inv`, `const0` or `const1`; or `cnot0` or `cnot1`, which invert the bit while `control_bit` of
    /// the same port is 0 or 1.
    pub mode: String,
    pub cell: String,
    pub port: String,
    pub bit: u32,
    pub control_bit: Option<u32>,
    /// The name of a signal at that port, and the index of the bit in it.
    pub wire: Option<(String, u32)>,
    /// Where the cell comes from: `FILE:LINE.COLUMN`, and perhaps `-LINE.COLUMN`.
    pub source: String,
}

/// Reads the first `count` mutants of `listing` that can be simulated and have a place in the source.
pub(super) fn first_usable(listing: &str, count: usize) -> Vec<Mutant> {
    let usable = listing.lines().filter_map(parse);
    let usable = usable.filter(|mutant| !CLOCK_PORTS.contains(&mutant.port.as_str()));
    (1..=count).zip(usable).map(|(number, mutant)| Mutant { number, ..mutant }).collect()
}

fn parse(line: &str) -> Option<Mutant> {
    // The sources stand last, and their paths may have spaces. The first is the innermost.
    let mut pieces = line.strip_prefix("mutate ")?.split(" -src ");
    let words: Vec<_> = pieces.next()?.split_whitespace().collect();
    let options: HashMap<_, _> = words.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
    let text = |option: &str| options.get(option).map(|&value| value.to_owned());
    let number = |option: &str| options.get(option)?.parse().ok();
    Some(Mutant {
        number: 0,
        mode: text("-mode")?,
        cell: text("-cell")?,
        port: text("-port")?,
        bit: number("-portbit")?,
        control_bit: number("-ctrlbit"),
        wire: text("-wire").zip(number("-wirebit")),
        source: pieces.next()?.to_owned(),
    })
}

impl Mutant {
    /// Returns the Yosys command that plants it in the module `top`, under a new input `switch`.
    pub fn command(&self, top: &str, switch: &str) -> String {
        let Self { mode, cell, port, bit, .. } = self;
        let control = self.control_bit.map(|bit| format!(" -ctrlbit {bit}")).unwrap_or_default();
        format!(
            "mutate -ctrl {switch} 1 1 -mode {mode} -module {top} -cell {cell} -port {port} \
             -portbit {bit}{control}"
        )
    }
}
