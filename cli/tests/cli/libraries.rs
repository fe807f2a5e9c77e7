//! The builds of libtapasco that tests run against.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::sandbox::{Ran, Sandbox};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

/// Compiles with every warning as an error.
pub fn cc(source: &str, arguments: &[&str], output: &Path) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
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

/// The test double as a static archive, which is how TaPaSCo installs the library.
pub fn build_double(release: u32, folder: &Path) -> PathBuf {
    let (object, archive) = (folder.join("double.o"), folder.join("libtapasco.a"));
    std::fs::create_dir_all(folder).unwrap();
    cc("tests/cli/libtapasco_double.c", &["-c", &format!("-DRELEASE={release}")], &object);
    Ran::from(Command::new("ar").arg("rcs").args([&archive, &object])).exits(0);
    archive
}

pub static DOUBLE: LazyLock<PathBuf> =
    LazyLock::new(|| build_double(2025, &Path::new(SCRATCH).join("double")));

/// The real libraries: `PQCHA_TEST_LIBTAPASCO` lists them like a PATH.
pub fn real() -> Vec<PathBuf> {
    let list = std::env::var_os("PQCHA_TEST_LIBTAPASCO").expect("PQCHA_TEST_LIBTAPASCO is set");
    std::env::split_paths(&list).collect()
}

/// `pqcha` with `arguments`, in which `PQCHA` stands for it once more, finding `library`.
pub fn with_library(sandbox: &Sandbox, library: &Path, arguments: &str) -> Command {
    let mut command = sandbox.command("");
    command.args(
        arguments.split_whitespace().map(|word| word.replace("PQCHA", env!("CARGO_BIN_EXE_pqcha"))),
    );
    command.env("PQCHA_LIBTAPASCO", library).env("XDG_CACHE_HOME", SCRATCH);
    // Outside `pqcha exec`, no test may reach a card that this machine really has.
    command.env("TAPASCO__TLKM__MAIN_DRIVER_FILE", sandbox.path("no driver"));
    command
}

/// Defines each test twice: on the double, and on the real libraries.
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
                crate::libraries::real().iter().for_each(|library| super::$test(library));
            })*
        }
    };
}
pub(crate) use on_every_library;
