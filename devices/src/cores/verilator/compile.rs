//! Compiles Verilator's C++ into a shared library.
//!
//! Its makefile is not used: that would compile Verilator's runtime anew for every core, which takes
//! longer than a small core itself.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use pqcha_system::cache::Cache;
use pqcha_system::tool::{BUILD_DEADLINE, Run};
use rayon::prelude::*;

use super::tools::Tools;
use crate::cores::error::BuildError;

/// The C interface that is compiled into every library.
pub(super) const SHIM: &str = include_str!("shim.cpp");

/// The compiler's flags for every source.
pub(super) const FLAGS: [&str; 13] = [
    "-std=gnu++17",
    "-fPIC",
    "-fvisibility=hidden",
    "-w",
    // With this optimisation, gcc 12 can give an aligned store to a signal that is not aligned.
    "-fno-tree-slp-vectorize",
    // With clang, two assertions of Verilator's runtime would need libatomic.
    "-DNDEBUG",
    "-DVL_USER_FINISH",
    "-DVL_USER_STOP",
    "-DVL_USER_FATAL",
    "-DVL_USER_WARN",
    "-DVL_TIME_CONTEXT",
    // Standard output is for results, so `$display` goes to standard error.
    "-DVL_PRINTF(...)=fprintf(stderr, __VA_ARGS__)",
    "-DVL_VPRINTF(...)=vfprintf(stderr, __VA_ARGS__)",
];

/// The optimisation of Verilator's runtime, of the code that runs every cycle, and of that which runs
/// only at the start.
const FOR_RUNTIME: &str = "-O1";
const FOR_FAST_CODE: &str = "-O2";
const FOR_SLOW_CODE: &str = "-O0";

/// Each compilation reads the same large headers, so files are joined up to this many bytes.
const UNIT_BYTES: u64 = 1 << 20;

/// What is special about a library. Each of these slows it down.
#[derive(Clone, Copy, Default)]
pub struct Features {
    /// It can write a waveform.
    pub is_traced: bool,
    /// It counts how often each block of code runs, and each bit toggles.
    pub has_coverage: bool,
    /// It keeps every signal of the Verilog, and lists them by name.
    pub names_signals: bool,
    /// It can write a SAIF file, and no waveform.
    pub writes_saif: bool,
    /// It is built from a netlist that Yosys has written.
    pub is_netlist: bool,
}

/// What one run of the compiler turns into an object file.
enum Unit {
    /// A source of Verilator's runtime, by its name without `.cpp`. All cores share its object file.
    Runtime { name: String },
    /// A source that includes some of the core's own.
    Core { source: PathBuf, optimisation: &'static str },
}

/// Compiles what Verilator has written into `folder`, and links it as `library`.
pub(super) fn compile(
    tools: &Tools,
    cache: &Cache,
    folder: &Path,
    features: Features,
    library: &Path,
) -> Result<(), BuildError> {
    let include = tools.verilator.include_folder()?;
    let compiler = Compiler { tools, cache, folder, include, features };
    let units = write_units(folder).map_err(|error| unwritable(cache, &error))?;

    // This needs a pool of its own: the callers may be the workers of the shared one, all waiting.
    let pool = rayon::ThreadPoolBuilder::new().build();
    let pool = pool.map_err(|error| BuildError::Tool(error.to_string()))?;
    let objects: Result<Vec<_>, _> = pool
        .install(|| units.par_iter().with_max_len(1).map(|unit| compiler.object(unit)).collect());

    let mut link = tools.compiler_in(folder);
    link.args(["-shared", "-pthread", "-Wl,--wrap=fopen,-z,defs"]);
    link.arg("-o").arg(library).args(objects?);
    run(link)
}

/// Says that a file in a scratch folder of `cache` cannot be written.
pub(super) fn unwritable(cache: &Cache, error: &io::Error) -> BuildError {
    BuildError::Tool(pqcha_system::cannot_write(cache.folder(), error).to_string())
}

/// The C++ compiler, set up for one core.
struct Compiler<'a> {
    tools: &'a Tools,
    cache: &'a Cache,
    /// The scratch folder with the core's C++.
    folder: &'a Path,
    /// The folder with Verilator's runtime.
    include: PathBuf,
    features: Features,
}

impl Compiler<'_> {
    /// Gives the object file of `unit`.
    fn object(&self, unit: &Unit) -> Result<PathBuf, BuildError> {
        match unit {
            Unit::Runtime { name } => self.runtime_object(name),
            Unit::Core { source, optimisation } => {
                let object = source.with_extension("o");
                self.compile(source, optimisation, &object)?;
                Ok(object)
            }
        }
    }

    /// Takes an object file of Verilator's runtime from the cache, or compiles it into the cache.
    fn runtime_object(&self, name: &str) -> Result<PathBuf, BuildError> {
        let key = (name, self.tools.versions(), FLAGS, FOR_RUNTIME);
        let entry = self.cache.lock_entry("runtime", &key)?;
        let file_name = format!("{name}.o");
        if let Some(object) = entry.intact_file(&file_name) {
            return Ok(object);
        }
        let object = self.folder.join(&file_name);
        self.compile(&self.include.join(format!("{name}.cpp")), FOR_RUNTIME, &object)?;
        Ok(entry.move_in(&object, &file_name)?)
    }

    fn compile(&self, source: &Path, optimisation: &str, object: &Path) -> Result<(), BuildError> {
        let mut command = self.tools.compiler_in(self.folder);
        command.args(FLAGS).arg(optimisation);
        let Features { is_traced, writes_saif, has_coverage, names_signals, .. } = self.features;
        let switches = [
            ("VM_TRACE", is_traced || writes_saif),
            ("VM_TRACE_VCD", is_traced),
            ("VM_TRACE_SAIF", writes_saif),
            ("VM_COVERAGE", has_coverage),
            ("PQCHA_NAMES_SIGNALS", names_signals),
        ];
        command.args(switches.map(|(name, is_on)| format!("-D{name}={}", u8::from(is_on))));
        command.arg("-I").arg(&self.include).arg("-I").arg(self.include.join("vltstd"));
        command.arg("-c").arg(source).arg("-o").arg(object);
        run(command)
    }
}

fn run(command: Command) -> Result<(), BuildError> {
    Run::new(command, BUILD_DEADLINE).finish()?.into_stdout()?;
    Ok(())
}

/// Writes the shim and the joined sources into `folder`, and gives all that has to be compiled.
fn write_units(folder: &Path) -> io::Result<Vec<Unit>> {
    fs::write(folder.join("shim.cpp"), SHIM)?;
    let makefile = fs::read_to_string(folder.join("Vcore_classes.mk"))?;
    let runtime = listed(&makefile, ["VM_GLOBAL_FAST", "VM_GLOBAL_SLOW"]);
    let mut fast = listed(&makefile, ["VM_CLASSES_FAST", "VM_SUPPORT_FAST"]);
    fast.push("shim");
    let slow = listed(&makefile, ["VM_CLASSES_SLOW", "VM_SUPPORT_SLOW"]);

    let mut units = Vec::new();
    for name in runtime {
        units.push(Unit::Runtime { name: name.into() });
    }
    for (names, optimisation) in [(fast, FOR_FAST_CODE), (slow, FOR_SLOW_CODE)] {
        for (index, text) in joined(folder, &names)?.into_iter().enumerate() {
            let source = folder.join(format!("unit{optimisation}-{index}.cpp"));
            fs::write(&source, text)?;
            units.push(Unit::Core { source, optimisation });
        }
    }
    Ok(units)
}

/// Gives the words that `makefile` adds to `variables`, each in the form `NAME += a \ b \`.
fn listed<'a>(makefile: &'a str, variables: [&str; 2]) -> Vec<&'a str> {
    let mut words = Vec::new();
    for variable in variables {
        let Some((_, rest)) = makefile.split_once(&format!("{variable} +=")) else { continue };
        for line in rest.lines().take_while(|line| line.ends_with('\\')) {
            words.extend(line.trim_end_matches('\\').split_whitespace());
        }
    }
    words
}

/// Gives the texts of a few sources which between them include the files `names` of `folder`.
fn joined(folder: &Path, names: &[&str]) -> io::Result<Vec<String>> {
    let mut texts = Vec::new();
    let mut text = String::new();
    let mut included_bytes = 0;
    for name in names {
        if included_bytes > UNIT_BYTES {
            texts.push(text);
            text = String::new();
            included_bytes = 0;
        }
        included_bytes += fs::metadata(folder.join(format!("{name}.cpp")))?.len();
        text += &format!("#include \"{name}.cpp\"\n");
    }
    texts.push(text);
    Ok(texts)
}
