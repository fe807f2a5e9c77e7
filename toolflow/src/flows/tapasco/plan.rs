//! From a sweep file to its tasks. Every mistake that can be known beforehand is found here.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::Path;

use pqcha_devices::cores::words::{WHY, name_objection, objection, path_objection};
use pqcha_devices::{DeviceName, Mapping};
use pqcha_results::sweep::{Design, Instances};
use pqcha_results::{Board, MOST_MASTERS};
use pqcha_runtime::Scheme;
use pqcha_system::settings::{Spanned, suggestion};
use pqcha_system::{FileError, Privacy};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::call::Limits;
use super::card::Card;
use super::compose::{Compose, project_name};
use super::cores::Cores;
use super::hls::{Hls, SOURCES};
use super::import::{Import, ZIP};
use super::install::Platform;
use crate::digest::digest;
use crate::hls::kernel::{Catalog, Kernel};
use crate::ip::jobs;
use crate::sweep::file::{CardKeys, Clocks, Composition, Positive, Search, SweepFile, distinct};
use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::{JOURNAL, Kind, SweepError, Task, load};

/// A task's recipe.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Step {
    Hls(Hls),
    Import(Import),
    Compose(Compose),
    Card(Card),
}

/// The lowest clock that TaPaSCo lists for a platform.
const LOWEST_MHZ: u32 = 50;

struct Planner<'a> {
    file: &'a SweepFile,
    folder: &'a Path,
    catalog: Catalog,
    kernels: BTreeMap<String, Kernel>,
    cores: Cores,
    limits: Limits,
    tasks: Vec<Task>,
    /// Those of `tasks`.
    names: HashSet<String>,
}

/// The tasks of `file`, each after those that it needs. `folder` is where they will run.
pub(crate) fn plan(file: &SweepFile, folder: &Path) -> Result<Vec<Task>, SweepError> {
    let keys = &file.keys;
    let seconds = file.timeout_seconds();
    let limits = Limits { seconds, threads: file.threads() };
    let mut planner = Planner {
        file,
        folder,
        catalog: catalog(file)?,
        kernels: BTreeMap::new(),
        cores: Cores::of(file)?,
        limits,
        tasks: Vec::new(),
        names: HashSet::new(),
    };
    let counts = match &keys.counts {
        Some(list) => distinct(list.0.iter().map(|count| count.get_ref().0)),
        None => vec![1],
    };
    let clock_count = match keys.clocks.get_ref() {
        Clocks::Each(list) => list.len(),
        Clocks::Highest(_) => 1,
    };
    file.check_points(&[
        keys.platforms.0.len(),
        keys.compositions.0.len(),
        counts.len(),
        clock_count,
    ])?;

    for name in &keys.platforms.0 {
        let platform = platform(file, name)?;
        let clocks = clocks(file, &platform)?;
        for composition in &keys.compositions.0 {
            let pes = planner.resolve(composition)?;
            for count in &counts {
                let times = |pe: &Instances| Instances {
                    count: pe.count.saturating_mul(*count),
                    ..pe.clone()
                };
                let pes: Vec<_> = pes.iter().map(times).collect();
                planner.check_size(&platform, &pes, composition.span())?;
                clocks.iter().for_each(|clocks| planner.add_point(&platform, &pes, clocks));
            }
        }
    }
    if let Some(card) = &keys.card {
        planner.add_trials(card)?;
    }
    if let Some(objection) = path_objection(folder) {
        let cause = format!("the sweep's folder, {}, {objection}", folder.display());
        let mut error = file.text.error(keys.folder.as_ref().map_or(0..0, Spanned::span), cause);
        error.line = error.line.filter(|_| keys.folder.is_some());
        return Err(error.advise(format!("{WHY}: name a plainer one with `folder`")).into());
    }
    Ok(planner.tasks)
}

fn catalog(file: &SweepFile) -> Result<Catalog, FileError> {
    let mut catalog = Catalog::built_in()?;
    for named in &file.keys.kernels {
        let path = file.text.resolve(named.get_ref());
        let wrong =
            |cause: &str| file.text.error(named.span(), format!("{} {cause}", path.display()));
        let found = pqcha_devices::kernel::find(&path)
            .map_err(|error| wrong(&format!("cannot be read: {error}")))?;
        if found.is_empty() {
            return Err(wrong("has no kernel.json, in it or one folder down"));
        }
        found.iter().try_for_each(|path| catalog.add(path))?;
    }
    if let Some(workspace) = &file.workspace {
        catalog.take_copies(workspace);
    }
    Ok(catalog)
}

fn platform(file: &SweepFile, named: &Spanned<String>) -> Result<Platform, FileError> {
    let name =
        Board::named(named.get_ref()).map_or(named.get_ref().as_str(), |board| board.platform);
    let wrong = |cause: String| file.text.error(named.span(), cause);
    if let Some(objection) = name_objection(name, "_-") {
        return Err(wrong(format!("the platform `{name}` {objection}")));
    }
    let Some(installed) = Platform::installed() else { return Ok(Platform::with_defaults(name)) };
    installed.iter().find(|it| it.name.eq_ignore_ascii_case(name)).cloned().ok_or_else(|| {
        let names: Vec<_> = installed.iter().map(|platform| &*platform.name).collect();
        wrong(format!("TaPaSCo has no platform `{name}`"))
            .advise(format!("it has {}", names.join(", ")))
    })
}

/// For each point, the clocks that it may try.
fn clocks(file: &SweepFile, platform: &Platform) -> Result<Vec<Vec<u32>>, FileError> {
    let (name, most) = (&platform.name, platform.maximum_frequency);
    let checked = |clock: &Spanned<Positive>| match clock.get_ref().0 {
        mhz if (LOWEST_MHZ..=most).contains(&mhz) => Ok(mhz),
        mhz => {
            let cause = format!(
                "{mhz} MHz is outside the {LOWEST_MHZ} to {most} MHz that TaPaSCo has for {name}"
            );
            Err(file.text.error(clock.span(), cause))
        }
    };
    match file.keys.clocks.get_ref() {
        Clocks::Each(list) => list.iter().map(|clock| Ok(vec![checked(clock)?])).collect(),
        Clocks::Highest(Search { min, max, step }) => {
            let (low, high) = (checked(min)?, checked(max)?);
            if low > high {
                return Err(file
                    .text
                    .error(min.span(), format!("`min` is above `max`: {low} > {high}")));
            }
            Ok(vec![
                (low..high).step_by(step.map_or(5, |it| it.0 as usize)).chain([high]).collect(),
            ])
        }
    }
}

impl Planner<'_> {
    /// The PEs that a composition names, with their sources loaded.
    fn resolve(
        &mut self,
        composition: &Spanned<Composition>,
    ) -> Result<Vec<Instances>, SweepError> {
        let file = self.file;
        let wrong = |cause: String| file.text.error(composition.span(), cause);
        let mut pes: Vec<Instances> = Vec::new();
        for (named, count) in &composition.get_ref().0 {
            let names = match named.parse::<Scheme>() {
                Ok(scheme) if self.catalog.names().all(|it| it != named) => {
                    jobs::pes(|it, _| it == scheme)
                }
                _ => vec![named.as_str()],
            };
            for name in names {
                let id = self.load(name, &wrong)?;
                match pes.iter().find(|pe| pe.id == id) {
                    Some(pe) if pe.name == name => {
                        return Err(wrong(format!("`{name}` is in this composition twice")).into());
                    }
                    Some(pe) => {
                        return Err(wrong(format!(
                            "`{}` and `{name}` both have the id {id}",
                            pe.name
                        ))
                        .into());
                    }
                    None => pes.push(Instances { name: name.into(), id, count: *count }),
                }
            }
        }
        Ok(pes)
    }

    /// Gives the id of the kernel or the RTL core `name`. A core of the file hides a kernel, and that one of ours.
    fn load(&mut self, name: &str, wrong: &dyn Fn(String) -> FileError) -> Result<u32, SweepError> {
        if !self.kernels.contains_key(name)
            && !self.file.keys.cores.contains_key(name)
            && let Some(kernel) = self.catalog.load(name)
        {
            self.kernels.insert(name.into(), kernel?);
        }
        if let Some(kernel) = self.kernels.get(name) {
            return Ok(kernel.description.id);
        }
        self.cores.load(name)?.ok_or_else(|| {
            let schemes = Scheme::ALL.iter().map(|it| -> &str { it.name() });
            let known = self.catalog.names().chain(schemes).chain(self.cores.names());
            let otherwise = "`pqcha status` lists ours, and `kernels` and `cores` add yours";
            wrong(format!("`{name}` is no PE and no scheme"))
                .advise(suggestion(name, known).unwrap_or(otherwise.into()))
                .into()
        })
    }

    /// Those of one instance of the loaded kernel or core `name`.
    fn masters(&self, name: &str) -> u32 {
        let of_core = self.cores.packed(name).map(|ip| ip.masters);
        of_core.or(self.kernels.get(name).map(Kernel::masters)).unwrap_or(0)
    }

    fn check_size(
        &self,
        platform: &Platform,
        pes: &[Instances],
        span: Range<usize>,
    ) -> Result<(), FileError> {
        let (count, most) =
            (pes.iter().map(|pe| u64::from(pe.count)).sum::<u64>(), platform.slot_count);
        let masters: u64 =
            pes.iter().map(|pe| u64::from(pe.count) * u64::from(self.masters(&pe.name))).sum();
        let cause = if count > most.into() {
            format!(
                "with `counts`, this makes {count} PEs, and {} has room for {most}",
                platform.name
            )
        } else if masters > MOST_MASTERS.into() {
            let each = pes.iter().map(|pe| format!("`{}` has {}", pe.name, self.masters(&pe.name)));
            format!(
                "with `counts`, this makes {masters} masters, and TaPaSCo connects at most \
                 {MOST_MASTERS}: {}",
                Vec::from_iter(each).join(", ")
            )
        } else if project_name(&platform.name, pes, LOWEST_MHZ).len() + ".bit.bin".len() > 255 {
            "TaPaSCo names its files after all kernels of a composition, and these are too many for a file's name".into()
        } else {
            return Ok(());
        };
        Err(self.file.text.error(span, cause))
    }

    /// Adds a task, unless it is there already, and gives its name.
    fn add(
        &mut self,
        name: String,
        title: String,
        kind: Kind,
        needs: Vec<String>,
        step: Step,
    ) -> String {
        if self.names.insert(name.clone()) {
            let packed = |name: &String| self.cores.packed(name);
            let files = match &step {
                Step::Hls(hls) => {
                    let files = self.kernels[&hls.kernel.name].files.iter();
                    files
                        .map(|(path, bytes)| (Path::new(SOURCES).join(path), bytes.clone()))
                        .collect()
                }
                Step::Import(it) => {
                    packed(&it.name).iter().map(|ip| (ZIP.into(), ip.zip.clone())).collect()
                }
                Step::Card(card) => {
                    let cores = card.cores.iter().filter_map(|core| packed(&core.0));
                    cores
                        .map(|ip| (format!("{}.toml", ip.name).into(), ip.manifest.clone().into()))
                        .collect()
                }
                Step::Compose(_) => BTreeMap::new(),
            };
            let is_private = matches!(&step, Step::Import(import)
                if packed(&import.name).is_some_and(|ip| ip.privacy != Privacy::Public));
            self.tasks.push(Task {
                name: name.clone(),
                title,
                kind,
                needs,
                recipe: json!(step),
                files,
                is_private,
            });
        }
        name
    }

    /// The name of the task that makes a core of `pe`: its import, or its HLS for `hls_mhz`.
    fn core_task(&self, platform: &str, pe: &str, hls_mhz: Option<u32>) -> String {
        if let Some(digest) = self.cores.digest(pe) {
            return format!("import/{platform}-{pe}-{digest}");
        }
        let clock = hls_mhz.map(|mhz| format!("-{mhz}MHz")).unwrap_or_default();
        format!("hls/{platform}-{pe}{clock}-{}", self.kernels[pe].digest)
    }

    fn add_core(&mut self, platform: &str, pe: &Instances, hls_mhz: Option<u32>) -> String {
        let task = self.core_task(platform, &pe.name, hls_mhz);
        let name = &pe.name;
        let limits = self.limits;
        let (title, step) = match self.kernels.get(name) {
            Some(kernel) => {
                let hls = Hls {
                    platform: platform.into(),
                    kernel: kernel.description.clone(),
                    digest: kernel.digest.clone(),
                    mhz: hls_mhz,
                    limits,
                };
                let clock = hls_mhz.map(|mhz| format!(" at {mhz} MHz")).unwrap_or_default();
                (format!("HLS of {name} for {platform}{clock}"), Step::Hls(hls))
            }
            None => {
                let import =
                    Import { platform: platform.into(), name: name.clone(), id: pe.id, limits };
                (format!("import of {name} for {platform}"), Step::Import(import))
            }
        };
        self.add(task, title, Kind::Shared, Vec::new(), step)
    }

    /// The name of the task for a point whose kernels are scheduled for `hls_mhz`.
    fn point_task(
        &self,
        platform: &str,
        pes: &[Instances],
        clocks: &[u32],
        hls_mhz: Option<u32>,
    ) -> String {
        let needs: Vec<_> =
            pes.iter().map(|pe| self.core_task(platform, &pe.name, hls_mhz)).collect();
        let design = describe(pes).replace(" + ", "+").replace(' ', "_");
        let stem: String = design.chars().take(60).collect();
        let clock = describe_clocks(clocks).replace("..", "to");
        let inputs = digest(&(&needs, pes, clocks, self.file.keys.effort));
        format!("points/{platform}-{stem}-{clock}MHz-{inputs}")
    }

    /// The clock that HLS schedules a point's kernels for. `None` is TaPaSCo's own.
    fn hls_clock(&self, platform: &Platform, pes: &[Instances], clocks: &[u32]) -> Option<u32> {
        if let Some(asked) = self.file.keys.hls_mhz {
            return Some(asked.0).filter(|&mhz| mhz != platform.hls_mhz());
        }
        // Hours of work are in a point that has been built on TaPaSCo's own clock, so it stays.
        let stored = self.folder.join(self.point_task(&platform.name, pes, clocks, None));
        let is_kept = match load::<Outcome>(&stored.join("result.json")) {
            Ok(Some(outcome)) => !outcome.status.is_mishap(),
            Ok(None) => stored.join(JOURNAL).exists(),
            // The run names a damaged result when it comes to it.
            Err(_) => true,
        };
        clocks.last().copied().filter(|_| !is_kept)
    }

    fn add_point(&mut self, platform: &Platform, pes: &[Instances], clocks: &[u32]) {
        let hls_mhz = self.hls_clock(platform, pes, clocks);
        let platform = platform.name.as_str();
        let needs = pes.iter().map(|pe| self.add_core(platform, pe, hls_mhz)).collect();
        let name = self.point_task(platform, pes, clocks, hls_mhz);
        let keys = &self.file.keys;
        let clock = describe_clocks(clocks);
        let design = describe(pes);
        let step = Step::Compose(Compose {
            platform: platform.into(),
            pes: pes.into(),
            clocks: clocks.into(),
            effort: keys.effort,
            keep_projects: keys.keep_projects,
            limits: self.limits,
        });
        let title = format!("{design} on {platform} at {clock} MHz");
        let design =
            Design { platform: platform.into(), design, pes: pes.into(), clock, batch: None };
        self.add(name, title, Kind::Point(design), needs, step);
    }

    fn add_trials(&mut self, keys: &CardKeys) -> Result<(), FileError> {
        let (file, platform) = (self.file, platform(self.file, &keys.platform)?.name);
        let wrong = |value: &Spanned<String>, cause: &str| {
            file.text.error(value.span(), format!("`{}` {cause}", value.get_ref()))
        };
        if let Some(device) = &keys.device
            && !matches!(device.get_ref().parse(), Ok(DeviceName::Tapasco(_)))
        {
            return Err(wrong(device, "is no card like \"tapasco\" or \"tapasco:1\""));
        }
        if let Some(adapter) = &keys.adapter
            && let Some(objection) = objection(adapter.get_ref(), "/:._-")
        {
            return Err(wrong(adapter, &objection).advise(WHY));
        }
        for mapping in &keys.map {
            mapping
                .get_ref()
                .parse::<Mapping>()
                .map_err(|error| wrong(mapping, &format!("is wrong: {error}")))?;
        }

        let on_card = |task: &Task| match &task.kind {
            Kind::Point(it) if it.platform == platform => {
                Some((task.name.clone(), task.title.clone(), it.pes.clone()))
            }
            _ => None,
        };
        let points: Vec<_> = self.tasks.iter().filter_map(on_card).collect();
        if points.is_empty() {
            return Err(wrong(&keys.platform, "is not among `platforms`"));
        }
        for (point, title, pes) in points {
            let is_there = |mapping: &&String| {
                let to = mapping.split_once('=').map_or("", |(_, to)| to);
                pes.iter().any(|pe| pe.name == to || pe.id.to_string() == to)
            };
            let card = Card {
                device: keys.device.as_ref().map_or("tapasco", |it| it.get_ref()).into(),
                adapter: keys.adapter.as_ref().map(|it| it.get_ref().clone()),
                samples: keys.samples.map(|it| it.0),
                cores: pes
                    .iter()
                    .filter(|pe| self.cores.packed(&pe.name).is_some())
                    .map(|pe| (pe.name.clone(), self.cores.has_nist_calls(&pe.name)))
                    .collect(),
                map: keys.map.iter().map(Spanned::get_ref).filter(is_there).cloned().collect(),
                pes,
                limits: self.limits,
            };
            let inputs = digest(&(&card.device, card.samples, &card.map));
            let name = format!("{}-{inputs}", point.replacen("points/", "card/", 1));
            self.add(
                name,
                format!("card test of {title}"),
                Kind::Trial,
                vec![point],
                Step::Card(card),
            );
        }
        Ok(())
    }
}

/// One clock, or the range of a search.
fn describe_clocks(clocks: &[u32]) -> String {
    match clocks {
        [low, .., high] => format!("{low}..{high}"),
        _ => clocks[0].to_string(),
    }
}

/// All PEs of a scheme, in equal numbers, go by the scheme's name.
fn describe(pes: &[Instances]) -> String {
    let (mut parts, mut rest) = (Vec::new(), pes);
    while let Some(first) = rest.first() {
        let whole = Scheme::ALL.iter().find_map(|&scheme| {
            let names = jobs::pes(|it, _| it == scheme);
            let matches =
                |(pe, name): (&Instances, &&str)| pe.name == *name && pe.count == first.count;
            rest.get(..names.len())?
                .iter()
                .zip(&names)
                .all(matches)
                .then_some((scheme.name(), names.len()))
        });
        let (name, length) = whole.unwrap_or((&first.name, 1));
        parts.push(format!("{name} x{}", first.count));
        rest = &rest[length..];
    }
    parts.join(" + ")
}
