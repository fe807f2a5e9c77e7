//! The checks beyond the vectors as files, for `kat` and for other testbenches.

use std::io::{self, Write};
use std::path::Path;

use pqcha_runtime::Scheme;
use pqcha_software::algorithm::Scope;
use pqcha_system::{FileError, Protection};
use rayon::prelude::*;

use super::memories;
use crate::checks::{self, CHECKS_NAME, CheckChoice};
use crate::formats;
use crate::problem::Problem;
use crate::record::{Record, Subject};

/// All checks of one scheme, with the reference model's answers. They have the numbers that `kat`
/// gives them. Those that only a simulation can make are left out.
pub struct CheckSet {
    scheme: Scheme,
    scope: Scope,
    /// Each check, with its pack if it is in one.
    checks: Vec<(Record, Option<u64>)>,
}

impl CheckSet {
    /// Makes the checks that `kat` makes with `seed`, for three PEs that each have a count.
    pub fn new(scheme: Scheme, seed: u64, is_thorough: bool) -> Result<Self, FileError> {
        let scope = Scope { seed, is_thorough, batched: scheme.ops().into(), ..Scope::default() };
        let choice = CheckChoice { scope, convention: None, is_simulated: false, only: None };
        let build = || -> Result<Vec<_>, Problem> {
            let pending: Vec<_> =
                checks::checks(Subject::Scheme(scheme), &choice)?.collect::<Result<_, _>>()?;
            pending.into_par_iter().map(|check| Ok(((check.build)()?, check.pack))).collect()
        };
        let checks = build().map_err(|problem| problem.in_file(CHECKS_NAME))?;
        Ok(Self { scheme, scope: choice.scope, checks })
    }

    /// Writes the file that `kat` replays.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let scheme = self.scheme;
        let which = if self.scope.is_thorough { "thorough checks" } else { "checks" };
        let seed = self.scope.seed;
        writeln!(
            out,
            "# The {which} of {scheme}, from seed {seed}. `pqcha kat` replays this file."
        )?;
        for (record, pack) in &self.checks {
            formats::checks::write(out, scheme, record, *pack)?;
        }
        Ok(())
    }

    /// Writes the files for Verilog's `$readmemh` into `folder`, in place of any older ones.
    pub fn write_hex(&self, folder: &Path, protection: &Protection) -> Result<(), FileError> {
        let records: Vec<_> = self.checks.iter().map(|(record, _)| record).collect();
        let files = memories::files(self.scheme, &records, folder);
        pqcha_system::replace_set(folder, &files, protection, memories::name_in_header)
    }
}
