//! Has Yosys pick the mutants of a core, and write two netlists of it.
//!
//! In the first, a plusarg turns one mutant on. The second is the core as it is, and watches the place
//! of each mutant. A mutant that would not have changed its bit at any time of a run cannot be caught
//! by that run, and so need not be simulated.

use std::fs;
use std::path::Path;

use minijinja::render;
use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::simulation::coverage::{PointKind, Report};
use pqcha_runtime::Cancel;
use pqcha_system::cache::Entry;
use pqcha_system::{cannot_read, write_whole};

use super::Settings;
use super::mutant::{Mutant, first_usable};
use crate::error::ToolError;
use crate::tools::version::VersionedProgram;
use crate::tools::work_folder::{WorkFolder, open_cache};
use crate::yosys::{self, Commands, Scripts, Sources, manifest_error};

/// The flattened core, in Yosys's own format.
pub(super) const CORE_FILE: &str = "pqcha.core.il";
const LISTING_FILE: &str = "pqcha.listing.ys";
const SCRIPT_FILE: &str = "pqcha.netlists.ys";
const MUTANTS_FILE: &str = "pqcha.mutants.json";

/// The sources of the netlist with the mutants, and of the one that is watched.
const WITH_MUTANTS: [&str; 2] = ["pqcha.mutants.v", "pqcha.switches.sv"];
const WATCHED: [&str; 2] = ["pqcha.watched.v", "pqcha.watcher.sv"];

/// The plusarg that gives the number of a mutant.
const PLUSARG: &str = "pqcha_mutant";

/// Yosys is asked for this many more mutants than are needed, and for a quarter more. Some have no
/// place in the source, or are on a clock.
const SPARE_MUTANTS: usize = 20;

const NETLISTS_SCRIPT: &str = include_str!("netlists.ys.j2");
const SWITCHES: &str = include_str!("switches.sv.j2");
const WATCHER: &str = include_str!("watcher.sv.j2");
const MAPS: [(&str, &str); 2] =
    [("pqcha.table.v", include_str!("table.v")), ("pqcha.watch.v", include_str!("watch.v"))];

pub(super) struct Netlists {
    /// The folder of the cache that holds them, and the outcomes of their mutants.
    pub entry: Entry,
    pub top: String,
    pub mutants: Vec<Mutant>,
    pub with_mutants: Manifest,
    pub watched: Manifest,
}

impl Netlists {
    /// Makes the netlists, or takes them from the cache.
    pub fn make(
        manifest: &Manifest,
        sources: &Sources,
        yosys: &VersionedProgram,
        settings: &Settings,
        cancel: &Cancel,
        on_progress: &dyn Fn(&str),
    ) -> Result<Self, ToolError> {
        let design = &sources.core.design;
        let top = design.top.clone();
        let text = render!(
            include_str!("listing.ys.j2"),
            top,
            count => settings.count + settings.count / 4 + SPARE_MUTANTS,
            seed => settings.seed,
            core_file => CORE_FILE,
            listing_file => LISTING_FILE,
        );
        let commands = Commands { text, first_pass: "PREP", files: MAPS.into() };
        let scripts = Scripts::new(&sources.design_for_yosys(), commands)
            .map_err(|cause| manifest_error(manifest, cause))?;

        let digests = sources.digests();
        let templates = [NETLISTS_SCRIPT, SWITCHES, WATCHER];
        let files = (sources.real_folder(), sources.core.all(), &digests);
        let key = (&yosys.version, &scripts, templates, files, settings.count);
        let work = WorkFolder::lock(&open_cache("mutate")?, &top, &key, cancel, on_progress)?;
        let mutants = match stored_mutants(&work.entry).filter(|_| sources.is_complete) {
            Some(mutants) => mutants,
            None => {
                work.clear()?;
                sources.link_into(&work)?;
                yosys::run(yosys, &scripts, design, &work)?;
                if sources.digests() != digests {
                    let cause = "a source has changed while Yosys read it: run again";
                    return Err(manifest_error(manifest, cause).into());
                }
                plant(yosys, &work, &top, settings.count)?
            }
        };
        let manifest_of =
            |files: [&str; 2]| manifest.for_netlist(work.path(), &top, &files.map(Into::into));
        let with_mutants = manifest_of(WITH_MUTANTS)?;
        let watched = manifest_of(WATCHED)?;
        Ok(Self { entry: work.entry, top, mutants, with_mutants, watched })
    }

    pub fn folder(&self) -> &Path {
        self.entry.folder()
    }
}

/// Returns the plusarg that turns on the mutant with `number`.
pub(super) fn plusarg(number: usize) -> String {
    format!("+{PLUSARG}={number}")
}

/// Lists the numbers of the mutants that a run of the watched netlist has excited.
pub(super) fn excited_mutants(coverage: &Report) -> Vec<usize> {
    let of_watcher = coverage.reached().filter(|point| point.module == "pqcha_watcher");
    let taken = of_watcher.filter(|point| point.kind == PointKind::Branch && point.label == "if");
    taken.map(|point| point.line as usize - 1).collect()
}

/// Returns the mutants of an earlier campaign, if all its files are intact.
fn stored_mutants(entry: &Entry) -> Option<Vec<Mutant>> {
    for name in WITH_MUTANTS.into_iter().chain(WATCHED).chain([CORE_FILE]) {
        entry.intact_file(name)?;
    }
    entry.read_json(MUTANTS_FILE)
}

/// Takes `count` mutants from Yosys's listing in `work`, and writes the netlists with them.
fn plant(
    yosys: &VersionedProgram,
    work: &WorkFolder,
    top: &str,
    count: usize,
) -> Result<Vec<Mutant>, ToolError> {
    let read = |name: &str| {
        let path = work.path().join(name);
        fs::read(&path).map_err(|error| cannot_read(&path, &error))
    };
    let write = |name: &str, bytes: &[u8]| write_whole(&work.path().join(name), bytes);
    let mutants = first_usable(&String::from_utf8_lossy(&read(LISTING_FILE)?), count);
    if mutants.is_empty() {
        return Err(work.failure("Yosys has found no logic in which to plant a mutant"));
    }

    let planting =
        |mutant: &Mutant| mutant.command(top, &format!("pqcha_switch_{}", mutant.number));
    let [mutants_file, switches_file] = WITH_MUTANTS;
    let [watched_file, watcher_file] = WATCHED;
    let commands: Vec<_> = mutants.iter().map(planting).collect();
    let script =
        render!(NETLISTS_SCRIPT, commands, mutants_file, watched_file, core_file => CORE_FILE);
    write(SCRIPT_FILE, script.as_bytes())?;
    let mut command = yosys.program.command();
    command.args(["-s", SCRIPT_FILE]);
    work.run(command)?;

    let count = mutants.len();
    write(switches_file, render!(SWITCHES, top, count, plusarg => PLUSARG).as_bytes())?;
    write(watcher_file, render!(WATCHER, top, count).as_bytes())?;
    // Only the watcher's coverage is of use, and that of the netlist would be slow.
    let watched = [
        b"/* verilator coverage_off */\n",
        &read(watched_file)?[..],
        b"/* verilator coverage_on */\n",
    ];
    write(watched_file, &watched.concat())?;

    for name in WITH_MUTANTS.into_iter().chain(WATCHED).chain([CORE_FILE]) {
        work.entry.seal(name)?;
    }
    work.entry.write_json(MUTANTS_FILE, &mutants)?;
    Ok(mutants)
}
