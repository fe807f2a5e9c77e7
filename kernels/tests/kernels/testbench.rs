//! Tests that the C testbench passes a good PE on a good file, and fails everything else.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::pe::Pe;
use crate::tools::{Outcome, check_in_parallel, run};
use crate::vectors::{altered, rsp};

/// The testbench, built for one PE.
pub struct Bench {
    folder: TempDir,
    program: PathBuf,
}

impl Bench {
    /// Builds the testbench for `pe`, with `flags` added to its own.
    pub fn new(pe: &Pe, flags: &[&str]) -> Self {
        Self::with_source(pe, &pe.source(), flags)
    }

    /// Builds the testbench for `pe`, with `source` in place of the PE's own source.
    fn with_source(pe: &Pe, source: &Path, flags: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let program = pe.build_bench(source, flags, folder.path());
        Self { folder, program }
    }

    /// Runs the testbench on a file whose text is `vectors`.
    pub fn run(&self, vectors: &str, options: &[&str]) -> Outcome {
        let file = self.folder.path().join("vectors.rsp");
        fs::write(&file, vectors).unwrap();
        run(Command::new(&self.program).args(options).arg(file))
    }
}

#[test]
fn each_driver_passes_a_good_file_and_locates_a_changed_byte() {
    let outputs: [(&str, &[&str]); 6] = [
        ("kyber2_keygen", &["pk", "sk"]),
        ("mlkem512_enc", &["ct", "ss"]),
        ("kyber2_dec", &["ss"]),
        ("mldsa44_keygen", &["pk", "sk"]),
        ("dilithium2_sign", &["sm"]),
        ("mldsa44_verify", &["msg"]),
    ];
    check_in_parallel(&outputs, |&(name, fields)| {
        let pe = Pe::named(name);
        let bench = Bench::new(&pe, &[]);
        let good = rsp(pe.scheme(), 2, false);
        let verdict = bench.run(&good, &[]).assert_success();
        assert!(verdict.starts_with("passed: 2 records"));
        for field in fields {
            // The file's `msg` is the PE's argument `m`.
            let argument = field.replace("msg", "m");
            let message = format!("FAIL record 1, as given: byte 31 of {argument} is");
            bench.run(&altered(&good, field, 31), &[]).assert_failure(1, &message);
        }
    });
}

#[test]
fn a_hedged_file_passes_only_as_hedged() {
    let bench = Bench::new(&Pe::named("mldsa44_sign"), &[]);
    let hedged = rsp("mldsa44", 1, true);
    bench.run(&hedged, &["--hedged"]).assert_success();
    bench.run(&hedged, &[]).assert_failure(1, "of sm is");
}

#[test]
fn a_file_that_is_missing_empty_cut_or_foreign_exits_2_with_its_cause() {
    let bench = Bench::new(&Pe::named("mlkem512_dec"), &[]);
    let good = rsp("mlkem512", 1, false);
    bench.run(&good.replace('\n', "\r\n").to_lowercase(), &[]).assert_success();
    for (text, message) in [
        ("", "nothing was tested"),
        ("# Kyber512\n\n", "nothing was tested"),
        (&good[..good.len() - 5], "vectors.rsp:8: `ss` has 61 digits, not 64"),
        (&good[..good.find("ss =").unwrap()], "vectors.rsp:3: the record has no `ss`"),
        (&good.replace("ct = ", "ct "), "vectors.rsp:7: expected `name = value`"),
        (&good.replace('A', "G"), "vectors.rsp:6: `sk` is not hexadecimal"),
        (&good.replace("count = 0", "count = -1"), "`count` is not a number"),
        (&rsp("mlkem768", 1, false), "for another scheme?"),
        ("count = 0\0", "not a text file"),
    ] {
        bench.run(text, &[]).assert_failure(2, message);
    }
    bench.run(&good, &["--fast"]).assert_failure(2, "usage:");
    run(Command::new(&bench.program).arg("absent.rsp")).assert_failure(2, "absent.rsp: No such");
}

/// Each broken PE here wraps the good one, and passes every record of a known-answer file.
#[test]
fn a_pe_that_is_wrong_only_beyond_the_vectors_fails() {
    let decapsulate = "(uint64_t *ss, uint64_t *ct, uint64_t *sk) { int status = good(ss, ct, sk);";
    let verify = "(uint8_t *m, uint64_t *mlen, uint8_t *sm, uint64_t smlen, uint64_t *pk) { \
                  int status = good(m, mlen, sm, smlen, pk);";
    // Each case has a PE, the start of its wrapper, the faulty statement, and the expected message.
    let faults = [
        ("mlkem512_dec", decapsulate, "ct[1] ^= 1;", "wrote byte 8 of ct, an input"),
        ("mlkem512_dec", decapsulate, "if (status) ss[0] = 0;", "of ss, despite an error"),
        ("mlkem512_dec", decapsulate, "status = 0;", "hash check: returned 0, expected -2"),
        ("dilithium2_verify", verify, "if (status) *mlen = 1;", "mlen is 1, expected 0"),
    ];
    check_in_parallel(&faults, |&(name, opening, fault, message)| {
        let pe = Pe::named(name);
        let folder = tempfile::tempdir().unwrap();
        let source = folder.path().join("broken.c");
        let text = format!(
            "#undef PE_NAME\n#define PE_NAME good\n#include \"{}\"\n\
             int {name}{opening} {fault} return status; }}\n",
            pe.source().display()
        );
        fs::write(&source, text).unwrap();
        let bench = Bench::with_source(&pe, &source, &[]);
        let vectors = rsp(pe.scheme(), 1, false);
        bench.run(&vectors, &[]).assert_failure(1, message);
    });
}
