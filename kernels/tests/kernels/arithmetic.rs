//! The arithmetic has no division and no branch on secrets, and is exact all the same.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::pe::{Pe, root};
use crate::tools::{cc, find, for_each, run};

/// Builds a program of this folder under the flags of `pe`, optimised like the host build.
fn build(mut command: Command, program: &str, pe: &Pe, folder: &Path) -> PathBuf {
    let built = folder.join("program");
    command.arg("-O2").args(&pe.compiler_flags).arg(root().join("tests/kernels").join(program));
    run(command.arg("-o").arg(&built)).success();
    built
}

#[test]
fn reduction_and_rounding_agree_with_their_definitions_on_every_coefficient() {
    let programs = [
        ("kem_arithmetic.c", "mlkem512_dec"),
        ("dsa_arithmetic.c", "mldsa44_sign"),
        ("dsa_arithmetic.c", "mldsa65_sign"),
    ];
    for_each(&programs, |&(program, pe)| {
        let folder = tempfile::tempdir().unwrap();
        run(&mut Command::new(build(cc(), program, &Pe::named(pe), folder.path()))).success();
    });
}

#[test]
fn no_branch_or_address_in_decapsulation_depends_on_the_secret_key() {
    let what = "the search for branches on secrets";
    let Some(valgrind) = find(&["valgrind"], &["--version"], what) else { return };
    let clang = find(&["clang", "clang-16"], &["--version"], &format!("{what} under clang"));
    for_each(&["kyber2_dec", "kyber4_dec"], |name| {
        let (pe, folder) = (Pe::named(name), tempfile::tempdir().unwrap());
        for mut compiler in [cc()].into_iter().chain(clang.map(Command::new)) {
            compiler.arg(pe.source());
            let program = build(compiler, "secret_branches.c", &pe, folder.path());
            let mut command = Command::new(valgrind);
            run(command.args(["-q", "--error-exitcode=9"]).arg(program)).success();
            run(command.arg("rho")).assert_failure(9, "depends on uninitialised value");
        }
    });
}
