//! Files that a faulty implementation has written. The diagnosis names the fault, and no other.

use pqcha_kat::{Summary, Verdict};
use pqcha_runtime::{Bytes, Request, Scheme};
use pqcha_software::schemes::{algorithm, revisions};
use serde_json::{Value, json};
use sha2::{Digest, Sha256, Sha512};
use shake::{ExtendableOutput, Shake128, Shake256, Update, XofReader};

use crate::samples::{
    Maker, acvp, error, explicit_kem, generated, hex, lines, run_file, run_files, value,
};

#[track_caller]
fn assert_says(summary: &Summary, words: &[&str]) {
    let report = summary.to_string();
    assert_eq!(summary.verdict(), Verdict::Failed, "{report}{:?}", summary.errors);
    assert!(words.iter().all(|words| report.contains(words)), "no {words:?} in\n{report}");
    assert!(!report.contains("draft"), "{report}");
}

/// Runs an ACVP file that has one group with the members `group`, and in it the one `test`.
fn run_acvp(algorithm: &str, mode: &str, group: Value, test: Value) -> Summary {
    run_file(json!(acvp(algorithm, mode, vec![(group, vec![test])])).to_string())
}

/// Returns a maker of files whose model makes the slip with `words` in its description.
fn maker_with_slip(scheme: Scheme, words: &str) -> Maker {
    let mut slips = algorithm(scheme).mistaken_models().into_iter();
    let slip = slips.find(|slip| slip.description.contains(words)).unwrap();
    Maker { model: Box::leak(slip.result), ..Maker::new(scheme) }
}

fn reversed_words(bytes: &[u8], word_bytes: usize) -> Vec<u8> {
    bytes.chunks(word_bytes).rev().flatten().copied().collect()
}

#[test]
fn a_valid_ciphertext_with_the_rejection_secret_names_no_revision() {
    let [_, z, _, _, sk, ct, _] = Maker::new(Scheme::MlKem768).kem();
    let mut rejection = [0; 32];
    Shake256::default().chain(&z).chain(&ct).finalize_xof().read(&mut rejection);
    let group = json!({"parameterSet": "ML-KEM-768", "function": "decapsulation"});
    let test = json!({"dk": hex(&sk), "c": hex(&ct), "k": hex(&rejection)});
    let summary = run_acvp("ML-KEM", "encapDecap", group, test);
    assert_says(&summary, &["this file gives the rejection secret for a valid ciphertext"]);
}

#[test]
fn the_final_standard_with_a_transposed_matrix_is_no_draft() {
    let mut maker = maker_with_slip(Scheme::MlKem512, "transposed");
    let seed = Request::Keygen { seed: Bytes::zeroed(64) };
    let (_, theirs) = maker.model.trace(&seed).unwrap();
    let (_, right) = algorithm(Scheme::MlKem512).trace(&seed).unwrap();
    assert_eq!(theirs.coefficients("A_hat")[256..512], right.coefficients("A_hat")[512..768]);

    let summary = run_file(explicit_kem(&mut maker, 2));
    assert_says(&summary, &["in this file, the matrix is transposed"]);
}

#[test]
fn dimensions_before_the_seed_are_named() {
    let [xi, pk, sk] = maker_with_slip(Scheme::MlDsa65, "before xi").dsa_keys();
    let mut rho = [0; 32];
    Shake256::default().chain([6, 5]).chain(&xi).finalize_xof().read(&mut rho);
    assert_eq!(pk[..32], rho);

    let test = json!({"seed": hex(&xi), "pk": hex(&pk), "sk": hex(&sk)});
    let summary = run_acvp("ML-DSA", "keyGen", json!({"parameterSet": "ML-DSA-65"}), test);
    assert_says(&summary, &["in this file, key generation hashes k and l before xi"]);
}

#[test]
fn kyber_90s_is_named_and_not_run() {
    let model = revisions(Scheme::Kyber512).find(|model| model.revision().name == "Kyber-90s");
    let text =
        explicit_kem(&mut Maker { model: model.unwrap(), ..Maker::new(Scheme::Kyber512) }, 2);
    assert_eq!(value(&text, 0, "pk")[768..], Sha512::digest(value(&text, 0, "d"))[..32]);

    let summary = run_file(text);
    assert_eq!(summary.verdict(), Verdict::BadInput);
    assert!(error(&summary).contains("this file is Kyber-90s, which no PE implements"));
}

#[test]
fn a_file_of_another_scheme_than_the_named_one_says_which_it_holds() {
    let text = generated(Scheme::Dilithium3, 1);
    let summary = run_files(&[text.as_bytes()], |plan| plan.schemes = vec![Scheme::MlDsa65]);
    assert!(error(&summary).contains("its records are of dilithium3"), "{}", error(&summary));
}

#[test]
fn q_in_place_of_0_is_named_with_its_polynomial_and_its_value() {
    let mut maker = Maker::new(Scheme::MlKem512);
    // Coefficient 2 n fills byte 3 n, and the low half of the next.
    let (record, byte) = loop {
        let record @ [.., sk, _, _] = &maker.kem();
        if let Some(byte) =
            (384..768).step_by(3).find(|&byte| sk[byte] == 0 && sk[byte + 1] & 15 == 0)
        {
            break (record.clone(), byte);
        }
    };
    let [d, z, m, pk, mut sk, ct, ss] = record;
    sk[byte] = 0x01;
    sk[byte + 1] |= 0x0D;
    let fields = [("d", d), ("z", z), ("m", m), ("pk", pk), ("sk", sk), ("ct", ct), ("ss", ss)];
    let summary = run_file(lines(&fields.each_ref().map(|(key, value)| (*key, &value[..]))));
    let coefficient =
        format!("in s[1], coefficient {} (byte {byte}) expected 3329, got 0", (byte - 384) / 3 * 2);
    assert_says(&summary, &[&coefficient, "is not reduced, such as q for 0"]);
}

#[test]
fn a_coefficient_of_z_is_shown_as_the_signed_number_that_it_stands_for() {
    let text = generated(Scheme::MlDsa44, 1);
    let right = value(&text, 0, "sm");
    let mut wrong = right.clone();
    wrong[32] ^= 1;
    // FIPS 204, Algorithm 17: the 18 bits hold 2^17 - z.
    let z = |sm: &[u8]| (1 << 17) - (i32::from_le_bytes([sm[32], sm[33], sm[34], 0]) & 0x3FFFF);
    let words =
        format!("in z[0], coefficient 0 (byte 32) expected {}, got {}", z(&wrong), z(&right));
    assert_says(&run_file(text.replace(&hex(&right), &hex(&wrong))), &[&words]);
}

#[test]
fn an_input_or_an_output_in_any_order_is_named() {
    let text = explicit_kem(&mut Maker::new(Scheme::MlKem512), 1);
    let in_halves =
        |bytes: &[u8]| bytes.chunks(8).flat_map(|word| reversed_words(word, 4)).collect();
    let rho_reversed = |pk: &[u8]| [&pk[..768], &reversed_words(&pk[768..], 1)].concat();
    type Change<'a> = &'a dyn Fn(&[u8]) -> Vec<u8>;
    let cases: [(&[&str], Change, &str); 7] = [
        (
            &["d", "z"],
            &|bytes| reversed_words(bytes, 4),
            "word order: in the inputs, the 32-bit words of each part run from last to first",
        ),
        (
            &["z"],
            &|bytes| reversed_words(bytes, 1),
            "in z of `sk`, the bytes run from last to first",
        ),
        (
            &["d"],
            &|bytes| reversed_words(bytes, 8),
            "in d of the seed, the 64-bit words run from last to first",
        ),
        (
            &["m"],
            &|bytes| reversed_words(bytes, 2),
            "in the randomness m, the 16-bit words run from last to first",
        ),
        (&["ct"], &in_halves, "in `ct`, the 32-bit words of each 64-bit word are reversed"),
        (&["pk"], &rho_reversed, "in rho of `pk`, the bytes run from last to first"),
        (
            &["ss"],
            &|bytes| bytes.iter().map(|byte| byte.rotate_left(4)).collect(),
            "in `ss`, the halves of each byte are reversed",
        ),
    ];
    for (keys, change, words) in cases {
        let mut changed = text.clone();
        for key in keys {
            let right = value(&text, 0, key);
            changed = changed.replace(&lines(&[(key, &right)]), &lines(&[(key, &change(&right))]));
        }
        assert_says(&run_file(changed), &[words]);
    }
}

/// Runs a signing of ML-DSA-44 from ACVP's `group`, whose answer is `signature`.
fn run_signing(mut group: Value, sk: &[u8], mut test: Value, signature: &[u8]) -> Summary {
    group["parameterSet"] = json!("ML-DSA-44");
    test["sk"] = json!(hex(sk));
    test["signature"] = json!(hex(signature));
    run_acvp("ML-DSA", "sigGen", group, test)
}

#[test]
fn reversed_randomness_of_a_signature_is_named() {
    let mut maker = Maker::new(Scheme::MlDsa44);
    let [_, _, sk] = maker.dsa_keys();
    let rnd = maker.random.bytes(32);
    let signature = maker.sign(&sk, &[], b"message", Some(&reversed_words(&rnd, 1)));
    let group = json!({"signatureInterface": "internal", "deterministic": false});
    let test = json!({"message": hex(b"message"), "rnd": hex(&rnd)});
    let summary = run_signing(group, &sk, test, &signature);
    assert_says(&summary, &["byte order: in `rnd`, the bytes run from last to first"]);
}

#[test]
fn unknown_randomness_comes_with_the_way_to_test_the_rest() {
    let text = generated(Scheme::MlDsa44, 1);
    let [sk, message, sm] = ["sk", "msg", "sm"].map(|key| value(&text, 0, key));
    let signature = Maker::new(Scheme::MlDsa44).sign(&sk, &[0, 0], &message, Some(&[9; 32]));
    let text = text.replace(&hex(&sm[..signature.len()]), &hex(&signature));
    assert_says(&run_file(&text), &["`--op keygen,verify` tests the rest"]);

    let ops = vec![pqcha_runtime::Op::Keygen, pqcha_runtime::Op::Verify];
    assert_eq!(run_files(&[text.as_bytes()], |plan| plan.ops = ops).verdict(), Verdict::Passed);
}

#[test]
fn each_slip_in_a_pre_hash_is_named() {
    let mut maker = Maker::new(Scheme::MlDsa44);
    let [_, _, sk] = maker.dsa_keys();
    let message = b"a message";
    let oid = |arc: u8| [&hex::decode("06096086480165030402").unwrap()[..], &[arc]].concat();
    let mut shake = [0; 64];
    Shake128::default().chain(message).finalize_xof().read(&mut shake);
    let sha2 = &Sha256::digest(message)[..];
    let right = &shake[..32];
    let head: &[u8] = &[1, 2, 0xC0, 0xC1];
    let cases: [(&[&[u8]], &str); 10] = [
        (
            &[head, &oid(1), right],
            "the OID is that of SHA2-256, but the digest is one of SHAKE-128",
        ),
        (
            &[head, &oid(11), sha2],
            "the digest is one of SHA2-256, but the OID is that of SHAKE-128",
        ),
        (&[head, &oid(1), sha2], "the pre-hash and its OID are those of SHA2-256"),
        (&[head, right], "the OID of the pre-hash is missing"),
        (&[head, &oid(11)[2..], right], "the OID lacks the two bytes 06 09"),
        (&[&head[..2], &oid(11), &head[2..], right], "the OID stands before the context"),
        (&[&[0], &head[1..], &oid(11), right], "the prefix begins with 00, and not with 01"),
        (&[&[1, 0], &oid(11), right], "the context is ignored"),
        (&[head, &oid(11), &shake], "SHAKE-128 gives 64 bytes, and not 32"),
        (&[head, &oid(11), message], "the message stands in the place of its digest"),
    ];
    for (signed, words) in cases {
        let group =
            json!({"signatureInterface": "external", "preHash": "preHash", "deterministic": true});
        let test = json!({"message": hex(message), "context": "C0C1", "hashAlg": "SHAKE-128"});
        let signature = maker.sign(&sk, &[], &signed.concat(), None);
        assert_says(&run_signing(group, &sk, test, &signature), &[words]);
    }
}
