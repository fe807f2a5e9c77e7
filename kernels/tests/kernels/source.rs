//! Tests what compilers make of the C: their warnings, the directives, and the top functions' parameters.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::pe::Pe;
use crate::tools::{Outcome, cc, check_in_parallel, find_tool, run};

const WARNINGS: &str = "-Werror -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow \
    -Wvla -Wundef -Wcast-qual -Wcast-align -Wstrict-prototypes -Wmissing-prototypes \
    -Wwrite-strings -Wpointer-arith -Wformat=2";

/// Compiles `source` with every warning as an error.
fn compile_strictly(compiler: &str, source: &Path, flags: &[String]) -> Outcome {
    let mut command = Command::new(compiler);
    command.args(["-std=c99", "-S", "-o", "/dev/null"]).args(WARNINGS.split_whitespace());
    // gcc needs optimisation for the warnings that follow values through the code.
    command.arg(if compiler == "gcc" { "-O2" } else { "-O0" });
    run(command.args(flags).arg(source))
}

fn assert_no_warnings(compiler: &str) {
    let pes = Pe::all();
    // Each translation unit is a source with its flags.
    let mut units: Vec<(PathBuf, &[String])> = Vec::new();
    for pe in &pes {
        let driver = pe.bench_sources().pop().unwrap();
        units.push((pe.source(), &pe.compiler_flags));
        units.push((driver, &pe.testbench_compiler_flags));
    }
    // The rest of the testbench is the same for every PE, and needs no flags.
    let mut shared_sources = pes[0].bench_sources();
    shared_sources.pop();
    for source in shared_sources {
        units.push((source, &[]));
    }
    check_in_parallel(&units, |(source, flags)| {
        compile_strictly(compiler, source, flags).assert_success();
    });

    // A sample with a narrowing conversion shows that the check can fail.
    let folder = tempfile::tempdir().unwrap();
    let sample = folder.path().join("narrowing.c");
    fs::write(&sample, "short f(int x);\nshort f(int x) { return x; }\n").unwrap();
    compile_strictly(compiler, &sample, &[]).assert_failure(1, "conversion");
}

#[test]
fn gcc_has_no_warning_for_any_pe_or_bench() {
    if let Some(gcc) = find_tool(&["gcc"], &["--version"], "gcc's warnings") {
        assert_no_warnings(gcc);
    }
}

#[test]
fn clang_has_no_warning_for_any_pe_or_bench() {
    if let Some(clang) = find_tool(&["clang", "clang-16"], &["--version"], "clang's warnings") {
        assert_no_warnings(clang);
    }
}

/// Returns the source of `pe` after preprocessing, with `flags` added to its own.
pub fn preprocess(pe: &Pe, flags: &[&str]) -> String {
    let mut command = cc();
    command.args(["-E", "-P"]).args(&pe.compiler_flags).args(flags).arg(pe.source());
    run(&mut command).assert_success()
}

/// TaPaSCo's directives refer to parameters by the names in the kernel.json, and the host build takes
/// its function signatures from the same list.
#[test]
fn each_top_function_has_the_parameters_of_its_kernel_json() {
    check_in_parallel(&Pe::all(), |pe| {
        let text = preprocess(pe, &[]);
        let (_, rest) = text.rsplit_once(&format!("int {}(", pe.top_function)).unwrap();
        let (parameters, _) = rest.split_once(')').unwrap();
        let mut found = Vec::new();
        for parameter in parameters.split(',').map(str::trim) {
            match parameter.split_once('*') {
                Some((_, name)) => found.push((name, "by reference")),
                None => found.push((parameter.strip_prefix("uint64_t ").unwrap(), "by value")),
            }
        }
        let listed: Vec<_> = pe
            .arguments
            .iter()
            .map(|argument| (argument.name.as_str(), argument.passing.as_str()))
            .collect();
        assert_eq!(found, listed, "{}", pe.name);
    });
}

#[test]
fn each_compiler_gets_the_directives_that_it_takes() {
    let mut pes = Pe::all();
    pes.retain(|pe| ["kyber2", "mlkem512", "dilithium2", "mldsa44"].contains(&pe.scheme()));
    check_in_parallel(&pes, |pe| {
        assert!(!preprocess(pe, &[]).contains("#pragma HLS"));

        let vitis = preprocess(pe, &["-D__SYNTHESIS__"]);
        assert!(vitis.contains("#pragma HLS PIPELINE II = 1") && !vitis.contains("INTERFACE"));
        assert!(vitis.contains("ALLOCATION function instances = keccak_permute limit = 1"));

        let bambu = preprocess(pe, &["-D__BAMBU__", "-D__SYNTHESIS__"]);
        assert!(!bambu.contains("PIPELINE") && !bambu.contains("INTERFACE"));
        assert!(bambu.contains("#pragma HLS INLINE off") && bambu.contains("unroll(full)"));
    });
}
