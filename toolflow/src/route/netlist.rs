//! Has Yosys map the core, inside its wrapper, to the ECP5's cells.
//!
//! Yosys runs twice. The first run reads the core and tells its ports, from which the wrapper is made.

use std::fs;
use std::path::PathBuf;

use minijinja::render;
use pqcha_devices::cores::manifest::Manifest;
use pqcha_runtime::Cancel;
use pqcha_system::{FileError, cannot_read, write_whole};

use super::design::Module;
use super::wrapper::{self, Wrapper};
use crate::error::ToolError;
use crate::tools::version::VersionedProgram;
use crate::tools::work_folder::{WorkFolder, open_cache};
use crate::yosys::{self, Commands, Places, Scripts, Sources, manifest_error};

/// The names of the core and of the module around it, as `wrapper.v.j2` has them.
const CORE_MODULE: &str = "pqcha_core";
const TOP_MODULE: &str = "pqcha_top";

/// The flattened core, in Yosys's own format and in JSON.
const CORE_FILE: &str = "pqcha.core.il";
const OUTLINE_FILE: &str = "pqcha.core.json";
const WRAPPER_FILE: &str = "pqcha.wrapper.v";
const SCRIPT_FILE: &str = "pqcha.ecp5.ys";
const NETLIST_FILE: &str = "pqcha.netlist.json";

/// The wrapped core, as nextpnr takes it. It is the same for all sizes and speed grades.
pub(super) struct Netlist {
    /// The core's top module, for the names of folders.
    pub top: String,
    /// The folder of the cache in which Yosys has run.
    pub folder: PathBuf,
    pub json: Vec<u8>,
    /// The core before the synthesis.
    pub outline: Module,
    wrapper: Wrapper,
}

impl Netlist {
    /// Makes the netlist, or takes it from the cache.
    pub fn make(
        manifest: &Manifest,
        sources: &Sources,
        yosys: &VersionedProgram,
        cancel: &Cancel,
        on_progress: &dyn Fn(&str),
    ) -> Result<Self, ToolError> {
        let design = &sources.core.design;
        let scripts = Scripts::new(&sources.design_for_yosys(), reading_commands(&design.top))
            .map_err(|cause| manifest_error(manifest, cause))?;
        let synthesis = synthesis_script();

        let digests = sources.digests();
        let files = (sources.real_folder(), sources.core.all(), &digests);
        let wrapping = (wrapper::TEMPLATE, manifest.named_clock());
        let key = (&yosys.version, &scripts, &synthesis, wrapping, files);
        let work = WorkFolder::lock(&open_cache("route")?, &design.top, &key, cancel, on_progress)?;
        let is_reusable = sources.is_complete
            && [OUTLINE_FILE, NETLIST_FILE].iter().all(|name| work.entry.read(name).is_some());
        if !is_reusable {
            work.clear()?;
            sources.link_into(&work)?;
            yosys::run(yosys, &scripts, design, &work)?;
            if sources.digests() != digests {
                let cause = "a source has changed while Yosys read it: run again";
                return Err(manifest_error(manifest, cause).into());
            }
        }

        let read = |name: &str| {
            let path = work.path().join(name);
            fs::read(&path).map_err(|error| cannot_read(&path, &error))
        };
        let outline =
            Module::parse(&read(OUTLINE_FILE)?, CORE_MODULE, &work.path().join(OUTLINE_FILE))?;
        let wrapper = Wrapper::around(&outline, manifest.named_clock());
        if !is_reusable {
            write_whole(&work.path().join(WRAPPER_FILE), wrapper.verilog().as_bytes())?;
            write_whole(&work.path().join(SCRIPT_FILE), synthesis.as_bytes())?;
            let mut command = yosys.program.command();
            command.args(["-s", SCRIPT_FILE]);
            if let Err(error) = work.run(command) {
                let places = Places::new(manifest, sources, work.path());
                let is_about_latches = work.read_log().contains("is a latch");
                let latch = latch_error(&outline, &places).filter(|_| is_about_latches);
                return Err(latch.map_or(error, ToolError::from));
            }
            work.entry.seal(OUTLINE_FILE)?;
            work.entry.seal(NETLIST_FILE)?;
        }
        let json = read(NETLIST_FILE)?;
        Ok(Self { top: design.top.clone(), folder: work.path().into(), json, outline, wrapper })
    }

    /// Counts the flip-flops that the wrapper has added.
    pub fn port_registers(&self) -> u64 {
        self.wrapper.registers()
    }

    /// Reads the cells and the nets.
    pub fn parse(&self) -> Result<Module, ToolError> {
        Module::parse(&self.json, TOP_MODULE, &self.folder.join(NETLIST_FILE))
    }
}

fn reading_commands(top: &str) -> Commands {
    let text = render!(
        include_str!("reading.ys.j2"),
        top,
        core_module => CORE_MODULE,
        core_file => CORE_FILE,
        outline_file => OUTLINE_FILE,
    );
    Commands { text, first_pass: "FLATTEN", files: Vec::new() }
}

fn synthesis_script() -> String {
    render!(
        include_str!("synthesis.ys.j2"),
        top_module => TOP_MODULE,
        core_file => CORE_FILE,
        wrapper_file => WRAPPER_FILE,
        netlist_file => NETLIST_FILE,
    )
}

/// Makes the error for the first latch of `core` whose place is known.
fn latch_error(core: &Module, places: &Places) -> Option<FileError> {
    let mut latches = core.cells.values().filter(|cell| cell.kind.contains("latch"));
    let place = latches.find_map(|cell| places.find(&cell.attributes.src))?;
    let error = FileError::new(place.file, "this is a latch, and an ECP5 has none");
    let advice = "use a flip-flop, or a clock enable in place of a clock gate";
    Some(error.at(place.line.into()).advise(advice))
}
