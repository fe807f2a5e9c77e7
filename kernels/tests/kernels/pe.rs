//! The PEs as their `kernel.json` files describe them.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::tools::{cc, run};

pub fn crate_folder() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// What the tests need of one `kernel.json`.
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
    /// Either `by value` or `by reference`.
    pub passing: String,
}

impl Pe {
    pub fn named(name: &str) -> Self {
        let path = crate_folder().join("pe").join(name).join("kernel.json");
        serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
    }

    pub fn all() -> Vec<Self> {
        pqcha_kernels::all().iter().map(|kernel| Self::named(kernel.name())).collect()
    }

    /// Returns the first part of the PE's name, such as `kyber2`.
    pub fn scheme(&self) -> &str {
        let (scheme, _) = self.name.rsplit_once('_').unwrap();
        scheme
    }

    /// Returns the last part of the PE's name, such as `enc`.
    pub fn operation(&self) -> &str {
        let (_, operation) = self.name.rsplit_once('_').unwrap();
        operation
    }

    /// Returns the path of the PE's only translation unit.
    pub fn source(&self) -> PathBuf {
        self.locate(&self.files[0])
    }

    /// Returns the paths of the testbench's sources. The last one is the driver for this PE.
    pub fn bench_sources(&self) -> Vec<PathBuf> {
        self.testbench_files.iter().map(|file| self.locate(file)).collect()
    }

    /// Resolves a path in the `kernel.json`, which is relative to that file.
    fn locate(&self, file: &Path) -> PathBuf {
        crate_folder().join("pe").join(&self.name).join(file).canonicalize().unwrap()
    }

    /// Builds the testbench in `folder`, with `source` as the PE, and returns the path of the program.
    pub fn build_bench(&self, source: &Path, flags: &[&str], folder: &Path) -> PathBuf {
        let program = folder.join("bench");
        let mut command = cc();
        command.args(&self.testbench_compiler_flags).args(flags).arg(source);
        command.args(self.bench_sources());
        command.arg("-o").arg(&program);
        run(&mut command).assert_success();
        program
    }
}
