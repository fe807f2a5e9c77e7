//! The task that runs `tapasco hls` for one kernel and one platform.

use std::path::Path;

use minijinja::render;
use pqcha_devices::kernel::Description;
use pqcha_results::Figure;
use pqcha_results::sweep::{Status, Synthesis};
use pqcha_system::{FileError, write_whole};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::failure;
use super::workspace::{self, Limits, RUN_FOLDER};
use crate::hls::kernel::SOURCES;
use crate::hls::target::period_ns;
use crate::ip::tapasco_jobs::ARCHITECTURE;
use crate::reports::HlsEstimate;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::task_dir::TaskDir;
use crate::sweep::tool_call::ToolCall;
use crate::tools::command_line::CommandLine;

/// TaPaSCo has a limit of its own on HLS, which is a day by default. It is set this much above ours.
const LIMIT_MARGIN_SECONDS: u64 = 60;

/// The highest limit that TaPaSCo can be given, since it counts milliseconds in 32 bits.
const HIGHEST_LIMIT_SECONDS: u64 = 2_000_000;

#[derive(Serialize, Deserialize)]
pub(super) struct Hls {
    pub platform: String,
    /// The kernel's description. Its paths count from the task's copy of the sources.
    pub kernel: Description,
    /// The digest of the kernel's sources.
    pub digest: String,
    /// The clock to schedule for. `None` leaves TaPaSCo's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mhz: Option<u32>,
    pub limits: Limits,
}

impl Hls {
    pub fn commands(&self, folder: &Path) -> Vec<String> {
        vec![self.line(&folder.join(RUN_FOLDER)).to_string()]
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let workspace = workspace::create(task_dir, RUN_FOLDER)?;
        self.write_kernel(&task_dir.path().join(SOURCES), &workspace)?;
        let folder = workspace::core_folder(&workspace, &self.kernel.name, &self.platform);
        let core = folder.join("ipcore");
        let project = folder.join("hls");
        let log = project.join(format!("{ARCHITECTURE}.log"));

        let call = ToolCall::new("HLS", self.line(&workspace), self.limits.seconds);
        let ended = call.with_vendor_log(&log).run(task_dir)?;
        if !ended.status.success() || !core.join("core.json").is_file() {
            return Ok(failure::explain(task_dir, &ended, &log, "a core"));
        }

        let estimate = self.read_report(&project)?;
        let synthesis = Synthesis {
            pe: self.kernel.name.clone(),
            sources: self.digest.clone(),
            tool: format!("HLS {}", estimate.version),
            target_period_ns: estimate.target_period_ns,
            period_ns: Figure::estimated(estimate.period_ns),
            best_cycles: estimate.best_cycles.map(Figure::estimated),
            worst_cycles: estimate.worst_cycles.map(Figure::estimated),
            area: estimate.used,
            core: task_dir.relative(&core).into(),
        };
        Ok(Outcome { synthesis: Some(synthesis), ..Outcome::new(Status::Ok) })
    }

    fn line(&self, workspace: &Path) -> CommandLine {
        let seconds = self.limits.seconds.saturating_add(LIMIT_MARGIN_SECONDS);
        let tapascos_limit = seconds.min(HIGHEST_LIMIT_SECONDS).to_string();
        let job = ["--hlsTimeOut", &tapascos_limit, "hls", &self.kernel.name];
        workspace::tapasco(&job, &self.platform, self.limits, workspace)
    }

    /// Writes the `kernel.json` that TaPaSCo reads, for the copy of the kernel in `sources`. Its
    /// directives set the clock, and then run the kernel's own.
    fn write_kernel(&self, sources: &Path, workspace: &Path) -> Result<(), FileError> {
        let mut kernel = self.kernel.placed(sources);
        let folder = workspace.join("kernel").join(&kernel.name);
        let directives = render!(
            include_str!("directives.tcl.j2"),
            period_ns => self.mhz.map(period_ns),
            own_directives => kernel.other_directives.as_ref().map(|path| path.to_string_lossy()),
        );
        let directives_path = folder.join("directives.tcl");
        write_whole(&directives_path, directives.as_bytes())?;
        kernel.other_directives = Some(directives_path);
        write_whole(&folder.join("kernel.json"), format!("{:#}\n", json!(kernel)).as_bytes())
    }

    /// Reads the report on the top function in the HLS `project`, or else the project's summary.
    fn read_report(&self, project: &Path) -> Result<HlsEstimate, FileError> {
        let reports = project.join(ARCHITECTURE).join("solution/syn/report");
        let of_top = reports.join(format!("{}_csynth.xml", self.kernel.top_function));
        let report = if of_top.is_file() { of_top } else { reports.join("csynth.xml") };
        HlsEstimate::read(&report)
    }
}
