//! Puts the programs of `tests/stand_ins` in the place of Vivado, Vitis, Bambu, Yosys, nextpnr and Slurm.
//!
//! The stand-ins note their calls in the sandbox, and follow the rules that a test gives them. The
//! head of `stand_ins/stand_in.tcl` describes both, and the head of each stand-in lists its actions.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::sandbox::{Sandbox, in_package};

/// Returns the path of the stand-in `name`.
pub fn path(name: &str) -> PathBuf {
    in_package("tests/stand_ins").join(name)
}

/// Makes the sandbox's folder `bin`, and the empty files that the stand-ins use.
pub fn prepare(sandbox: &Sandbox) {
    fs::create_dir(sandbox.path("bin")).unwrap();
    for file in ["stand_ins/rules", "stand_ins/calls", "stand_ins/pids"] {
        sandbox.write(file, "");
    }
}

/// Puts the stand-in `name` into `bin`, as the program `installed_as`.
pub fn install(sandbox: &Sandbox, name: &str, installed_as: &str) {
    symlink(path(name), sandbox.path("bin").join(installed_as)).unwrap();
}

/// Lets `command` find the stand-ins first. Each folder that has one of `hidden_programs` leaves its
/// PATH, so that no real one can be reached.
pub fn expose<'a>(
    sandbox: &Sandbox,
    command: &'a mut Command,
    hidden_programs: &[&str],
) -> &'a mut Command {
    let has_hidden = |folder: &Path| hidden_programs.iter().any(|name| folder.join(name).exists());
    let inherited = env::var_os("PATH").unwrap();
    let mut folders = vec![sandbox.path("bin")];
    folders.extend(env::split_paths(&inherited).filter(|folder| !has_hidden(folder)));
    command.env("PATH", env::join_paths(folders).unwrap());
    command.env("STAND_INS", sandbox.path("stand_ins"))
}

/// Fails unless Slurm's commands reach the private Slurm of `toolflow/slurm.sh`. No test may submit
/// to a cluster that this machine really has.
#[track_caller]
pub fn assert_slurm_is_private() {
    let configuration = env::var("SLURM_CONF").unwrap_or_default();
    assert_eq!(env::var("PQCHA_TEST_SLURM").ok(), Some(configuration));
}
