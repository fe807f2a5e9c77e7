//! Tests what a PE does at the bound of a rejection loop. No input is known to reach a bound, so the
//! tests compile the PEs with lower ones.

use crate::pe::Pe;
use crate::testbench::Bench;
use crate::tools::check_in_parallel;
use crate::vectors::rsp;

#[test]
fn each_rejection_loop_returns_minus_3_at_its_bound_and_writes_nothing() {
    // These bounds leave too few candidates for 256 coefficients, or for the 39 of a challenge.
    let kem_matrix = "-DMAX_MATRIX_BLOCKS=2";
    let dsa_matrix = "-DMAX_MATRIX_BLOCKS=4";
    let challenge = "-DMAX_CHALLENGE_BYTES=46";
    // One block is too little for about half of the secret polynomials.
    let secret = "-DMAX_SECRET_BLOCKS=1";
    // One attempt is too little for most messages.
    let attempts = "-DMAX_ATTEMPTS=1";
    let cases = [
        ("mlkem512_keygen", kem_matrix),
        ("mlkem512_enc", kem_matrix),
        ("kyber2_dec", kem_matrix),
        ("mldsa44_keygen", dsa_matrix),
        ("mldsa44_keygen", secret),
        ("mldsa44_sign", dsa_matrix),
        ("mldsa44_sign", challenge),
        ("dilithium2_sign", attempts),
        ("mldsa44_verify", dsa_matrix),
        ("dilithium2_verify", challenge),
    ];
    check_in_parallel(&cases, |&(name, bound)| {
        let pe = Pe::named(name);
        let vectors = rsp(pe.scheme(), 3, false);
        let outcome = Bench::new(&pe, &[bound]).run(&vectors, &[]);
        outcome.assert_failure(1, "returned -3, expected 0");
        // The testbench would also report a written output, or a length other than 0, with these words.
        for words in ["wrote byte", "len is"] {
            assert!(!outcome.stderr.contains(words), "{name} {bound}: {}", outcome.stderr);
        }
    });
}
