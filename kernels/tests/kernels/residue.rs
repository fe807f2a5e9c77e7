//! Tests that a PE leaves nothing on the host's stack that depends on a secret.
//!
//! A PE runs twice on a stack that the test owns, with different secrets. Any byte that differs
//! afterwards is residue, whether it is a piece of a secret or only derived from one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::pe::{Pe, crate_folder};
use crate::tools::{cc, check_in_parallel, find_tool, run};
use crate::vectors::{BUFFER_BYTES, generate_keys, seal};

/// This is more than the largest PE needs.
const STACK_BYTES: usize = 192 << 10;

/// The length of messages and texts. It is more than one chunk, and no whole number of words.
const TEXT_BYTES: usize = 301;

// The return values of the PEs.
const DONE: i64 = 0;
const REFUSED_TAG: i64 = -1;
const REFUSED_KEY: i64 = -2;
const LOOP_BOUND: i64 = -3;

/// Returns 64 bytes, which differ in every place from those of another `variant`.
fn secret(variant: u8) -> Vec<u8> {
    (0..64).map(|index: u8| index.wrapping_mul(index ^ 77).wrapping_add(variant)).collect()
}

/// Returns the content of the argument `name` in a job whose secrets are those of `variant`. If
/// `status` is a refusal, the job is made to meet it.
fn argument(pe: &Pe, name: &str, variant: u8, status: i64) -> Vec<u8> {
    let number = |value: usize| (value as u64).to_le_bytes().to_vec();
    let secret = secret(variant);
    let text = secret.repeat(5)[..TEXT_BYTES].to_vec();
    let mut content = match (pe.operation(), name) {
        (_, "coins" | "buf" | "rnd" | "key") => secret,
        ("enc", "pk") => generate_keys(pe.scheme(), &[0; 64]).0.bytes.to_vec(),
        ("dec" | "sign", "sk") => generate_keys(pe.scheme(), &secret).1.bytes.to_vec(),
        ("dec", "ct") => vec![0x5a; BUFFER_BYTES],
        ("seal", "pt") => text,
        ("open", "ct") => seal(&secret, &text).0.bytes.to_vec(),
        ("open", "tag") => seal(&secret, &text).1.bytes.to_vec(),
        (_, "len" | "mlen") => number(TEXT_BYTES),
        (_, "taglen") => number(16),
        ("open", "ivlen") => number(12),
        // With this length, the counter depends on the key.
        ("seal", "ivlen") => number(20),
        _ => Vec::new(),
    };
    content.resize(BUFFER_BYTES, 0);
    match (status, pe.operation(), name) {
        // These bytes lie in t of ML-KEM-512's public key, or in s1 of ML-DSA's secret key.
        (REFUSED_KEY, "enc", "pk") | (REFUSED_KEY, "sign", "sk") => content[200..204].fill(0xff),
        (REFUSED_KEY, "dec", "sk") => content[1000..1004].fill(0xff),
        (REFUSED_TAG, _, "tag") => content[0] ^= 1,
        _ => {}
    }
    content
}

/// `residue.c`, linked with one build of a PE.
struct Probe<'a> {
    pe: &'a Pe,
    folder: TempDir,
}

impl<'a> Probe<'a> {
    /// Links the very object that the virtual card runs.
    fn of_host_build(pe: &'a Pe) -> Self {
        Self::link(pe, &Path::new(env!("OUT_DIR")).join("libpqcha_kernels.a"))
    }

    /// Compiles the PE anew, with `flags` added to its own.
    fn compiled(pe: &'a Pe, mut compiler: Command, flags: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let object = folder.path().join("pe.o");
        compiler.args(&pe.compiler_flags).args(flags).arg("-c").arg(pe.source());
        run(compiler.arg("-o").arg(&object)).assert_success();
        Self::link(pe, &object)
    }

    fn link(pe: &'a Pe, object: &Path) -> Self {
        let mut parameters = Vec::new();
        let mut arguments = Vec::new();
        for (index, parameter) in pe.arguments.iter().enumerate() {
            let is_value = parameter.passing == "by value";
            parameters.push(if is_value { "uint64_t" } else { "void *" });
            arguments.push(format!("job[{index}]{}", if is_value { "[0]" } else { "" }));
        }
        let probe = Self { pe, folder: tempfile::tempdir().unwrap() };
        let mut command = cc();
        command.args(["-Wall", "-Wextra", "-Werror"]).args(&pe.compiler_flags).args([
            format!("-DPARAMETERS={}", parameters.join(",")),
            format!("-DARGUMENTS={}", arguments.join(",")),
            format!("-DARGUMENT_COUNT={}", arguments.len()),
            format!("-DBUFFER_BYTES={BUFFER_BYTES}"),
            format!("-DSTACK_BYTES={STACK_BYTES}"),
        ]);
        command.arg(crate_folder().join("tests/kernels/residue.c")).arg(object);
        run(command.arg("-o").arg(probe.path("probe"))).assert_success();
        probe
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Returns the stacks after the jobs of the variants 1 and 2, which must both return `status`.
    fn stacks(&self, status: i64) -> [Vec<u8>; 2] {
        let pe = self.pe;
        let mut jobs = Vec::new();
        // The very first job may also run the dynamic linker, so it is not compared.
        for variant in [1, 1, 2] {
            for parameter in &pe.arguments {
                jobs.extend(argument(pe, &parameter.name, variant, status));
            }
        }
        fs::write(self.path("jobs"), jobs).unwrap();
        let mut command = Command::new(self.path("probe"));
        run(command.args([self.path("jobs"), self.path("results")])).assert_success();

        let results = fs::read(self.path("results")).unwrap();
        let results: Vec<_> = results.chunks(8 + STACK_BYTES).collect();
        [results[1], results[2]].map(|result| {
            let (returned, stack) = result.split_at(8);
            assert_eq!(returned, status.to_ne_bytes(), "{}", pe.name);
            stack.to_vec()
        })
    }

    /// Counts the bytes of the stack that depend on the secrets, after jobs that return `status`.
    fn residue_bytes(&self, status: i64) -> usize {
        let [first, second] = self.stacks(status);
        first.iter().zip(&second).filter(|(first, second)| first != second).count()
    }
}

#[test]
fn no_pe_leaves_a_byte_that_depends_on_a_secret() {
    let mut pes = Pe::all();
    pes.retain(|pe| pe.operation() != "verify");
    assert_eq!(pes.len(), 32);
    check_in_parallel(&pes, |pe| {
        assert_eq!(Probe::of_host_build(pe).residue_bytes(DONE), 0, "{}", pe.name);
    });
}

#[test]
fn a_refusal_leaves_nothing_either() {
    let refusals = [
        ("mlkem512_enc", REFUSED_KEY),
        ("mlkem512_dec", REFUSED_KEY),
        ("mldsa44_sign", REFUSED_KEY),
        ("aes256gcm_open", REFUSED_TAG),
    ];
    check_in_parallel(&refusals, |&(name, status)| {
        assert_eq!(Probe::of_host_build(&Pe::named(name)).residue_bytes(status), 0, "{name}");
    });
}

#[test]
fn a_loop_bound_leaves_nothing_in_an_unoptimised_build() {
    let bounds = [
        ("mlkem512_keygen", "-DMAX_MATRIX_BLOCKS=2"),
        ("kyber2_dec", "-DMAX_MATRIX_BLOCKS=2"),
        ("mldsa44_keygen", "-DMAX_MATRIX_BLOCKS=4"),
        ("dilithium2_sign", "-DMAX_CHALLENGE_BYTES=46"),
    ];
    check_in_parallel(&bounds, |&(name, bound)| {
        let pe = Pe::named(name);
        assert_eq!(Probe::compiled(&pe, cc(), &[bound]).residue_bytes(LOOP_BOUND), 0, "{name}");
    });
}

#[test]
fn clang_keeps_the_wipes_too() {
    let Some(clang) = find_tool(&["clang", "clang-16"], &["--version"], "wiping under clang")
    else {
        return;
    };
    check_in_parallel(&["mlkem512_dec", "mldsa44_sign", "aes256gcm_open"], |name| {
        let pe = Pe::named(name);
        let probe = Probe::compiled(&pe, Command::new(clang), &["-O2"]);
        assert_eq!(probe.residue_bytes(DONE), 0, "{name}");
    });
}

#[test]
fn without_the_wipes_the_stack_holds_the_secret_itself() {
    check_in_parallel(&["mlkem512_enc", "mldsa44_keygen", "aes256gcm_seal"], |name| {
        let pe = Pe::named(name);
        let probe = Probe::compiled(&pe, cc(), &["-DWIPE=0"]);
        let [stack, _] = probe.stacks(DONE);
        // AES keeps its key in columns of four bytes.
        let piece = &secret(1)[..4];
        assert!(stack.windows(piece.len()).any(|window| window == piece), "{name}");
        assert!(probe.residue_bytes(DONE) > 256, "{name}");
    });
}

#[test]
fn wiping_the_arrays_alone_would_leave_what_the_compiler_has_spilled() {
    let pe = Pe::named("mlkem512_keygen");
    let probe = Probe::compiled(&pe, cc(), &["-O2", "-DWIPED_STACK_WORDS=1"]);
    assert!(probe.residue_bytes(DONE) > 0);
}
