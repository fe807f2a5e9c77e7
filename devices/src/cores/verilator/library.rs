//! Turns a core into a shared library, once for each content.
//!
//! A build is named by a digest of every Verilog file that Verilator reads, the parameters, and the
//! versions of Verilator and the C++ compiler. ROM files are loaded when the core starts.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::cache::{Cache, Digest, Entry};
use pqcha_system::{cannot_read, write_whole};

use super::cache::{self, scratch_folder};
use super::compile::{self, Features, compile, unwritable};
use super::header::{Declaration, declarations};
use super::hierarchy::Hierarchy;
use super::invoke::{blame, design_arguments, invoke};
use super::named_signals::named_signals;
use super::power_up;
use super::prepare::prepare;
use super::reading::{View, read};
use super::tools::{Tools, Verilator};
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest};
use crate::cores::vhdl;
use crate::cores::wiring::{Port, Wiring};

/// The two files of a build in the cache.
const LIBRARY: &str = "core.so";
const PORTS: &str = "ports.json";

/// Verilator's options for every build. The unique values let each run choose its power-up.
const FOR_SIMULATION: &str =
    "--cc -O3 --x-assign unique --x-initial unique --assert --no-assert-case";

/// Verilator's further options for a build that can write a waveform.
const FOR_WAVEFORMS: &str =
    "--trace --trace-structs --trace-underscore --trace-max-array 64 --trace-max-width 4096";

/// Verilator's further options for a build that can write a SAIF file. A vendor's tool takes the
/// activity of a memory from its ports, so large arrays are left out as in a waveform.
const FOR_SAIF: &str =
    "--trace-saif --trace-underscore --trace-max-array 64 --trace-max-width 4096";

/// Verilator's further options for a build that counts coverage. The width admits a Keccak state,
/// and leaves larger memories out.
const FOR_COVERAGE: &str = "--coverage-line --coverage-toggle --coverage-max-width 2048";

/// Verilator 5.052's data-flow optimiser turns a netlist of our ML-KEM core into a model that gives
/// wrong answers, so netlists, GHDL's among them, are built without it.
const FOR_NETLISTS: &str = "-fno-dfg";

/// A core that is ready to be loaded.
pub struct Built {
    /// The path of the shared library, in the cache.
    pub library: PathBuf,
    /// The ports of the top module, in the order in which the library gives their addresses.
    pub ports: Vec<Port>,
    /// Which of the ports are the clock, the reset and the buses.
    pub wiring: Wiring,
    /// The folder from which the paths of its sources count.
    pub folder: PathBuf,
    /// The folders in which the core's ROM files are sought.
    pub folders: Vec<PathBuf>,
    /// The instances and variables, if the library names its signals.
    pub(crate) hierarchy: Option<Hierarchy>,
}

/// Takes the core's library from the cache, or builds it. `tell` hears of a build before it begins.
pub fn build(
    tools: &Tools,
    manifest: &Manifest,
    features: Features,
    tell: &dyn Fn(&str),
) -> Result<Built, BuildError> {
    let cache = cache::open()?;
    let design = prepare(manifest)?;
    let build = Build::plan(tools, manifest, &design, features)?;
    let entry = build.lock_entry(&cache)?;
    let ports = match entry.read_json(PORTS) {
        Some(ports) if entry.intact_file(LIBRARY).is_some() => ports,
        _ => {
            let top = &design.top;
            let place = cache.folder().display();
            tell(&format!("building {top} with Verilator; the next run finds it in {place}"));
            build.make(&cache, &entry)?
        }
    };
    Ok(Built {
        hierarchy: build.hierarchy,
        library: entry.folder().join(LIBRARY),
        wiring: Wiring::recognise(&ports, manifest)?,
        ports,
        folder: design.folder.clone(),
        folders: design.search.iter().map(|folder| design.folder.join(folder)).collect(),
    })
}

/// Gives the ports of the top module, without compiling anything.
pub(crate) fn ports(manifest: &Manifest, design: &Design) -> Result<Vec<Port>, BuildError> {
    let verilator = Verilator::find().map_err(BuildError::Tool)?;
    let work = scratch_folder()?;
    verilate(&verilator, manifest, design, &arguments(design, Features::default()), work.path())
}

/// All that goes into one library.
struct Build<'a> {
    tools: &'a Tools,
    manifest: &'a Manifest,
    design: &'a Design,
    features: Features,
    /// Verilator's arguments.
    arguments: Vec<OsString>,
    /// Every Verilog file that Verilator reads.
    sources: Vec<PathBuf>,
    /// The digest of each of `sources` before the build.
    digests: Vec<Option<Digest>>,
    /// The instances and variables, if the library is to name its signals.
    hierarchy: Option<Hierarchy>,
}

impl<'a> Build<'a> {
    fn plan(
        tools: &'a Tools,
        manifest: &'a Manifest,
        design: &'a Design,
        features: Features,
    ) -> Result<Self, BuildError> {
        let mut sources = design.files.clone();
        if !manifest.is_built_in() {
            let reading = read(&tools.verilator, manifest, design, View::Simulation)?;
            // A simulation stops by itself at any other ROM file that it lacks, if it comes to read it.
            let mut certain = reading.accesses.iter().filter(|access| access.is_certain);
            if let Some(error) = certain.find_map(|access| access.missing_rom(design)) {
                return Err(error.into());
            }
            sources.extend(reading.modules);
            sources.extend(reading.headers);
        }
        let digests = Digest::of_files(&design.folder, &sources);
        let mut arguments = arguments(design, features);
        let mut hierarchy = None;
        if features.names_signals {
            let (found, control_file) =
                named_signals(&tools.verilator, manifest, design, &digests)?;
            // A control file applies only to the sources that follow it.
            arguments.insert(0, control_file.into());
            hierarchy = Some(found);
        }
        Ok(Self { tools, manifest, design, features, arguments, sources, digests, hierarchy })
    }

    fn lock_entry(&self, cache: &Cache) -> Result<Entry, BuildError> {
        let versions = (self.tools.versions(), env!("CARGO_PKG_VERSION"));
        let key = (versions, &self.arguments, &self.digests, compile::SHIM, compile::FLAGS);
        Ok(cache.lock_entry(&self.design.top, &key)?)
    }

    /// Builds the library in a scratch folder, stores it in `entry`, and gives the ports.
    fn make(&self, cache: &Cache, entry: &Entry) -> Result<Vec<Port>, BuildError> {
        let scratch = cache.scratch_folder()?;
        let work = scratch.path();
        let verilator = &self.tools.verilator;
        let ports = verilate(verilator, self.manifest, self.design, &self.arguments, work)?;
        // A mistake in the manifest should not cost the compilation.
        Wiring::recognise(&ports, self.manifest)?;
        if Digest::of_files(&self.design.folder, &self.sources) != self.digests {
            let cause = "a source has changed during the build: run again";
            return Err(BuildError::Sources(cause.into()));
        }
        power_up::mend(work).map_err(|error| unwritable(cache, &error))?;
        let library = work.join(LIBRARY);
        compile(self.tools, cache, work, self.features, &library)?;
        entry.write_json(PORTS, &ports)?;
        entry.move_in(&library, LIBRARY)?;
        Ok(ports)
    }
}

fn arguments(design: &Design, features: Features) -> Vec<OsString> {
    let mut arguments: Vec<_> = FOR_SIMULATION.split(' ').map(OsString::from).collect();
    if features.is_netlist || vhdl::has_netlist(design) {
        arguments.push(FOR_NETLISTS.into());
    }
    if features.has_coverage {
        arguments.extend(FOR_COVERAGE.split(' ').map(OsString::from));
    }
    if features.is_traced {
        arguments.extend(FOR_WAVEFORMS.split(' ').map(OsString::from));
    }
    if features.writes_saif {
        arguments.extend(FOR_SAIF.split(' ').map(OsString::from));
    }
    arguments.extend(design_arguments(design));
    arguments
}

/// Has Verilator write its C++ into `work`, adds the list of ports that the shim includes, and gives
/// the ports.
fn verilate(
    verilator: &Verilator,
    manifest: &Manifest,
    design: &Design,
    arguments: &[OsString],
    work: &Path,
) -> Result<Vec<Port>, BuildError> {
    if let Some(failure) = invoke(verilator, design, arguments, work)?.failure() {
        return Err(blame(manifest, design, &failure));
    }
    let path = work.join("Vcore.h");
    let header = fs::read_to_string(&path).map_err(|error| cannot_read(&path, &error))?;
    let mut ports = Vec::new();
    let mut list_for_shim = String::new();
    for Declaration { member, port } in declarations(&header) {
        list_for_shim += &format!("PORT({member})\n");
        ports.push(port);
    }
    write_whole(&work.join("ports.inc"), list_for_shim.as_bytes())?;
    Ok(ports)
}
