//! The task that runs `tapasco import` for one RTL core and one platform.

use std::path::Path;

use pqcha_results::sweep::Status;
use serde::{Deserialize, Serialize};

use super::failure;
use super::workspace::{self, Limits, RUN_FOLDER};
use crate::sweep::outcome::{Halt, Imported, Outcome};
use crate::sweep::task_dir::TaskDir;
use crate::sweep::tool_call::ToolCall;
use crate::tools::command_line::CommandLine;

/// The name of the task's copy of the IP.
pub(super) const ZIP_FILE: &str = "ip.zip";

#[derive(Serialize, Deserialize)]
pub(super) struct Import {
    pub platform: String,
    /// What TaPaSCo calls the core.
    pub name: String,
    pub id: u32,
    pub limits: Limits,
}

impl Import {
    pub fn commands(&self, folder: &Path) -> Vec<String> {
        vec![self.line(&folder.join(ZIP_FILE), &folder.join(RUN_FOLDER)).to_string()]
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let zip = task_dir.path().join(ZIP_FILE);
        let workspace = workspace::create(task_dir, RUN_FOLDER)?;
        let call = ToolCall::new("import", self.line(&zip, &workspace), self.limits.seconds);
        let ended = call.run(task_dir)?;

        let folder = workspace::core_folder(&workspace, &self.name, &self.platform);
        let description = folder.join("ipcore/core.json");
        if !ended.status.success() || !description.is_file() {
            let log = workspace.join("import.log");
            return Ok(failure::explain(task_dir, &ended, &log, "a core"));
        }
        let imported = Imported {
            pe: self.name.clone(),
            description: task_dir.relative(&description).into(),
            zip: task_dir.relative(&zip).into(),
        };
        Ok(Outcome { imported: Some(imported), ..Outcome::new(Status::Ok) })
    }

    fn line(&self, zip: &Path, workspace: &Path) -> CommandLine {
        let job = ["import", &zip.to_string_lossy(), "as", &self.id.to_string()];
        workspace::tapasco(&job, &self.platform, self.limits, workspace)
    }
}
