//! Reads and checks what a sweep file of the `open` flow varies.

use std::collections::{BTreeMap, HashSet};

use pqcha_devices::cores::manifest::Manifest;
use pqcha_results::sweep::Budget;
use pqcha_results::{Board, SLOTS, counted};
use pqcha_system::FileError;
use pqcha_system::settings::Spanned;

use super::synthesise::Routing;
use super::workload::{self, WeightedCall};
use crate::sweep::file::{Clocks, List, Parameter, Positive, SweepFile, distinct};
use crate::sweep::flow::Axis;

/// The most settings of a sweep. Each takes minutes, so more is likely a slip.
const MOST_SETTINGS: usize = 1000;

/// The largest batch that `pqcha bench` takes.
const LARGEST_BATCH: u32 = 16_384;

const DEFAULT_RECORDS: u32 = 10;
const DEFAULT_RESERVE_PERCENT: u32 = 30;
const MOST_RESERVE_PERCENT: u32 = 99;

/// A value for each of the parameters that the file lists, by the parameter's name.
pub(super) type Setting<'a> = BTreeMap<&'a Spanned<String>, &'a Parameter>;

/// The values of a sweep file, with the defaults filled in.
pub(super) struct Axes<'a> {
    /// The calls that are timed. There is at least one.
    pub calls: Vec<WeightedCall>,
    pub settings: Vec<Setting<'a>>,
    counts: Vec<u32>,
    pub batches: Vec<u32>,
    boards: Vec<&'static Board>,
    clocks: Vec<u32>,
    pub reserve_percent: u32,
    pub records: u32,
    pub routing: Option<Routing>,
}

/// How a setting is used in one point.
pub(super) struct Usage {
    pub board: &'static Board,
    pub mhz: u32,
    pub count: u32,
    pub batch: u32,
}

impl<'a> Axes<'a> {
    pub fn read(file: &'a SweepFile, core: &Manifest) -> Result<Self, FileError> {
        let axes = Self {
            calls: workload::read(file, &core.pe)?,
            settings: settings(file)?,
            counts: ascending(file, file.keys.counts.as_ref(), SLOTS)?,
            batches: ascending(file, file.keys.batches.as_ref(), LARGEST_BATCH)?,
            boards: boards(file)?,
            clocks: clocks(file)?,
            reserve_percent: reserve_percent(file)?,
            records: file.keys.records.map_or(DEFAULT_RECORDS, Positive::get),
            routing: Routing::of(file),
        };
        file.check_point_count(&[
            axes.settings.len(),
            axes.boards.len(),
            axes.clocks.len(),
            axes.counts.len(),
            axes.batches.len(),
        ])?;
        Ok(axes)
    }

    /// Lists every combination of a board, a clock, a count and a batch size.
    pub fn usages(&self) -> Vec<Usage> {
        let mut usages = Vec::new();
        for &board in &self.boards {
            for &mhz in &self.clocks {
                for &count in &self.counts {
                    for &batch in &self.batches {
                        usages.push(Usage { board, mhz, count, batch });
                    }
                }
            }
        }
        usages
    }

    /// Lists what `file` times and varies, for a dry run.
    pub fn describe(&self, file: &SweepFile, core: &Manifest) -> Vec<Axis> {
        let mut axes = vec![Axis::new("core", [&core.pe.name])];
        for (name, list) in &file.keys.parameters {
            axes.push(Axis::new(name, list.items().iter().map(|value| &value.get_ref().text)));
        }
        if let [WeightedCall { scheme, op, .. }] = self.calls.as_slice() {
            axes.push(Axis::new("call", [format!("{scheme} {op}")]));
        } else {
            for calls in self.calls.chunk_by(|call, next| call.scheme == next.scheme) {
                let weighted = calls.iter().map(|call| format!("{} {}", call.weight, call.op));
                axes.push(Axis::new(format!("mix of {}", calls[0].scheme), weighted));
            }
        }
        axes.push(Axis::new("platforms", self.boards.iter().map(|board| board.platform)));
        axes.push(Axis::new("clocks, MHz", &self.clocks));
        if budget_to_fill(file).is_some() {
            axes.push(Axis::new("counts", ["1", "and the best that the budget allows"]));
        } else {
            axes.push(Axis::new("counts", &self.counts));
        }
        axes.push(Axis::new("batches", &self.batches));
        if let Some(Routing { part, seeds, .. }) = &self.routing {
            axes.push(Axis::new(
                "route",
                [format!("{part} with {}", counted(*seeds as usize, "seed"))],
            ));
        }
        axes
    }
}

/// Returns the budget if the sweep is to find the number of instances, since the file lists none.
pub(super) fn budget_to_fill(file: &SweepFile) -> Option<Budget> {
    file.budget().filter(|_| file.keys.counts.is_none())
}

/// Lists every combination of the parameters' values, once.
fn settings(file: &SweepFile) -> Result<Vec<Setting<'_>>, FileError> {
    let mut settings = vec![Setting::new()];
    for (name, list) in &file.keys.parameters {
        let mut seen = HashSet::new();
        let mut values: Vec<_> = list.items().iter().map(Spanned::get_ref).collect();
        values.retain(|value| seen.insert(value.text.clone()));
        if settings.len() * values.len() > MOST_SETTINGS {
            let cause = format!("with `{name}`, there are more than {MOST_SETTINGS} settings");
            return Err(file.error_at(name, cause));
        }

        let mut extended = Vec::new();
        for setting in &settings {
            for &value in &values {
                let mut setting = setting.clone();
                setting.insert(name, value);
                extended.push(setting);
            }
        }
        settings = extended;
    }
    Ok(settings)
}

/// Returns the numbers of `list` in ascending order, each once, or only 1 if there is no list. Fails
/// for a number above `most`.
fn ascending(
    file: &SweepFile,
    list: Option<&List<Positive>>,
    most: u32,
) -> Result<Vec<u32>, FileError> {
    let Some(list) = list else { return Ok(vec![1]) };
    for item in list.items() {
        let number = item.get_ref().get();
        if number > most {
            return Err(file.error_at(item, format!("{number} is above {most}")));
        }
    }
    let mut numbers = distinct(list);
    numbers.sort_unstable();
    Ok(numbers)
}

fn boards(file: &SweepFile) -> Result<Vec<&'static Board>, FileError> {
    let mut boards = Vec::new();
    for name in file.keys.platforms.items() {
        let Some(board) = Board::named(name.get_ref()) else {
            let known: Vec<_> = Board::ALL.iter().map(|board| board.platform).collect();
            let cause = format!("the link model has {}, and no `{name}`", known.join(" and "));
            return Err(file.error_at(name, cause));
        };
        if !boards.contains(&board) {
            boards.push(board);
        }
    }
    Ok(boards)
}

fn clocks(file: &SweepFile) -> Result<Vec<u32>, FileError> {
    let Clocks::Each(list) = file.keys.clocks.get_ref() else {
        let cause = "the `open` flow builds nothing for a card, so it cannot search for a clock";
        let error = file.error_at(&file.keys.clocks, cause);
        return Err(error.advise("list those to assume, like [125, 200]"));
    };
    Ok(distinct(list))
}

fn reserve_percent(file: &SweepFile) -> Result<u32, FileError> {
    let Some(reserve) = &file.keys.reserve else { return Ok(DEFAULT_RESERVE_PERCENT) };
    let percent = *reserve.get_ref();
    if percent > MOST_RESERVE_PERCENT {
        let cause = format!("`reserve` is a percentage, up to {MOST_RESERVE_PERCENT}");
        return Err(file.error_at(reserve, cause));
    }
    Ok(percent)
}
