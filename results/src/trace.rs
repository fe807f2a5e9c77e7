//! The result of `pqcha trace`: the reference model's intermediate values for one record.

use serde::{Deserialize, Serialize};

use crate::{Cell, Document, Table, TitledTable};

/// The values of every call of one record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// The file that the record is from.
    pub file: String,
    /// The scheme's name.
    pub scheme: String,
    /// The record's number: the file's own `count` or `tcId`.
    pub record: u64,
    /// The record's calls, in their order.
    pub calls: Vec<TracedCall>,
}

/// The values of one call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TracedCall {
    /// The operation's name.
    pub op: String,
    /// Whether the model refused the call's inputs.
    pub refused: bool,
    /// The inputs, what the standard computes on the way, and the outputs, each under its name. Bytes
    /// are hex, and polynomials are lists of their coefficients.
    pub values: serde_json::Map<String, serde_json::Value>,
}

impl Document for Trace {
    const KIND: &'static str = "trace";
    const SCHEMA: u32 = 1;

    /// Lists the names of the values. The values include the secret key, so no table shows them.
    fn tables(&self) -> Vec<TitledTable> {
        let rows = self.calls.iter().map(|call| {
            let names: Vec<&str> = call.values.keys().map(String::as_str).collect();
            [
                ("Call", Cell::text(format!("{} {}", self.scheme, call.op))),
                ("Refused", Cell::text(if call.refused { "yes" } else { "no" })),
                ("Values", Cell::text(names.join(", "))),
            ]
        });
        vec![TitledTable::new("trace", "Traced calls", Table::from_rows(rows))]
    }
}
