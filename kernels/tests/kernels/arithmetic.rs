//! Tests that the kernels' arithmetic is exact, although it has no division, and that it does not
//! branch on secrets.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::pe::{Pe, crate_folder};
use crate::tools::{cc, check_in_parallel, find_tool, run};

/// Builds the C file `program` from this folder with the flags of `pe`, optimised as in the host build.
/// Returns the path of the executable, which lies in `folder`.
fn build(mut command: Command, program: &str, pe: &Pe, folder: &Path) -> PathBuf {
    let built = folder.join("program");
    command
        .arg("-O2")
        .args(&pe.compiler_flags)
        .arg(crate_folder().join("tests/kernels").join(program));
    command.arg("-o").arg(&built);
    run(&mut command).assert_success();
    built
}

#[test]
fn reduction_and_rounding_agree_with_their_definitions_on_every_coefficient() {
    let programs = [
        ("kem_arithmetic.c", "mlkem512_dec"),
        ("dsa_arithmetic.c", "mldsa44_sign"),
        ("dsa_arithmetic.c", "mldsa65_sign"),
    ];
    check_in_parallel(&programs, |&(source, pe_name)| {
        let folder = tempfile::tempdir().unwrap();
        let program = build(cc(), source, &Pe::named(pe_name), folder.path());
        run(&mut Command::new(program)).assert_success();
    });
}

#[test]
fn no_branch_or_address_in_decapsulation_depends_on_the_secret_key() {
    let check = "the search for branches on secrets";
    let Some(valgrind) = find_tool(&["valgrind"], &["--version"], check) else {
        return;
    };
    let clang = find_tool(&["clang", "clang-16"], &["--version"], &format!("{check} under clang"));
    check_in_parallel(&["kyber2_dec", "kyber4_dec"], |name| {
        let pe = Pe::named(name);
        let folder = tempfile::tempdir().unwrap();
        let mut compilers = vec![cc()];
        if let Some(clang) = clang {
            compilers.push(Command::new(clang));
        }
        for mut compiler in compilers {
            compiler.arg(pe.source());
            let program = build(compiler, "secret_branches.c", &pe, folder.path());
            let mut command = Command::new(valgrind);
            command.args(["-q", "--error-exitcode=9"]).arg(program);
            run(&mut command).assert_success();

            // The matrix sampler does branch on rho, so marking rho as secret shows that the check can fail.
            command.arg("rho");
            run(&mut command).assert_failure(9, "depends on uninitialised value");
        }
    });
}
