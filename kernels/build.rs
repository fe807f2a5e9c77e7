//! Compiles each PE for the host from its `kernel.json`, so that the host runs the sources and
//! flags that TaPaSCo would synthesise, and writes the tables that `src/` includes.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

use serde::Deserialize;
use walkdir::WalkDir;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// The folders whose files the crate carries as text.
const EMBEDDED: [&str; 4] = ["hls", "pe", "rtl", "tb"];

/// What the host build needs of a `kernel.json`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Description {
    name: String,
    id: u32,
    top_function: String,
    files: Vec<PathBuf>,
    compiler_flags: Vec<String>,
    arguments: Vec<Parameter>,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Parameter {
    name: String,
    passing: Passing,
}

#[derive(Deserialize)]
enum Passing {
    #[serde(rename = "by value")]
    Value,
    #[serde(rename = "by reference")]
    Reference,
}

fn main() -> Result<()> {
    for folder in EMBEDDED {
        println!("cargo::rerun-if-changed={folder}");
    }
    if env::var("CARGO_CFG_TARGET_ENDIAN")? != "little" {
        return Err("the PEs' ports carry little-endian words, and this target's are not".into());
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let kernels = read_descriptions(Path::new("pe"))?;
    cc::Build::new().objects(compile_all(&kernels, &out)?).try_compile("pqcha_kernels")?;
    fs::write(out.join("table.rs"), table(&kernels)?)?;
    fs::write(out.join("sources.rs"), sources()?)?;
    Ok(())
}

/// Reads every `kernel.json` one level under `root`, in order of id.
fn read_descriptions(root: &Path) -> Result<Vec<Description>> {
    let mut kernels = Vec::new();
    for entry in fs::read_dir(root)? {
        let folder = entry?.path();
        if !folder.is_dir() {
            continue;
        }
        let path = folder.join("kernel.json");
        let locate = |error: &dyn Error| format!("{}: {error}", path.display());
        let text = fs::read_to_string(&path).map_err(|error| locate(&error))?;
        let kernel: Description = serde_json::from_str(&text).map_err(|error| locate(&error))?;
        kernels.push(Description { folder, ..kernel });
    }
    kernels.sort_by_key(|kernel| kernel.id);
    Ok(kernels)
}

/// Compiles on as many threads as cargo allows. `cc` alone would not: each PE has its own flags.
fn compile_all(kernels: &[Description], out: &Path) -> Result<Vec<PathBuf>> {
    let jobs: usize = env::var("NUM_JOBS")?.parse()?;
    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<PathBuf>> {
        let mut objects = Vec::new();
        while let Some(kernel) = kernels.get(next.fetch_add(1, Ordering::Relaxed)) {
            objects.extend(compile(kernel, out)?);
        }
        Ok(objects)
    };
    let mut objects = Vec::new();
    thread::scope(|scope| -> Result<()> {
        let workers: Vec<_> = (0..jobs.min(kernels.len())).map(|_| scope.spawn(work)).collect();
        for worker in workers {
            objects.extend(worker.join().map_err(|_| "a compiler thread panicked")??);
        }
        Ok(())
    })?;
    objects.sort();
    Ok(objects)
}

/// Optimises in every profile: unoptimised, Keccak would take most of a test run.
fn compile(kernel: &Description, out: &Path) -> Result<Vec<PathBuf>> {
    let mut build = cc::Build::new();
    build.std("c99").opt_level(2).debug(false).out_dir(out.join(&kernel.name));
    build.files(kernel.files.iter().map(|file| kernel.folder.join(file)));
    for flag in &kernel.compiler_flags {
        build.flag(flag);
    }
    Ok(build.try_compile_intermediates()?)
}

/// Returns an array expression with one `kernel!` for each PE.
fn table(kernels: &[Description]) -> Result<String> {
    let mut text = String::from("[\n");
    for Description { name, id, top_function, arguments, .. } in kernels {
        write!(text, "    kernel!({name:?}, {id}, {top_function}")?;
        for Parameter { name, passing } in arguments {
            match passing {
                Passing::Value => write!(text, ", Value({name}: u64)")?,
                Passing::Reference => write!(text, ", Pointer({name}: *mut u8)")?,
            }
        }
        text.push_str("),\n");
    }
    Ok(text + "]\n")
}

/// Returns an array expression with the name and text of each source.
fn sources() -> Result<String> {
    let mut text = String::from("[\n");
    for entry in EMBEDDED.iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()) {
        let path = entry?.into_path();
        if path.is_file() && is_source(&path) {
            writeln!(text, "    ({path:?}, include_str!({:?})),", std::path::absolute(&path)?)?;
        }
    }
    Ok(text + "]\n")
}

/// Tells whether the file belongs in an exported workspace, as an editor's leftovers do not.
fn is_source(path: &Path) -> bool {
    match path.extension().and_then(|ending| ending.to_str()) {
        Some("c" | "h" | "json" | "sv" | "svh" | "tcl" | "toml") => true,
        // The RTL's notes help whoever edits a core. The other notes are about this repository.
        Some("md") => path.starts_with("rtl"),
        _ => false,
    }
}
