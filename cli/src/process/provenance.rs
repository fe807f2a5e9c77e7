//! Completes the provenance of a result with what only the program knows of itself.

use pqcha_results::Provenance;

/// The commit that goes into results, if `build.rs` has found one.
pub const COMMIT: Option<&str> = option_env!("PQCHA_COMMIT");

/// Adds the commit that this program is built from.
pub fn with_commit(provenance: Provenance) -> Provenance {
    Provenance { commit: COMMIT.map(String::from), ..provenance }
}
