//! `pqcha report`.

use roxmltree::{Document, ParsingOptions};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const BENCH: &str =
    "bench --scheme ml-kem-768 --op encaps --samples 3 --cycles 2000 --assume-count";

/// The page is well-formed XML too, so markup from a name would show as an element.
fn parsed(text: &str) -> Document<'_> {
    Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..Default::default() })
        .unwrap()
}

/// The text of each element called `tag`.
pub fn texts(text: &str, tag: &str) -> Vec<String> {
    let page = parsed(text);
    let elements = page.descendants().filter(|it| it.has_tag_name(tag));
    elements.map(|it| it.text().unwrap_or_default().trim().to_owned()).collect()
}

fn result(sandbox: &Sandbox, change: impl FnOnce(&mut Value)) {
    let mut json = sandbox.run(&format!("{BENCH} --json")).exits(0).json();
    change(&mut json);
    sandbox.write("r.json", format!("{json:#}"));
}

#[test]
fn the_page_begins_with_the_answer_and_loads_nothing() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run(&format!("{BENCH} --batch 1,16 -o a.json")).exits(0).out;
    sandbox.run(&format!("{BENCH} --transfer separate -o b.json")).exits(0);
    let answer = sandbox.run("report a.json b.json --files f").exits(0).out;
    assert!(answer.contains("beats one core") && printed.contains(&answer), "{answer}");

    let html = sandbox.read("report.html");
    assert_eq!(texts(&html, "h1"), [answer.trim()]);
    assert_eq!(texts(&html, "h2"), ["Benchmark on virtual: a.json, b.json"]);
    for element in parsed(&html).descendants().filter(|it| it.is_element()) {
        assert!(!element.has_tag_name("script"));
        assert!(element.attributes().all(|it| !["src", "href"].contains(&it.name())));
    }
    for (plot, labels) in [
        ("time-ml-kem-768", &["972 published", "virtual, separate", "vc709, packed, batch 16"][..]),
        ("overhead-ml-kem-768", &["63.1 published", "93 published", "launch and interrupt"]),
        ("latency-ml-kem-768", &["virtual, packed, batch 16"]),
        (
            "throughput-ml-kem-768-encaps",
            &["one core (measured)", "4 PEs (modelled)", "1 PE (emulated)"],
        ),
    ] {
        let svg = sandbox.read(&format!("f/{plot}.svg"));
        let shown = texts(&svg, "text");
        assert!(html.contains(&svg));
        assert!(labels.iter().all(|label| shown.iter().any(|it| it == label)), "{shown:?}");
    }
    assert!(
        sandbox
            .read("f/published.csv")
            .contains("kyber768,vc709,275,39.1,908.7,24,971.8,published")
    );
    assert!(
        sandbox.read("f/phases.md").contains("| ml-kem-768 encaps | mlkem768\\_enc | separate |")
    );
}

#[test]
fn runs_with_other_assumptions_stay_apart_and_a_failed_test_comes_first() {
    let sandbox = Sandbox::new();
    result(&sandbox, |_| ());
    sandbox.run(&format!("{BENCH} --batch 2 --mhz 125 -o slow.json")).exits(0);
    let wrong = crate::sandbox::edited(&sandbox.generate("kyber512 --count 2"), 1, "ss", |it| {
        crate::sandbox::flipped(it, 0)
    });
    sandbox.write("kat.json", sandbox.kat(wrong, "--json").exits(1).out);
    sandbox.run("report r.json slow.json kat.json --files f").exits(0).says("1 failed");
    assert_eq!(texts(&sandbox.read("report.html"), "h2").len(), 3);
    assert!(sandbox.read("f/time-ml-kem-768-2.svg").contains("assuming 125 MHz"));
}

#[test]
fn names_from_a_file_stay_text() {
    const NAME: &str = "=1+1|</text></svg><b a=\"&\">\u{1b}";
    let sandbox = Sandbox::new();
    result(&sandbox, |json| {
        for key in ["/device", "/host/cpu", "/link/name", "/results/0/pe", "/results/0/software"] {
            *json.pointer_mut(key).unwrap() = json!(NAME);
        }
        for key in ["/results/0/scheme", "/scaling/0/scheme"] {
            *json.pointer_mut(key).unwrap() = json!("../<b>");
        }
    });
    assert!(!sandbox.run("report r.json --files f").exits(0).out.contains('\u{1b}'));
    let html = sandbox.read("report.html");
    assert!(
        texts(&html, "b").is_empty()
            && texts(&html, "td").contains(&NAME.replace('\u{1b}', "\\u{1b}"))
    );
    assert!(
        texts(&sandbox.read("f/time-----b-.svg"), "text")
            .contains(&"../<b>: time against software".into())
    );
    assert!(sandbox.read("f/phases.csv").contains(",\"'=1+1|"));
    assert!(sandbox.read("f/phases.md").contains("=1+1\\|\\</text\\>"));
    assert_eq!(sandbox.list(), ["f", "r.json", "report.html"]);
}

#[test]
fn no_number_in_a_file_stops_the_page() {
    fn replace(json: &mut Value, number: f64) {
        match json {
            Value::Number(old) if old.is_f64() => *json = json!(number),
            Value::Array(all) => all.iter_mut().for_each(|it| replace(it, number)),
            Value::Object(all) => all.values_mut().for_each(|it| replace(it, number)),
            _ => {}
        }
    }
    let sandbox = Sandbox::new();
    result(&sandbox, |_| ());
    let sound: Value = serde_json::from_str(&sandbox.read("r.json")).unwrap();
    for number in [0.0, -1.0, 1.0, 1e-300, 1e308] {
        let mut json = sound.clone();
        ["results", "scaling"].into_iter().for_each(|key| replace(&mut json[key], number));
        sandbox.write("r.json", json.to_string());
        assert_eq!(texts(&sandbox.run("report r.json -o -").exits(0).out, "h1").len(), 1);
    }
}

#[test]
fn a_bad_file_is_named_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    result(&sandbox, |_| ());
    let good = sandbox.read("r.json");
    for (text, message) in [
        (good.replacen("\"schema\": 1", "\"schema\": 9", 1), "x.json:2: schema 9 is unknown"),
        (good.replacen("\"virtual\"", "7", 1), "x.json:4: invalid type: integer `7`"),
        (good[..good.len() / 2].into(), "the JSON ends too early"),
        ("device: virtual".into(), "x.json:1: this is no JSON"),
        (String::new(), "x.json: is empty"),
        ("{\"link\": 1}".into(), "x.json: is a link"),
        ("{}".into(), "x.json: is no result"),
    ] {
        sandbox.write("x.json", text);
        sandbox.run("report r.json x.json --files f").exits(2).says(message);
    }
    sandbox.run("report -o r.json x.json").exits(2).says("ends in .html");
    assert_eq!(
        (sandbox.list(), sandbox.read("r.json")),
        (["r.json", "x.json"].map(Into::into).into(), good)
    );
}
