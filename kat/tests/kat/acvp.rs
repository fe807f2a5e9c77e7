//! ACVP JSON: whole, in pairs, and as prompts to answer.
//!
//! `run_files` calls its files `0` and `1`, so an error that begins `0:16:` is on line 16 of the first.

use std::fs;

use pqcha_kat::{Kind, Plan, Summary, Verdict};
use pqcha_runtime::Scheme;
use serde_json::{Value, json};

use crate::samples::{
    Folder, Maker, acvp, acvp_dsa, acvp_kem, error, hex, run, run_file, run_files,
};

fn counts(summary: &Summary) -> [u64; 3] {
    let records = summary.count(Kind::Vectors);
    [records.passed, records.failed, records.skipped]
}

/// Splits a whole file, which ACVP calls an internal projection, into its prompt and its results.
pub fn split(whole: &Value) -> (Value, Value) {
    let mut prompt = whole.clone();
    let mut results = whole.clone();
    for (index, group) in prompt["testGroups"].as_array_mut().unwrap().iter_mut().enumerate() {
        let answers: &[&str] = match (whole["mode"].as_str().unwrap(), group["function"].as_str()) {
            ("keyGen", _) => &["ek", "dk"],
            ("sigGen", _) => &["signature"],
            (_, Some("encapsulation")) => &["c", "k"],
            (_, Some("decapsulation")) => &["k"],
            _ => &["testPassed"],
        };
        let take = |test: &mut Value| {
            let mut result = json!({"tcId": test["tcId"]});
            answers
                .iter()
                .for_each(|&key| result[key] = test.as_object_mut().unwrap().remove(key).unwrap());
            result
        };
        let tests: Vec<_> = group["tests"].as_array_mut().unwrap().iter_mut().map(take).collect();
        results["testGroups"][index] = json!({"tgId": group["tgId"], "tests": tests});
    }
    (prompt, results)
}

fn key_generation() -> Value {
    let [d, z, _, ek, dk, ..] = Maker::new(Scheme::MlKem768).kem().map(|bytes| hex(&bytes));
    acvp(
        "ML-KEM",
        "keyGen",
        vec![(
            json!({"parameterSet": "ML-KEM-768"}),
            vec![json!({"d": d, "z": z, "ek": ek, "dk": dk})],
        )],
    )
}

fn samples() -> [(Value, u64); 4] {
    [(key_generation(), 1), (acvp_kem(), 6), (acvp_dsa("sigGen"), 4), (acvp_dsa("sigVer"), 4)]
}

fn pretty(value: &Value) -> Vec<u8> {
    format!("{value:#}").into()
}

/// The response to `prompt`, and the summary.
fn respond(prompt: &Value) -> (Value, Summary) {
    let folder = Folder::new();
    let summary =
        run_files(&[&pretty(prompt)], |plan| plan.answers = Some(folder.path("response")));
    (serde_json::from_slice(&fs::read(folder.path("response")).unwrap()).unwrap(), summary)
}

#[test]
fn every_mode_passes_whole_and_as_a_pair_in_either_order() {
    for (whole, tests) in samples() {
        let (prompt, mut results) = split(&whole);
        assert_eq!(counts(&run_file(pretty(&whole))), [tests, 0, 0]);
        assert_eq!(
            counts(&run_files(&[&pretty(&prompt), &pretty(&results)], |_| ())),
            [tests, 0, 0]
        );
        results["testGroups"].as_array_mut().unwrap().reverse();
        assert_eq!(
            counts(&run_files(&[&pretty(&results), &pretty(&prompt)], |_| ())),
            [tests, 0, 0]
        );
    }
}

#[test]
fn a_prompt_alone_gets_the_expected_results_as_its_response() {
    for (whole, tests) in samples() {
        let (prompt, results) = split(&whole);
        let (response, summary) = respond(&prompt);
        assert_eq!((response, counts(&summary)), (results, [tests, 0, 0]));
    }
}

#[test]
fn the_protocols_array_of_vector_sets_is_answered_as_one() {
    let first = split(&acvp_kem());
    let second = split(&acvp_dsa("sigGen"));
    let version = json!({"acvVersion": "1.0"});
    assert_eq!(
        respond(&json!([version, first.0, second.0])).0,
        json!([version, first.1, second.1])
    );
}

#[test]
fn a_wrong_answer_in_the_results_fails_and_blames_the_file() {
    let (prompt, mut results) = split(&acvp_kem());
    results["testGroups"][1]["tests"][0]["k"] = hex(&[0; 32]).into();
    results["testGroups"][2]["tests"][1]["testPassed"] = true.into();
    let summary = run_files(&[&pretty(&prompt), &pretty(&results)], |_| ());
    let found: Vec<_> =
        summary.suites[0].failures.iter().map(|f| (f.record, &*f.field, f.blame)).collect();
    assert_eq!(found, [(2, "k", pqcha_kat::Blame::File), (4, "return", pqcha_kat::Blame::File)]);
}

#[test]
fn a_seed_may_stand_for_the_secret_key() {
    let [d, z, _, _, _, c, k] = Maker::new(Scheme::MlKem512).kem().map(|bytes| hex(&bytes));
    let group =
        json!({"parameterSet": "ML-KEM-512", "function": "decapsulation", "keyFormat": "seed"});
    let file =
        acvp("ML-KEM", "encapDecap", vec![(group, vec![json!({"d": d, "z": z, "c": c, "k": k})])]);
    assert_eq!(counts(&run_file(pretty(&file))), [1, 0, 0]);
}

#[test]
fn a_key_of_the_wrong_length_is_skipped_and_explained_but_still_answered() {
    let mut whole = acvp_kem();
    whole["testGroups"][2]["tests"][1]["ek"] = hex(&[0; 800 + 1]).into();
    let (prompt, results) = split(&whole);
    let (response, summary) = respond(&prompt);
    assert_eq!(
        (response, counts(&summary), summary.verdict()),
        (results, [5, 0, 1], Verdict::Passed)
    );
    assert!(
        summary.to_string().contains("1 x ml-kem-512 encaps: `ek` has a wrong length"),
        "{summary}"
    );
}

#[test]
fn a_lost_or_malformed_member_names_its_file_line_and_cause() {
    let broken = |change: fn(&mut Value)| {
        let mut whole = acvp_dsa("sigGen");
        change(&mut whole);
        error(&run_file(pretty(&whole)))
    };
    assert_eq!(
        broken(|v| v["testGroups"][0]["tests"][0]["signature"] = Value::Null),
        "0:16: record 1 has no `signature`"
    );
    assert_eq!(
        broken(|v| v["testGroups"][0]["tests"][0]["rnd"] = "00".into()),
        "0:21: `rnd` of record 1 has 1 bytes; ml-dsa-44 needs 32"
    );
    assert!(
        broken(|v| v["testGroups"][1]["tests"][0]["hashAlg"] = "MD5".into())
            .ends_with("`hashAlg` of record 2 is `MD5`, which is unknown")
    );
    assert!(
        broken(|v| v["testGroups"][1]["tests"][0]["context"] = "00".repeat(256).into())
            .ends_with("has 256 bytes; the limit is 255")
    );
    assert_eq!(
        broken(|v| v["testGroups"][0]["parameterSet"] = "ML-DSA-1".into()),
        "0:11: `parameterSet` of group 1 is `ML-DSA-1`, which is unknown"
    );
    assert!(broken(|v| v["algorithm"] = "SLH-DSA".into()).contains("ACVP vectors for `SLH-DSA`"));

    let (prompt, mut results) = split(&acvp_kem());
    assert!(
        error(&run_file(pretty(&results)))
            .starts_with("0: these are ACVP results without their inputs")
    );
    let pair = |results: &Value| error(&run_files(&[&pretty(&prompt), &pretty(results)], |_| ()));
    results["testGroups"][1]["tests"][0]["k"] = "xy".into();
    assert_eq!(pair(&results), "1:23: `k` of record 2 is not hex: byte 0 has 'x'");
    results["testGroups"][0]["tests"][0]["tcId"] = 99.into();
    assert!(pair(&results).contains("the results have no answer to record 1 of group 1"));
}

#[test]
fn no_answer_and_no_group_goes_unseen() {
    let (prompt, results) = split(&acvp_kem());
    let pair = |change: fn(&mut Value, &mut Value)| {
        let mut prompt = prompt.clone();
        let mut results = results.clone();
        change(&mut prompt, &mut results);
        error(&run_files(&[&pretty(&prompt), &pretty(&results)], |_| ()))
    };
    let twice = pair(|_, results| {
        results["testGroups"][1]["tests"]
            .as_array_mut()
            .unwrap()
            .push(json!({"tcId": 2, "k": "00"}))
    });
    assert!(twice.starts_with("1:26: `tcId` of record 2 stands twice"), "{twice}");
    let lost = pair(|prompt, _| drop(prompt["testGroups"].as_array_mut().unwrap().pop()));
    assert!(lost.contains("`tcId` of record 5 stands twice, or is not in the prompt"), "{lost}");
    assert_eq!(
        error(&run_file("{\"testGroups\": [\n{\"tgId\": 1}]}")),
        "0:2: this group has no `tests`"
    );
}

#[test]
fn in_a_folder_every_file_of_results_counts() {
    let (prompt, results) = split(&acvp_kem());
    let with = |other: &[u8]| {
        let folder = Folder::new();
        let mut plan = Plan::default();
        folder.write("prompt.json", pretty(&prompt));
        folder.write("a-response.json", pretty(&results));
        folder.write("expected", other);
        plan.files = vec![folder.path("")];
        run(plan)
    };
    assert_eq!(
        counts(&with(results.to_string().replacen("true}", "false}", 1).as_bytes())),
        [11, 1, 0]
    );
    assert!(
        error(&with(br#"{"vsId": 42, "testGroups": []}"#))
            .starts_with("expected: this ACVP file has no `testGroups`")
    );
    assert!(error(&with(&pretty(&results)[..500])).contains("the JSON ends too early"));
}

#[test]
fn a_folder_pairs_each_prompt_with_the_results_beside_it() {
    let folder = Folder::new();
    let mut plan = Plan::default();
    let (prompt, results) = split(&acvp_kem());
    for name in ["a", "b/c"] {
        folder.write(&format!("{name}/questions"), pretty(&prompt));
        folder.write(&format!("{name}/answers.txt"), pretty(&results));
    }
    folder.write("package.json", "{\"name\": \"other\"}");
    plan.files = vec![folder.path("")];
    let summary = run(plan);
    assert_eq!((counts(&summary), summary.verdict()), ([12, 0, 0], Verdict::Passed));
    assert!(summary.suites.iter().all(|suite| suite.format == "ACVP prompt and results"));
    assert!(
        summary.notes[0].starts_with("not vector files: ")
            && summary.notes[0].ends_with("package.json")
    );
}
