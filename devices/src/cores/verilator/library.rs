//! Turns a core into a shared library, once for each content.
//!
//! A build is named by a digest of every Verilog file that Verilator reads, the parameters, and the
//! versions of Verilator and the C++ compiler. ROM files are loaded when the core starts.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{cache_folder, cannot_read, cannot_write, write_whole};

use super::cache::{contents, digest, is_intact, lock, scratch_folder, seal};
use super::invoke::{blame, design_arguments, invoke};
use super::reading::{Reading, View, read};
use super::tools::{Tools, Verilator};
use super::{compile, power_up};
use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest};
use crate::cores::wiring::{Port, Wiring};

const LIBRARY: &str = "core.so";
const PORTS: &str = "ports.json";

/// The unique values let each run choose its power-up.
const FOR_SIMULATION: &str =
    "--cc -O3 --x-assign unique --x-initial unique --assert --no-assert-case";

const FOR_WAVEFORMS: &str =
    "--trace --trace-structs --trace-underscore --trace-max-array 64 --trace-max-width 4096";

/// A core that is ready to be loaded.
pub struct Built {
    pub library: PathBuf,
    pub ports: Vec<Port>,
    pub wiring: Wiring,
    /// Where its ROM files are sought.
    pub folders: Vec<PathBuf>,
}

/// With `traced`, the library can write a waveform. `tell` hears of a build before it begins.
pub fn build(
    tools: &Tools,
    manifest: &Manifest,
    traced: bool,
    tell: &dyn Fn(&str),
) -> Result<Built, BuildError> {
    let cache = cache_folder("rtl").map_err(BuildError::Tool)?;
    let design = manifest.design(&cache)?;
    let Reading { modules, headers, .. } = if manifest.is_built_in() {
        Reading::default()
    } else {
        read(&tools.verilator, manifest, &design, View::Simulation)?
    };
    let files = [design.files.clone(), modules, headers].concat();
    let sources = contents(&design.folder, &files);
    let arguments = arguments(&design, traced);
    let versions = (&tools.verilator.version, &tools.compiler_version, env!("CARGO_PKG_VERSION"));
    let key = digest(&(versions, &arguments, &sources, compile::SHIM, compile::FLAGS));
    let folder = cache.join(format!("{}-{key}", design.top));

    let unwritable = |error| BuildError::Tool(cannot_write(&cache, &error).to_string());
    let _lock = lock(&folder).map_err(unwritable)?;
    let ports = match ports_of_intact_build(&folder) {
        Some(ports) => ports,
        None => {
            let (top, place) = (&design.top, cache.display());
            tell(&format!("building {top} with Verilator; the next run finds it in {place}"));
            let work = scratch_folder()?;
            let work = work.path();
            let ports = verilate(&tools.verilator, manifest, &design, &arguments, work)?;
            // A mistake in the manifest should not cost the compilation.
            Wiring::recognise(&ports, manifest)?;
            if contents(&design.folder, &files) != sources {
                let cause = "a source has changed during the build: run again";
                return Err(BuildError::Sources(cause.into()));
            }
            power_up::mend(work).map_err(unwritable)?;
            compile::compile(tools, &cache, work, traced, &work.join(LIBRARY))
                .map_err(BuildError::Tool)?;
            write_whole(&work.join(PORTS), serde_json::json!(ports).to_string().as_bytes())?;
            fs::create_dir_all(&folder).map_err(unwritable)?;
            for name in [PORTS, LIBRARY] {
                seal(&work.join(name), &folder.join(name)).map_err(unwritable)?;
            }
            ports
        }
    };
    Ok(Built {
        library: folder.join(LIBRARY),
        wiring: Wiring::recognise(&ports, manifest)?,
        ports,
        folders: design.search.iter().map(|folder| design.folder.join(folder)).collect(),
    })
}

fn ports_of_intact_build(folder: &Path) -> Option<Vec<Port>> {
    let is_whole = [PORTS, LIBRARY].iter().all(|name| is_intact(&folder.join(name)));
    serde_json::from_slice(&fs::read(folder.join(PORTS)).ok().filter(|_| is_whole)?).ok()
}

/// The ports of the top module, without a build.
pub(crate) fn ports(manifest: &Manifest, design: &Design) -> Result<Vec<Port>, BuildError> {
    let verilator = Verilator::find().map_err(BuildError::Tool)?;
    verilate(&verilator, manifest, design, &arguments(design, false), scratch_folder()?.path())
}

fn arguments(design: &Design, traced: bool) -> Vec<OsString> {
    let tracing = FOR_WAVEFORMS.split(' ').filter(|_| traced);
    let fixed = FOR_SIMULATION.split(' ').chain(tracing).map(OsString::from);
    fixed.chain(design_arguments(design)).collect()
}

/// Has Verilator write its C++ into `work`, and gives the ports.
fn verilate(
    verilator: &Verilator,
    manifest: &Manifest,
    design: &Design,
    arguments: &[OsString],
    work: &Path,
) -> Result<Vec<Port>, BuildError> {
    if let Some(said) = invoke(verilator, design, arguments, work)?.failure() {
        return Err(blame(manifest, design, &said));
    }
    let path = work.join("Vcore.h");
    let header = fs::read_to_string(&path).map_err(|error| cannot_read(&path, &error))?;
    let (members, ports): (Vec<_>, _) = header.lines().filter_map(port).unzip();
    let list: String = members.iter().map(|member| format!("PORT({member})\n")).collect();
    write_whole(&work.join("ports.inc"), list.as_bytes())?;
    Ok(ports)
}

/// The member and the port that a line like `VL_OUT8(&__SYM__interrupt,0,0);` declares.
fn port(line: &str) -> Option<(&str, Port)> {
    let (kind, rest) = line.trim().strip_prefix("VL_")?.split_once("(&")?;
    let mut parts = rest.trim_end_matches([')', ';']).split(',');
    let member = parts.next()?;
    let high: i32 = parts.next()?.parse().ok()?;
    let low: i32 = parts.next()?.parse().ok()?;
    let name = verilog_name(member.trim_start_matches("__SYM__"));
    let is_input = kind.starts_with("IN") && !kind.starts_with("INOUT");
    Some((member, Port { name, bits: high.abs_diff(low) + 1, is_input }))
}

/// Verilator writes a character that C++ does not allow as `__0` and two hex digits.
fn verilog_name(member: &str) -> String {
    let mut pieces = member.split("__0");
    let mut name = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        name.extend(u8::from_str_radix(digits, 16).map(char::from));
        name += rest;
    }
    name
}
