//! No input is known to reach a loop bound, so these tests lower the bounds.

use crate::bench::Bench;
use crate::pe::Pe;
use crate::tools::for_each;
use crate::vectors::rsp;

#[test]
fn each_rejection_loop_returns_minus_3_at_its_bound_and_writes_nothing() {
    // Too few candidates for 256 coefficients, or for the 39 of a challenge.
    let kem_matrix = "-DMAX_MATRIX_BLOCKS=2";
    let dsa_matrix = "-DMAX_MATRIX_BLOCKS=4";
    let challenge = "-DMAX_CHALLENGE_BYTES=46";
    // One block falls short for about half of the secret polynomials, and one attempt for most
    // messages.
    let cases = [
        ("mlkem512_keygen", kem_matrix),
        ("mlkem512_enc", kem_matrix),
        ("kyber2_dec", kem_matrix),
        ("mldsa44_keygen", dsa_matrix),
        ("mldsa44_keygen", "-DMAX_SECRET_BLOCKS=1"),
        ("mldsa44_sign", dsa_matrix),
        ("mldsa44_sign", challenge),
        ("dilithium2_sign", "-DMAX_ATTEMPTS=1"),
        ("mldsa44_verify", dsa_matrix),
        ("dilithium2_verify", challenge),
    ];
    for_each(&cases, |&(name, bound)| {
        let pe = Pe::named(name);
        let outcome = Bench::new(&pe, &[bound]).run(&rsp(pe.family(), 3, false), &[]);
        outcome.assert_failure(1, "returned -3, expected 0");
        // The bench also reports an output that was written, and a length other than 0.
        for slip in ["wrote byte", "len is"] {
            assert!(!outcome.stderr.contains(slip), "{name} {bound}: {}", outcome.stderr);
        }
    });
}
