//! Turns a core into a shared library, once for each content.
//!
//! A build is named by a digest of the sources, the parameters and Verilator's version. What else Verilator
//! has read, such as headers, is known only afterwards: a list of those files stands beside the builds, and
//! their contents go into the name too.

mod cache;
mod compile;
mod power_up;
mod tools;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use cache::{contents, digest, lock};
use pqcha_files::{FileError, cache_folder, cannot_read, cannot_write, write_whole};
pub use tools::Tools;

use crate::manifest::{Design, Manifest};
use crate::wiring::{Port, Wiring};

const LIBRARY: &str = "core.so";
const PORTS: &str = "ports.json";

#[derive(Clone, Debug, thiserror::Error)]
pub enum BuildError {
    /// The manifest is wrong.
    #[error(transparent)]
    File(#[from] FileError),
    /// Verilator refuses the sources.
    #[error("{0}")]
    Verilog(String),
    #[error("{0}")]
    Tool(String),
}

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
    let arguments = arguments(&design, traced);
    let sources = contents(&design.folder, &design.files);
    let texts: Vec<_> = arguments.iter().map(|it| it.to_string_lossy()).collect();
    let key = digest(&(
        &tools.version,
        texts,
        &sources,
        compile::SHIM,
        compile::FLAGS,
        env!("CARGO_PKG_VERSION"),
    ));
    let list = cache.join(format!("{key}.json"));
    let place = |others: &[PathBuf]| {
        cache.join(format!("{}-{}", design.top, digest(&(&key, contents(&design.folder, others)))))
    };
    let known = || {
        let folder = place(&serde_json::from_slice::<Vec<PathBuf>>(&fs::read(&list).ok()?).ok()?);
        let ports: Vec<Port> = serde_json::from_slice(&fs::read(folder.join(PORTS)).ok()?).ok()?;
        folder.join(LIBRARY).exists().then_some((folder, ports))
    };

    let unwritable = |error| BuildError::Tool(cannot_write(&cache, &error).to_string());
    let _lock = lock(&list).map_err(unwritable)?;
    let (folder, ports) = match known() {
        Some(known) => known,
        None => {
            tell(&format!(
                "building {} with Verilator; the next run finds it in {}",
                design.top,
                cache.display()
            ));
            let work = tempfile::Builder::new()
                .prefix("building-")
                .tempdir_in(&cache)
                .map_err(unwritable)?;
            let (ports, others) = verilate(tools, manifest, &design, &arguments, work.path())?;
            // A mistake in the manifest should not cost the compilation.
            Wiring::recognise(&ports, manifest)?;
            let folder = place(&others);
            if contents(&design.folder, &design.files) != sources {
                return Err(BuildError::Verilog(
                    "a source has changed during the build: run again".into(),
                ));
            }
            power_up::mend(work.path()).map_err(unwritable)?;
            let library = work.path().join(LIBRARY);
            compile::compile(tools, &cache, work.path(), traced, &library)
                .map_err(BuildError::Tool)?;
            fs::create_dir_all(&folder)
                .and_then(|()| fs::rename(library, folder.join(LIBRARY)))
                .map_err(unwritable)?;
            write_whole(&folder.join(PORTS), serde_json::json!(ports).to_string().as_bytes())?;
            write_whole(&list, serde_json::json!(others).to_string().as_bytes())?;
            (folder, ports)
        }
    };
    let folders = design.search.iter().map(|it| design.folder.join(it)).collect();
    Ok(Built {
        library: folder.join(LIBRARY),
        wiring: Wiring::recognise(&ports, manifest)?,
        ports,
        folders,
    })
}

/// The ports of the top module, without a build.
pub(crate) fn ports(tools: &Tools, manifest: &Manifest) -> Result<Vec<Port>, BuildError> {
    let cache = cache_folder("rtl").map_err(BuildError::Tool)?;
    let (design, work) = (manifest.design(&cache)?, tempfile::tempdir_in(&cache));
    let work = work.map_err(|error| cannot_write(&cache, &error))?;
    Ok(verilate(tools, manifest, &design, &arguments(&design, false), work.path())?.0)
}

fn arguments(design: &Design, traced: bool) -> Vec<OsString> {
    // Generated Verilog has delays and many warnings. The unique values let each run choose its power-up.
    let fixed = "--cc --prefix Vcore -O3 --no-timing -Wno-fatal -Wno-lint -Wno-style -Werror-USERERROR \
                 -Werror-USERFATAL --x-assign unique --x-initial unique --assert --no-assert-case \
                 --timescale-override 1ns/1ps --top-module";
    let trace =
        "--trace --trace-structs --trace-underscore --trace-max-array 64 --trace-max-width 4096";
    let words = fixed.split(' ').chain([&*design.top]).chain(trace.split(' ').filter(|_| traced));
    let mut arguments: Vec<OsString> = words.map(Into::into).collect();
    arguments
        .extend(design.parameters.iter().map(|(name, value)| format!("-G{name}={value}").into()));
    arguments.extend(design.defines.iter().map(|(name, value)| format!("-D{name}={value}").into()));
    arguments.extend(
        design.search.iter().map(|it| [OsString::from("-I"), it.into()].into_iter().collect()),
    );
    arguments.extend(design.files.iter().map(Into::into));
    arguments
}

/// Gives the ports, and the files that Verilator has read beyond those named.
fn verilate(
    tools: &Tools,
    manifest: &Manifest,
    design: &Design,
    arguments: &[OsString],
    work: &Path,
) -> Result<(Vec<Port>, Vec<PathBuf>), BuildError> {
    let run = |more: &[&str]| {
        let mut command = Command::new(&tools.verilator);
        tools::run(
            command.args(more).args(arguments).arg("--Mdir").arg(work).current_dir(&design.folder),
        )
    };
    // A `.v` file may use SystemVerilog's keywords as names, or SystemVerilog itself.
    if let Err(said) = run(&[])
        && !(said.contains("syntax error") && run(&["+1364-2005ext+v"]).is_ok())
    {
        return Err(blame(manifest, design, &said));
    }
    let read =
        |name| fs::read_to_string(work.join(name)).map_err(|it| cannot_read(&work.join(name), &it));
    let header = read("Vcore.h")?;
    let (members, ports): (Vec<_>, _) = header.lines().filter_map(port).unzip();
    let list: String = members.iter().map(|member| format!("PORT({member})\n")).collect();
    write_whole(&work.join("ports.inc"), list.as_bytes())?;

    // Each line of a file that was read begins with S, and has its path as the last quoted word.
    let record = read("Vcore__verFiles.dat")?;
    let paths = record
        .lines()
        .filter(|line| line.starts_with("S "))
        .filter_map(|line| line.rsplit('"').nth(1));
    let is_named = |path: &Path| design.files.iter().any(|file| *file == Path::new(".").join(path));
    let is_verilators = |path: &Path| {
        let is_its_folder =
            path.parent().is_some_and(|it| it.ends_with("include") || it.ends_with("bin"));
        path.is_absolute()
            && is_its_folder
            && path.to_string_lossy().rsplit('/').next().is_some_and(|it| it.starts_with("verilat"))
    };
    // A file of the same name in another folder may come to hide the one that was read.
    let mut others = BTreeSet::new();
    for path in paths.map(Path::new).filter(|it| !is_named(it) && !is_verilators(it)) {
        let whole = Path::new(".").join(path);
        let names =
            design.search.iter().filter_map(|it| whole.strip_prefix(Path::new(".").join(it)).ok());
        others.extend(names.flat_map(|name| design.search.iter().map(move |it| it.join(name))));
        others.insert(path.to_owned());
    }
    Ok((ports, others.into_iter().collect()))
}

fn blame(manifest: &Manifest, design: &Design, said: &str) -> BuildError {
    let unknown =
        said.split_once("not found in the design: ").and_then(|it| it.1.split_whitespace().next());
    if let Some(name) = unknown {
        manifest
            .error(
                manifest.place_of_parameter(name),
                format!("{} has no parameter `{name}`", design.top),
            )
            .into()
    } else if said.contains("--top-module") && said.contains("not found") {
        manifest.error(None, format!("the sources have no module `{}`", design.top)).into()
    } else if said.contains("%Error") {
        let lines = said.split_once('\n').map_or(said, |(_, lines)| lines);
        BuildError::Verilog(format!(
            "Verilator refuses the sources of {}:\n{lines}",
            manifest.path().display()
        ))
    } else {
        BuildError::Tool(said.into())
    }
}

/// The member and the port that a line like `VL_OUT8(&__SYM__interrupt,0,0);` declares.
fn port(line: &str) -> Option<(&str, Port)> {
    let (kind, rest) = line.trim().strip_prefix("VL_")?.split_once("(&")?;
    let mut parts = rest.trim_end_matches([')', ';']).split(',');
    let member = parts.next()?;
    let (high, low): (i32, i32) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    let name = member.trim_start_matches("__SYM__").replace("__05F", "_");
    let is_input = kind.starts_with("IN") && !kind.starts_with("INOUT");
    Some((member, Port { name, bits: high.abs_diff(low) + 1, is_input }))
}
