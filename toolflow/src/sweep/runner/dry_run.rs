//! `--dry-run`: says what a run would do, and does nothing.

use std::collections::HashSet;

use pqcha_results::{Cell, Column, Table, counted};
use pqcha_system::{FileError, printable};

use super::{Scheduler, Sweep};
use crate::sweep::error::SweepError;
use crate::sweep::flow::Axis;
use crate::sweep::slurm;
use crate::sweep::task::{Task, TaskKind};

/// The characters that the values of an axis may take, beside its name in a line of 100.
const AXIS_WIDTH: usize = 64;

/// Whether a dry run shows the steps that are left with their commands, after its summary.
#[derive(Clone, Copy)]
pub enum Listing {
    /// It does not.
    Summary,
    /// It does if they go to the vendor's tools or to Slurm, since scripts read those commands.
    ForScript,
    /// It does.
    Everything,
}

/// How many steps of one kind there are, and where they stand.
#[derive(Default)]
struct Tally {
    kind: &'static str,
    all: u32,
    done: u32,
    failed: u32,
    due: u32,
}

impl Sweep<'_> {
    /// Returns a summary of the sweep and of what is left of it, and then the commands that `listing`
    /// asks for. Before commands the summary is a comment, so that a shell would take the whole text.
    /// Nothing is written.
    pub fn dry_run(&self, on_slurm: bool, listing: Listing) -> Result<String, SweepError> {
        let scheduler = if on_slurm { Scheduler::Slurm } else { Scheduler::Local };
        let tasks = self.plan()?;
        let due = self.due(&tasks, scheduler)?;
        self.announce_outdated(&tasks)?;
        let tallies = self.tallies(&tasks, &due)?;

        let mut lines = self.summary(&tasks, &due, &tallies, scheduler)?;
        let has_commands = match listing {
            Listing::Summary => false,
            Listing::ForScript => on_slurm || self.flow.has_vendor_commands(),
            Listing::Everything => true,
        };
        if !has_commands {
            if !due.is_empty() {
                lines.push("\n--details lists each step with its commands.".into());
            }
            return Ok(lines.join("\n") + "\n");
        }

        for line in &mut lines {
            *line = format!("# {line}").trim_end().into();
        }
        for task in &due {
            lines.push(format!("\n# {}", printable(&task.title)));
            lines.extend(self.flow.commands(task, &self.store)?);
        }
        if on_slurm && !due.is_empty() {
            lines.push("\n# Each step is one job of these arrays".into());
            lines.extend(slurm::sbatch_lines(&self.file.slurm_request(), &self.store, &due));
        }
        Ok(lines.join("\n") + "\n")
    }

    fn summary(
        &self,
        tasks: &[Task],
        due: &[&Task],
        tallies: &[Tally],
        scheduler: Scheduler,
    ) -> Result<Vec<String>, SweepError> {
        let points = tasks.iter().filter(|task| matches!(task.kind, TaskKind::Point(_))).count();
        let headline = format!(
            "{} of {} steps are left, for the {} of {}.",
            due.len(),
            tasks.len(),
            counted(points, "point"),
            self.file.text.path().display()
        );
        let mut lines = vec![printable(&headline), String::new()];
        lines.extend(self.axis_table(tasks)?.lines_without_heads());
        lines.push(String::new());
        lines.extend(step_table(tallies).lines());
        if let Err(missing) = self.check_tools(due, scheduler) {
            lines.push(String::new());
            lines.extend(format!("As things are, {missing}").lines().map(printable));
        }
        Ok(lines)
    }

    fn axis_table(&self, tasks: &[Task]) -> Result<Table, SweepError> {
        let mut axes = self.flow.axes(&self.file, tasks)?;
        axes.extend(self.file.budget().map(|budget| Axis::new("budget", [budget])));
        let mut table = Table::new([Column::left("axis"), Column::left("values")]);
        for axis in axes {
            table.push([Cell::text(&axis.name), Cell::text(abridged(&axis.values))]);
        }
        Ok(table)
    }

    /// Counts the steps of each kind, in the order in which the kinds first come.
    fn tallies(&self, tasks: &[Task], due: &[&Task]) -> Result<Vec<Tally>, FileError> {
        let due_names: HashSet<&str> = due.iter().map(|task| task.name.as_str()).collect();
        let mut tallies: Vec<Tally> = Vec::new();
        for task in tasks {
            let kind = self.flow.step_kind(task).name;
            let place = tallies.iter().position(|tally| tally.kind == kind).unwrap_or_else(|| {
                tallies.push(Tally { kind, ..Tally::default() });
                tallies.len() - 1
            });
            let tally = &mut tallies[place];
            tally.all += 1;
            if due_names.contains(task.name.as_str()) {
                tally.due += 1;
            } else if let Some(outcome) = self.store.progress().standing(task)? {
                if outcome.status.is_mishap() {
                    tally.failed += 1;
                } else if outcome.status.is_final() {
                    tally.done += 1;
                }
            }
        }
        Ok(tallies)
    }
}

fn step_table(tallies: &[Tally]) -> Table {
    Table::from_rows(tallies.iter().map(|tally| {
        [
            ("step", Cell::text(tally.kind)),
            ("in all", Cell::exact(f64::from(tally.all))),
            ("done", Cell::exact(f64::from(tally.done))),
            ("failed", Cell::exact(f64::from(tally.failed))),
            ("to run", Cell::exact(f64::from(tally.due))),
        ]
    }))
}

/// Joins as many `values` as have room in a line, and counts the others.
fn abridged(values: &[String]) -> String {
    let mut text = String::new();
    for (shown, value) in values.iter().enumerate() {
        if shown > 0 {
            if text.len() + value.len() > AXIS_WIDTH {
                return format!("{text} and {} more", values.len() - shown);
            }
            text += ", ";
        }
        text += value;
    }
    text
}
