//! Compiles a kernel's sources, and links them with the harness.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::Command;

use pqcha_runtime::spec::PeSpec;
use pqcha_system::cache::Cache;
use pqcha_system::tool::{
    BUILD_DEADLINE, PipedProgram, Program, QUERY_DEADLINE, Run, RunError, Tool, VersionSource,
};
use pqcha_system::{FileError, cannot_read, cannot_write, printable};
use rayon::prelude::*;

use super::definition::FunctionDefinition;
use super::entry::entry_function;
use crate::cores::error::BuildError;
use crate::kernel::description::KernelFile;

/// The compiler for a kernel's C and C++.
pub const C_COMPILER: Tool = Tool {
    commands: &["cc"],
    variable: Some("CC"),
    missing: "a kernel's C needs a C compiler, and cc cannot be started: it is not on the PATH\n  \
              install gcc, or set CC",
    version: VersionSource::Printed("--version"),
};

const HARNESS: &str = include_str!("harness.c");

/// The flags by which an access beyond a local array stops the program. Hardware would wrap it round,
/// unnoticed.
const BOUNDS_CHECKS: [&str; 3] = [
    "-fsanitize=bounds,object-size",
    "-fsanitize-undefined-trap-on-error",
    "-fstack-protector-all",
];

/// The flag by which no local variable starts as zero by luck. gcc has it from 12 on.
const FILL_LOCALS: &str = "-ftrivial-auto-var-init=pattern";

/// A kernel that is ready to run.
pub struct HostProgram {
    /// The PE that the kernel is.
    pub pe: PeSpec,
    /// The open executable. It has been removed from its folder, so no run leaves anything behind.
    executable: File,
}

impl HostProgram {
    /// Compiles each kernel for its PE. Nothing is kept between runs, so no edit can be missed.
    pub fn compile_all(kernels: Vec<(KernelFile, PeSpec)>) -> Result<Vec<Self>, BuildError> {
        kernels.into_par_iter().map(|(kernel, pe)| Self::compile(&kernel, pe)).collect()
    }

    /// Starts one instance. `harness.c` describes its requests and its replies.
    pub(crate) fn start(&self) -> std::io::Result<PipedProgram> {
        let program = Program::at(format!("/proc/self/fd/{}", self.executable.as_raw_fd()));
        PipedProgram::start(program.command())
    }

    fn compile(kernel: &KernelFile, pe: PeSpec) -> Result<Self, BuildError> {
        let scratch = Cache::open("kernels")?.scratch_folder()?;
        let sources = kernel.source_files()?;
        let compiler = C_COMPILER.find()?;
        let fills_locals = accepts_flag(&compiler, FILL_LOCALS);
        let build = Build { kernel, compiler, folder: scratch.path(), fills_locals };

        let objects = build.objects(&sources)?;
        let has_cpp = sources.iter().any(|source| is_cpp(source));
        let path = build.link(&objects, has_cpp)?;
        let executable = File::open(&path).map_err(|error| cannot_read(&path, &error))?;
        Ok(Self { pe, executable })
    }
}

fn accepts_flag(compiler: &Program, flag: &str) -> bool {
    let mut command = compiler.command();
    command.args([flag, "-E", "-xc", "/dev/null"]);
    Run::new(command, QUERY_DEADLINE).finish().is_ok_and(|finished| finished.status.success())
}

/// The build of one kernel.
struct Build<'a> {
    kernel: &'a KernelFile,
    compiler: Program,
    /// The scratch folder that takes all that is written.
    folder: &'a Path,
    /// Whether the compiler knows [`FILL_LOCALS`].
    fills_locals: bool,
}

impl Build<'_> {
    /// Compiles each of `sources`. The one that defines the top function gets the entry after it.
    fn objects(&self, sources: &[PathBuf]) -> Result<Vec<PathBuf>, BuildError> {
        let top = &self.kernel.description.top_function;
        let mut objects = Vec::new();
        let mut has_top = false;
        for (index, source) in sources.iter().enumerate() {
            let code = self.preprocess(source)?;
            let mut entry = String::new();
            if let Some(definition) = FunctionDefinition::find(&code, top) {
                entry = entry_function(self.kernel, &definition)?;
                has_top = true;
            }
            objects.push(self.object(source, &entry, index)?);
        }
        if !has_top {
            return Err(self.kernel.error(top, format!("none of `Files` defines `{top}`")).into());
        }
        Ok(objects)
    }

    fn preprocess(&self, source: &Path) -> Result<String, BuildError> {
        let mut command = self.command_for(source);
        command.args(["-E", "-P"]).arg(source);
        self.run(command)
    }

    /// Compiles `source` with `entry` after it. `index` gives the object file its name.
    fn object(&self, source: &Path, entry: &str, index: usize) -> Result<PathBuf, BuildError> {
        let ending = if is_cpp(source) { "cpp" } else { "c" };
        let unit = self.write(&format!("unit{index}.{ending}"), entry)?;
        let object = unit.with_extension("o");
        let mut command = self.command_for(source);
        command.arg("-O2").args(BOUNDS_CHECKS);
        if self.fills_locals {
            command.arg(FILL_LOCALS);
        }
        // A `main` that the user keeps for debugging must not take the harness's place.
        command.arg("-Dmain=pqcha_unused_main");
        command.arg("-include").arg(source).arg("-c").arg(unit).arg("-o").arg(&object);
        self.run(command)?;
        Ok(object)
    }

    /// Links `objects` with the harness, and gives the path of the executable.
    fn link(&self, objects: &[PathBuf], has_cpp: bool) -> Result<PathBuf, BuildError> {
        let harness = self.write("harness.c", HARNESS)?;
        let executable = self.folder.join("kernel");
        let mut command = self.compiler.command();
        command.arg("-O1").arg(harness).args(objects).arg("-lm").arg("-o").arg(&executable);
        if has_cpp {
            command.arg("-lstdc++");
        }
        self.run(command)?;
        Ok(executable)
    }

    /// Begins a command that runs the compiler with the kernel's flags for `source`.
    fn command_for(&self, source: &Path) -> Command {
        let mut command = self.compiler.command();
        // The code that HLS sees is tested. Vitis's C++ headers would need its own compiler for that.
        if !is_cpp(source) {
            command.arg("-D__SYNTHESIS__");
        }
        command.args(self.kernel.flags_in_place());
        command
    }

    fn write(&self, name: &str, text: &str) -> Result<PathBuf, FileError> {
        let path = self.folder.join(name);
        fs::write(&path, text).map_err(|error| cannot_write(&path, &error))?;
        Ok(path)
    }

    /// Runs the compiler, and gives what it prints on standard output.
    fn run(&self, command: Command) -> Result<String, BuildError> {
        let finished = Run::new(command, BUILD_DEADLINE).finish().map_err(|error| match error {
            RunError::CannotStart { .. } => BuildError::Tool(format!(
                "a kernel's C needs a C compiler, and {error}\n  install gcc, or set CC"
            )),
            _ => error.into(),
        })?;
        if finished.status.success() {
            return Ok(finished.stdout);
        }
        // The line "error: ld returned 1" comes after the linker's own, which say more.
        let errors = finished.first_errors(|line| line.contains("error:") && !line.contains("ld "));
        let kernel = printable(&self.kernel.path.to_string_lossy());
        Err(BuildError::Sources(format!("{kernel}: its sources do not compile\n  {errors}")))
    }
}

fn is_cpp(source: &Path) -> bool {
    let ending = source.extension().unwrap_or_default();
    ending == "cpp" || ending == "cc" || ending == "cxx"
}
