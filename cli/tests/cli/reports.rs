//! Counts, JUnit, and the end of an interrupted run.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::sandbox::{Ran, Sandbox, edited, flipped};

fn cases<'a>(report: &'a roxmltree::Document<'_>, kind: &str) -> Vec<roxmltree::Node<'a, 'a>> {
    report.descendants().filter(|node| node.has_tag_name(kind)).collect()
}

#[test]
fn checks_and_random_cases_have_counts_of_their_own() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("kat --scheme ml-kem-512 --limit 2 --random 7 --json").exits(0);
    assert_eq!(
        (ran.counts(), &ran.json()["random"]),
        ([2, 0, 0], &json!({"passed": 7, "failed": 0, "skipped": 0}))
    );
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
    let xml = sandbox.read("report.xml");
    let report = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(
        ["tests", "failures", "errors"].map(|key| report.root_element().attribute(key)),
        ["4", "2", "1"].map(Some)
    );
    assert!(
        cases(&report, "failure")[0]
            .attribute("message")
            .unwrap()
            .contains("record 1, kyber512 encaps: `ss` differs at byte 3")
    );
    assert!(cases(&report, "error")[0].text().unwrap().starts_with("nowhere.rsp: cannot be read"));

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
    let (ek, reason) = ("00".repeat(800), "</failure>\u{1b}]0;title\u{7}\u{ffff}");
    let tests = json!([{"tcId": 1, "ek": ek, "testPassed": false, "reason": reason}, {"tcId": 2, "ek": "\u{1b}", "testPassed": true}]);
    let group = json!({"tgId": 1, "parameterSet": "ML-KEM-512", "function": "encapsulationKeyCheck", "tests": tests});
    sandbox.write(name, json!({"testGroups": [group]}).to_string());

    let ran =
        Ran::from(sandbox.command("kat --vectors-only --junit report.xml").arg(name)).exits(2);
    let (xml, shown) = (sandbox.read("report.xml"), r#"</failure>\u{1b}]0;title\u{7}\u{ffff}"#);
    for text in [&ran.out, &ran.err, &xml] {
        assert!(text.chars().all(|c| c == '\n' || c.is_ascii_graphic() || c == ' '), "{text:?}");
    }
    assert!(ran.out.contains(shown));
    assert!(
        cases(&roxmltree::Document::parse(&xml).unwrap(), "failure")[0]
            .text()
            .unwrap()
            .contains(shown)
    );
    let failure =
        &Ran::from(sandbox.command("kat --vectors-only --json").arg(name)).json()["failures"][0];
    assert_eq!((&failure["file"], &failure["title"]), (&json!(name), &json!(reason)));
}

#[test]
fn ctrl_c_exits_130_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    let text = sandbox.generate("kyber512 --count 100");
    let mut command = sandbox.command("kat - -o answers.rsp --junit report.xml");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // More than a pipe holds, so the run has begun once this is written. It cannot end without us.
    let mut input = child.stdin.take().unwrap();
    input.write_all(text.as_bytes()).unwrap();
    assert!(
        Command::new("sh")
            .args(["-c", "kill -INT $0", &child.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), &output.stderr[..]),
        (Some(130), &b"error: interrupted\n"[..])
    );
    assert!(sandbox.list().is_empty());
}
