//! Finds Verilator and the C++ compiler.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use pqcha_results::Provenance;
use pqcha_system::printable;
use pqcha_system::tool::{Program, QUERY_DEADLINE, Run, RunError, Tool, VersionSource};

use crate::cores::error::BuildError;

/// How to get Verilator. It is a macro so that `concat!` can take it.
macro_rules! how_to_get_verilator {
    () => {
        "conda-forge has a recent one: `micromamba create -n verilator -c conda-forge verilator`, \
         and then `micromamba activate verilator`"
    };
}

/// Verilator, which turns a core's Verilog into C++.
pub const VERILATOR: Tool = Tool {
    commands: &["verilator"],
    variable: None,
    missing: concat!(
        "Verilog cores need Verilator, and there is none on the PATH\n  ",
        how_to_get_verilator!()
    ),
    version: VersionSource::Printed("--version"),
};

/// The compiler for the C++ that Verilator writes.
pub const CXX_COMPILER: Tool = Tool {
    commands: &["c++", "g++", "clang++"],
    variable: Some("CXX"),
    missing: "the `rtl` device needs a C++ compiler: install g++, or set CXX",
    version: VersionSource::Printed("--version"),
};

/// The oldest Verilator that has been tried. 5.006 builds cores that then never finish.
const OLDEST: Release = Release { major: 5, minor: 34 };

impl From<RunError> for BuildError {
    fn from(error: RunError) -> Self {
        Self::Tool(error.to_string())
    }
}

/// The number of a release of Verilator, such as 5.034.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Release {
    major: u32,
    minor: u32,
}

impl Release {
    /// Reads a line such as `Verilator 5.034 2025-02-24`.
    fn parse(version: &str) -> Option<Self> {
        let number = version.split_whitespace().nth(1)?;
        let (major, minor) = number.split_once('.')?;
        Some(Self { major: major.parse().ok()?, minor: minor.parse().ok()? })
    }
}

/// A Verilator on this machine that is recent enough.
#[derive(Clone)]
pub struct Verilator {
    pub(super) program: Program,
    /// The line that it prints for `--version`.
    pub version: String,
}

impl Verilator {
    /// Finds Verilator, once for each process. The error says what is missing, and how to get it.
    pub fn find() -> Result<Self, String> {
        static FOUND: OnceLock<Verilator> = OnceLock::new();
        if let Some(found) = FOUND.get() {
            return Ok(found.clone());
        }
        let found = Self::search().map_err(|error| error.to_string())?;
        found.check_release()?;
        Ok(FOUND.get_or_init(|| found).clone())
    }

    fn search() -> Result<Self, RunError> {
        let program = VERILATOR.find()?;
        let version = VERILATOR.version_of(&program)?;
        Ok(Self { program, version: version.unwrap_or_else(|| "of no known version".into()) })
    }

    fn check_release(&self) -> Result<(), String> {
        if Release::parse(&self.version).is_some_and(|release| release >= OLDEST) {
            return Ok(());
        }
        let Release { major, minor } = OLDEST;
        Err(format!(
            "{} is {}, and pqcha needs {major}.{minor:03} or later\n  {}",
            self.program.path().display(),
            printable(&self.version),
            how_to_get_verilator!()
        ))
    }

    /// Asks for the folder with the headers and the sources of Verilator's runtime.
    pub(super) fn include_folder(&self) -> Result<PathBuf, RunError> {
        let mut command = self.program.command();
        command.args(["--getenv", "VERILATOR_ROOT"]);
        let root = Run::new(command, QUERY_DEADLINE).finish()?.into_stdout()?;
        Ok(Path::new(root.trim()).join("include"))
    }
}

/// What it takes to build a core: Verilator and a C++ compiler.
pub struct Tools {
    pub(super) verilator: Verilator,
    compiler: Program,
    /// The line in which the compiler states its version, if it does.
    compiler_version: Option<String>,
}

impl Tools {
    /// Finds both tools. The error says what is missing, and how to get it.
    pub fn find() -> Result<Self, String> {
        let verilator = Verilator::find()?;
        let compiler = CXX_COMPILER.find().map_err(|error| error.to_string())?;
        let compiler_version =
            CXX_COMPILER.version_of(&compiler).map_err(|error| error.to_string())?;
        Ok(Self { verilator, compiler, compiler_version })
    }

    /// Gives the versions of both tools, for the key of what they build.
    pub(super) fn versions(&self) -> [&str; 2] {
        [&self.verilator.version, self.compiler_version.as_deref().unwrap_or_default()]
    }

    /// Adds the versions of both tools to `provenance`.
    pub(crate) fn add_to(&self, provenance: &mut Provenance) {
        provenance.add_tool("verilator", &self.verilator.version);
        if let Some(version) = &self.compiler_version {
            provenance.add_tool("c++", version);
        }
    }

    /// Begins a command that runs the compiler in `folder`.
    pub(super) fn compiler_in(&self, folder: &Path) -> Command {
        let mut command = self.compiler.command();
        command.current_dir(folder);
        command
    }
}
