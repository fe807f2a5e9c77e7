//! The PEs as their `kernel.json` files describe them.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::tools::{cc, run};

/// The crate's folder.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Pe {
    pub name: String,
    pub top_function: String,
    pub compiler_flags: Vec<String>,
    pub testbench_compiler_flags: Vec<String>,
    pub arguments: Vec<Parameter>,
    files: [PathBuf; 1],
    testbench_files: Vec<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Parameter {
    pub name: String,
    pub passing: String,
}

impl Pe {
    pub fn named(name: &str) -> Self {
        let path = root().join("pe").join(name).join("kernel.json");
        serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
    }

    pub fn all() -> Vec<Self> {
        pqcha_kernels::all().iter().map(|kernel| Self::named(kernel.name())).collect()
    }

    /// The name without its operation, such as `kyber2`.
    pub fn family(&self) -> &str {
        self.name.rsplit_once('_').unwrap().0
    }

    /// Its one translation unit.
    pub fn source(&self) -> PathBuf {
        self.locate(&self.files[0])
    }

    pub fn bench_sources(&self) -> Vec<PathBuf> {
        self.testbench_files.iter().map(|file| self.locate(file)).collect()
    }

    fn locate(&self, file: &Path) -> PathBuf {
        root().join("pe").join(&self.name).join(file).canonicalize().unwrap()
    }

    /// Links the test bench, in `folder`, to the PE in `source`.
    pub fn build_bench(&self, source: &Path, flags: &[&str], folder: &Path) -> PathBuf {
        let program = folder.join("bench");
        let mut command = cc();
        command.args(&self.testbench_compiler_flags).args(flags).arg(source);
        run(command.args(self.bench_sources()).arg("-o").arg(&program)).success();
        program
    }
}
