//! One port of a top module.

use serde::{Deserialize, Serialize};

#[doc(hidden)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Port {
    pub name: String,
    pub bits: u32,
    pub is_input: bool,
}
