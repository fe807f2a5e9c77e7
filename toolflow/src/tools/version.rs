//! Asks a tool for its version, and reads the answer.

use std::time::Duration;

use pqcha_system::cache::Digest;
use pqcha_system::tool::{Program, RunError, Tool};

/// How long a tool may take to state its version. Vivado takes several seconds, and longer from a
/// network drive. `pqcha status` waits for every tool, so one that hangs counts as having no version.
const VERSION_DEADLINE: Duration = Duration::from_secs(20);

/// Returns the line in which `program` states its version, or `None` if it fails or states none.
pub(crate) fn stated_version(tool: &Tool, program: &Program) -> Option<String> {
    tool.version_within(program, VERSION_DEADLINE).ok().flatten()
}

/// A program whose results are cached, and so must be told from other versions of itself.
pub(crate) struct VersionedProgram {
    pub program: Program,
    /// The version that the program states, or else a digest of its file.
    pub version: String,
}

impl VersionedProgram {
    /// Finds `tool`, and fails if it is not installed.
    pub fn find(tool: &Tool) -> Result<Self, RunError> {
        let program = tool.find()?;
        let stated = stated_version(tool, &program);
        Ok(Self::new(tool, program, stated))
    }

    /// Finds a tool that may take minutes to start for the first time, as a YoWASP build does, which
    /// compiles itself then. Fails if it does not start.
    pub fn find_patiently(tool: &Tool) -> Result<Self, RunError> {
        let program = tool.find()?;
        let stated = tool.version_of(&program)?;
        Ok(Self::new(tool, program, stated))
    }

    fn new(tool: &Tool, program: Program, stated_version: Option<String>) -> Self {
        let version = stated_version.unwrap_or_else(|| {
            let content = Digest::of_file(program.path()).unwrap_or(Digest::of_bytes(&[]));
            format!("{}, version unknown (SHA-256 {})", tool.name(), content.short())
        });
        Self { program, version }
    }
}

/// Finds the `2023.2` in `Vivado v2023.2 (64-bit)`, which a report spells `Vivado v.2023.2`.
pub(crate) fn vendor_release(line: &str) -> Option<String> {
    let begins_with_year =
        |number: &&str| number.starts_with("20") && number.find('.') == Some("2023".len());
    line.split(|letter: char| !letter.is_ascii_digit() && letter != '.')
        .map(|number| number.trim_matches('.'))
        .find(begins_with_year)
        .map(String::from)
}

/// Returns Yosys's version without the compiler that built it.
pub(crate) fn yosys_release(line: &str) -> &str {
    line.split(" (").next().unwrap_or(line)
}

/// Finds the `nextpnr-0.11.1` in `"nextpnr-ecp5" -- Next Generation Place and Route (Version nextpnr-0.11.1)`.
pub(crate) fn nextpnr_release(line: &str) -> &str {
    line.split_once("(Version ").map_or(line, |(_, release)| release.trim_end_matches(')'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_and_the_program_name_a_release_alike() {
        for line in ["Vivado v.2023.2", "vivado v2023.2 (64-bit)", "HLS 2023.2"] {
            assert_eq!(vendor_release(line).as_deref(), Some("2023.2"));
        }
        assert_eq!(vendor_release("Vivado v.2023.2.2").as_deref(), Some("2023.2.2"));
        assert_eq!(vendor_release("Vivado"), None);
    }
}
