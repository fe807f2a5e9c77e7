//! Tests the crate's Rust interface to the kernels.

use crate::vectors::{call_without_arguments, rsp};

#[test]
fn all_38_pes_are_listed_in_order_of_id() {
    let dsa = ["keygen", "sign", "verify"].as_slice();
    let kem = ["keygen", "enc", "dec"].as_slice();
    let gcm = ["seal", "open"].as_slice();
    // Each row has the id of a scheme's first PE. The ids of its other PEs follow without gaps.
    let schemes = [
        (1021, "dilithium2", dsa),
        (1031, "dilithium3", dsa),
        (1051, "dilithium5", dsa),
        (1121, "mldsa44", dsa),
        (1131, "mldsa65", dsa),
        (1151, "mldsa87", dsa),
        (2021, "kyber2", kem),
        (2031, "kyber3", kem),
        (2041, "kyber4", kem),
        (2121, "mlkem512", kem),
        (2131, "mlkem768", kem),
        (2141, "mlkem1024", kem),
        (3011, "aes256gcm", gcm),
    ];
    let mut expected = Vec::new();
    for (first_id, scheme, operations) in schemes {
        for (id, operation) in (first_id..).zip(operations) {
            expected.push((id, format!("{scheme}_{operation}")));
        }
    }
    let kernels = pqcha_kernels::all().iter();
    let listed: Vec<_> = kernels.map(|kernel| (kernel.id(), kernel.name().to_owned())).collect();
    assert_eq!(listed, expected);
}

#[test]
fn the_first_record_of_each_revision_starts_like_the_published_one() {
    for (scheme, hedged, pk, answer) in [
        ("kyber3", false, "pk = A72C2D9C", "ss = 914CB67F"),
        ("mlkem768", false, "pk = A8E651A1", "ss = AC865F83"),
        ("dilithium2", false, "pk = 1C0EE111", "sm = AF592077"),
        ("mldsa44", false, "pk = DC7BC9A2", "sm = 237C7B88"),
        ("mldsa44", true, "pk = DC7BC9A2", "sm = 66AF1F48"),
    ] {
        let record = rsp(scheme, 1, hedged);
        assert!(record.contains(pk) && record.contains(answer), "{scheme}, hedged: {hedged}");
    }
}

#[test]
#[should_panic(expected = "the arguments for kyber2_enc are not those of its kernel.json")]
fn a_call_with_the_wrong_arguments_panics_before_it_reaches_c() {
    call_without_arguments("kyber2_enc");
}
