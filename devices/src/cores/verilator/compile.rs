//! From Verilator's C++ to a shared library.
//!
//! Its makefile is not used: that would compile Verilator's runtime anew for every core, which takes
//! longer than a small core itself.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

use super::cache::{digest, is_intact, lock, seal};
use super::tools::{Tools, run};

pub(super) const SHIM: &str = include_str!("shim.cpp");

pub(super) const FLAGS: [&str; 11] = [
    "-std=gnu++17",
    "-fPIC",
    "-fvisibility=hidden",
    "-w",
    "-DVL_USER_FINISH",
    "-DVL_USER_STOP",
    "-DVL_USER_FATAL",
    "-DVL_USER_WARN",
    "-DVL_TIME_CONTEXT",
    // Standard output is for results, so `$display` goes to standard error.
    "-DVL_PRINTF(...)=fprintf(stderr, __VA_ARGS__)",
    "-DVL_VPRINTF(...)=vfprintf(stderr, __VA_ARGS__)",
];

/// Each compilation reads the same large headers, so files are joined up to this many bytes.
const UNIT_BYTES: u64 = 1 << 20;

/// One run of the compiler.
struct Unit {
    source: PathBuf,
    object: PathBuf,
    optimisation: &'static str,
}

/// Compiles and links what Verilator has written into `folder`.
pub(super) fn compile(
    tools: &Tools,
    cache: &Path,
    folder: &Path,
    traced: bool,
    library: &Path,
) -> Result<(), String> {
    let root = run(Command::new(&tools.verilator.path).args(["--getenv", "VERILATOR_ROOT"]))?;
    let include = Path::new(root.trim()).join("include");
    let versions = (&tools.verilator.version, &tools.compiler_version);
    let runtime = cache.join(format!("runtime-{}", digest(&(versions, FLAGS))));
    let failed = |error: std::io::Error| format!("{} cannot be written: {error}", cache.display());
    fs::create_dir_all(&runtime)
        .and_then(|()| fs::write(folder.join("shim.cpp"), SHIM))
        .map_err(failed)?;

    let classes = fs::read_to_string(folder.join("Vcore_classes.mk")).map_err(failed)?;
    let listed = |kinds: [&'static str; 2]| kinds.into_iter().flat_map(|kind| list(&classes, kind));
    let of_runtime = |name: &str| Unit {
        source: include.join(format!("{name}.cpp")),
        object: runtime.join(format!("{name}.o")),
        optimisation: "-O1",
    };
    let mut units: Vec<_> = listed(["VM_GLOBAL_FAST", "VM_GLOBAL_SLOW"]).map(of_runtime).collect();
    let fast = listed(["VM_CLASSES_FAST", "VM_SUPPORT_FAST"]).chain(["shim"]);
    units.extend(join(folder, fast, "-O2").map_err(failed)?);
    units.extend(
        join(folder, listed(["VM_CLASSES_SLOW", "VM_SUPPORT_SLOW"]), "-O0").map_err(failed)?,
    );

    let build = |unit: &Unit| {
        // Other processes may be at the runtime too.
        let _lock = lock(&unit.object).map_err(failed)?;
        if is_intact(&unit.object) {
            return Ok(());
        }
        let (mut command, partial) = (tools.compiler(folder), unit.object.with_extension("part"));
        command.args(FLAGS).arg(unit.optimisation).arg(format!("-DVM_TRACE={}", u8::from(traced)));
        command.arg("-I").arg(&include).arg("-I").arg(include.join("vltstd"));
        run(command.arg("-c").arg(&unit.source).arg("-o").arg(&partial))?;
        seal(&partial, &unit.object).map_err(failed)
    };
    // A pool of its own: the callers may be the workers of the shared one, all waiting for this.
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(|error| error.to_string())?;
    pool.install(|| units.par_iter().with_max_len(1).try_for_each(build))?;

    let mut link = tools.compiler(folder);
    link.args(["-shared", "-pthread", "-Wl,--wrap=fopen,-z,defs", "-o"]).arg(library);
    run(link.args(units.iter().map(|unit| &unit.object))).map(drop)
}

/// The words of `NAME += a \ b` in a makefile.
fn list<'a>(makefile: &'a str, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let rest = makefile.split_once(&format!("{name} +=")).map_or("", |(_, rest)| rest);
    let lines = rest.lines().take_while(|line| line.ends_with('\\'));
    lines.flat_map(|line| line.trim_end_matches('\\').split_whitespace())
}

fn join<'a>(
    folder: &Path,
    names: impl Iterator<Item = &'a str>,
    optimisation: &'static str,
) -> std::io::Result<Vec<Unit>> {
    let (mut texts, mut bytes) = (vec![String::new()], 0);
    for name in names {
        if bytes > UNIT_BYTES {
            texts.push(String::new());
            bytes = 0;
        }
        bytes += fs::metadata(folder.join(format!("{name}.cpp")))?.len();
        texts
            .last_mut()
            .into_iter()
            .for_each(|text| *text += &format!("#include \"{name}.cpp\"\n"));
    }
    let unit = |(index, text)| {
        let source = folder.join(format!("unit{optimisation}-{index}.cpp"));
        fs::write(&source, text).map(|()| Unit {
            object: source.with_extension("o"),
            source,
            optimisation,
        })
    };
    texts.into_iter().enumerate().map(unit).collect()
}
