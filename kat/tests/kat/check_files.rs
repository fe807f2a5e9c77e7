//! The checks beyond the vectors as a file, and its replay.

use pqcha_kat::{CheckSet, Kind, Plan, Verdict, decode_all};
use pqcha_runtime::Scheme;

use crate::gallery::batches::{Fault, run_with_count};
use crate::samples::{Folder, run_file};

fn checks(scheme: Scheme) -> String {
    let mut text = Vec::new();
    CheckSet::new(scheme, 3, false).unwrap().write(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Returns the head of `text` and the calls of its check that has `title`.
fn only(text: &str, title: &str) -> String {
    let paragraphs = text.split("\n\n").filter(|paragraph| paragraph.contains(title));
    paragraphs.map(|paragraph| format!("{}\n\n", paragraph.trim_end())).collect()
}

#[test]
fn sound_pes_pass_every_check_of_the_file() {
    for scheme in [Scheme::MlKem512, Scheme::MlDsa44] {
        let text = checks(scheme);
        let first_calls = text.matches("\ncount = ").count() - text.matches("\ncall = ").count()
            + text.matches("\ncall = 0\n").count();
        let summary = run_file(&text);
        assert_eq!(summary.verdict(), Verdict::Passed, "{summary}{:?}", summary.errors);
        assert_eq!(summary.count(Kind::Vectors).passed as usize, first_calls);
        assert!(summary.notes.is_empty(), "{summary}");
    }
}

#[test]
fn the_replay_keeps_the_titles_the_batches_and_the_packs() {
    let folder = Folder::new();
    let mut plan = Plan::default();
    plan.files = vec![folder.write("checks.txt", checks(Scheme::MlKem512))];
    plan.vectors_only = true;
    plan.ops = vec![pqcha_runtime::Op::Encaps];
    for (fault, words) in [
        (Fault::SharedKeyCheckedOnce, "a batch whose calls share an invalid key"),
        (Fault::IndexBits(8), "wrong at index 256"),
    ] {
        let summary = run_with_count("mlkem512_enc", fault, &plan);
        assert_eq!(summary.verdict(), Verdict::Failed, "{summary}");
        assert!(summary.to_string().contains(words), "{summary}");
    }
}

#[test]
fn a_file_that_is_cut_inside_a_check_is_an_error() {
    let text = only(&checks(Scheme::Kyber512), "two seeds on one instance");
    let decode = |text: &str| decode_all(&[text.as_bytes()], &Plan::default());
    assert_eq!(decode(&text), Ok(1));
    assert_eq!(decode(text.trim_end()), Ok(1));
    assert_eq!(decode(&text.replace('\n', "\r\n").to_uppercase()), Ok(1));
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset);
    for end in line_ends.flat_map(|offset| [offset - 1, offset, offset + 1]) {
        if end < text.trim_end().len() {
            assert!(decode(&text[..end]).is_err(), "cut at {end}");
        }
    }
}

#[test]
fn a_damaged_check_names_its_line_and_the_cause() {
    let text = only(&checks(Scheme::Kyber512), "two seeds on one instance");
    for (from, to, line, cause) in [
        ("pqcha_checks = 1", "pqcha_checks = 2", 2, "is 2; this pqcha reads 1"),
        ("scheme = kyber512", "scheme = kyber513", 3, "which is unknown"),
        ("op = keygen", "op = sign", 5, "which is unknown"),
        ("call = 0", "call = 1", 6, "where call 0 is due"),
        ("calls = 2", "calls = 99999", 7, "a check has 1 to 1024"),
        ("coins = ", "coins = 00", 9, "has 65 bytes"),
    ] {
        let error =
            decode_all(&[text.replacen(from, to, 1).as_bytes()], &Plan::default()).unwrap_err();
        assert_eq!(error.line, Some(line), "{error}");
        assert!(error.cause.contains(cause), "{error}");
    }
}
