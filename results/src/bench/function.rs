//! What a function beyond the NIST calls has taken: a hash, or a lone block such as an NTT.

use serde::{Deserialize, Serialize};

use crate::units::cycles_to_ns;
use crate::{Cell, Figure, Table, significant};

/// The calls of one function, made one at a time. It has no baseline and no projection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FunctionTiming {
    /// The function's name, such as `sha3-256` or `ml-kem-ntt`.
    pub function: String,
    /// The name of the PE that ran it.
    pub pe: String,
    /// The number of timed calls.
    pub calls: usize,
    /// The bytes of the message of a hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_bytes: Option<usize>,
    /// The bytes of the output of a hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_bytes: Option<usize>,
    /// The time of start, wait and release together.
    pub total_ns: Figure,
    /// The cycles of a call, if the device counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<Figure>,
    /// The cycles in which the core waited for the memory, if the device counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_wait_cycles: Option<Figure>,
}

impl FunctionTiming {
    /// Lays `timings` out: with the cycles of a simulation and their time at `mhz`, or else with the
    /// host's time.
    pub(super) fn table(timings: &[Self], mhz: f64) -> Table {
        let at_clock = format!("us at {} MHz", significant(mhz));
        Table::from_rows(timings.iter().map(|timing| timing.row(mhz, &at_clock)))
    }

    fn row<'a>(&self, mhz: f64, at_clock: &'a str) -> Vec<(&'a str, Cell)> {
        let median = |figure: Option<Figure>| Cell::exact(figure.map(|figure| figure.value));
        let mut name = self.function.clone();
        if let Some((message, output)) = self.message_bytes.zip(self.output_bytes) {
            name += &format!(", {message} bytes in, {output} out");
        }
        let mut row = vec![("Function", Cell::text(name)), ("PE", Cell::text(&self.pe))];
        match self.cycles {
            Some(cycles) => row.extend([
                ("Cycles", median(self.cycles)),
                (at_clock, Cell::microseconds(Figure::modelled(cycles_to_ns(cycles.value, mhz)))),
                ("On memory", median(self.memory_wait_cycles)),
                ("Source", Cell::text(cycles.source)),
            ]),
            None => row.extend([
                ("Total, us", Cell::microseconds(self.total_ns)),
                ("Source", Cell::text(self.total_ns.source)),
            ]),
        }
        row.push(("Calls", Cell::exact(self.calls as f64)));
        row
    }
}
