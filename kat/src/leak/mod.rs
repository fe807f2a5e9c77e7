//! `pqcha leak`: do a simulated core's secrets show in its timing, stay in its registers, or show in the
//! toggles of its signals?
//!
//! | File | Its job |
//! |---|---|
//! | this one | Runs the tests on each function, and gathers the result |
//! | `timing`, `residue`, `power` | The three tests |
//! | `saif` | Writes the switching activity of one call |
//! | `t_test` | Welch's t of first and second order, from running sums |
//! | `session` | Makes calls on new instances that have an instrument |
//! | `selection`, `call` | The functions to test, with their secrets; one call of any of them |
//! | `settings` | What is asked for, and why a run fails |
//!
//! It uses `secrets`, `checks`, `operand` and `record`.

mod call;
mod power;
mod residue;
mod saif;
mod selection;
mod session;
mod settings;
mod t_test;
mod timing;

use pqcha_devices::Target;
use pqcha_devices::cores::manifest::Manifest;
use pqcha_results::Source;
use pqcha_results::leak::{LIMITS, LeakResult, Test};
use pqcha_system::Advance;

pub use saif::write_saif;
pub use selection::{Named, Selection};
use session::Session;
pub use settings::{LeakError, Settings};

/// Runs the tests of `settings` on `target`, which simulates one core and names its signals. `progress`
/// hears how far each test has come.
///
/// # Errors
/// It fails if the core gives a wrong answer or has a fault, or if nothing could be tested.
pub fn leak(
    target: &Target,
    manifest: &Manifest,
    selection: &Selection,
    settings: &Settings,
    progress: &(dyn Fn(Advance) + Sync),
) -> Result<LeakResult, LeakError> {
    let session = Session::new(target, manifest, settings, progress)?;
    let parameters = manifest.parameters_as_verilog();
    let mut result = LeakResult {
        core: manifest.pe.name.clone(),
        parameters: parameters
            .map_err(|error| LeakError::Usage(error.to_string()))?
            .into_iter()
            .collect(),
        source: Source::Simulated,
        simulation: session.simulation(),
        seed: settings.seed,
        masks: session.masks(),
        timing: Vec::new(),
        residue: Vec::new(),
        power: Vec::new(),
        timing_tests: Vec::new(),
        residue_test: None,
        t_tests: Vec::new(),
        notes: selection.notes.clone(),
        limits: LIMITS.into(),
    };
    let mut functions = Vec::new();
    for function in selection.with_secrets() {
        match session.check_answer(function)? {
            None => functions.push(function),
            Some(reason) => result.notes.push(format!("{function} is not tested: {reason}")),
        }
    }
    if functions.is_empty() {
        return Err(LeakError::nothing_tested(&result.notes));
    }
    let is_wanted = |test| settings.tests.contains(&test);
    if is_wanted(Test::Timing) {
        timing::run(&session, &functions, &mut result)?;
    }
    if settings.looks_inside() {
        let signals = target.signals(session.pe)?;
        if !signals.has_wires {
            let note =
                "the core is so large that only its registers and memories are seen, and no wires";
            result.notes.push(note.into());
        }
        let unseen = signals.unseen();
        if !unseen.is_empty() {
            let names = unseen.join(", ");
            result
                .notes
                .push(format!("what queues, dynamic arrays and objects hold is not seen: {names}"));
        }
        if is_wanted(Test::Residue) {
            residue::run(&session, &functions, &signals, &mut result)?;
        }
        if is_wanted(Test::Power) {
            power::run(&session, &functions, &signals, &mut result)?;
        }
    }
    if !result.has_tested() {
        return Err(LeakError::nothing_tested(&result.notes));
    }
    Ok(result)
}
