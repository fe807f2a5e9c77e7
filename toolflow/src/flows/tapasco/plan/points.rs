//! Makes the task of each point, and the tasks that make its cores.

use std::collections::HashSet;
use std::path::Path;

use pqcha_results::sweep::Design;
use pqcha_system::Privacy;
use pqcha_system::cache::Digest;

use super::composition::{Member, describe, instances};
use super::library::{PackedCore, PeSource};
use crate::flows::tapasco::compose::Compose;
use crate::flows::tapasco::hls::Hls;
use crate::flows::tapasco::import::{Import, ZIP_FILE};
use crate::flows::tapasco::platform::Platform;
use crate::flows::tapasco::recipe::Recipe;
use crate::flows::tapasco::workspace::Limits;
use crate::hls::kernel::{Kernel, SOURCES};
use crate::stored::load;
use crate::sweep::file::SweepFile;
use crate::sweep::outcome::Outcome;
use crate::sweep::store::{JOURNAL_FILE, RESULT_FILE};
use crate::sweep::task::{Task, TaskKind, name_stem};

/// Collects the tasks of the points, each once.
pub(super) struct PointPlanner<'a> {
    file: &'a SweepFile,
    /// The sweep's folder, which may hold the results of earlier runs.
    folder: &'a Path,
    limits: Limits,
    pub tasks: Vec<Task>,
    /// The names of `tasks`.
    names: HashSet<String>,
}

/// All that decides the result of a point, apart from the file's `effort`.
#[derive(Clone, Copy)]
struct Point<'a> {
    platform: &'a str,
    members: &'a [Member],
    clocks: &'a [u32],
    /// The clock that HLS schedules the kernels for. `None` is TaPaSCo's own.
    hls_mhz: Option<u32>,
}

impl Point<'_> {
    /// Returns the name of the task that makes a core of `member`: its HLS, or its import.
    fn core_task_name(&self, member: &Member) -> String {
        let platform = self.platform;
        let pe = &member.pe.name;
        match member.source.as_ref() {
            PeSource::Kernel(kernel) => {
                let clock = self.hls_mhz.map(|mhz| format!("-{mhz}MHz")).unwrap_or_default();
                format!("hls/{platform}-{pe}{clock}-{}", kernel.digest)
            }
            PeSource::Core(core) => format!("import/{platform}-{pe}-{}", core.digest),
        }
    }

    fn needs(&self) -> Vec<String> {
        self.members.iter().map(|member| self.core_task_name(member)).collect()
    }

    /// Describes the one clock, or the range of a search.
    fn describe_clocks(&self) -> String {
        match self.clocks {
            [lowest, .., highest] => format!("{lowest}..{highest}"),
            _ => self.clocks[0].to_string(),
        }
    }
}

impl<'a> PointPlanner<'a> {
    pub fn new(file: &'a SweepFile, folder: &'a Path, limits: Limits) -> Self {
        Self { file, folder, limits, tasks: Vec::new(), names: HashSet::new() }
    }

    /// Adds the point that builds `members` at the highest of `clocks`, after the tasks that it needs.
    pub fn add_point(&mut self, platform: &Platform, members: &[Member], clocks: &[u32]) {
        let mut point = Point { platform: &platform.name, members, clocks, hls_mhz: None };
        point.hls_mhz = self.hls_clock(point, platform);

        for member in members {
            let name = point.core_task_name(member);
            if self.names.insert(name.clone()) {
                self.tasks.push(match member.source.as_ref() {
                    PeSource::Kernel(kernel) => self.hls_task(name, kernel, point),
                    PeSource::Core(core) => self.import_task(name, &member.pe.name, core, point),
                });
            }
        }
        let name = self.point_task_name(point);
        if self.names.insert(name.clone()) {
            self.tasks.push(self.point_task(name, point));
        }
    }

    /// Chooses the clock that HLS schedules the kernels of `point` for. That is the file's `hls_mhz`,
    /// or else the point's highest clock. `None` is TaPaSCo's own.
    fn hls_clock(&self, point: Point, platform: &Platform) -> Option<u32> {
        if let Some(asked) = self.file.keys.hls_mhz {
            let mhz = asked.get();
            return if mhz == platform.hls_mhz() { None } else { Some(mhz) };
        }
        // Hours of work are in a point that has been built on TaPaSCo's own clock, so it stays.
        if self.holds_work(Point { hls_mhz: None, ..point }) {
            return None;
        }
        point.clocks.last().copied()
    }

    /// Tells whether an earlier run has left a result for `point`, or some clocks of its search.
    fn holds_work(&self, point: Point) -> bool {
        let folder = self.folder.join(self.point_task_name(point));
        match load::<Outcome>(&folder.join(RESULT_FILE)) {
            Ok(Some(outcome)) => !outcome.status.is_mishap(),
            Ok(None) => folder.join(JOURNAL_FILE).exists(),
            // The run names a damaged result when it comes to it.
            Err(_) => true,
        }
    }

    fn hls_task(&self, name: String, kernel: &Kernel, point: Point) -> Task {
        let hls = Hls {
            platform: point.platform.into(),
            kernel: kernel.description.clone(),
            digest: kernel.digest.clone(),
            mhz: point.hls_mhz,
            limits: self.limits,
        };
        let mut title = format!("HLS of {} for {}", kernel.description.name, point.platform);
        if let Some(mhz) = point.hls_mhz {
            title += &format!(" at {mhz} MHz");
        }
        let mut task = Task::new(name, title, TaskKind::Shared, Recipe::Hls(hls));
        task.add_files(SOURCES, &kernel.files);
        task.core = Some(kernel.identity.clone());
        task
    }

    fn import_task(&self, name: String, pe: &str, core: &PackedCore, point: Point) -> Task {
        let import = Import {
            platform: point.platform.into(),
            name: pe.into(),
            id: core.ip.id,
            limits: self.limits,
        };
        let title = format!("import of {pe} for {}", point.platform);
        let mut task = Task::new(name, title, TaskKind::Shared, Recipe::Import(import));
        task.files.insert(ZIP_FILE.into(), core.ip.zip.clone());
        task.is_private = core.ip.privacy != Privacy::Public;
        task.core = Some(core.identity.clone());
        task
    }

    fn point_task_name(&self, point: Point) -> String {
        let pes = instances(point.members);
        let stem = name_stem(&describe(&pes).replace(" + ", "+").replace(' ', "_"));
        let clocks = point.describe_clocks().replace("..", "to");
        let inputs = (point.needs(), pes, point.clocks, self.file.keys.effort);
        let digest = Digest::of_json(&inputs).short();
        format!("points/{}-{stem}-{clocks}MHz-{digest}", point.platform)
    }

    fn point_task(&self, name: String, point: Point) -> Task {
        let pes = instances(point.members);
        let compose = Compose {
            platform: point.platform.into(),
            pes: pes.clone(),
            clocks: point.clocks.into(),
            effort: self.file.keys.effort,
            keep_projects: self.file.keys.keep_projects,
            limits: self.limits,
        };
        let design = Design {
            platform: point.platform.into(),
            design: describe(&pes),
            pes,
            clock: point.describe_clocks(),
            batch: None,
        };
        let title = format!("{} on {} at {} MHz", design.design, design.platform, design.clock);
        let mut task = Task::new(name, title, TaskKind::Point(design), Recipe::Compose(compose));
        task.needs = point.needs();
        task
    }
}
