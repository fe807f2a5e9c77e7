//! All that Verilator does for a core. It may use the manifest and the wiring.
//!
//! | Module | Job |
//! |---|---|
//! | `tools`, `invoke` | Finding Verilator and the C++ compiler; one run on a design |
//! | `reading`, `tree`, `ambiguity` | Which files a design reads, and whether they mean one design |
//! | `library`, `compile`, `power_up` | From a design to a shared library |
//! | `cache` | Names, locks and seals |

mod ambiguity;
mod cache;
mod compile;
mod invoke;
mod library;
mod power_up;
mod reading;
mod tools;
mod tree;

pub(crate) use cache::scratch_folder;
pub use cache::{contents, digest, lock};
pub(crate) use library::ports;
pub use library::{Built, build};
pub(crate) use reading::{Reading, View, read};
pub use tools::{Tools, Verilator};
pub(crate) use tree::FileAccess;
