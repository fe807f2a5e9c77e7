//! The builds of libtapasco that tests run against: our test double, and the real ones.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::sandbox::{PQCHA, Ran, SHARED_CACHE, Sandbox, in_package};

/// Compiles a C file of this package, with every warning as an error.
pub fn cc(source: &str, arguments: &[&str], output: &Path) {
    let source = in_package(source);
    let mut command = Command::new("cc");
    command.args([
        "-std=c11",
        "-O1",
        "-fPIC",
        "-Wall",
        "-Wextra",
        "-Wpedantic",
        "-Wconversion",
        "-Wshadow",
        "-Werror",
    ]);
    Ran::from(command.args(arguments).arg(source).arg("-o").arg(output)).exits(0);
}

/// Builds the double of a TaPaSCo release as a static archive, which is how TaPaSCo installs the
/// library. Returns the path of the archive.
pub fn build_double(release: u32, folder: &Path) -> PathBuf {
    let object = folder.join("double.o");
    let archive = folder.join("libtapasco.a");
    std::fs::create_dir_all(folder).unwrap();
    cc("tests/cli/libtapasco_double.c", &["-c", &format!("-DRELEASE={release}")], &object);
    Ran::from(Command::new("ar").arg("rcs").args([&archive, &object])).exits(0);
    archive
}

/// The double of the newest release. It is built at its first use.
pub static DOUBLE: LazyLock<PathBuf> =
    LazyLock::new(|| build_double(2025, &Path::new(SHARED_CACHE).join("double")));

/// Returns the real libraries, which `PQCHA_TEST_LIBTAPASCO` lists like a PATH.
pub fn real() -> Vec<PathBuf> {
    let list = std::env::var_os("PQCHA_TEST_LIBTAPASCO").expect("PQCHA_TEST_LIBTAPASCO is set");
    std::env::split_paths(&list).collect()
}

/// Prepares a run of pqcha that loads `library`. The word `PQCHA` in `arguments` stands for the
/// binary, as in `exec -- PQCHA kat --device tapasco`.
pub fn with_library(sandbox: &Sandbox, library: &Path, arguments: &str) -> Command {
    let mut command = sandbox.command("");
    for word in arguments.split_whitespace() {
        command.arg(word.replace("PQCHA", PQCHA));
    }
    use_library(sandbox, library, &mut command);
    command
}

/// Makes `command` load `library` as libtapasco.
pub fn use_library(sandbox: &Sandbox, library: &Path, command: &mut Command) {
    command.env("PQCHA_LIBTAPASCO", library);
    // Outside `pqcha exec`, no test may reach a card that this machine really has.
    command.env("TAPASCO__TLKM__MAIN_DRIVER_FILE", sandbox.path("no driver"));
}

/// Runs pqcha as [`with_library`] prepares it.
pub fn run_with_library(sandbox: &Sandbox, library: &Path, arguments: &str) -> Ran {
    Ran::from(&mut with_library(sandbox, library, arguments))
}

/// Turns each function that takes a library's path into two tests: one on the double, and an ignored
/// one on the real libraries.
macro_rules! on_every_library {
    ($($test:ident),* $(,)?) => {
        mod on_the_double {
            $(#[test]
            fn $test() {
                super::$test(&crate::libraries::DOUBLE);
            })*
        }

        mod on_real_libtapasco {
            $(#[test]
            #[ignore = "needs the real libtapasco: set PQCHA_TEST_LIBTAPASCO"]
            fn $test() {
                for library in crate::libraries::real() {
                    super::$test(&library);
                }
            })*
        }
    };
}
pub(crate) use on_every_library;
