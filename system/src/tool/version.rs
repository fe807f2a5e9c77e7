//! Reads the version of a tool.

use std::path::Path;
use std::time::Duration;

use super::outcome::RunError;
use super::program::{Program, Tool, VersionSource};
use super::run::{QUERY_DEADLINE, Run};

/// The most characters of a version line that are kept.
const LONGEST_LINE: usize = 100;

impl Tool {
    /// Gives the line in which `program`, which [`find`](Self::find) has found, states its version.
    /// `None` means that the program has run well and has stated none.
    pub fn version_of(&self, program: &Program) -> Result<Option<String>, RunError> {
        self.version_within(program, QUERY_DEADLINE)
    }

    /// Does what [`version_of`](Self::version_of) does, but gives the program only `deadline` to answer.
    pub fn version_within(
        &self,
        program: &Program,
        deadline: Duration,
    ) -> Result<Option<String>, RunError> {
        match self.version {
            VersionSource::Printed(argument) => ask(program, argument, None, deadline),
            VersionSource::PrintedWithLogs(argument) => {
                let folder = tempfile::tempdir().map_err(|error| RunError::CannotStart {
                    program: program.path().into(),
                    error,
                })?;
                ask(program, argument, Some(folder.path()), deadline)
            }
            VersionSource::Elsewhere(read) => Ok(read()),
        }
    }
}

fn ask(
    program: &Program,
    argument: &str,
    folder: Option<&Path>,
    deadline: Duration,
) -> Result<Option<String>, RunError> {
    let mut command = program.command();
    command.arg(argument);
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    let finished = Run::new(command, deadline).finish()?;
    if let Some(failure) = finished.failure() {
        return Err(RunError::Failed(failure));
    }
    Ok(version_line(&finished.stdout).or_else(|| version_line(&finished.stderr)))
}

/// Finds the first line with a number like 5.052, and takes the stars of a banner off it.
fn version_line(printed: &str) -> Option<String> {
    let line = printed.lines().find(|line| has_dotted_number(line))?;
    Some(line.trim_matches([' ', '\t', '*']).chars().take(LONGEST_LINE).collect())
}

fn has_dotted_number(line: &str) -> bool {
    line.as_bytes().windows(3).any(|three| matches!(three, [b'0'..=b'9', b'.', b'0'..=b'9']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_found_below_a_banner() {
        let printed =
            "\n****** Vitis HLS - High-Level Synthesis v2022.2 (64-bit)\n  **** SW Build 3670227\n";
        assert_eq!(
            version_line(printed).as_deref(),
            Some("Vitis HLS - High-Level Synthesis v2022.2 (64-bit)")
        );
        assert_eq!(version_line("usage: tool 1 2"), None);
    }
}
