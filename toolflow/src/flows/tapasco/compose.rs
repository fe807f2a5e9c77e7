//! `tapasco compose` for one point: at one clock, or at those that a search leads to.

use std::fs;
use std::path::Path;

use pqcha_results::Figure;
use pqcha_results::sweep::{Attempt, Implementation, Instances, Status};
use pqcha_system::{FileError, cannot_read, write_whole};
use serde::{Deserialize, Serialize};

use super::call::{Limits, PROJECT, core_folder, failure, workspace};
use super::search::{self, Tried};
use crate::ip::jobs::ARCHITECTURE;
use crate::reports::{Timing, Utilization};
use crate::sweep::file::Effort;
use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::{Halt, Invocation, JOURNAL, TaskDir, load, save};

#[derive(Serialize, Deserialize)]
pub(super) struct Compose {
    pub platform: String,
    pub pes: Vec<Instances>,
    /// Ascending. The point is the highest that closes timing.
    pub clocks: Vec<u32>,
    pub effort: Effort,
    pub keep_projects: bool,
    pub limits: Limits,
}

/// The clocks that are done with, so that a search goes on where it was stopped.
#[derive(Default, Serialize, Deserialize)]
struct Journal {
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    mhz: u32,
    /// The round of the task in which it was tried.
    round: usize,
    outcome: Outcome,
}

impl Entry {
    fn attempt(&self) -> Attempt {
        let wns_ns = self.outcome.implementation.as_ref().map(|built| built.wns_ns);
        Attempt { mhz: self.mhz, status: self.outcome.status, wns_ns }
    }

    fn tried(&self) -> Tried {
        let Attempt { mhz, status, wns_ns } = self.attempt();
        Tried { mhz, closed: status == Status::Ok, slack: wns_ns.map(|slack| slack.value) }
    }
}

/// What TaPaSCo calls the log and the bitstream.
pub(super) fn project_name(platform: &str, pes: &[Instances], mhz: u32) -> String {
    let pes: Vec<_> = pes.iter().map(|pe| format!("{}_{}", pe.name, pe.count)).collect();
    format!("{ARCHITECTURE}-{platform}--{}--{mhz:03}", pes.join("_"))
}

impl Compose {
    fn call(&self, mhz: u32, workspace: &Path) -> Invocation {
        let pes: Vec<_> = self.pes.iter().map(|pe| format!("{} x {}", pe.name, pe.count)).collect();
        let effort = serde_json::json!(self.effort);
        // Left to itself, TaPaSCo deletes a project only if it has succeeded, and so keeps a failure's logs.
        let keep = if self.keep_projects { " --deleteProjects false" } else { "" };
        let options =
            format!("@ {mhz} MHz --effortLevel {}{keep}", effort.as_str().unwrap_or_default());
        let mut job = vec!["compose".to_owned(), format!("[{}]", pes.join(", "))];
        job.extend(options.split(' ').map(str::to_owned));
        self.limits.tapasco(&job, &self.platform, workspace)
    }

    pub fn commands(&self, folder: &Path) -> Vec<String> {
        let first = search::next(&self.clocks, &[]).unwrap_or_default();
        let call = self.call(first, &folder.join(format!("{first}MHz"))).to_string();
        let more =
            "# and again at other clocks, by the slack, until the highest that closes is known";
        [call].into_iter().chain((self.clocks.len() > 1).then(|| more.into())).collect()
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let (path, round) = (task_dir.folder().join(JOURNAL), task_dir.store.round(task_dir.name));
        let mut journal: Journal = load(&path)?.unwrap_or_default();
        journal.entries.retain(|it| it.outcome.status != Status::Timeout || it.round == round);
        loop {
            let tried: Vec<_> = journal.entries.iter().map(Entry::tried).collect();
            let Some(mhz) = search::next(&self.clocks, &tried) else { break };
            task_dir.doing(&format!("{mhz} MHz"));
            let outcome = match self.attempt(mhz, task_dir) {
                Err(Halt::With(outcome)) => *outcome,
                attempted => attempted?,
            };
            let has_failed = outcome.status == Status::Failed;
            journal.entries.push(Entry { mhz, round, outcome });
            // A lost licence says nothing about a clock, so no answer may be drawn from it.
            if has_failed {
                break;
            }
            save(&path, &journal)?;
            task_dir.record_interim(self.conclusion(&journal.entries))?;
        }
        Ok(self.conclusion(&journal.entries))
    }

    fn conclusion(&self, entries: &[Entry]) -> Outcome {
        let with = |status| entries.iter().filter(move |it| it.outcome.status == status);
        let best = with(Status::Ok).max_by_key(|it| it.mhz);
        let decisive =
            with(Status::Failed).next().or(best).or(entries.iter().min_by_key(|it| it.mhz));
        let Some(Entry { mhz, outcome, .. }) = decisive else {
            return Outcome::because(Status::Failed, "there is no clock to try");
        };
        let mut outcome =
            Outcome { attempts: entries.iter().map(Entry::attempt).collect(), ..outcome.clone() };
        if let Some(best) = best {
            outcome.implementation.clone_from(&best.outcome.implementation);
        }
        if self.clocks.len() > 1 {
            let cause = outcome.cause.take().unwrap_or_default();
            let unknown = with(Status::Timeout).map(|it| it.mhz).filter(|other| other > mhz).min();
            outcome.cause = match (outcome.status, best) {
                (Status::Ok, _) => {
                    unknown.map(|it| format!("{it} MHz timed out, and might close too"))
                }
                (Status::Failed, Some(best)) => {
                    Some(format!("{} MHz closes, but at {mhz} MHz: {cause}", best.mhz))
                }
                (Status::Failed, None) => Some(format!("at {mhz} MHz: {cause}")),
                _ => Some(format!("no clock closes; at {mhz} MHz: {cause}")),
            };
        }
        outcome
    }

    /// Copies the cores into `workspace`. With no kernel there, TaPaSCo cannot make others.
    fn bring_cores(&self, task_dir: &TaskDir, workspace: &Path) -> Result<(), FileError> {
        // The zip under the kernel's own name is a link, which a move of the sweep's folder breaks.
        let synthesised =
            task_dir.needs.iter().filter_map(|need| need.synthesis.as_ref()).map(|it| {
                (
                    &it.pe,
                    it.core.join("core.json"),
                    it.core.join(format!("{}_{ARCHITECTURE}.zip", it.pe)),
                )
            });
        let imported = task_dir.needs.iter().filter_map(|need| need.imported.as_ref());
        for (pe, description, zip) in
            synthesised.chain(imported.map(|it| (&it.pe, it.description.clone(), it.zip.clone())))
        {
            let to = core_folder(workspace, pe, &self.platform).join("ipcore");
            for (from, name) in [(description, "core.json".into()), (zip, format!("{pe}.zip"))] {
                let from = task_dir.store.path(from);
                write_whole(
                    &to.join(name),
                    &fs::read(&from).map_err(|it| cannot_read(&from, &it))?,
                )?;
            }
        }
        Ok(())
    }

    fn attempt(&self, mhz: u32, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let workspace = workspace(task_dir, &format!("{mhz}MHz"))?;
        self.bring_cores(task_dir, &workspace)?;
        let ended = task_dir.run(&self.call(mhz, &workspace), self.limits.time(), None)?;

        let each = |text: fn(&Instances) -> String| self.pes.iter().map(text).collect::<Vec<_>>();
        let (names, counts) = (each(|pe| pe.name.clone()), each(|pe| format!("{:03}", pe.count)));
        let folder = workspace.join(format!(
            "compose/{ARCHITECTURE}/{}/{}/{}/{mhz:03}.0",
            self.platform,
            names.join("__"),
            counts.join("_")
        ));
        let named =
            |kind| folder.join(format!("{}.{kind}", project_name(&self.platform, &self.pes, mhz)));
        let (log, report) = (named("log"), folder.join("timing.txt"));
        let shown = |path: &Path| task_dir.relative(path).display().to_string();
        if ended.status.is_none() {
            return Ok(self.limits.timed_out("compose").see(shown(&log)));
        } else if ended.said.contains("Vivado timeout for") {
            let cause = "TaPaSCo ended Vivado, as it does after 24 hours whatever `timeout` says";
            return Ok(Outcome::because(Status::Timeout, cause).see(shown(&log)));
        } else if !report.exists() {
            let mut outcome = failure(task_dir, &ended, &log, "a timing report");
            // At a lower clock the router has fewer conflicts to settle.
            let is_unroutable = outcome.cause.as_ref().is_some_and(|it| it.contains("[Route 35-"));
            if is_unroutable && self.clocks.len() > 1 {
                outcome.status = Status::Timing;
            }
            return Ok(outcome);
        }

        // From here on TaPaSCo's exit code is no guide: it is 0 down to a slack of -0.3 ns, and for any
        // failure of Vivado after the timing report.
        let timing = Timing::read(&report)?;
        let area = |name| Utilization::read(&folder.join(name)).map(|report| report.used);
        let bitstream =
            ["bit", "pdi", "bit.bin", "tar"].map(named).into_iter().find(|it| it.is_file());
        let bitstream = bitstream.filter(|it| {
            fs::metadata(it).is_ok_and(|it| it.len() > 0)
                && !ended.said.contains("non-zero exit code")
        });
        if !timing.is_met() && !self.keep_projects {
            // A project that is left costs only space.
            let _ = fs::remove_dir_all(folder.join(PROJECT));
        }
        let implementation = Implementation {
            mhz,
            wns_ns: Figure::estimated(timing.setup),
            whs_ns: Figure::estimated(timing.hold),
            wpws_ns: Figure::estimated(timing.pulse_width),
            area: area("utilization_userlogic.txt")?,
            total_area: area("utilization.txt")?,
            tool: timing.tool.clone().unwrap_or("Vivado".into()),
            bitstream: bitstream.filter(|_| timing.is_met()).map(|it| task_dir.relative(&it)),
        };
        let outcome = match (timing.is_met(), &implementation.bitstream) {
            (true, Some(_)) => Outcome::new(Status::Ok),
            (true, None) => failure(task_dir, &ended, &log, "a bitstream"),
            (false, _) => Outcome::because(Status::Timing, violation(&timing)).see(shown(&report)),
        };
        Ok(Outcome { implementation: Some(implementation), ..outcome })
    }
}

fn violation(timing: &Timing) -> String {
    let slacks =
        [("setup", timing.setup), ("hold", timing.hold), ("pulse-width", timing.pulse_width)];
    let negative = slacks.iter().filter(|(_, slack)| slack.is_sign_negative());
    let mut parts: Vec<_> =
        negative.map(|(kind, slack)| format!("{kind} slack {slack:.3} ns")).collect();
    parts.push(format!("failing endpoints: {}", timing.failing_endpoints));
    let path = timing.worst_path.iter().filter(|_| timing.setup.is_sign_negative());
    parts.extend(path.map(|(from, to)| format!("worst path from {from} to {to}")));
    parts.join("; ")
}
