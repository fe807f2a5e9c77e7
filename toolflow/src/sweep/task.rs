//! The unit of work that is scheduled, resumed and recorded. Messages call it a step.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pqcha_results::CoreIdentity;
use pqcha_results::sweep::Design;
use pqcha_system::FileError;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The most characters of a design's description that stand in the name of its task.
const LONGEST_STEM: usize = 60;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TaskKind {
    /// Work that several points need, such as the HLS of a kernel. It needs no other task.
    Shared,
    /// A row of the sweep's table. It needs only shared tasks.
    Point(Design),
    /// A test on the card of the one point that it needs. It runs last, alone, and never on Slurm.
    Trial,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Task {
    /// The task's folder within the sweep's. It ends in a digest of all that decides the result, so a
    /// task whose inputs have changed is a new task.
    pub name: String,
    /// What messages call the task.
    pub title: String,
    pub kind: TaskKind,
    /// The names of the tasks that must have succeeded before this one runs.
    pub needs: Vec<String>,
    /// The core or kernel that the task works on, as its sources were when they were copied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub core: Option<CoreIdentity>,
    /// All that its flow needs to know to run it.
    recipe: Value,
    /// Files that are copied into its folder before it is scheduled, so that later edits do not reach it.
    #[serde(skip)]
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// Whether only the owner may read the originals of `files`.
    #[serde(skip)]
    pub is_private: bool,
}

impl Task {
    /// Makes a task that has no needs and no files yet.
    pub fn new(name: String, title: String, kind: TaskKind, recipe: impl Serialize) -> Self {
        Self {
            name,
            title,
            kind,
            needs: Vec::new(),
            core: None,
            recipe: json!(recipe),
            files: BTreeMap::new(),
            is_private: false,
        }
    }

    /// Gives the task copies of `files`, in `folder` within its own.
    pub fn add_files(&mut self, folder: &str, files: &BTreeMap<PathBuf, Vec<u8>>) {
        for (path, content) in files {
            self.files.insert(Path::new(folder).join(path), content.clone());
        }
    }

    /// Reads the recipe as the type that its flow has written.
    pub fn recipe<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        serde_json::from_value(self.recipe.clone())
            .map_err(|error| FileError::new(format!("{}/task.json", self.name), error.to_string()))
    }

    pub fn is_trial(&self) -> bool {
        self.kind == TaskKind::Trial
    }
}

/// Cuts the `description` of a design to the length that it may have in the name of a task.
pub(crate) fn name_stem(description: &str) -> String {
    description.chars().take(LONGEST_STEM).collect()
}
