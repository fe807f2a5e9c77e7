//! All that Verilator does for a core. It may use the manifest and the wiring.
//!
//! | Module | Job |
//! |---|---|
//! | `tools`, `invoke` | Finding Verilator and the C++ compiler; one run on a design |
//! | `preprocessed`, `tree` | What Verilator prints of a design: its text, and its elaborated tree |
//! | `reading`, `accesses`, `branches`, `unseen` | Which files a design reads |
//! | `ambiguity` | Whether they mean one design |
//! | `library`, `compile`, `power_up` | From a design to a shared library |
//! | `cache` | Names, locks and seals |

mod accesses;
mod ambiguity;
mod branches;
mod cache;
mod compile;
mod invoke;
mod library;
mod power_up;
mod preprocessed;
mod reading;
mod tools;
mod tree;
mod unseen;

pub(crate) use accesses::FileAccess;
pub(crate) use cache::scratch_folder;
pub use cache::{contents, digest, lock};
pub(crate) use library::ports;
pub use library::{Built, build};
pub(crate) use reading::{Reading, View, read};
pub use tools::{Tools, Verilator};
pub(crate) use unseen::Doubt;
