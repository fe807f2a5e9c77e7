//! `tapasco import` of one RTL core, for one platform.

use std::path::Path;

use pqcha_results::sweep::Status;
use serde::{Deserialize, Serialize};

use super::call::{Limits, core_folder, failure, workspace};
use crate::sweep::outcome::{Imported, Outcome};
use crate::sweep::schedule::{Halt, Invocation, TaskDir};

/// The task's copy of the IP.
pub(super) const ZIP: &str = "ip.zip";

#[derive(Serialize, Deserialize)]
pub(super) struct Import {
    pub platform: String,
    pub name: String,
    pub id: u32,
    pub limits: Limits,
}

impl Import {
    fn call(&self, folder: &Path, workspace: &Path) -> Invocation {
        let job = [
            "import".into(),
            folder.join(ZIP).display().to_string(),
            "as".into(),
            self.id.to_string(),
        ];
        self.limits.tapasco(&job, &self.platform, workspace)
    }

    pub fn commands(&self, folder: &Path) -> Vec<String> {
        vec![self.call(folder, &folder.join("run")).to_string()]
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let (folder, workspace) = (task_dir.folder(), workspace(task_dir, "run")?);
        let ended = task_dir.run(&self.call(&folder, &workspace), self.limits.time(), None)?;
        let description =
            core_folder(&workspace, &self.name, &self.platform).join("ipcore/core.json");
        Ok(match ended.status {
            None => self.limits.timed_out("import").see(task_dir.log()),
            Some(status) if status.success() && description.is_file() => {
                let [description, zip] =
                    [description, folder.join(ZIP)].map(|it| task_dir.relative(&it));
                let imported = Some(Imported { pe: self.name.clone(), description, zip });
                Outcome { imported, ..Outcome::new(Status::Ok) }
            }
            Some(_) => failure(task_dir, &ended, &workspace.join("import.log"), "a core"),
        })
    }
}
