//! Builds one design at one clock with `tapasco compose`, and reads Vivado's reports on it.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_results::Figure;
use pqcha_results::sweep::{Implementation, Instances, Status};
use pqcha_system::{FileError, cannot_read, write_whole};
use serde_json::json;

use super::failure::{self, VIVADO_PROJECT};
use super::workspace::{self, Limits};
use crate::ip::tapasco_jobs::ARCHITECTURE;
use crate::reports::{Timing, Utilization};
use crate::sweep::file::Effort;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::task_dir::TaskDir;
use crate::sweep::tool_call::{Ended, ToolCall};
use crate::tools::command_line::CommandLine;

/// The endings that a bitstream has on TaPaSCo's platforms.
const BITSTREAM_ENDINGS: [&str; 4] = ["bit", "pdi", "bit.bin", "tar"];

/// How the ids of the errors of Vivado's router begin.
const ROUTER_ERROR: &str = "[Route 35-";

/// One design at one clock.
pub(super) struct Build<'a> {
    pub platform: &'a str,
    pub pes: &'a [Instances],
    pub mhz: u32,
    pub effort: Effort,
    pub keep_project: bool,
    /// Whether the build is one try of a search, which can go on at a lower clock.
    pub is_part_of_search: bool,
    pub limits: Limits,
}

/// Returns what TaPaSCo calls the log and the bitstream of a design, without their endings.
fn file_stem(platform: &str, pes: &[Instances], mhz: u32) -> String {
    let pes: Vec<_> = pes.iter().map(|pe| format!("{}_{}", pe.name, pe.count)).collect();
    format!("{ARCHITECTURE}-{platform}--{}--{mhz:03}", pes.join("_"))
}

/// Returns the bytes of the longest name that TaPaSCo gives to a file of a design.
pub(super) fn longest_file_name(platform: &str, pes: &[Instances], mhz: u32) -> usize {
    format!("{}.bit.bin", file_stem(platform, pes, mhz)).len()
}

impl Build<'_> {
    /// Returns the line that the build would run for the task in `folder`.
    pub fn command(&self, folder: &Path) -> String {
        self.line(&folder.join(self.workspace_name())).to_string()
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let workspace = workspace::create(task_dir, &self.workspace_name())?;
        self.copy_cores(task_dir, &workspace)?;
        let outputs = self.outputs(&workspace);
        let log = outputs.log();

        let call = ToolCall::new("compose", self.line(&workspace), self.limits.seconds);
        let ended = call.with_vendor_log(&log).run(task_dir)?;
        if ended.printed.contains("Vivado timeout for") {
            let cause = "TaPaSCo ended Vivado, as it does after 24 hours whatever `timeout` says";
            let log = task_dir.relative(&log);
            return Ok(Outcome::because(Status::Timeout, cause).see(log.display()));
        }
        if outputs.timing_report().exists() {
            return Ok(self.judge_reports(task_dir, &ended, &outputs)?);
        }

        let mut outcome = failure::explain(task_dir, &ended, &log, "a timing report");
        let is_unroutable =
            outcome.cause.as_ref().is_some_and(|cause| cause.contains(ROUTER_ERROR));
        if is_unroutable && self.is_part_of_search {
            // At a lower clock the router has fewer conflicts to settle.
            outcome.status = Status::Timing;
        }
        Ok(outcome)
    }

    fn workspace_name(&self) -> String {
        format!("{}MHz", self.mhz)
    }

    fn line(&self, workspace: &Path) -> CommandLine {
        let pes: Vec<_> = self.pes.iter().map(|pe| format!("{} x {}", pe.name, pe.count)).collect();
        let composition = format!("[{}]", pes.join(", "));
        let mhz = self.mhz.to_string();
        let effort = json!(self.effort);
        let mut job = vec!["compose", &composition, "@", &mhz, "MHz"];
        job.extend(["--effortLevel", effort.as_str().unwrap_or_default()]);
        // Left to itself, TaPaSCo deletes a project only if it has succeeded, and so keeps a failure's logs.
        if self.keep_project {
            job.extend(["--deleteProjects", "false"]);
        }
        workspace::tapasco(&job, self.platform, self.limits, workspace)
    }

    /// Copies the cores that the task needs into `workspace`. With no kernel there, TaPaSCo cannot
    /// make others.
    fn copy_cores(&self, task_dir: &TaskDir, workspace: &Path) -> Result<(), FileError> {
        let copy_core = |pe: &str, description: &Path, zip: &Path| {
            let folder = workspace::core_folder(workspace, pe, self.platform).join("ipcore");
            copy(&task_dir.store.path(description), &folder.join("core.json"))?;
            copy(&task_dir.store.path(zip), &folder.join(format!("{pe}.zip")))
        };
        for need in &task_dir.needs {
            if let Some(synthesis) = &need.synthesis {
                // The zip under the kernel's own name is a link, which a move of the sweep's folder breaks.
                let zip = synthesis.core.join(format!("{}_{ARCHITECTURE}.zip", synthesis.pe));
                copy_core(&synthesis.pe, &synthesis.core.join("core.json"), &zip)?;
            }
            if let Some(imported) = &need.imported {
                copy_core(&imported.pe, &imported.description, &imported.zip)?;
            }
        }
        Ok(())
    }

    fn outputs(&self, workspace: &Path) -> Outputs {
        let names: Vec<_> = self.pes.iter().map(|pe| pe.name.as_str()).collect();
        let counts: Vec<_> = self.pes.iter().map(|pe| format!("{:03}", pe.count)).collect();
        let folder = workspace
            .join("compose")
            .join(ARCHITECTURE)
            .join(self.platform)
            .join(names.join("__"))
            .join(counts.join("_"))
            .join(format!("{:03}.0", self.mhz));
        Outputs { folder, stem: file_stem(self.platform, self.pes, self.mhz) }
    }

    /// Makes the outcome of a build that has come as far as the timing report.
    ///
    /// TaPaSCo's exit code is no guide here. It is 0 down to a slack of -0.3 ns, and for any failure of
    /// Vivado after that report.
    fn judge_reports(
        &self,
        task_dir: &TaskDir,
        ended: &Ended,
        outputs: &Outputs,
    ) -> Result<Outcome, FileError> {
        let report = outputs.timing_report();
        let timing = Timing::read(&report)?;
        if !timing.is_met() && !self.keep_project {
            // A project that cannot be removed costs only space.
            let _ = fs::remove_dir_all(outputs.folder.join(VIVADO_PROJECT));
        }
        let has_vivado_failed = ended.printed.contains("non-zero exit code");
        let bitstream =
            if timing.is_met() && !has_vivado_failed { outputs.bitstream() } else { None };

        let implementation = Implementation {
            mhz: self.mhz,
            wns_ns: Figure::estimated(timing.setup),
            whs_ns: Figure::estimated(timing.hold),
            wpws_ns: Figure::estimated(timing.pulse_width),
            area: Utilization::read(&outputs.folder.join("utilization_userlogic.txt"))?.used,
            total_area: Utilization::read(&outputs.folder.join("utilization.txt"))?.used,
            tool: timing.tool.clone().unwrap_or("Vivado".into()),
            bitstream: bitstream.map(|path| task_dir.relative(&path).into()),
        };
        let verdict = if !timing.is_met() {
            let report = task_dir.relative(&report);
            Outcome::because(Status::Timing, describe_violation(&timing)).see(report.display())
        } else if implementation.bitstream.is_none() {
            failure::explain(task_dir, ended, &outputs.log(), "a bitstream")
        } else {
            Outcome::new(Status::Ok)
        };
        Ok(Outcome { implementation: Some(implementation), ..verdict })
    }
}

/// The files that TaPaSCo leaves of one build.
struct Outputs {
    folder: PathBuf,
    /// The name of the log and of the bitstream, without their endings.
    stem: String,
}

impl Outputs {
    fn with_ending(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", self.stem))
    }

    fn log(&self) -> PathBuf {
        self.with_ending("log")
    }

    fn timing_report(&self) -> PathBuf {
        self.folder.join("timing.txt")
    }

    /// Finds the bitstream, unless there is none or it is empty.
    fn bitstream(&self) -> Option<PathBuf> {
        let candidates = BITSTREAM_ENDINGS.map(|ending| self.with_ending(ending));
        let path = candidates.into_iter().find(|path| path.is_file())?;
        let is_empty = fs::metadata(&path).ok()?.len() == 0;
        if is_empty { None } else { Some(path) }
    }
}

fn copy(from: &Path, to: &Path) -> Result<(), FileError> {
    let content = fs::read(from).map_err(|error| cannot_read(from, &error))?;
    write_whole(to, &content)
}

/// Says how a design misses its timing.
fn describe_violation(timing: &Timing) -> String {
    let mut findings = Vec::new();
    for (check, slack) in
        [("setup", timing.setup), ("hold", timing.hold), ("pulse-width", timing.pulse_width)]
    {
        if slack.is_sign_negative() {
            findings.push(format!("{check} slack {slack:.3} ns"));
        }
    }
    findings.push(format!("failing endpoints: {}", timing.failing_endpoints));
    if timing.setup.is_sign_negative()
        && let Some(path) = &timing.worst_path
    {
        findings.push(format!("worst path from {} to {}", path.source, path.destination));
    }
    findings.join("; ")
}
