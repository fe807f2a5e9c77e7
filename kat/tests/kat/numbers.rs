//! Notes on the numbers of a file's records.

use pqcha_kat::Verdict;
use pqcha_runtime::Scheme;

use crate::samples::{acvp_kem, generated, run_file, run_files};

/// These records of a file for `scheme`, of seven lines each, without its header.
fn records(scheme: Scheme, numbers: &[usize]) -> String {
    let text = generated(scheme, 9);
    let all: Vec<_> = text.split_inclusive("\n\n").skip(1).collect();
    numbers.iter().map(|&number| all[number]).collect()
}

/// The notes on `text`, which must pass, without the file's name.
fn notes(text: &str) -> Vec<String> {
    let summary = run_file(text);
    assert_eq!(summary.verdict(), Verdict::Passed, "{:?}", summary.errors);
    summary.notes.iter().map(|note| note.split_once(" has ").unwrap().1.to_owned()).collect()
}

#[test]
fn lost_and_copied_records_are_noted_with_their_lines() {
    assert_eq!(
        notes(&records(Scheme::Kyber512, &[0, 2, 3, 3, 7])),
        [
            "gaps: missing record numbers 1 (before line 8), 4 to 6 (before line 29)",
            "repeated record numbers: 3 (line 22)"
        ]
    );
    assert_eq!(
        notes(&records(Scheme::Kyber512, &[0, 1, 0, 1])),
        ["repeated record numbers: 0 (line 15), 1 (line 22)"]
    );
}

#[test]
fn excerpts_joined_files_and_another_order_get_no_note() {
    let joined = records(Scheme::Kyber512, &[0, 1, 2]) + &records(Scheme::MlKem512, &[0, 1]);
    for text in [records(Scheme::Kyber512, &[5, 6]), records(Scheme::Kyber512, &[0, 2, 1]), joined]
    {
        assert_eq!(notes(&text), [""; 0]);
    }
}

#[test]
fn records_that_the_options_leave_out_are_no_gap() {
    let text = records(Scheme::Kyber512, &[0, 1])
        + &records(Scheme::Kyber768, &[2])
        + &records(Scheme::Kyber512, &[3]);
    let summary = run_files(&[text.as_bytes()], |plan| plan.schemes = vec![Scheme::Kyber512]);
    assert_eq!(summary.notes, [""; 0]);
}

#[test]
fn a_lost_acvp_test_is_noted() {
    let mut file = acvp_kem();
    assert_eq!(notes(&file.to_string()), [""; 0]);
    file["testGroups"][2]["tests"].as_array_mut().unwrap().remove(0);
    assert_eq!(notes(&file.to_string()), ["gaps: missing record numbers 3 (before line 1)"]);
}

#[test]
fn each_gcm_section_may_start_again_but_not_skip_a_number() {
    let section = |entropy: &[u8]| {
        let mut text = b"[Taglen = 128]\n".to_vec();
        pqcha_kat::write_gcm(&mut text, entropy, 3, &|_| ()).unwrap();
        String::from_utf8(text).unwrap()
    };
    assert_eq!(notes(&(section(b"one") + &section(b"two"))), [""; 0]);
    let with_gap = section(b"one") + &section(b"two").replace("Count = 2", "Count = 3");
    assert_eq!(notes(&with_gap), ["gaps: missing record numbers 2 (before line 46)"]);
}
