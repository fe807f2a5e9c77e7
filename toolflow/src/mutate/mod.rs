//! `pqcha mutate`: plants faults in a core, and counts those that the default run of `kat` catches.
//!
//! Yosys flattens the core, and picks the mutants. Each changes one bit at one cell. All of them go
//! into one netlist, in which a plusarg turns one on, so Verilator builds the core only once.
//! This folder may use `tools` and `yosys`.
//!
//! | Module | Job |
//! |---|---|
//! | `mutant` | One mutant, as Yosys lists it |
//! | `location` | Its file and line, and its change in words |
//! | `netlists`, `*.j2`, `*.v` | The netlist with all mutants, and the one that watches their places |
//! | `proof` | The proof that a mutant changes nothing |
//! | `trial` | The runs of `kat` on the core and on one mutant |
//! | `campaign` | All mutants on all cores of the host, with each outcome kept in the cache |

mod campaign;
mod location;
mod mutant;
mod netlists;
mod proof;
mod trial;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_kat::Subject;
use pqcha_results::Source;
use pqcha_results::mutate::{LongerRun, MutateResult, Survivor};
use pqcha_runtime::Cancel;
use pqcha_system::Advance;

use crate::error::ToolError;
use crate::tools::table::YOSYS;
use crate::tools::version::{VersionedProgram, yosys_release};
use crate::yosys::{Sources, manifest_error};
use campaign::{Campaign, Outcome};
use location::locate;
use netlists::Netlists;
use trial::Effort;

/// The most mutants of one campaign. Each slows the simulation of all the others a little.
pub const MOST_MUTANTS: usize = 2000;

/// What a campaign is asked to do.
pub struct Settings {
    /// The number of mutants.
    pub count: usize,
    /// Picks the mutants, and the random cases of a longer run.
    pub seed: u32,
    /// The schemes and functions to test. With none, all that the core has.
    pub subjects: Vec<Subject>,
    /// The survivors also get the thorough checks.
    pub thorough: bool,
    /// The survivors also get this many random cases of each subject.
    pub random: u64,
}

/// Who hears how a campaign gets on.
#[derive(Clone, Copy)]
pub struct Listener<'a> {
    /// Hears what is being done just now.
    pub on_progress: &'a dyn Fn(Advance),
    /// Hears a line that is worth keeping.
    pub on_note: &'a dyn Fn(&str),
}

impl Listener<'_> {
    /// Tells of a step whose length is not known.
    fn begin(&self, step: &str) {
        (self.on_progress)(Advance::uncounted(step));
    }
}

/// Why a campaign has given no result.
#[derive(Debug, thiserror::Error)]
pub enum MutateError {
    /// A tool or the sources have failed, or a signal has come.
    #[error(transparent)]
    Tool(#[from] ToolError),
    /// The core does not pass even without a mutant, so every mutant would look caught.
    #[error("{0}")]
    CoreFails(String),
}

/// Runs the campaign on the core of `manifest`. It goes on where an earlier one with the same core
/// and settings has stopped.
pub fn mutate(
    manifest: &Manifest,
    settings: &Settings,
    cancel: &Cancel,
    listener: Listener<'_>,
) -> Result<MutateResult, MutateError> {
    let subjects = subjects_to_test(manifest, &settings.subjects)?;
    let sources = Sources::find(manifest).map_err(ToolError::from)?;
    let yosys = VersionedProgram::find(&YOSYS).map_err(ToolError::from)?;
    let netlists =
        Netlists::make(manifest, &sources, &yosys, settings, cancel, &|step| listener.begin(step))?;
    let campaign = Campaign::new(manifest, &netlists, &yosys, &subjects, cancel, listener)?;

    let all: Vec<_> = netlists.mutants.iter().collect();
    let outcomes = campaign.run(Effort::DEFAULT, &all)?;
    let count = |wanted| outcomes.iter().filter(|&&outcome| outcome == wanted).count();
    let mut result = MutateResult {
        core: manifest.pe.name.clone(),
        parameters: sources.core.design.parameters.iter().cloned().collect(),
        tested: subjects.iter().map(ToString::to_string).collect(),
        tool: yosys_release(&yosys.version).into(),
        seed: settings.seed,
        source: Source::Simulated,
        mutants: all.len(),
        caught: count(Outcome::Caught),
        equivalent: count(Outcome::Equivalent),
        survivors: Vec::new(),
        cycles_only: Vec::new(),
        longer_run: None,
    };

    let (left, their_outcomes): (Vec<_>, Vec<_>) =
        all.into_iter().zip(outcomes).filter(|(_, outcome)| outcome.has_survived()).unzip();
    let mut later_outcomes = Vec::new();
    if settings.thorough || settings.random > 0 {
        let Settings { thorough, random, seed, .. } = *settings;
        later_outcomes = campaign.run(Effort { thorough, random, seed: seed.into() }, &left)?;
        let caught = later_outcomes.iter().filter(|&&outcome| outcome == Outcome::Caught).count();
        result.longer_run = Some(LongerRun { thorough, random, caught });
    }

    for (index, (mutant, outcome)) in left.into_iter().zip(their_outcomes).enumerate() {
        let location = locate(mutant, netlists.folder());
        let survivor = Survivor {
            file: location.file,
            line: location.line,
            change: location.change,
            excited: outcome != Outcome::NeverExcited,
            caught_by_longer_run: later_outcomes.get(index).map(|&later| later == Outcome::Caught),
        };
        match outcome {
            Outcome::OtherCycles => result.cycles_only.push(survivor),
            _ => result.survivors.push(survivor),
        }
    }
    for list in [&mut result.survivors, &mut result.cycles_only] {
        list.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    }
    Ok(result)
}

/// Returns the `named` subjects, or else all that the core has. It fails if the core lacks one.
fn subjects_to_test(manifest: &Manifest, named: &[Subject]) -> Result<Vec<Subject>, ToolError> {
    let mut offered = Subject::all_of(&manifest.pe);
    if offered.is_empty() {
        let cause = "has no function for which pqcha has vectors, so nothing could catch a mutant";
        return Err(manifest_error(manifest, cause).into());
    }
    if let Some(lacking) = named.iter().find(|subject| !offered.contains(subject)) {
        let names: Vec<_> = offered.iter().map(|subject| subject.name()).collect();
        let error = manifest_error(manifest, format!("has no function of {lacking}"));
        return Err(error.advise(format!("it has {}", names.join(", "))).into());
    }
    offered.retain(|subject| named.is_empty() || named.contains(subject));
    Ok(offered)
}
