//! The workspace in which one call of `tapasco` runs, and that call's command line.
//!
//! Every call gets a new workspace. TaPaSCo would skip HLS wherever it finds an old core, and it
//! watches every folder of a workspace, so two calls cannot share one.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, cannot_write};
use serde::{Deserialize, Serialize};

use crate::ip::tapasco_jobs::ARCHITECTURE;
use crate::sweep::task_dir::TaskDir;
use crate::tools::command_line::CommandLine;
use crate::tools::table::TAPASCO;

/// The variable from which TaPaSCo takes its workspace.
pub(super) const WORKSPACE_VARIABLE: &str = "TAPASCO_WORK_DIR";

/// The name of the folder where a task's tools run, unless it has one for each clock.
pub(super) const RUN_FOLDER: &str = "run";

/// The settings of a call that do not change its result.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Limits {
    pub seconds: u64,
    pub threads: u32,
}

/// Makes a new, empty workspace in the task's folder. Its name begins with `stem`.
pub(super) fn create(task_dir: &TaskDir, stem: &str) -> Result<PathBuf, FileError> {
    let workspace = task_dir.fresh_folder(stem)?;
    for name in ["kernel", "core"] {
        let folder = workspace.join(name);
        fs::create_dir(&folder).map_err(|error| cannot_write(&folder, &error))?;
    }
    Ok(workspace)
}

/// Returns the folder of `workspace` in which TaPaSCo keeps the core of `pe` for `platform`.
pub(super) fn core_folder(workspace: &Path, pe: &str, platform: &str) -> PathBuf {
    workspace.join("core").join(pe).join(ARCHITECTURE).join(platform)
}

/// Makes the call of `tapasco` that does `job` for `platform`, in `workspace`.
pub(super) fn tapasco(
    job: &[&str],
    platform: &str,
    limits: Limits,
    workspace: &Path,
) -> CommandLine {
    CommandLine::new(&TAPASCO, workspace)
        .with_folder_in(WORKSPACE_VARIABLE)
        .arg("--maxThreads")
        .arg(limits.threads)
        .args(job)
        .args(["-a", ARCHITECTURE, "-p", platform])
}
