//! Completes the provenance of a result with what only the program knows: its commit, and which words of
//! its command line may be secret.

use pqcha_results::Provenance;

/// The commit that goes into results, if `build.rs` has found one.
pub const COMMIT: Option<&str> = option_env!("PQCHA_COMMIT");

/// Adds the commit that this program is built from.
pub fn with_commit(provenance: Provenance) -> Provenance {
    Provenance { commit: COMMIT.map(String::from), ..provenance }
}

/// Takes the values of a function's `arguments` out of the recorded command, unless they name files. Any
/// of them may be a secret, and a result is shared, and a report shows its command.
pub fn without_values(mut provenance: Provenance, arguments: &[(String, String)]) -> Provenance {
    for (name, value) in arguments.iter().filter(|(_, value)| !value.starts_with('@')) {
        let assignment = format!("{name}={value}");
        for word in &mut provenance.command {
            // The word may begin with an option, as in `--argument=NAME=VALUE`.
            if let Some(option) = word.strip_suffix(&assignment)
                && (option.is_empty() || option.ends_with('='))
            {
                *word = format!("{option}{name}=...");
            }
        }
    }
    provenance
}
