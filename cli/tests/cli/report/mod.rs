//! `pqcha report`. Its page is also well-formed XML, so markup that came from a name would show as an
//! element.
//!
//! `kinds` tests the section of each kind of result, `designs` pages with several designs, and `paper` the
//! files for LaTeX.

mod designs;
mod kinds;
mod paper;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, edited, flipped, in_package};
use crate::xml::{self, texts};

const BENCH: &str =
    "bench --scheme ml-kem-768 --op encaps --samples 3 --cycles 2000 --assume-count";

/// Runs a short benchmark, and saves its result as `r.json`.
fn write_result(sandbox: &Sandbox) {
    let result = sandbox.run(&format!("{BENCH} --json")).exits(0).json();
    sandbox.write("r.json", format!("{result:#}"));
}

/// Reads a result that release 0.1.0 has written.
fn released(name: &str) -> Value {
    let path = in_package(&format!("tests/release/fixtures/results/{name}.json"));
    serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

/// Saves `result` as `file`, and marks it as being of the core `name` with a preset and its butterflies.
fn write_of_core(sandbox: &Sandbox, file: &str, mut result: Value, core: (&str, &str, u32)) {
    let (name, preset, butterflies) = core;
    result["provenance"] = json!({
        "pqcha": "0.1.0",
        "command": ["pqcha", "--preset", preset],
        "tools": {"verilator": "Verilator 5.040"},
        "core": {
            "name": name,
            "preset": preset,
            "parameters": {"Butterflies": butterflies.to_string()},
            "digest": "0123456789abcdef".repeat(4),
        },
    });
    sandbox.write(file, result.to_string());
}

/// Makes the result of a synthesis that has found so many LUTs.
fn synthesis(luts: u32) -> Value {
    let estimated = |value: f64| json!({"value": value, "source": "estimated"});
    json!({
        "schema": 1, "kind": "synth", "core": "mlkem", "lut": estimated(luts.into()),
        "ff": estimated(5000.0), "dsp": estimated(8.0), "bram36": estimated(8.5),
        "logic_delay_ns": estimated(4.25), "tool": "Yosys 0.60", "parameters": {}, "folder": "f",
        "cached": false,
    })
}

/// Lists the cells of each row of the page's first table.
fn verdicts(html: &str) -> Vec<Vec<String>> {
    let page = xml::parse(html);
    let text_of = |cell: roxmltree::Node<'_, '_>| {
        cell.descendants().filter(|node| node.is_text()).filter_map(|node| node.text()).collect()
    };
    let rows = xml::elements(xml::first(&page, "tbody"), "tr");
    rows.map(|row| xml::elements(row, "td").map(text_of).collect()).collect()
}

/// Returns all text of a plot, with a space between its lines.
fn words_of_plot(sandbox: &Sandbox, name: &str) -> String {
    texts(&sandbox.read(&format!("f/{name}.svg")), "text").join(" ")
}

/// Replaces every floating-point number in `json` by `number`.
fn replace_numbers(json: &mut Value, number: f64) {
    match json {
        Value::Number(old) if old.is_f64() => *json = json!(number),
        Value::Array(items) => items.iter_mut().for_each(|item| replace_numbers(item, number)),
        Value::Object(keys) => keys.values_mut().for_each(|value| replace_numbers(value, number)),
        _ => {}
    }
}

#[test]
fn the_page_begins_with_the_answer_and_loads_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{BENCH} --batch 1,16 -o a.json")).exits(0);
    sandbox.run(&format!("{BENCH} --transfer separate -o b.json")).exits(0);
    for file in ["a.json", "b.json"] {
        crate::bench::set_gain_of_all_cores(&sandbox, file, 2.0);
    }
    let answer = sandbox.run("report a.json b.json --files f").exits(0).out;
    assert!(answer.contains("beats one core"), "{answer}");

    let html = sandbox.read("report.html");
    assert_eq!(texts(&html, "h1"), [answer.trim()]);
    assert_eq!(texts(&html, "h2"), ["Benchmark on virtual: a.json, b.json"]);
    for element in xml::parse(&html).descendants().filter(|node| node.is_element()) {
        assert!(!element.has_tag_name("script"));
        assert!(!element.has_attribute("src"));
        assert!(element.attribute("href").is_none_or(|target| target.starts_with('#')));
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
        for label in labels {
            assert!(shown.iter().any(|text| text == label), "{shown:?}");
        }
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
    write_result(&sandbox);
    sandbox.run(&format!("{BENCH} --batch 2 --mhz 125 -o slow.json")).exits(0);
    let vectors = sandbox.generate("kyber512 --count 2");
    let wrong = edited(&vectors, 1, "ss", |hex| flipped(hex, 0));
    sandbox.write("kat.json", sandbox.kat(wrong, "--json").exits(1).out);
    sandbox.run("report r.json slow.json kat.json --files f").exits(0).says("1 failed");
    let html = sandbox.read("report.html");
    let headings = [
        "Known-answer test on virtual: kat.json",
        "Across schemes and levels",
        "Benchmark on virtual: r.json",
        "Benchmark on virtual: slow.json",
    ];
    assert_eq!(texts(&html, "h2"), headings);
    assert_eq!(verdicts(&html)[0][..3], ["built-in PEs", "kat", "failed"]);
    assert!(sandbox.read("f/kat-failures.csv").contains("kyber512 encaps"));
    assert!(sandbox.read("f/time-ml-kem-768-2.svg").contains("assuming 125 MHz"));
}

#[test]
fn names_from_a_file_stay_text() {
    const NAME: &str = "=1+1|</text></svg><b a=\"&\">\u{1b}";
    let sandbox = Sandbox::new();
    write_result(&sandbox);
    let mut json = sandbox.read_json("r.json");
    for key in ["/device", "/host/cpu", "/link/name", "/results/0/pe", "/results/0/software"] {
        *json.pointer_mut(key).unwrap() = json!(NAME);
    }
    for key in ["/results/0/scheme", "/scaling/0/scheme"] {
        *json.pointer_mut(key).unwrap() = json!("../<b>");
    }
    sandbox.write("r.json", format!("{json:#}"));
    assert!(!sandbox.run("report r.json --files f").exits(0).out.contains('\u{1b}'));
    let html = sandbox.read("report.html");
    assert!(texts(&html, "b").is_empty());
    assert!(texts(&html, "td").contains(&NAME.replace('\u{1b}', "\\u{1b}")));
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
    let sandbox = Sandbox::new();
    write_result(&sandbox);
    let sound = sandbox.read_json("r.json");
    for number in [0.0, -1.0, 1.0, 1e-300, 1e308] {
        let mut json = sound.clone();
        for key in ["results", "scaling"] {
            replace_numbers(&mut json[key], number);
        }
        sandbox.write("r.json", json.to_string());
        let html = sandbox.run("report r.json r.json -o - --files f").exits(0).out;
        assert_eq!(texts(&html, "h1").len(), 1);
    }
}

#[test]
fn a_bad_file_is_named_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    write_result(&sandbox);
    let good = sandbox.read("r.json");
    let device_line = 1 + good.lines().position(|line| line.contains("\"device\"")).unwrap();
    let wrong_type = format!("x.json:{device_line}: invalid type: integer `7`");
    for (text, message) in [
        (good.replacen("\"schema\": 1", "\"schema\": 9", 1), "x.json:2: schema 9 is unknown"),
        (good.replacen("\"virtual\"", "7", 1), &wrong_type),
        (good[..good.len() / 2].into(), "the JSON ends too early"),
        ("device: virtual".into(), "x.json:1: this is no JSON"),
        (String::new(), "x.json: is empty"),
        ("{\"link\": 1}".into(), "x.json: missing key `schema`"),
        ("{}".into(), "x.json: is no result"),
    ] {
        sandbox.write("x.json", text);
        sandbox.run("report r.json x.json --files f").exits(2).says(message);
    }
    sandbox.run("report -o r.json x.json").exits(2).says("ends in .html");
    assert_eq!(sandbox.list(), ["r.json", "x.json"]);
    assert_eq!(sandbox.read("r.json"), good);
}
