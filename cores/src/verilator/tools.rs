//! Verilator and the C++ compiler.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pqcha_files::printable;

/// The oldest that has been tried. 5.006 builds cores that then never finish.
const OLDEST: (u32, u32) = (5, 34);

const GET_ONE: &str = "conda-forge has a recent one: `micromamba create -n verilator -c conda-forge \
                       verilator`, and then `micromamba activate verilator`";

pub struct Tools {
    pub(super) verilator: PathBuf,
    pub(super) version: String,
    /// The program, and any words that `CXX` puts after it.
    compiler: Vec<String>,
}

impl Tools {
    /// The error says what is missing, and how to get it.
    pub fn find() -> Result<Self, String> {
        let verilator = which::which("verilator").ok().and_then(|it| std::path::absolute(it).ok());
        let verilator = verilator.ok_or(format!(
            "Verilog cores need Verilator, and there is none on the PATH\n  {GET_ONE}"
        ))?;
        let version = run(Command::new(&verilator).arg("--version"))?.trim().to_owned();
        let number = version.split_whitespace().nth(1).and_then(|it| it.split_once('.'));
        if number.and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()))
            < Some(OLDEST)
        {
            let (major, minor) = OLDEST;
            return Err(format!(
                "{} is {}, and pqcha needs {major}.{minor:03} or later\n  {GET_ONE}",
                verilator.display(),
                printable(&version)
            ));
        }
        let given = env::var("CXX").ok().filter(|it| !it.trim().is_empty());
        let found = ["c++", "g++", "clang++"].into_iter().find(|it| which::which(it).is_ok());
        let compiler = given
            .as_deref()
            .or(found)
            .ok_or("the `rtl` device needs a C++ compiler: install g++, or set CXX")?;
        Ok(Self {
            verilator,
            version,
            compiler: compiler.split_whitespace().map(String::from).collect(),
        })
    }

    pub(super) fn compiler(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.compiler[0]);
        command.args(&self.compiler[1..]).current_dir(folder);
        command
    }
}

/// What `command` prints; or, if it fails, the first of its complaints.
pub(super) fn run(command: &mut Command) -> Result<String, String> {
    let program = command.get_program().display().to_string();
    let output = command
        .stdin(Stdio::null())
        .output()
        .map_err(|it| format!("{program} cannot be started: {it}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    let first = said.lines().position(|line| line.contains("%Error") || line.contains("error"));
    let lines: Vec<_> = said.lines().skip(first.unwrap_or(0)).take(12).map(printable).collect();
    Err(format!("{program} failed ({}):\n  {}", output.status, lines.join("\n  ")))
}
