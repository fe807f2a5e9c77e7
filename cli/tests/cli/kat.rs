//! `pqcha kat` on NIST response files, sound and damaged.

use pqcha_runtime::Scheme;
use serde_json::json;

use crate::sandbox::{Sandbox, edited, flipped};

#[test]
fn with_no_file_all_twelve_official_sets_pass() {
    let ran = Sandbox::new().run("kat --json").exits(0);
    assert_eq!(ran.counts(), [1200, 0, 0]);
    let json = ran.json();
    assert_eq!(json["schema"], 1);
    assert_eq!(json["device"], "virtual");
    assert_eq!(json["failures"], json!([]));
}

#[test]
fn a_file_from_any_entropy_is_recognised_without_its_header_and_passes() {
    let sandbox = Sandbox::new();
    for (index, scheme) in Scheme::ALL.iter().enumerate() {
        let signing_modes: &[&str] =
            if scheme.shape().is_hedged { &["", "--hedged"] } else { &[""] };
        for hedged in signing_modes {
            let entropy = format!("{index:02x}").repeat(48);
            let text =
                sandbox.generate(&format!("{scheme} --count 4 --entropy {entropy} {hedged}"));
            let (_header, records) = text.split_once("\n\n").unwrap();
            let ran = sandbox.kat(records, "--json").exits(0);
            assert_eq!(ran.counts(), [4, 0, 0]);
            assert_eq!(ran.json()["suites"][0]["scheme"], json!(scheme.name()));
        }
    }
}

#[test]
fn one_changed_byte_exits_1_and_is_located() {
    let sandbox = Sandbox::new();
    for (scheme, field, op, offset) in [
        ("kyber768", "pk", "keygen", 1183),
        ("ml-kem-512", "sk", "keygen", 0),
        ("ml-kem-1024", "ct", "encaps", 28),
        ("kyber512", "ss", "encaps", 31),
        ("dilithium3", "pk", "keygen", 500),
        ("ml-dsa-87", "sk", "keygen", 4895),
        ("ml-dsa-44", "sm", "sign", 2420),
    ] {
        let clean = sandbox.generate(&format!("{scheme} --count 5"));
        for record in [0, 4] {
            let text = edited(&clean, record, field, |hex| flipped(hex, offset));
            let ran = sandbox.kat(&text, "--json").exits(1);
            assert_eq!(ran.counts(), [4, 1, 0]);
            let failure = &ran.json()["failures"][0];
            let found = ["file", "record", "op", "field", "offset", "blame"]
                .map(|key| failure[key].clone());
            assert_eq!(json!(found), json!(["file.rsp", record, op, field, offset, "file"]));
            let words =
                format!("record {record}, {scheme} {op}: `{field}` differs at byte {offset}");
            sandbox.kat(&text, "").exits(1).says("FAIL file.rsp:").says(&words);
        }
    }
}

#[test]
fn a_missing_or_empty_file_exits_2_with_its_cause() {
    let sandbox = Sandbox::new();
    sandbox
        .run("kat nowhere.rsp")
        .exits(2)
        .says("error: nowhere.rsp: cannot be read: No such file");
    sandbox.kat("", "").exits(2).says("error: file.rsp: the file is empty");
    sandbox.kat("# Kyber768\n\n", "").exits(2).says("file.rsp: the file holds no record");
    sandbox
        .kat("Dear reader,\n", "")
        .exits(2)
        .says("file.rsp:1: expected `key = value`, found `Dear reader,`");
}

#[test]
fn a_truncated_file_names_the_line() {
    let sandbox = Sandbox::new();
    let text = sandbox.generate("kyber768 --count 5");
    let in_last_ct = text.rfind("\nss = ").unwrap();
    let cut = |length: usize| sandbox.kat(&text[..length], "").exits(2).says("was it cut short?");
    cut(in_last_ct - 2).says("error: file.rsp:31: record 4 has no `ss`");
    cut(text.len() - 4)
        .says("error: file.rsp:36: `ss` of record 4 has 31 bytes; kyber768 needs 32");
    cut(text.len() - 3).says("file.rsp:36: `ss` of record 4 has an odd number of hex digits");
    cut(100).says("file.rsp:3: record 0 has no `pk`");
}

#[test]
fn a_good_file_does_not_hide_a_bad_one() {
    let sandbox = Sandbox::new();
    let ran = sandbox.kat(sandbox.generate("kyber512 --count 2"), "nowhere.rsp --json").exits(2);
    assert_eq!(ran.counts(), [2, 0, 0]);
    assert_eq!(ran.json()["errors"][0]["file"], "nowhere.rsp");
}

#[test]
fn a_run_that_tests_nothing_exits_2() {
    let sandbox = Sandbox::new();
    let text = sandbox.generate("kyber512 --count 2");
    sandbox.kat(&text, "--limit 0").exits(2);
    sandbox.kat(&text, "--scheme kyber768").exits(2).says("holds no record for");
    sandbox.kat(&text, "--op sign").exits(2).says("holds no record for");
    sandbox.run("kat --scheme kyber512 --op sign").exits(2).says("nothing was tested");
}

#[test]
fn scheme_overrides_the_revision_that_the_content_shows() {
    let sandbox = Sandbox::new();
    let text = sandbox.generate("kyber512 --count 2");
    assert_eq!(sandbox.kat(&text, "--scheme ml-kem-512 --json").exits(1).counts(), [0, 2, 0]);
    assert_eq!(
        sandbox.kat(&text, "--scheme ml-kem-512 --scheme kyber512 --json").exits(2).counts(),
        [2, 0, 0]
    );
}

#[test]
fn limit_and_device_choose_what_runs() {
    let ran = Sandbox::new()
        .run("kat --scheme dilithium2,ML_KEM_768 --limit 3 --device software --json")
        .exits(0);
    assert_eq!(ran.counts(), [6, 0, 0]);
    assert_eq!(ran.json()["device"], "software");
}

#[test]
fn the_answers_differ_from_a_damaged_file_only_where_it_is_damaged() {
    let sandbox = Sandbox::new();
    for (scheme, field) in [("ml-kem-768", "ss"), ("dilithium2", "sm")] {
        let clean = sandbox.generate(&format!("{scheme} --count 3"));
        sandbox.kat(edited(&clean, 1, field, |hex| flipped(hex, 9)), "-o answers.rsp").exits(1);
        assert_eq!(sandbox.read("answers.rsp"), clean);
    }
}

#[test]
fn the_answers_to_several_sets_go_to_a_folder() {
    let sandbox = Sandbox::new();
    sandbox.run("kat --scheme kyber512 --scheme ml-kem-512 --vectors-only -o answers").exits(0);
    assert_eq!(sandbox.read("answers/ml-kem-512.rsp"), sandbox.generate("ml-kem-512"));
}

#[test]
fn an_input_is_never_overwritten_under_any_name() {
    let sandbox = Sandbox::new();
    let text = edited(&sandbox.generate("kyber512 --count 1"), 0, "ss", |hex| flipped(hex, 0));
    sandbox.write("file.rsp", &text);
    std::fs::hard_link(sandbox.path("file.rsp"), sandbox.path("link.rsp")).unwrap();
    for output in ["file.rsp", "./file.rsp", "link.rsp"] {
        sandbox.run(&format!("kat file.rsp -o {output}")).exits(2).says("is an input of this run");
    }
    assert_eq!(sandbox.read("file.rsp"), text);
    assert_eq!(sandbox.list().len(), 2);
}

#[test]
fn an_unreadable_input_leaves_an_older_output_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("answers.rsp", "older");
    sandbox.kat(&sandbox.generate("kyber512 --count 9")[..30_000], "-o answers.rsp").exits(2);
    assert_eq!(sandbox.read("answers.rsp").as_str(), "older");
    assert_eq!(sandbox.list().len(), 2);
}

#[test]
fn the_vectors_and_checks_pass_in_every_way_to_call() {
    let sandbox = Sandbox::new();
    let run = |way: &str| {
        sandbox.run(&format!("kat --scheme ml-kem-512 --scheme dilithium2 --limit 20 --json {way}"))
    };
    let checks = run("").exits(0).json()["checks"].take();
    for (way, reported) in [
        ("--transfer separate", r#"["separate",1,null]"#),
        ("--transfer separate --pes 2", r#"["separate",1,2]"#),
        ("--batch 7", r#"["packed",7,null]"#),
        ("--batch 256 --pes 3", r#"["packed",256,3]"#),
    ] {
        let ran = run(way).exits(0);
        let json = ran.json();
        assert_eq!(ran.counts(), [40, 0, 0]);
        assert_eq!(json["checks"], checks);
        assert_eq!(format!("[{},{},{}]", json["transfer"], json["batch"], json["pes"]), reported);
    }
    run("--device software --batch 2").exits(2).says("need a card");
}
