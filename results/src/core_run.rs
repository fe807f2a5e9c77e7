//! The result of `pqcha core run`: one call of one function of a core.

use serde::{Deserialize, Serialize};

use crate::{Cell, Document, Simulation, Source, Table, TitledTable};

/// One call, with its outputs and its cycles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CoreRun {
    /// The name of the device that made the call.
    pub device: String,
    /// The core's name.
    pub core: String,
    /// The function's name.
    pub function: String,
    /// [`Source::Emulated`] if a stand-in was behind the card's driver.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The conditions of the simulation, if the device is simulated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub simulation: Option<Simulation>,
    /// The name and the hex of each output that went to no file.
    #[serde(with = "tuple_vec_map")]
    pub outputs: Vec<(String, String)>,
    /// The value of the return register, if the core has one.
    #[serde(rename = "return", skip_serializing_if = "Option::is_none")]
    pub return_value: Option<u64>,
    /// The cycles from the start to the interrupt, if the device counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles: Option<CycleCount>,
    /// The cycles in which the core waited for the memory, if the device counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_wait_cycles: Option<CycleCount>,
}

/// A figure that is a whole number of cycles, and is written as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CycleCount {
    /// The number of cycles.
    pub value: u64,
    /// Where the number came from.
    pub source: Source,
}

impl CycleCount {
    /// Makes a count that a simulation has given.
    pub fn simulated(value: u64) -> Self {
        Self { value, source: Source::Simulated }
    }
}

impl Document for CoreRun {
    const KIND: &'static str = "core-run";
    const SCHEMA: u32 = 1;

    /// Lays out the call and its cycles. Its outputs may be secret, so no table shows them.
    fn tables(&self) -> Vec<TitledTable> {
        let count =
            |cycles: Option<CycleCount>| Cell::exact(cycles.map(|cycles| cycles.value as f64));
        let row = [
            ("Device", Cell::text(&self.device)),
            ("Core", Cell::text(&self.core)),
            ("Function", Cell::text(&self.function)),
            ("Cycles", count(self.cycles)),
            ("Waiting on memory", count(self.memory_wait_cycles)),
            (
                "Source",
                Cell::optional_text(self.cycles.map(|cycles| cycles.source).or(self.source)),
            ),
        ];
        vec![TitledTable::new("call", "The call", Table::from_rows([row]))]
    }
}
