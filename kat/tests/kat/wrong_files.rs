//! Well-formed files that are not what they seem. The file is named, and no PE is blamed.

use pqcha_kat::{Blame, Kind, Summary, Verdict};
use pqcha_runtime::Scheme;
use pqcha_software::schemes::revisions;

use crate::samples::{
    Maker, botan_dsa, error, explicit_kem, generated, hex, run_file, run_files, value,
};

#[track_caller]
fn assert_file_is_blamed(summary: &Summary, words: &str) {
    assert_eq!(summary.verdict(), Verdict::Failed, "{summary}");
    assert!(
        summary.suites[0].failures.iter().all(|failure| failure.blame == Blame::File),
        "{summary}"
    );
    assert!(summary.to_string().contains(words), "no {words:?} in\n{summary}");
}

/// A NIST file for ML-DSA-44 whose signatures come from `sign(maker, sk, message)`.
fn signed_by(sign: impl Fn(&Maker, &[u8], &[u8]) -> Vec<u8>) -> String {
    let text = generated(Scheme::MlDsa44, 2);
    let maker = Maker::new(Scheme::MlDsa44);
    (0..2).fold(text.clone(), |file, record| {
        let [sk, msg, sm] = ["sk", "msg", "sm"].map(|key| value(&text, record, key));
        file.replace(&hex(&sm), &hex(&[sign(&maker, &sk, &msg), msg].concat()))
    })
}

#[test]
fn a_draft_is_named_and_not_run() {
    for (revision, name) in [
        ("the FIPS 203 draft", "draft, which"),
        ("the FIPS 203 draft with its transposed matrix", "draft with its transposed matrix"),
    ] {
        let model =
            revisions(Scheme::MlKem768).find(|model| model.revision().name == revision).unwrap();
        let summary =
            run_file(explicit_kem(&mut Maker { model, ..Maker::new(Scheme::MlKem768) }, 2));
        assert!(
            error(&summary).starts_with(&format!("0:1: this file is the FIPS 203 {name}")),
            "{}",
            error(&summary)
        );
        assert_eq!((summary.verdict(), summary.suites.len()), (Verdict::BadInput, 0));
    }
}

#[test]
fn a_file_that_is_run_as_another_revision_is_named() {
    let text = generated(Scheme::Kyber768, 2);
    let summary = run_files(&[text.as_bytes()], |plan| plan.schemes = vec![Scheme::MlKem768]);
    assert_file_is_blamed(&summary, "this file is round 3 Kyber, and was run as ML-KEM");
}

#[test]
fn swapped_seeds_are_named() {
    let text = explicit_kem(&mut Maker::new(Scheme::MlKem512), 2);
    let swapped = text.replace("z = ", "x = ").replace("d = ", "z = ").replace("x = ", "d = ");
    assert_file_is_blamed(&run_file(swapped), "in this file, d and z are swapped");
}

#[test]
fn signatures_without_the_prefix_are_named() {
    let summary = run_file(signed_by(|maker, sk, message| maker.sign(sk, &[], message, None)));
    assert_file_is_blamed(&summary, "in this file, the context prefix is missing");
}

#[test]
fn signatures_with_unknown_randomness_are_named_and_still_verify() {
    let summary =
        run_file(signed_by(|maker, sk, message| maker.sign(sk, &[0, 0], message, Some(&[9; 32]))));
    assert_file_is_blamed(&summary, "this file has a valid but randomised signature");
    assert_eq!(
        summary.suites[0].calls[&pqcha_kat::Operation::Nist(pqcha_runtime::Op::Verify)].passed,
        2
    );
}

#[test]
fn a_value_in_the_wrong_byte_order_is_named() {
    let text = generated(Scheme::MlKem512, 2);
    let ss = value(&text, 1, "ss");
    let reversed: Vec<u8> = ss.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    let words = "this file is right but for byte order: in `ss`, the bytes of each 32-bit word are reversed";
    assert_file_is_blamed(&run_file(text.replace(&hex(&ss), &hex(&reversed))), words);
}

#[test]
fn damage_to_the_only_signature_of_a_hedged_file_is_located() {
    let mut generator = pqcha_kat::Generator::new(Scheme::MlDsa44);
    let mut text = Vec::new();
    generator.count = 1;
    generator.hedged = true;
    generator.write(&mut text).unwrap();
    let digit = text.windows(6).position(|window| window == b"\nsm = ").unwrap() + 6 + 2 * 40;
    text[digit] = if text[digit] == b'0' { b'1' } else { b'0' };
    assert_file_is_blamed(&run_file(text), "`sm` differs at byte 40");
}

#[test]
fn what_follows_from_a_damaged_key_is_not_taken_for_another_mistake() {
    let text = generated(Scheme::Kyber512, 1);
    for key in ["pk", "sk"] {
        let summary = run_file(text.replacen(
            &format!("{key} = {}", hex(&value(&text, 0, key)[..1])),
            &format!("{key} = 00"),
            1,
        ));
        assert_file_is_blamed(&summary, &format!("this may follow from the file's `{key}`"));
    }
}

#[test]
fn each_of_botans_digests_counts_and_each_section_has_its_own_scheme() {
    let text = botan_dsa(Scheme::MlDsa65, 2) + &botan_dsa(Scheme::Dilithium2, 1);
    let schemes: Vec<_> = run_file(&text)
        .suites
        .iter()
        .map(|suite| (suite.subject.scheme().unwrap(), suite.records.passed))
        .collect();
    assert_eq!(schemes, [(Scheme::MlDsa65, 2), (Scheme::Dilithium2, 1)]);
    for key in ["HashPk", "HashSk", "HashSig"] {
        let summary =
            run_file(text.replacen(&hex::encode(value(&text, 1, key)), &hex(&[0; 32]), 1));
        assert_file_is_blamed(&summary, &format!("`{key}` differs at byte 0"));
        assert_eq!(summary.count(Kind::Vectors).failed, 1);
    }
}

#[test]
fn a_signature_that_no_pe_can_make_is_skipped_and_never_passed() {
    let mut generator = pqcha_kat::Generator::new(Scheme::Dilithium2);
    let mut text = Vec::new();
    generator.count = 3;
    generator.hedged = true;
    generator.write(&mut text).unwrap();
    let summary = run_file(text);
    let records = summary.count(Kind::Vectors);
    assert_eq!((records.passed, records.skipped, summary.verdict()), (0, 3, Verdict::BadInput));
    assert!(
        summary
            .to_string()
            .contains("3 x dilithium2 sign: `dilithium2_sign` has no argument for randomness")
    );
}
