//! One port of a top module.

use serde::{Deserialize, Serialize};

/// An input or an output of a top module.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Port {
    /// The port's name in the Verilog.
    pub name: String,
    /// The port's width.
    pub bits: u32,
    /// Whether the port is an input. If not, it is an output.
    pub is_input: bool,
}
