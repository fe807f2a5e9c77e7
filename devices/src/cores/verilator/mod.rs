//! All that Verilator does for a core. It may use the manifest, the wiring and `vhdl`.
//!
//! | Module | Job |
//! |---|---|
//! | `tools`, `invoke` | Finding Verilator and the C++ compiler; one run of Verilator on a design |
//! | `preprocessed`, `tree` | What Verilator prints of a design: its text, and its elaborated tree |
//! | `reading`, `accesses`, `branches`, `unseen` | Which files a design reads |
//! | `hierarchy`, `assignments` | Its instances, and which of its variables are registers |
//! | `ambiguity` | Whether those files mean one design |
//! | `missing` | What to say of a module that has no source |
//! | `prepare`, `wrapper` | From a manifest to a design of Verilog alone, whose top module has plain ports |
//! | `named_signals` | What a build needs to keep the signals under their names |
//! | `library`, `header`, `power_up`, `compile` | From a design to a shared library, and its ports |
//! | `cache` | The section of the cache that holds all this |

mod accesses;
mod ambiguity;
mod assignments;
mod branches;
pub(crate) mod cache;
mod compile;
mod header;
mod hierarchy;
mod invoke;
mod library;
mod missing;
mod named_signals;
mod power_up;
mod prepare;
mod preprocessed;
mod reading;
mod tools;
mod tree;
mod unseen;
mod wrapper;

pub use compile::Features;
pub(crate) use hierarchy::{Hierarchy, Storage};
pub(crate) use library::ports;
pub use library::{Built, build};
pub(crate) use prepare::prepare;
pub(crate) use reading::{Reading, View, read};
pub use tools::{CXX_COMPILER, Tools, VERILATOR, Verilator};
pub(crate) use unseen::Doubt;
