//! Files of every dialect, cut at every position inside their last record.

use pqcha_kat::{Plan, Verdict, decode_all};
use pqcha_runtime::Scheme;
use pqcha_software::Seeded;
use sha3::{Digest, Sha3_512};
use shake::{ExtendableOutput, Shake128};

use crate::samples::{
    Maker, acvp_kem, botan_dsa, error, explicit_dsa, explicit_kem, generated, lines, run_file,
};

/// Asserts that `text` is read, and that it is an error with a line wherever `cuts` end it.
#[track_caller]
fn assert_errors_at(text: &str, cuts: impl Iterator<Item = usize>) {
    let read = |kept: &str| decode_all(&[kept.as_bytes()], &Plan::default());
    read(text).unwrap();
    for cut in cuts {
        let end = &text[cut.saturating_sub(60)..cut];
        let error = read(&text[..cut]).expect_err(&format!("a file that ends in {end:?} was read"));
        assert!(error.line.is_some(), "{error}");
    }
}

/// For every cut after byte `start`.
#[track_caller]
fn assert_cuts_are_errors(text: &str, start: usize) {
    assert_errors_at(text, start + 1..text.trim_end().len());
}

fn last_line_of(text: &str, key: &str) -> usize {
    text.rfind(&format!("\n{key} = ")).unwrap() + 1
}

#[track_caller]
fn assert_cuts_in_last_record_are_errors(text: &str, first_key: &str) {
    assert_cuts_are_errors(text, last_line_of(text, first_key));
}

/// For every cut after byte `start`, but for a seeded sample of those deep inside a value. Each
/// reading of a scheme's file runs the model, and a record has thousands of digits.
#[track_caller]
fn assert_sampled_cuts_are_errors(text: &str, start: usize) {
    let mut random = Seeded::new(1, "cuts");
    let is_deep_inside = |cut: usize| {
        let around = text.get(cut - 3..cut + 3);
        around.is_some_and(|around| around.chars().all(|digit| digit.is_ascii_hexdigit()))
    };
    let cuts = start + 1..text.trim_end().len();
    assert_errors_at(text, cuts.filter(|&cut| !is_deep_inside(cut) || random.below(500) == 0));
}

fn own_gcm(count: usize) -> String {
    let mut text = Vec::new();
    pqcha_kat::write_gcm(&mut text, b"cuts", count, &|_| ()).unwrap();
    String::from_utf8(text).unwrap()
}

/// Test case 14 of McGrew and Viega, with its fields in `order`, and `tag_bytes` of its tag.
fn gcm_record(order: &str, tag_bytes: usize) -> String {
    let line = |key| match key {
        "Key" => format!("Key = {}\n", "00".repeat(32)),
        "IV" => format!("IV = {}\n", "00".repeat(12)),
        "AAD" => "AAD =\n".into(),
        "PT" => format!("PT = {}\n", "00".repeat(16)),
        "CT" => "CT = cea7403d4d606b6e074ec5d3baf39d18\n".into(),
        "Tag" => format!("Tag = {}\n", &"d0d1c8a799996bf0265b98b5d48ab919"[..2 * tag_bytes]),
        word => format!("{word}\n"),
    };
    order.split(' ').map(line).collect::<String>() + "\n"
}

const SEALING: &str = "Key IV PT AAD CT Tag";

#[test]
fn a_file_of_a_scheme_is_refused_wherever_its_last_record_is_cut() {
    for (text, first_key) in [
        (generated(Scheme::MlKem512, 2), "count"),
        (generated(Scheme::MlDsa44, 2), "count"),
        (explicit_kem(&mut Maker::new(Scheme::MlKem512), 2), "d"),
        (botan_dsa(Scheme::MlDsa44, 2), "Seed"),
        (explicit_dsa(2), "smlen"),
    ] {
        assert_sampled_cuts_are_errors(&text, last_line_of(&text, first_key));
    }
    let json = format!("{:#}", acvp_kem());
    assert_sampled_cuts_are_errors(&json, json.rfind("\"dk\"").unwrap());
}

#[test]
fn a_cut_context_of_an_only_record_is_an_error_and_no_failure() {
    let text = explicit_dsa(1);
    assert_eq!(run_file(text.trim_end()).verdict(), Verdict::Passed);
    let cut = run_file(&text[..text.len() - 5]);
    assert!(error(&cut).starts_with("0:10: `ctx` of record 0"), "{}", error(&cut));
}

#[test]
fn a_gcm_file_is_refused_wherever_its_last_record_is_cut() {
    assert_cuts_in_last_record_are_errors(&own_gcm(1), "Count");
    assert_cuts_in_last_record_are_errors(&own_gcm(3), "Count");
    for order in [
        SEALING,
        "Key IV CT AAD Tag PT",
        "Key IV CT AAD PT Tag",
        "Key IV CT AAD Tag FAIL",
        "Key IV CT AAD FAIL Tag",
        "Key IV AAD Tag FAIL CT",
        "IV PT AAD CT Tag Key",
        "Key PT AAD CT Tag IV",
    ] {
        for (section, tag_bytes) in [("", 16), ("", 12), ("[Taglen = 96]\n", 12)] {
            let record = gcm_record(order, tag_bytes);
            let text = [section, &record, &record].concat();
            assert_cuts_are_errors(&text, text.len() - record.len());
        }
    }
}

#[test]
fn a_file_that_ends_in_the_head_of_a_section_is_refused() {
    let first = format!("[Taglen = 128]\n{}", gcm_record(SEALING, 16));
    let text = format!("{first}[Keylen = 256]\n[Taglen = 96]\n\n{}", gcm_record(SEALING, 12));
    assert_cuts_are_errors(&text, first.len());
}

#[test]
fn a_tag_that_is_empty_or_of_no_allowed_length_is_an_error_anywhere() {
    for (order, line) in [(SEALING, 6), ("Key IV CT AAD Tag PT", 5), ("Key IV CT AAD Tag FAIL", 5)]
    {
        for tag_bytes in [0, 1, 2, 3, 5, 6, 7, 9, 10, 11] {
            let summary = run_file(gcm_record(order, tag_bytes) + &gcm_record(order, 16));
            assert!(error(&summary).starts_with(&format!("0:{line}: `tag` of record 0 ")));
        }
    }
}

#[test]
fn a_generated_file_with_a_cut_tag_is_refused_after_an_editor_has_ended_its_line() {
    let text = own_gcm(2);
    let summary = run_file(format!("{}\n", &text[..text.len() - 9]));
    assert!(error(&summary).starts_with("0:17: `tag` of record 1 has 12 bytes"));
}

#[test]
fn tags_that_are_meant_to_be_short_pass() {
    let various = [16, 15, 14, 13, 12, 8, 4].map(|bytes| gcm_record(SEALING, bytes)).concat();
    let alike = gcm_record(SEALING, 12).repeat(2);
    let stated = format!("[Taglen = 32]\n{}", gcm_record(SEALING, 4));
    for text in [&various, alike.trim_end(), stated.trim_end(), &gcm_record(SEALING, 8)] {
        assert_eq!(run_file(text).verdict(), Verdict::Passed, "{text}");
    }
}

#[test]
fn a_file_of_hashes_is_refused_wherever_its_last_record_is_cut() {
    let mut output = [0; 24];
    Shake128::digest_xof(b"abc", &mut output);
    let shake = format!("Len = 24\n{}\n", lines(&[("Msg", b"abc"), ("Output", &output)]));
    let digest = Sha3_512::digest(b"abc");
    let sha3 = format!("Len = 24\n{}\n", lines(&[("Msg", b"abc"), ("MD", &digest)]));
    let message_last = lines(&[("MD", &digest), ("Msg", b"abc")]);
    let with_length = format!("COUNT = 0\nOutputlen = 192\n{}", &shake["Len = 24\n".len()..]);
    for record in [&shake, &sha3, &with_length, &message_last] {
        assert_cuts_are_errors(&record.repeat(2), record.len());
    }
    for only_record in [&shake, &sha3] {
        assert_cuts_in_last_record_are_errors(only_record, "Msg");
    }
    assert_cuts_in_last_record_are_errors(&format!("[Outputlen = 192]\n{shake}"), "Msg");
}

#[test]
fn an_empty_output_is_an_error() {
    let text = b"Len = 8\nMsg = 00\nOutput =\n\nLen = 8\nMsg = 01\nOutput = 00\n";
    let error = decode_all(&[text], &Plan::default()).unwrap_err();
    assert_eq!(error.to_string(), "0:3: `output` of record 0 is empty");
}

#[test]
fn bytes_without_their_leading_zeros_are_read_as_bytes_or_refused() {
    let text = generated(Scheme::MlDsa44, 1);
    let retyped = |prefix: &str| {
        let retype = |line: &str| match line.split_once(" = ") {
            Some((key @ ("seed" | "msg" | "pk" | "sk" | "sm"), value)) => {
                let bytes = hex::decode(value).unwrap();
                let words: Vec<_> = bytes.iter().map(|byte| format!("{prefix}{byte:x}")).collect();
                format!("{key} = {}\n", words.join(" "))
            }
            _ => format!("{line}\n"),
        };
        text.lines().map(retype).collect::<String>()
    };
    assert_eq!(run_file(retyped("0x")).verdict(), Verdict::Passed);
    assert_eq!(run_file(retyped("")).verdict(), Verdict::BadInput);
}
