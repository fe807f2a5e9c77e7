//! Runs tasks on this machine, some at a time.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::thread;

use pqcha_runtime::Cancel;
use pqcha_system::printable;

use super::error::SweepError;
use super::store::Store;
use super::task::{Event, Kind, Task};
use super::task_dir::{Flow, perform};
use crate::sweep::outcome::Outcome;

enum Message {
    Doing(usize, String),
    Ended(usize, Result<Option<Box<Outcome>>, SweepError>),
}

/// Runs `tasks` in their order, as far as their needs allow, `jobs` at a time.
pub(crate) fn run(
    store: &Store,
    flow: &dyn Flow,
    tasks: &[&Task],
    jobs: usize,
    cancel: &Cancel,
    tell: &dyn Fn(Event),
) -> Result<(), SweepError> {
    let mut waiting: Vec<usize> = (0..tasks.len()).collect();
    let mut running = BTreeMap::<usize, String>::new();
    let mut stop = None;
    let (sender, messages) = mpsc::channel();
    thread::scope(|scope| {
        loop {
            while stop.is_none() && !cancel.is_cancelled() && running.len() < jobs {
                let Some(at) = next(tasks, &waiting, &running) else { break };
                let (index, sender) = (waiting.remove(at), sender.clone());
                running.insert(index, tasks[index].title.clone());
                scope.spawn(move || {
                    // The receiver outlives every sender.
                    let doing = |what: &str| drop(sender.send(Message::Doing(index, what.into())));
                    let ended = perform(store, flow, tasks[index], cancel, &doing);
                    let _ = sender.send(Message::Ended(index, ended.map(|it| it.map(Box::new))));
                });
            }
            if running.is_empty() {
                break;
            }
            let now: Vec<_> = running.values().map(String::as_str).collect();
            let left = waiting.len() + running.len();
            tell(Event::Progress(format!(
                "{left} of {} steps left: {}",
                tasks.len(),
                now.join("; ")
            )));
            match messages.recv() {
                Ok(Message::Doing(index, what)) => {
                    running.insert(index, format!("{} ({what})", tasks[index].title));
                }
                Ok(Message::Ended(index, ended)) => {
                    running.remove(&index);
                    match ended {
                        Ok(Some(outcome)) => tell(note(tasks[index], &outcome, left - 1)),
                        Ok(None) => {}
                        Err(error) => drop(stop.get_or_insert(error)),
                    }
                }
                Err(_) => break,
            }
        }
    });
    let interrupted = !waiting.is_empty() && cancel.is_cancelled();
    stop.or(interrupted.then_some(SweepError::Interrupted)).map_or(Ok(()), Err)
}

/// The place in `waiting` of the first task that can start.
fn next(tasks: &[&Task], waiting: &[usize], running: &BTreeMap<usize, String>) -> Option<usize> {
    let open = || waiting.iter().chain(running.keys()).map(|&index| tasks[index]);
    waiting.iter().position(|&index| match tasks[index].kind {
        // It has the card to itself, and is timed on a quiet machine.
        Kind::Trial => running.is_empty() && open().all(|task| task.kind == Kind::Trial),
        _ => !open().any(|task| tasks[index].needs.contains(&task.name)),
    })
}

fn note(task: &Task, outcome: &Outcome, left: usize) -> Event {
    let cause = outcome.cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
    Event::Note(printable(&format!("[{left} left] {}: {}{cause}", task.title, outcome.status)))
}
