//! What `pqcha kat` reports: its counts, JUnit, and the end of an interrupted run.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::processes::send_signal;
use crate::sandbox::{Ran, Sandbox, edited, flipped};
use crate::xml;

#[test]
fn checks_and_random_cases_have_counts_of_their_own() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("kat --scheme ml-kem-512 --limit 2 --random 7 --json").exits(0);
    assert_eq!(ran.counts(), [2, 0, 0]);
    assert_eq!(ran.json()["random"], json!({"passed": 7, "failed": 0, "skipped": 0}));
    assert!(ran.json()["checks"]["passed"].as_u64().unwrap() > 25);
    let again =
        sandbox.run("kat --scheme ml-kem-512 --limit 2 --random 7 --vectors-only --json").json();
    assert_eq!(again["checks"]["passed"], 0);
    assert_ne!(
        again["suites"][1]["format"],
        ran.json()["suites"][2]["format"],
        "each run has a fresh seed"
    );
    assert!(sandbox.list().is_empty());
}

#[test]
fn junit_has_the_failures_and_errors_of_the_run() {
    let sandbox = Sandbox::new();
    let text = edited(&sandbox.generate("kyber512 --count 2"), 1, "ss", |hex| flipped(hex, 3));
    sandbox.kat(text, "nowhere.rsp --junit report.xml").exits(2);
    let junit = sandbox.read("report.xml");
    let report = xml::parse(&junit);
    for (key, count) in [("tests", "4"), ("failures", "2"), ("errors", "1")] {
        assert_eq!(report.root_element().attribute(key), Some(count), "{key}");
    }
    let failure = xml::first(&report, "failure").attribute("message").unwrap();
    assert!(failure.contains("record 1, kyber512 encaps: `ss` differs at byte 3"));
    let error = xml::first(&report, "error").text().unwrap();
    assert!(error.starts_with("nowhere.rsp: cannot be read"));

    sandbox.run("kat --scheme kyber512 --op sign --junit report.xml").exits(2);
    assert!(sandbox.read("report.xml").contains("errors=\"1\""));
    std::os::unix::fs::symlink(".", sandbox.path("here")).unwrap();
    sandbox.run("kat file.rsp --junit x -o here/x").exits(2).says("two outputs");
    sandbox.run("kat file.rsp -o file.rsp --junit report.xml").exits(2);
    assert!(sandbox.read("report.xml").contains("is an input of this run"));
    sandbox.run("kat file.rsp --json -o /dev/stdout").exits(2).says("--json needs standard output");
    sandbox
        .run("kat file.rsp --scheme kyber512,ml-dsa-65 -o new/")
        .exits(2)
        .says("asked for, but not tested: ml-dsa-65");
    assert!(sandbox.path("new/file.rsp").is_file());
}

#[test]
fn text_from_files_stays_text_in_xml_json_and_the_terminal() {
    let sandbox = Sandbox::new();
    let name = "a<b>&\"]]>\u{1b}[31m\u{202e}.json";
    let reason = "</failure>\u{1b}]0;title\u{7}\u{ffff}";
    let group = json!({
        "tgId": 1,
        "parameterSet": "ML-KEM-512",
        "function": "encapsulationKeyCheck",
        "tests": [
            {"tcId": 1, "ek": "00".repeat(800), "testPassed": false, "reason": reason},
            {"tcId": 2, "ek": "\u{1b}", "testPassed": true},
        ],
    });
    sandbox.write(name, json!({"testGroups": [group]}).to_string());

    let ran =
        Ran::from(sandbox.command("kat --vectors-only --junit report.xml").arg(name)).exits(2);
    let junit = sandbox.read("report.xml");
    let is_plain = |letter: char| letter == '\n' || letter == ' ' || letter.is_ascii_graphic();
    for text in [&ran.out, &ran.err, &junit] {
        assert!(text.chars().all(is_plain), "{text:?}");
    }
    let escaped_reason = r#"</failure>\u{1b}]0;title\u{7}\u{ffff}"#;
    assert!(ran.out.contains(escaped_reason));
    assert!(xml::first(&xml::parse(&junit), "failure").text().unwrap().contains(escaped_reason));
    let failure =
        &Ran::from(sandbox.command("kat --vectors-only --json").arg(name)).json()["failures"][0];
    assert_eq!(failure["file"], json!(name));
    assert_eq!(failure["title"], json!(reason));
}

#[test]
fn ctrl_c_exits_130_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    let text = sandbox.generate("kyber512 --count 100");
    let mut command = sandbox.command("kat - -o answers.rsp --junit report.xml");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // The input is more than a pipe holds, so the run has begun once it is written. The run cannot
    // end while the pipe stays open.
    let mut input = child.stdin.take().unwrap();
    input.write_all(text.as_bytes()).unwrap();
    send_signal(&child, "INT");
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert_eq!(ran.err, "error: interrupted\n");
    assert!(sandbox.list().is_empty());
}
