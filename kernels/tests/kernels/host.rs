//! The crate's own interface.

use crate::vectors::{call_bare, rsp};

#[test]
fn all_38_pes_are_listed_in_order_of_id() {
    let signatures = ["keygen", "sign", "verify"];
    let kems = ["keygen", "enc", "dec"];
    let schemes = [
        ([(102, "dilithium2"), (103, "dilithium3"), (105, "dilithium5")], signatures),
        ([(112, "mldsa44"), (113, "mldsa65"), (115, "mldsa87")], signatures),
        ([(202, "kyber2"), (203, "kyber3"), (204, "kyber4")], kems),
        ([(212, "mlkem512"), (213, "mlkem768"), (214, "mlkem1024")], kems),
    ];
    let mut expected = Vec::new();
    for (families, operations) in schemes {
        for (stem, family) in families {
            let pes = (1..).zip(operations);
            expected.extend(pes.map(|(digit, op)| (10 * stem + digit, format!("{family}_{op}"))));
        }
    }
    expected.extend([(3011, "aes256gcm_seal".into()), (3012, "aes256gcm_open".into())]);
    let listed = pqcha_kernels::all().iter().map(|kernel| (kernel.id(), kernel.name().to_owned()));
    assert_eq!(listed.collect::<Vec<_>>(), expected);
}

#[test]
fn the_first_record_of_each_revision_starts_like_the_published_one() {
    for (family, hedged, pk, answer) in [
        ("kyber3", false, "pk = A72C2D9C", "ss = 914CB67F"),
        ("mlkem768", false, "pk = A8E651A1", "ss = AC865F83"),
        ("dilithium2", false, "pk = 1C0EE111", "sm = AF592077"),
        ("mldsa44", false, "pk = DC7BC9A2", "sm = 237C7B88"),
        ("mldsa44", true, "pk = DC7BC9A2", "sm = 66AF1F48"),
    ] {
        let record = rsp(family, 1, hedged);
        assert!(record.contains(pk) && record.contains(answer), "{family}, hedged: {hedged}");
    }
}

#[test]
#[should_panic(expected = "the arguments for kyber2_enc are not those of its kernel.json")]
fn a_call_with_the_wrong_arguments_panics_before_it_reaches_c() {
    call_bare("kyber2_enc");
}
