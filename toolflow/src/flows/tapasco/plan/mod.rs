//! Makes the tasks of a sweep file of the `tapasco` flow. Every mistake that can be known beforehand
//! is found here.
//!
//! | Module | Job |
//! |---|---|
//! | `axes` | The file's platforms and clocks |
//! | `library` | The kernels and RTL cores that a composition can name |
//! | `composition` | The PEs of one design, and whether TaPaSCo has room for them |
//! | `points` | The task of each point, and those that make its cores |
//! | `trials` | The tasks that test points on the card |
//!
//! This folder may use the rest of the flow.

mod axes;
mod composition;
mod library;
mod points;
mod trials;

use std::path::Path;

use pqcha_devices::cores::words::{UNQUOTED_IN_TAPASCO, path_objection};
use pqcha_system::FileError;

use self::library::Library;
use self::points::PointPlanner;
use super::workspace::Limits;
use crate::sweep::error::SweepError;
use crate::sweep::file::{Clocks, SweepFile, distinct};
use crate::sweep::task::Task;

/// Lists the tasks of `file`, each after those that it needs. They will run in `folder`.
pub(super) fn plan(file: &SweepFile, folder: &Path) -> Result<Vec<Task>, SweepError> {
    let keys = &file.keys;
    let mut library = Library::of(file)?;
    let counts = keys.counts.as_ref().map_or(vec![1], distinct);
    check_point_count(file, &counts)?;

    let limits = Limits { seconds: file.timeout_seconds(), threads: file.threads() };
    let mut planner = PointPlanner::new(file, folder, limits);
    for name in keys.platforms.items() {
        let platform = axes::platform(file, name)?;
        let clock_lists = axes::clock_lists(file, &platform)?;
        for written in keys.compositions.items() {
            let members = composition::resolve(file, written, &mut library)?;
            for &count in &counts {
                let members: Vec<_> = members.iter().map(|member| member.times(count)).collect();
                if let Some(cause) = composition::why_too_large(&members, &platform) {
                    return Err(file.error_at(written, cause).into());
                }
                for clocks in &clock_lists {
                    planner.add_point(&platform, &members, clocks);
                }
            }
        }
    }

    let mut tasks = planner.tasks;
    if let Some(card) = &keys.card {
        tasks.extend(trials::plan(file, card, &tasks, &library, limits)?);
    }
    check_folder(file, folder)?;
    Ok(tasks)
}

fn check_point_count(file: &SweepFile, counts: &[u32]) -> Result<(), FileError> {
    let keys = &file.keys;
    let clocks = match keys.clocks.get_ref() {
        Clocks::Each(list) => list.items().len(),
        Clocks::Highest(_) => 1,
    };
    let platforms = keys.platforms.items().len();
    let compositions = keys.compositions.items().len();
    file.check_point_count(&[platforms, compositions, counts.len(), clocks])
}

/// Fails if the path of the sweep's `folder` has a character that TaPaSCo mishandles.
fn check_folder(file: &SweepFile, folder: &Path) -> Result<(), FileError> {
    let Some(objection) = path_objection(folder) else { return Ok(()) };
    let cause = format!("the sweep's folder, {}, {objection}", folder.display());
    let error = match &file.keys.folder {
        Some(key) => file.error_at(key, cause),
        None => file.error(cause),
    };
    Err(error.advise(format!("{UNQUOTED_IN_TAPASCO}: name a plainer one with `folder`")))
}
