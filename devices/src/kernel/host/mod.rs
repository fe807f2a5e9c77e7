//! A kernel's C, compiled for the host as a program that runs one job after another.
//!
//! It is a program and no library, so that C which crashes or never returns takes nothing with it.

mod function;
mod signature;

use std::ffi::OsString;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use pqcha_runtime::spec::PeSpec;
use pqcha_system::{FileError, cannot_read, cannot_write, printable};
use rayon::prelude::*;

use super::description::Described;
use crate::cores::error::BuildError;
pub use function::describe;
use signature::Signature;

const HARNESS: &str = include_str!("harness.c");

/// An access beyond a local array stops the program. Hardware would wrap it round, unnoticed.
const CHECKS: [&str; 3] = [
    "-fsanitize=bounds,object-size",
    "-fsanitize-undefined-trap-on-error",
    "-fstack-protector-all",
];

/// No local variable starts as zero by luck. gcc has this from 12 on.
const SOILED_LOCALS: &str = "-ftrivial-auto-var-init=pattern";

/// Lines of a compiler's complaint that are shown.
const SHOWN_LINES: usize = 12;

/// A kernel that is ready to run.
pub struct HostProgram {
    pub pe: PeSpec,
    /// Its file has been removed, so no run leaves anything behind.
    file: File,
}

impl HostProgram {
    /// Compiles each kernel for its PE. Nothing is kept between runs, so no edit can be missed.
    pub fn compile_all(kernels: Vec<(Described, PeSpec)>) -> Result<Vec<Self>, BuildError> {
        kernels.into_par_iter().map(|(kernel, pe)| Self::compile(&kernel, pe)).collect()
    }

    /// The command that starts it. `harness.c` describes what it reads and writes.
    pub fn command(&self) -> Command {
        Command::new(format!("/proc/self/fd/{}", self.file.as_raw_fd()))
    }

    fn compile(kernel: &Described, pe: PeSpec) -> Result<Self, BuildError> {
        let cache = pqcha_system::cache_folder("kernels").map_err(BuildError::Tool)?;
        let folder = tempfile::tempdir_in(&cache).map_err(|error| cannot_write(&cache, &error))?;
        let probe = compiler().args([SOILED_LOCALS, "-E", "-xc", "/dev/null"]).output();
        let soils_locals = probe.is_ok_and(|output| output.status.success());
        let build = Build { kernel, folder: folder.path(), soils_locals };
        let sources = kernel.source_files()?;

        let mut objects = Vec::new();
        let mut has_top = false;
        for (index, source) in sources.iter().enumerate() {
            let entry = build.entry(source)?;
            has_top |= entry.is_some();
            objects.push(build.object(source, &entry.unwrap_or_default(), index)?);
        }
        if !has_top {
            let top = &kernel.description.top_function;
            return Err(kernel.error(top, format!("none of `Files` defines `{top}`")).into());
        }

        let harness = build.write("harness.c", HARNESS)?;
        let program = folder.path().join("kernel");
        let mut link = compiler();
        link.arg("-O1").arg(harness).args(objects).arg("-lm").arg("-o").arg(&program);
        link.args(sources.iter().any(|source| is_cpp(source)).then_some("-lstdc++"));
        build.run(&mut link)?;
        let file = File::open(&program).map_err(|error| cannot_read(&program, &error))?;
        Ok(Self { pe, file })
    }
}

struct Build<'a> {
    kernel: &'a Described,
    folder: &'a Path,
    soils_locals: bool,
}

impl Build<'_> {
    /// The compiler with the kernel's flags, for `source`.
    fn compiler_for(&self, source: &Path) -> Command {
        let mut command = compiler();
        // The code that HLS sees is tested. Vitis's C++ headers need its own compiler for that.
        command.args((!is_cpp(source)).then_some("-D__SYNTHESIS__"));
        command.args(self.kernel.flags_in_place());
        command
    }

    /// The function through which the harness calls the top one, if `source` defines that.
    fn entry(&self, source: &Path) -> Result<Option<String>, BuildError> {
        let code = self.run(self.compiler_for(source).args(["-E", "-P"]).arg(source))?;
        let signature = Signature::find(&code, &self.kernel.description.top_function);
        Ok(signature.map(|signature| signature.entry(self.kernel)).transpose()?)
    }

    /// Compiles `source` with `entry` after it.
    fn object(&self, source: &Path, entry: &str, index: usize) -> Result<PathBuf, BuildError> {
        let ending = if is_cpp(source) { "cpp" } else { "c" };
        let unit = self.write(&format!("unit{index}.{ending}"), entry)?;
        let object = unit.with_extension("o");
        let mut command = self.compiler_for(source);
        command.arg("-O2").args(CHECKS).args(self.soils_locals.then_some(SOILED_LOCALS));
        // A `main` that the user keeps for debugging must not take the harness's place.
        command.arg("-Dmain=pqcha_unused_main").arg("-include").arg(source);
        self.run(command.arg("-c").arg(unit).arg("-o").arg(&object))?;
        Ok(object)
    }

    fn write(&self, name: &str, text: &str) -> Result<PathBuf, FileError> {
        let path = self.folder.join(name);
        fs::write(&path, text).map_err(|error| cannot_write(&path, &error))?;
        Ok(path)
    }

    /// What the compiler prints on standard output.
    fn run(&self, command: &mut Command) -> Result<String, BuildError> {
        let output = command.stdin(Stdio::null()).output().map_err(|error| {
            let program = command.get_program().display();
            BuildError::Tool(format!(
                "a kernel's C needs a C compiler, and {program} cannot be started: {error}\n  \
                 install gcc, or set CC"
            ))
        })?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let first = said.lines().position(|line| line.contains("error:") && !line.contains("ld "));
        let lines = said.lines().skip(first.unwrap_or(0)).take(SHOWN_LINES);
        let lines: Vec<_> = lines.map(printable).collect();
        let kernel = printable(&self.kernel.path.to_string_lossy());
        let said = lines.join("\n  ");
        Err(BuildError::Sources(format!("{kernel}: its sources do not compile\n  {said}")))
    }
}

fn is_cpp(source: &Path) -> bool {
    source.extension().is_some_and(|ending| ["cpp", "cc", "cxx"].iter().any(|cpp| ending == *cpp))
}

/// `CC` is the path of a compiler, or words such as `ccache cc`.
fn compiler() -> Command {
    let setting = env::var_os("CC").filter(|setting| !setting.is_empty()).unwrap_or("cc".into());
    if Path::new(&setting).is_file() {
        return Command::new(setting);
    }
    let setting = setting.to_string_lossy();
    let mut words = setting.split_whitespace().map(OsString::from);
    let mut command = Command::new(words.next().unwrap_or("cc".into()));
    command.args(words);
    command
}
