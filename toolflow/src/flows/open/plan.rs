//! From a sweep file of the `open` flow to its tasks.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::cores::package::snapshot;
use pqcha_devices::cores::verilator::Verilator;
use pqcha_devices::cores::{BuildError, CoreFiles};
use pqcha_results::sweep::{Design, Instances};
use pqcha_results::{Board, SLOTS};
use pqcha_runtime::{Op, Scheme};
use pqcha_system::settings::Spanned;
use pqcha_system::{FileError, Privacy};
use serde_json::json;

use super::Step;
use super::project::Project;
use super::tools::{CORE, Simulate, Size};
use crate::digest::digest;
use crate::sweep::file::{Clocks, List, Parameter, Positive, SweepFile, distinct};
use crate::sweep::schedule::{Kind, SweepError, Task};

/// Each takes minutes, so more is likely a slip.
const MOST_SETTINGS: usize = 1000;

/// As for `pqcha bench`.
const LARGEST_BATCH: u32 = 16_384;

type Setting<'a> = BTreeMap<&'a Spanned<String>, &'a Parameter>;

/// The tasks of `file`, each after those that it needs.
pub(crate) fn plan(file: &SweepFile) -> Result<Vec<Task>, SweepError> {
    let (keys, wrong) =
        (&file.keys, |cause: String| FileError::new(file.text.path().display(), cause));
    let core = file.core(keys.core.as_ref().ok_or_else(|| wrong("missing key `core`".into()))?)?;
    let ((scheme, op), settings) = (call(file, &core)?, settings(file)?);
    let (counts, batches) = (
        numbers(file, keys.counts.as_ref(), SLOTS)?,
        numbers(file, keys.batches.as_ref(), LARGEST_BATCH)?,
    );
    let cards = cards(file)?;
    let clocks = clocks(file)?;
    file.check_points(&[settings.len(), cards.len(), clocks.len(), counts.len(), batches.len()])?;
    let mut placings = Vec::new();
    for &card in &cards {
        for &mhz in &clocks {
            for &count in &counts {
                placings.extend(batches.iter().map(|&batch| (card, mhz, count, batch)));
            }
        }
    }
    let reserve = match &keys.reserve {
        Some(it) if *it.get_ref() > 99 => {
            return Err(file.text.error(it.span(), "`reserve` is a percentage, up to 99").into());
        }
        given => given.as_ref().map_or(30, |it| *it.get_ref()),
    };

    let (seconds, mut tasks) = (file.timeout_seconds(), Vec::new());
    for values in settings {
        let mut manifest = core.clone();
        let mut parameters = BTreeMap::new();
        for (name, parameter) in values {
            manifest.set_parameter(file.parameter(name, parameter));
            parameters.insert(name.get_ref().clone(), parameter.text.clone());
        }
        let core_files = files_of_setting(&manifest, &core)?;
        let files = snapshot(&manifest, &core_files)?;
        let is_private = core_files.privacy(&manifest) != Privacy::Public;
        let setting = parameters
            .iter()
            .fold(core.pe.name.clone(), |text, (name, value)| format!("{text} {name}={value}"));
        let stem: String =
            setting.replace(|c: char| !c.is_ascii_alphanumeric(), "_").chars().take(60).collect();
        let sources = digest(&files);
        let mut shared = |folder: &str, inputs: String, title: &str, step: Step| {
            let name = format!("{folder}/{stem}-{inputs}");
            let files = files
                .iter()
                .map(|(path, bytes)| (Path::new(CORE).join(path), bytes.clone()))
                .collect();
            let (title, recipe) = (format!("{title} of {setting}"), json!(step));
            tasks.push(Task {
                name: name.clone(),
                title,
                kind: Kind::Shared,
                needs: Vec::new(),
                recipe,
                files,
                is_private,
            });
            name
        };
        let (scheme, op, records) =
            (scheme.to_string(), op.to_string(), keys.records.map_or(10, |it| it.0));
        let inputs = digest(&(&sources, &scheme, &op, records, &batches));
        let simulate =
            Step::Simulate(Simulate { scheme, op, records, batches: batches.clone(), seconds });
        let needs = vec![
            shared("simulation", inputs, "simulation", simulate),
            shared("synthesis", sources, "synthesis", Step::Size(Size { seconds })),
        ];

        for &(card, mhz, count, batch) in &placings {
            let (platform, design) =
                (card.platform.to_owned(), format!("{setting} x{count}, batch {batch}"));
            let project = Project {
                setting: setting.clone(),
                parameters: parameters.clone(),
                card,
                count,
                batch,
                mhz,
                reserve,
            };
            let pes = vec![Instances { name: core.pe.name.clone(), id: core.pe.id, count }];
            tasks.push(Task {
                name: format!(
                    "points/{platform}-{stem}-x{count}-{batch}-{mhz}MHz-{}",
                    digest(&(&needs, &project))
                ),
                title: format!("{design} on {platform} at {mhz} MHz"),
                kind: Kind::Point(Design {
                    platform,
                    design,
                    pes,
                    clock: mhz.to_string(),
                    batch: Some(batch),
                }),
                needs: needs.clone(),
                recipe: json!(Step::Project(project)),
                files: BTreeMap::new(),
                is_private: false,
            });
        }
    }
    Ok(tasks)
}

/// The files of one `setting` of `core`.
fn files_of_setting(setting: &Manifest, core: &Manifest) -> Result<CoreFiles, BuildError> {
    // Without Verilator no step can run, but the plan can still be shown.
    if Verilator::find().is_err() {
        return CoreFiles::listed(setting);
    }
    match CoreFiles::find(setting) {
        // The core refuses these values. That fails the setting's own steps, and no other's.
        Err(BuildError::Sources(_)) => CoreFiles::find(core),
        found => found,
    }
}

/// The call that is timed. Of those that fit the file, ML-KEM-768's encapsulation goes first.
fn call(file: &SweepFile, core: &Manifest) -> Result<(Scheme, Op), FileError> {
    fn parsed<T: std::str::FromStr<Err: ToString>>(
        file: &SweepFile,
        given: Option<&Spanned<String>>,
    ) -> Result<Option<T>, FileError> {
        given
            .map(|it| {
                it.get_ref()
                    .parse()
                    .map_err(|error: T::Err| file.text.error(it.span(), error.to_string()))
            })
            .transpose()
    }
    let keys = &file.keys;
    let (scheme, op): (Option<Scheme>, Option<Op>) =
        (parsed(file, keys.scheme.as_ref())?, parsed(file, keys.op.as_ref())?);
    let is_offered = |&(scheme, op): &(Scheme, Op)| {
        core.pe.functions.iter().any(|it| it.scheme == Some(scheme) && it.name == op.name())
    };
    let fitting = Scheme::calls()
        .filter(is_offered)
        .filter(|it| scheme.is_none_or(|s| s == it.0) && op.is_none_or(|o| o == it.1));
    fitting.min_by_key(|it| (it.0 != Scheme::MlKem768, it.1 != Op::Encaps)).ok_or_else(|| {
        let spans = keys
            .op
            .iter()
            .chain(&keys.scheme)
            .map(Spanned::span)
            .chain(keys.core.iter().map(Spanned::span));
        let such = if scheme.is_some() || op.is_some() { "such " } else { "" };
        file.text.error(
            spans.into_iter().next().unwrap_or_default(),
            format!("`{}` has no {such}NIST call to time", core.pe.name),
        )
    })
}

/// Every combination of the parameters' values, once.
fn settings(file: &SweepFile) -> Result<Vec<Setting<'_>>, FileError> {
    let mut all = vec![Setting::new()];
    for (name, list) in &file.keys.parameters {
        let mut seen = HashSet::new();
        let values = list.0.iter().map(Spanned::get_ref);
        let values: Vec<_> = values.filter(|value| seen.insert(&value.text)).collect();
        if all.len() * values.len() > MOST_SETTINGS {
            let cause = format!("with `{name}`, there are more than {MOST_SETTINGS} settings");
            return Err(file.text.error(name.span(), cause));
        }
        let mut longer = Vec::new();
        for setting in &all {
            for &value in &values {
                let mut setting = setting.clone();
                setting.insert(name, value);
                longer.push(setting);
            }
        }
        all = longer;
    }
    Ok(all)
}

fn cards(file: &SweepFile) -> Result<Vec<&'static Board>, FileError> {
    let mut boards = Vec::new();
    for named in &file.keys.platforms.0 {
        let Some(board) = Board::named(named.get_ref()) else {
            let known: Vec<_> = Board::ALL.iter().map(|board| board.platform).collect();
            let cause = format!("the link model has {}, and no `{named}`", known.join(" and "));
            return Err(file.text.error(named.span(), cause));
        };
        if !boards.contains(&board) {
            boards.push(board);
        }
    }
    Ok(boards)
}

/// Ascending; `[1]` without a list.
fn numbers(
    file: &SweepFile,
    list: Option<&List<Positive>>,
    most: u32,
) -> Result<Vec<u32>, FileError> {
    let checked = |number: &Spanned<Positive>| match number.get_ref().0 {
        value if value <= most => Ok(value),
        value => Err(file.text.error(number.span(), format!("{value} is above {most}"))),
    };
    let mut all =
        list.map_or(Ok(vec![1]), |list| list.0.iter().map(checked).collect::<Result<Vec<_>, _>>())?;
    all.sort_unstable();
    all.dedup();
    Ok(all)
}

fn clocks(file: &SweepFile) -> Result<Vec<u32>, FileError> {
    match file.keys.clocks.get_ref() {
        Clocks::Each(list) => Ok(distinct(list.iter().map(|clock| clock.get_ref().0))),
        Clocks::Highest(_) => {
            let cause =
                "the `open` flow places and routes nothing, so it cannot search for a clock";
            Err(file
                .text
                .error(file.keys.clocks.span(), cause)
                .advise("list those to assume, like [125, 200]"))
        }
    }
}
