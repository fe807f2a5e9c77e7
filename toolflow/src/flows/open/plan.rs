//! Makes the tasks of a sweep file of the `open` flow.

use std::collections::BTreeMap;
use std::path::Path;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::cores::package::{Files, snapshot};
use pqcha_devices::cores::verilator::Verilator;
use pqcha_devices::cores::words::underscored;
use pqcha_devices::cores::{BuildError, CoreFiles};
use pqcha_results::CoreIdentity;
use pqcha_runtime::{Op, Scheme};
use pqcha_system::cache::Digest;
use pqcha_system::{FileError, Privacy};

use super::axes::{Axes, Setting, Usage};
use super::command::CORE_FOLDER;
use super::figures::SYNTHESIS_PLACE;
use super::project::{MixPart, Project};
use super::recipe::Recipe;
use super::simulate::Simulate;
use super::synthesise::{Routing, Synthesise};
use super::timing::Timing;
use super::workload::WeightedCall;
use crate::sweep::error::SweepError;
use crate::sweep::file::SweepFile;
use crate::sweep::task::{Task, TaskKind, name_stem};

/// Reads the core that `file` names.
pub(super) fn core_of(file: &SweepFile) -> Result<Manifest, FileError> {
    file.core(file.keys.core.as_ref().ok_or_else(|| file.error("missing key `core`"))?)
}

/// Lists the tasks of `file`: for each setting its simulations and its synthesis, and then its points.
/// `folder` may hold the work of earlier runs.
pub(super) fn plan(file: &SweepFile, folder: &Path) -> Result<Vec<Task>, SweepError> {
    let core = core_of(file)?;
    let axes = Axes::read(file, &core)?;
    let seconds = file.timeout_seconds();

    let mut tasks = Vec::new();
    for setting in &axes.settings {
        let configured = ConfiguredCore::new(file, &core, setting)?;
        let mut shared = configured.simulations(&axes, seconds, folder);
        let mut synthesis = configured.synthesis(seconds, axes.routing.clone());
        synthesis.core = Some(configured.identity_in_sweep(&axes));
        shared.insert(SYNTHESIS_PLACE, synthesis);

        let needs: Vec<_> = shared.iter().map(|task| task.name.clone()).collect();
        tasks.extend(shared);
        for usage in axes.usages() {
            tasks.push(configured.point(usage, &axes, &needs));
        }
    }
    Ok(tasks)
}

/// The core with the parameters of one setting.
struct ConfiguredCore<'a> {
    core: &'a Manifest,
    identity: CoreIdentity,
    /// The text of each parameter's value, by the parameter's name.
    parameters: BTreeMap<String, String>,
    /// The core's name and the parameters, as in `mlkem Butterflies=4`.
    title: String,
    /// A copy of the core that needs no other file, and whose manifest has the parameters.
    files: Files,
    files_digest: String,
    is_private: bool,
}

impl<'a> ConfiguredCore<'a> {
    fn new(file: &SweepFile, core: &'a Manifest, setting: &Setting) -> Result<Self, BuildError> {
        let mut manifest = core.clone();
        let mut parameters = BTreeMap::new();
        let mut title = core.pe.name.clone();
        for (name, parameter) in setting {
            manifest.set_parameter(file.parameter(name, parameter));
            parameters.insert(name.get_ref().clone(), parameter.text.clone());
            title += &format!(" {name}={}", parameter.text);
        }
        let core_files = find_files(&manifest, core)?;
        let files = snapshot(&manifest, &core_files)?;
        let files_digest = Digest::of_json(&files).short();
        let is_private = core_files.privacy(&manifest) != Privacy::Public;
        let identity = manifest.identity();
        Ok(Self { core, identity, parameters, title, files, files_digest, is_private })
    }

    /// Describes the core as all settings have it. The parameters that vary are left to the points.
    fn identity_in_sweep(&self, axes: &Axes) -> CoreIdentity {
        let mut identity = self.identity.clone();
        for (name, parameter) in axes.settings.iter().flatten() {
            let name = name.get_ref();
            if self.parameters.get(name) != Some(&parameter.text) {
                identity.parameters.remove(name);
                identity.overridden.retain(|overridden| overridden != name);
            }
        }
        identity
    }

    /// Makes the tasks that test each scheme and time each call, the tests first.
    ///
    /// A test also times one call, and has that in its name. So a test that `folder` holds serves
    /// whichever call it has timed, and no change of the calls repeats it.
    fn simulations(&self, axes: &Axes, seconds: u64, folder: &Path) -> Vec<Task> {
        let timing = |scheme: Scheme, op: Op| Timing {
            scheme: scheme.to_string(),
            op: op.to_string(),
            batches: axes.batches.clone(),
            seconds,
        };
        let mut tests = Vec::new();
        let mut timings = Vec::new();
        for calls in axes.calls.chunk_by(|call, next| call.scheme == next.scheme) {
            let scheme = calls[0].scheme;
            let is_begun =
                |op: &Op| folder.join(self.test_name(&timing(scheme, *op), axes.records)).exists();
            let mut tested: Vec<Op> = calls.iter().map(|call| call.op).filter(is_begun).collect();
            if tested.is_empty() {
                tested.push(scheme.ops().into_iter().find(is_begun).unwrap_or(calls[0].op));
            }
            tests.extend(tested.iter().map(|&op| self.test(timing(scheme, op), axes)));
            let untimed = calls.iter().filter(|call| !tested.contains(&call.op));
            timings.extend(untimed.map(|call| self.timing(timing(scheme, call.op))));
        }
        tests.extend(timings);
        tests
    }

    fn test_name(&self, timing: &Timing, records: u32) -> String {
        let inputs = (&self.files_digest, &timing.scheme, &timing.op, records, &timing.batches);
        self.task_name("simulation", &Digest::of_json(&inputs).short())
    }

    fn test(&self, timing: Timing, axes: &Axes) -> Task {
        let name = self.test_name(&timing, axes.records);
        let has_other_schemes = axes.calls.iter().any(|call| call.scheme.name() != timing.scheme);
        let mut title = format!("simulation of {}", self.title);
        if has_other_schemes {
            title += &format!(" for {}", timing.scheme);
        }
        self.shared_task(name, title, Recipe::Simulate(Simulate { timing, records: axes.records }))
    }

    fn timing(&self, timing: Timing) -> Task {
        let inputs = (&self.files_digest, &timing.scheme, &timing.op, &timing.batches);
        let name = self.task_name("cycles", &Digest::of_json(&inputs).short());
        let title = format!("cycle count of {} for {} {}", self.title, timing.scheme, timing.op);
        self.shared_task(name, title, Recipe::Time(timing))
    }

    fn synthesis(&self, seconds: u64, route: Option<Routing>) -> Task {
        let (work, digest) = match &route {
            Some(Routing { part, seeds, seconds_for_a_seed, .. }) => {
                let inputs = (&self.files_digest, part, seeds, seconds_for_a_seed);
                ("synthesis and route", Digest::of_json(&inputs).short())
            }
            None => ("synthesis", self.files_digest.clone()),
        };
        let name = self.task_name("synthesis", &digest);
        let title = format!("{work} of {}", self.title);
        self.shared_task(name, title, Recipe::Synthesise(Synthesise { seconds, route }))
    }

    /// Names a shared task. `work` names the folder that holds it.
    fn task_name(&self, work: &str, digest: &str) -> String {
        format!("{work}/{}-{digest}", self.stem())
    }

    /// Makes a task that works on a copy of the core.
    fn shared_task(&self, name: String, title: String, recipe: Recipe) -> Task {
        let mut task = Task::new(name, title, TaskKind::Shared, recipe);
        task.add_files(CORE_FOLDER, &self.files);
        task.is_private = self.is_private;
        task
    }

    fn point(&self, usage: Usage, axes: &Axes, needs: &[String]) -> Task {
        let Usage { board, mhz, count, batch } = usage;
        let platform = board.platform;
        // With one simulation beside the synthesis, there is only one call that the point can mean.
        let has_several_calls_timed = needs.len() > 2;
        let named_calls = axes.calls.iter().filter(|_| has_several_calls_timed);
        let project = Project {
            setting: self.title.clone(),
            parameters: self.parameters.clone(),
            board,
            count,
            batch,
            mhz,
            reserve: axes.reserve_percent,
            mix: named_calls.map(mix_part).collect(),
        };
        let design = project.design(&self.core.pe.name, self.core.pe.id);

        let digest = Digest::of_json(&(needs, &project)).short();
        let name = format!("points/{platform}-{}-x{count}-{batch}-{mhz}MHz-{digest}", self.stem());
        let title = format!("{} on {platform} at {mhz} MHz", design.design);
        let mut task = Task::new(name, title, TaskKind::Point(design), Recipe::Project(project));
        task.needs = needs.to_vec();
        task
    }

    /// Returns the title as a part of a folder's name.
    fn stem(&self) -> String {
        name_stem(&underscored(&self.title))
    }
}

fn mix_part(call: &WeightedCall) -> MixPart {
    MixPart { scheme: call.scheme.to_string(), op: call.op.to_string(), weight: call.weight }
}

/// Finds the files of `configured`, which is `core` with the parameters of one setting.
fn find_files(configured: &Manifest, core: &Manifest) -> Result<CoreFiles, BuildError> {
    // Without Verilator no task can run, but the plan can still be shown.
    if Verilator::find().is_err() {
        return CoreFiles::listed(configured);
    }
    match CoreFiles::find(configured) {
        // The core refuses these values. That will fail this setting's own tasks, and no other's.
        Err(BuildError::Sources(_)) => CoreFiles::find(core),
        found => found,
    }
}
