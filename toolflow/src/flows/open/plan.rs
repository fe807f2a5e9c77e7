//! Makes the tasks of a sweep file of the `open` flow.

use std::collections::BTreeMap;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::cores::package::{Files, snapshot};
use pqcha_devices::cores::verilator::Verilator;
use pqcha_devices::cores::words::underscored;
use pqcha_devices::cores::{BuildError, CoreFiles};
use pqcha_results::sweep::{Design, Instances};
use pqcha_system::Privacy;
use pqcha_system::cache::Digest;

use super::axes::{Axes, Setting, Usage};
use super::command::CORE_FOLDER;
use super::project::Project;
use super::recipe::Recipe;
use super::simulate::Simulate;
use super::synthesise::Synthesise;
use crate::sweep::error::SweepError;
use crate::sweep::file::SweepFile;
use crate::sweep::task::{Task, TaskKind, name_stem};

/// Lists the tasks of `file`: for each setting its simulation, its synthesis, and then its points.
pub(super) fn plan(file: &SweepFile) -> Result<Vec<Task>, SweepError> {
    let named = file.keys.core.as_ref().ok_or_else(|| file.error("missing key `core`"))?;
    let core = file.core(named)?;
    let axes = Axes::read(file, &core)?;
    let seconds = file.timeout_seconds();

    let mut tasks = Vec::new();
    for setting in &axes.settings {
        let configured = ConfiguredCore::new(file, &core, setting)?;
        let shared = [configured.simulation(&axes, seconds), configured.synthesis(seconds)];
        let needs: Vec<_> = shared.iter().map(|task| task.name.clone()).collect();
        tasks.extend(shared);
        for usage in axes.usages() {
            tasks.push(configured.point(usage, axes.reserve_percent, &needs));
        }
    }
    Ok(tasks)
}

/// The core with the parameters of one setting.
struct ConfiguredCore<'a> {
    core: &'a Manifest,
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
        Ok(Self { core, parameters, title, files, files_digest, is_private })
    }

    fn simulation(&self, axes: &Axes, seconds: u64) -> Task {
        let simulate = Simulate {
            scheme: axes.scheme.to_string(),
            op: axes.op.to_string(),
            records: axes.records,
            batches: axes.batches.clone(),
            seconds,
        };
        let inputs =
            (&self.files_digest, &simulate.scheme, &simulate.op, axes.records, &axes.batches);
        let digest = Digest::of_json(&inputs).short();
        self.shared_task("simulation", &digest, Recipe::Simulate(simulate))
    }

    fn synthesis(&self, seconds: u64) -> Task {
        let recipe = Recipe::Synthesise(Synthesise { seconds });
        self.shared_task("synthesis", &self.files_digest, recipe)
    }

    /// Makes a task that works on a copy of the core. `work` names it, and the folder that holds it.
    fn shared_task(&self, work: &str, digest: &str, recipe: Recipe) -> Task {
        let name = format!("{work}/{}-{digest}", self.stem());
        let title = format!("{work} of {}", self.title);
        let mut task = Task::new(name, title, TaskKind::Shared, recipe);
        task.add_files(CORE_FOLDER, &self.files);
        task.is_private = self.is_private;
        task
    }

    fn point(&self, usage: Usage, reserve: u32, needs: &[String]) -> Task {
        let Usage { board, mhz, count, batch } = usage;
        let platform = board.platform;
        let project = Project {
            setting: self.title.clone(),
            parameters: self.parameters.clone(),
            board,
            count,
            batch,
            mhz,
            reserve,
        };
        let design = Design {
            platform: platform.into(),
            design: format!("{} x{count}, batch {batch}", self.title),
            pes: vec![Instances { name: self.core.pe.name.clone(), id: self.core.pe.id, count }],
            clock: mhz.to_string(),
            batch: Some(batch),
        };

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
