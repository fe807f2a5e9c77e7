//! Verilator and the C++ compiler.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::{env, thread};

use pqcha_system::printable;

/// The oldest that has been tried. 5.006 builds cores that then never finish.
const OLDEST: (u32, u32) = (5, 34);

const GET_ONE: &str = "conda-forge has a recent one: `micromamba create -n verilator -c conda-forge \
                       verilator`, and then `micromamba activate verilator`";

#[derive(Clone)]
pub struct Verilator {
    pub(super) path: PathBuf,
    /// The line that it prints for `--version`.
    pub version: String,
}

impl Verilator {
    /// The error says what is missing, and how to get it.
    pub fn find() -> Result<Self, String> {
        static FOUND: OnceLock<Verilator> = OnceLock::new();
        match FOUND.get() {
            Some(found) => Ok(found.clone()),
            None => Self::search().map(|found| FOUND.get_or_init(|| found).clone()),
        }
    }

    fn search() -> Result<Self, String> {
        let path = which::which("verilator").ok().and_then(|path| std::path::absolute(path).ok());
        let path = path.ok_or(format!(
            "Verilog cores need Verilator, and there is none on the PATH\n  {GET_ONE}"
        ))?;
        let version = run(Command::new(&path).arg("--version"))?.trim().to_owned();
        let number = version.split_whitespace().nth(1).and_then(|number| number.split_once('.'));
        let number = number.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
        if number < Some(OLDEST) {
            let (major, minor) = OLDEST;
            return Err(format!(
                "{} is {}, and pqcha needs {major}.{minor:03} or later\n  {GET_ONE}",
                path.display(),
                printable(&version)
            ));
        }
        Ok(Self { path, version })
    }
}

/// What it takes to build a core.
pub struct Tools {
    pub(super) verilator: Verilator,
    /// The program, and any words that `CXX` puts after it.
    compiler: Vec<String>,
    pub(super) compiler_version: String,
}

impl Tools {
    /// The error says what is missing, and how to get it.
    pub fn find() -> Result<Self, String> {
        let verilator = Verilator::find()?;
        let given = env::var("CXX").ok().filter(|given| !given.trim().is_empty());
        let found = ["c++", "g++", "clang++"].into_iter().find(|name| which::which(name).is_ok());
        let compiler = given
            .as_deref()
            .or(found)
            .ok_or("the `rtl` device needs a C++ compiler: install g++, or set CXX")?;
        let compiler: Vec<_> = compiler.split_whitespace().map(String::from).collect();
        let compiler_version =
            run(Command::new(&compiler[0]).args(&compiler[1..]).arg("--version"))?;
        Ok(Self { verilator, compiler, compiler_version })
    }

    pub(super) fn compiler(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.compiler[0]);
        command.args(&self.compiler[1..]).current_dir(folder);
        command
    }
}

/// How a program has ended, and what it has printed.
pub(super) struct Printed {
    program: String,
    status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    /// The first of its complaints, if it has failed.
    pub fn failure(&self) -> Option<String> {
        let Self { program, status, stderr, .. } = self;
        let first =
            stderr.lines().position(|line| line.contains("%Error") || line.contains("error"));
        let lines: Vec<_> =
            stderr.lines().skip(first.unwrap_or(0)).take(12).map(printable).collect();
        (!status.success())
            .then(|| format!("{program} failed ({status}):\n  {}", lines.join("\n  ")))
    }
}

/// It fails only if `command` cannot be started, or cannot start its own children.
pub(super) fn run_to_end(command: &mut Command) -> Result<Printed, String> {
    let program = command.get_program().display().to_string();
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let failed = |error: io::Error| format!("{program} cannot be started: {error}");
    let mut child = command.spawn().map_err(failed)?;
    let printed = read_both(&mut child);
    let status = child.wait().map_err(failed)?;
    let [stdout, stderr] =
        printed.map_err(failed)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Printed { program, status, stdout, stderr })
}

/// All that `child` prints to standard output and to standard error. After an error, it is killed.
fn read_both(child: &mut Child) -> io::Result<[Vec<u8>; 2]> {
    let pipes = child.stdout.take().zip(child.stderr.take());
    let (mut stdout, stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
    let read = || {
        let reader = thread::Builder::new().spawn(move || {
            let mut bytes = Vec::new();
            stdout.read_to_end(&mut bytes).map(|_| bytes)
        })?;
        let mut complaints = Vec::new();
        for line in BufReader::new(stderr).split(b'\n') {
            let line = line?;
            // `verilator` is a Perl script, and Perl would try again for ever.
            if line.starts_with(b"Can't fork") {
                return Err(io::Error::other("the host allows no more processes"));
            }
            complaints.extend(line);
            complaints.push(b'\n');
        }
        let printed = reader.join().map_err(|_| io::ErrorKind::BrokenPipe)??;
        Ok([printed, complaints])
    };
    // It fails only for a child that has ended.
    read().inspect_err(|_| drop(child.kill()))
}

/// What `command` prints; or, if it fails, the first of its complaints.
pub(super) fn run(command: &mut Command) -> Result<String, String> {
    let printed = run_to_end(command)?;
    printed.failure().map_or(Ok(printed.stdout), Err)
}
