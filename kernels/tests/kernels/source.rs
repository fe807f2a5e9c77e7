//! What compilers make of the text: warnings, directives and the top functions' parameters.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::pe::Pe;
use crate::tools::{Outcome, cc, find, for_each, run};

const WARNINGS: &str = "-Werror -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow \
    -Wvla -Wundef -Wcast-qual -Wcast-align -Wstrict-prototypes -Wmissing-prototypes \
    -Wwrite-strings -Wpointer-arith -Wformat=2";

/// Compiles with optimisation, without which gcc follows no values.
fn compile_strictly(compiler: &str, source: &Path, flags: &[String]) -> Outcome {
    let mut command = Command::new(compiler);
    command.args(["-std=c99", "-S", "-o", "/dev/null"]).args(WARNINGS.split_whitespace());
    command.arg(if compiler == "gcc" { "-O2" } else { "-O0" });
    run(command.args(flags).arg(source))
}

fn assert_no_warnings(compiler: &str) {
    let pes = Pe::all();
    let mut units: Vec<(PathBuf, &[String])> = Vec::new();
    for pe in &pes {
        let mut shared = pe.bench_sources();
        units.push((pe.source(), &pe.compiler_flags));
        units.push((shared.pop().unwrap(), &pe.testbench_compiler_flags));
        if pe.name == pes[0].name {
            units.extend(shared.into_iter().map(|source| (source, &[][..])));
        }
    }
    for_each(&units, |(source, flags)| {
        compile_strictly(compiler, source, flags).success();
    });

    let folder = tempfile::tempdir().unwrap();
    let sample = folder.path().join("narrowing.c");
    fs::write(&sample, "short f(int x);\nshort f(int x) { return x; }\n").unwrap();
    compile_strictly(compiler, &sample, &[]).assert_failure(1, "conversion");
}

#[test]
fn gcc_has_no_warning_for_any_pe_or_bench() {
    if let Some(gcc) = find(&["gcc"], &["--version"], "gcc's warnings") {
        assert_no_warnings(gcc);
    }
}

#[test]
fn clang_has_no_warning_for_any_pe_or_bench() {
    if let Some(clang) = find(&["clang", "clang-16"], &["--version"], "clang's warnings") {
        assert_no_warnings(clang);
    }
}

pub fn preprocess(pe: &Pe, flags: &[&str]) -> String {
    run(cc().args(["-E", "-P"]).args(&pe.compiler_flags).args(flags).arg(pe.source())).success()
}

/// TaPaSCo's directives go by name, and the host build takes its signatures from the same list.
#[test]
fn each_top_function_has_the_parameters_of_its_kernel_json() {
    for_each(&Pe::all(), |pe| {
        let text = preprocess(pe, &[]);
        let (_, rest) = text.rsplit_once(&format!("int {}(", pe.top_function)).unwrap();
        let parameters = rest.split_once(')').unwrap().0.split(',').map(str::trim);
        let found: Vec<_> = parameters
            .map(|parameter| match parameter.split_once('*') {
                Some((_, name)) => (name, "by reference"),
                None => (parameter.strip_prefix("uint64_t ").unwrap(), "by value"),
            })
            .collect();
        let listed: Vec<_> = pe.arguments.iter().map(|a| (&*a.name, &*a.passing)).collect();
        assert_eq!(found, listed, "{}", pe.name);
    });
}

#[test]
fn each_compiler_gets_the_directives_that_it_takes() {
    let mut pes = Pe::all();
    pes.retain(|pe| ["kyber2", "mlkem512", "dilithium2", "mldsa44"].contains(&pe.family()));
    for_each(&pes, |pe| {
        assert!(!preprocess(pe, &[]).contains("#pragma HLS"));

        let vitis = preprocess(pe, &["-D__SYNTHESIS__"]);
        assert!(vitis.contains("#pragma HLS PIPELINE II = 1") && !vitis.contains("INTERFACE"));
        assert!(vitis.contains("ALLOCATION function instances = keccak_permute limit = 1"));

        let bambu = preprocess(pe, &["-D__BAMBU__", "-D__SYNTHESIS__"]);
        assert!(!bambu.contains("PIPELINE") && !bambu.contains("INTERFACE"));
        assert!(bambu.contains("#pragma HLS INLINE off") && bambu.contains("unroll(full)"));
    });
}
