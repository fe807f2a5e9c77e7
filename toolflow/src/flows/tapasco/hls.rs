//! `tapasco hls` for one kernel and platform.

use std::path::Path;

use pqcha_devices::kernel::Description;
use pqcha_results::Figure;
use pqcha_results::sweep::{Status, Synthesis};
use pqcha_system::{FileError, write_whole};
use serde::{Deserialize, Serialize};

use super::call::{Limits, core_folder, failure, workspace};
use crate::ip::jobs::ARCHITECTURE;
use crate::reports::HlsEstimate;
use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::{Halt, Invocation, TaskDir};

/// The folder of the task's copy of the sources.
pub(super) const SOURCES: &str = "sources";

#[derive(Serialize, Deserialize)]
pub(super) struct Hls {
    pub platform: String,
    pub kernel: Description,
    pub digest: String,
    /// The clock to schedule for. `None` leaves TaPaSCo's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mhz: Option<u32>,
    pub limits: Limits,
}

impl Hls {
    fn call(&self, workspace: &Path) -> Invocation {
        // TaPaSCo's own limit is a day. It counts milliseconds in 32 bits, so ours cannot always be given.
        let limit = self.limits.seconds.saturating_add(60).min(2_000_000).to_string();
        let job = ["--hlsTimeOut", &limit, "hls", &self.kernel.name].map(str::to_owned);
        self.limits.tapasco(&job, &self.platform, workspace)
    }

    pub fn commands(&self, folder: &Path) -> Vec<String> {
        vec![self.call(&folder.join("run")).to_string()]
    }

    /// Writes the `kernel.json` that TaPaSCo reads. Its directives set the clock, and then run the
    /// kernel's own, which may set another.
    fn describe_kernel(&self, sources: &Path, workspace: &Path) -> Result<(), FileError> {
        let mut kernel = self.kernel.placed(sources);
        let folder = workspace.join("kernel").join(&kernel.name);
        let mut directives = String::from("set pqcha_has_set_clock 1\n");
        if let Some(mhz) = self.mhz {
            let period_ns = 1000.0 / f64::from(mhz);
            directives += &format!("create_clock -period {period_ns:.3}\n");
        }
        // TaPaSCo would paste their text in, and stop at its first `$`.
        if let Some(own) = &kernel.other_directives {
            directives += &format!("source {}\n", own.display());
        }
        let path = folder.join("directives.tcl");
        write_whole(&path, directives.as_bytes())?;
        kernel.other_directives = Some(path);
        let description = serde_json::json!(kernel);
        write_whole(&folder.join("kernel.json"), format!("{description:#}\n").as_bytes())
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let (workspace, name) = (workspace(task_dir, "run")?, &self.kernel.name);
        self.describe_kernel(&task_dir.folder().join(SOURCES), &workspace)?;

        let ended = task_dir.run(&self.call(&workspace), self.limits.time(), None)?;
        let folder = core_folder(&workspace, name, &self.platform);
        let (core, project) = (folder.join("ipcore"), folder.join("hls"));
        let log = project.join(format!("{ARCHITECTURE}.log"));
        match ended.status {
            None => {
                return Ok(self.limits.timed_out("HLS").see(task_dir.relative(&log).display()));
            }
            Some(status) if status.success() && core.join("core.json").is_file() => {}
            Some(_) => return Ok(failure(task_dir, &ended, &log, "a core")),
        }

        let reports = project.join(ARCHITECTURE).join("solution/syn/report");
        let of_top = reports.join(format!("{}_csynth.xml", self.kernel.top_function));
        let report = Some(of_top).filter(|it| it.is_file()).unwrap_or(reports.join("csynth.xml"));
        let estimate = HlsEstimate::read(&report)?;
        let synthesis = Synthesis {
            pe: name.clone(),
            sources: self.digest.clone(),
            tool: format!("HLS {}", estimate.version),
            target_period_ns: estimate.target_period_ns,
            period_ns: Figure::estimated(estimate.period_ns),
            best_cycles: estimate.best_cycles.map(Figure::estimated),
            worst_cycles: estimate.worst_cycles.map(Figure::estimated),
            area: estimate.used,
            core: task_dir.relative(&core),
        };
        Ok(Outcome { synthesis: Some(synthesis), ..Outcome::new(Status::Ok) })
    }
}
