//! The task that has Yosys estimate the area and the logic delay of one setting of a core, and perhaps
//! has nextpnr route it.

use std::path::Path;

use pqcha_results::sweep::Status;
use serde::{Deserialize, Serialize};

use super::command::CoreCommand;
use crate::sweep::file::SweepFile;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::task_dir::TaskDir;

const SYNTH: CoreCommand = CoreCommand { name: "synth", options: Vec::new() };

#[derive(Serialize, Deserialize)]
pub(super) struct Synthesise {
    /// How long the synthesis may take.
    pub seconds: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<Routing>,
}

/// The options of `synth --route`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Routing {
    pub part: String,
    pub seeds: u32,
    pub seconds_for_a_seed: Option<u64>,
    /// How many seeds run side by side, which changes no result.
    jobs: u32,
}

impl Routing {
    /// Reads how `file` has its settings routed, if it does.
    pub fn of(file: &SweepFile) -> Option<Self> {
        let keys = file.route()?;
        Some(Self {
            part: keys.part().to_string(),
            seeds: keys.seeds(),
            seconds_for_a_seed: keys.seconds_for_a_seed(),
            jobs: file.threads(),
        })
    }

    fn command(&self) -> CoreCommand {
        let mut options = vec![
            "--route".into(),
            format!("--part={}", self.part),
            format!("--seeds={}", self.seeds),
            format!("--jobs={}", self.jobs),
        ];
        options.extend(self.seconds_for_a_seed.map(|seconds| format!("--time-limit={seconds}s")));
        CoreCommand { options, ..SYNTH }
    }
}

impl Synthesise {
    pub fn commands(&self, folder: &Path) -> Vec<String> {
        let command = self.route.as_ref().map_or(SYNTH, Routing::command);
        vec![command.line(folder).to_string()]
    }

    /// A setting that the ECP5 cannot hold may still suit a card. So it is synthesised without a route,
    /// and the outcome's cause says why.
    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let mut refusal = None;
        if let Some(routing) = &self.route {
            let routed = routing.command().run(task_dir, self.seconds)?;
            if !routed.has_refused_its_input() {
                return Ok(routed.outcome(task_dir));
            }
            refusal = routed.outcome(task_dir).cause;
        }
        let mut outcome = SYNTH.run(task_dir, self.seconds)?.outcome(task_dir);
        if outcome.status == Status::Ok {
            outcome.cause = refusal;
        }
        Ok(outcome)
    }
}
