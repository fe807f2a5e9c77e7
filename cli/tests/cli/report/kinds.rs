//! Each kind of result has a section with an answer, and a row in the table of verdicts.

use serde_json::{Value, json};

use super::{released, synthesis, verdicts, words_of_plot, write_of_core};
use crate::sandbox::{Sandbox, in_package};
use crate::xml::{self, texts};

pub(super) const RELEASED: [&str; 7] =
    ["bench-rtl", "bench-virtual", "hybrid", "kat", "partition", "sweep-open", "sweep-tapasco"];

const SECRET: &str = "5ec2e75ec2e75ec2e75ec2e7";

fn high_level_synthesis() -> Value {
    let kernel = |pe: &str, luts: f64| {
        json!({
            "pe": pe, "tool": "Bambu 2024.10", "board": "vc709", "mhz": 150, "manifest": "",
            "lut": {"value": luts, "source": "estimated"}, "folder": "f", "cached": false,
        })
    };
    json!({
        "schema": 1, "kind": "hls", "kernels": [kernel("a_enc", 900.0), kernel("a_dec", 12345.0)],
        "failures": [{"pe": "a_keygen", "message": "it has a loop with no bound"}],
    })
}

fn mutants() -> Value {
    json!({
        "schema": 1, "kind": "mutate", "core": "sha3", "parameters": {}, "tested": ["sha3-256"],
        "tool": "Yosys 0.60", "seed": 1, "source": "simulated", "mutants": 20, "caught": 17,
        "equivalent": 2, "cycles_only": [],
        "survivors": [{"file": "rtl/pad_block.sv", "line": 40, "change": "bit 3 is 0", "excited": true}],
    })
}

fn one_call() -> Value {
    json!({
        "schema": 1, "kind": "core-run", "device": "rtl", "core": "mlkem", "function": "decaps",
        "outputs": {"ss": SECRET}, "cycles": {"value": 6021, "source": "simulated"},
    })
}

fn trace() -> Value {
    json!({
        "schema": 1, "kind": "trace", "file": "a.rsp", "scheme": "ml-kem-512", "record": 3,
        "calls": [{"op": "keygen", "refused": false, "values": {"sigma": SECRET, "s": [[31_337]]}}],
    })
}

/// Writes one result of each kind that needs no measurement, and returns the names of the files.
pub(super) fn write_other_kinds(sandbox: &Sandbox) -> String {
    let link = std::fs::read(in_package("tests/release/fixtures/link.json")).unwrap();
    sandbox.write("link.json", link);
    let status = json!({
        "schema": 1, "kind": "status", "warnings": [],
        "devices": [{"name": "virtual", "available": true}, {"name": "tapasco", "available": false}],
        "tools": [{"name": "yosys", "path": "/opt/yosys"}, {"name": "bambu"}],
    });
    sandbox.write("status.json", status.to_string());
    sandbox.write("hls.json", high_level_synthesis().to_string());
    sandbox.write("trace.json", trace().to_string());
    write_of_core(sandbox, "synth.json", synthesis(7654), ("mlkem", "small", 2));
    write_of_core(sandbox, "run.json", one_call(), ("mlkem", "small", 2));
    write_of_core(sandbox, "mutate.json", mutants(), ("sha3", "wide", 1));
    "link.json status.json trace.json run.json synth.json mutate.json hls.json".into()
}

#[test]
fn every_kind_has_an_answer_of_its_own() {
    let sandbox = Sandbox::new();
    write_other_kinds(&sandbox);
    for (file, answer) in [
        ("synth", "mlkem small takes 7,654 LUTs, 5,000 flip-flops, 8 DSPs and 8.5 BRAM36"),
        ("hls", "2 of 3 kernels became Verilog; the first that failed is a_keygen"),
        ("hls", "The largest is a_dec, with 12,345 LUTs"),
        ("mutate", "Of 20 mutants of sha3, the default run of kat catches 17"),
        ("run", "one call of decaps of mlkem took 6,021 cycles (simulated)"),
        ("link", "the smallest transfer takes"),
        ("status", "has 1 of 2 tools. The devices that can be opened: virtual."),
        ("trace", "For record 3 of a.rsp, the reference model gives 2 values in 1 call"),
    ] {
        sandbox.run(&format!("report {file}.json")).exits(0).says(answer);
    }
}

#[test]
fn the_table_of_verdicts_begins_with_the_failures_and_links_each_row_to_its_section() {
    let sandbox = Sandbox::new();
    let files = write_other_kinds(&sandbox);
    let html = sandbox.run(&format!("report {files} -o -")).exits(0).out;
    let rows = verdicts(&html);
    assert_eq!(rows.len(), 7);
    assert_eq!(rows[0][1..3], ["hls", "failed"]);
    let survivors = ["sha3 wide", "mutate", "survivors", "17 of 20 mutants caught, 1 not"];
    assert_eq!(rows[1], [&survivors[..], &["simulated", "mutate.json"]].concat());

    let page = xml::parse(&html);
    for link in xml::elements(xml::first(&page, "tbody"), "a") {
        let id = link.attribute("href").unwrap().strip_prefix('#');
        let section = page.descendants().find(|node| node.attribute("id") == id).unwrap();
        let heading = xml::elements(section, "h2").next().unwrap();
        assert!(heading.text().unwrap().ends_with(link.text().unwrap()));
    }
}

#[test]
fn no_output_of_a_call_and_no_value_of_a_trace_is_shown() {
    let sandbox = Sandbox::new();
    write_other_kinds(&sandbox);
    sandbox.run("report trace.json run.json -o f/page.html --files f").exits(0);
    assert!(sandbox.read("f/trace.csv").contains("sigma"));
    for entry in std::fs::read_dir(sandbox.path("f")).unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        assert!(!text.contains(SECRET) && !text.contains("31337"), "{text}");
    }
}

#[test]
fn a_result_of_the_release_is_of_an_unknown_core() {
    let sandbox = Sandbox::new();
    for name in RELEASED {
        sandbox.write(&format!("{name}.json"), released(name).to_string());
    }
    let html = sandbox.run(&format!("report {}.json -o -", RELEASED.join(".json "))).exits(0).out;
    let designs: Vec<_> = verdicts(&html).into_iter().map(|row| row[0].clone()).collect();
    assert_eq!(designs, ["unknown core"; 7]);
    assert!(texts(&html, "dd").iter().any(|fact| fact.starts_with("unknown core")));
}

#[test]
fn a_simulation_is_plotted_by_its_cycles_and_not_by_the_simulators_time() {
    let sandbox = Sandbox::new();
    sandbox.write("r.json", released("bench-rtl").to_string());
    sandbox.run("report r.json --files f").exits(0);
    // The file has a median of 4,537.5 cycles, and a clock of 200 MHz.
    assert!(words_of_plot(&sandbox, "time-ml-kem-768").contains("22.7: 4,538 cycles simulated"));
    for plot in ["time", "overhead", "latency"] {
        let words = words_of_plot(&sandbox, &format!("{plot}-ml-kem-768"));
        assert!(!words.contains("emulated"), "{words}");
    }
}

#[test]
fn a_disturbed_baseline_is_in_no_plot_and_gives_no_verdict() {
    let sandbox = Sandbox::new();
    let mut run = released("bench-rtl");
    let plots = ["throughput-ml-kem-768-encaps", "time-ml-kem-768", "schemes-time"];
    let claims = ["break-even", "AWS-LC", "software on"];
    for is_disturbed in [false, true] {
        if is_disturbed {
            // One core makes 74,800 calls a second, so all cores cannot make fewer.
            run["results"][0]["software_all_cores_ops_per_s"]["value"] = json!(60_000.0);
        }
        sandbox.write("r.json", run.to_string());
        sandbox.run("report r.json r.json --files f").exits(0);
        for (plot, claim) in plots.into_iter().zip(claims) {
            assert_eq!(words_of_plot(&sandbox, plot).contains(claim), !is_disturbed, "{plot}");
        }
        let verdict = if is_disturbed { "withheld" } else { "beats a CPU core" };
        assert_eq!(verdicts(&sandbox.read("report.html"))[0][2], verdict);
    }
}
