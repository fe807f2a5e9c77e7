//! What a stored benchmark says, and what it withholds.

use std::fs;
use std::path::Path;

use pqcha_results::bench::{Benchmark, Disturbance, Measurement, Scaling, Text};
use pqcha_results::{CoreIdentity, Document, Figure, Provenance, Source};

/// Reads a benchmark that release 0.1.0 has written, on a host with two cores.
fn released(name: &str) -> Benchmark {
    let results =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../cli/tests/release/fixtures/results");
    serde_json::from_slice(&fs::read(results.join(name)).unwrap()).unwrap()
}

/// Returns a benchmark of ML-KEM-768's encapsulation in which all cores make `gain` times the calls of one.
fn with_gain(gain: f64) -> Benchmark {
    let mut run = released("bench-rtl.json");
    for way in &mut run.results {
        let one_core = way.one_core_ops_per_s();
        way.software_all_cores_ops_per_s.as_mut().unwrap().value = gain * one_core;
    }
    run
}

fn csv(run: &Benchmark, name: &str) -> String {
    run.tables().iter().find(|titled| titled.name == name).unwrap().table.to_csv()
}

#[test]
fn hardware_threads_and_whole_cores_both_give_a_verdict() {
    for gain in [1.0, 1.1, 2.0, 2.2] {
        let run = with_gain(gain);
        assert!(run.answer(&run.results).contains("beats one core"), "{gain}");
        assert_eq!(run.all_warnings(), Vec::<String>::new());
        assert!(csv(&run, "break-even").contains("one core"));
    }
}

#[test]
fn a_stored_baseline_that_contradicts_itself_gives_no_verdict() {
    for (gain, cause) in [(0.16, "slower on all cores together"), (3.5, "slower on one core")] {
        let run = with_gain(gain);
        assert!(run.answer(&run.results).starts_with("ml-kem-768 encaps gets no verdict"));
        let [warning] = &run.all_warnings()[..] else { panic!("{:?}", run.all_warnings()) };
        assert!(warning.contains(cause) && warning.ends_with("ml-kem-768 encaps"), "{warning}");
        assert_eq!(csv(&run, "break-even"), "");
        // The release's table has this number of cores saved.
        assert!(!csv(&run, "projected").contains("0.31256"));
        assert!(csv(&run, "software").contains("disturbed"));
    }
}

#[test]
fn a_host_with_one_core_has_no_gain_to_check() {
    let mut run = with_gain(0.95);
    run.host.cores = 1;
    assert!(run.has_sound_baseline(&run.results[0]));
}

#[test]
fn a_disturbance_of_one_case_is_stored_and_leaves_the_other_cases_alone() {
    let mut run = released("bench-rtl.json");
    run.merge(released("bench-virtual.json"));
    run.withhold(&[None, Some(Disturbance::BusyHost)]);
    let run: Benchmark = serde_json::from_value(serde_json::json!(run)).unwrap();

    let answers: Vec<_> = run.cases().map(|case| run.answer(case)).collect();
    assert!(answers[0].contains("beats one core"), "{answers:?}");
    assert!(answers[1].starts_with("kyber512 encaps gets no verdict"), "{answers:?}");
    assert_eq!(run.all_warnings(), run.warnings);
    assert!(run.warnings[0].ends_with("withheld for kyber512 encaps"), "{:?}", run.warnings);
    let break_even = run.scaling[1].break_even.as_ref().unwrap();
    assert!(break_even.disturbed && break_even.all_cores.is_empty());
}

fn text(run: &Benchmark, has_details: bool) -> String {
    let mut provenance = Provenance::default();
    let preset = Some("small".into());
    provenance.add_core(CoreIdentity { name: "mlkem".into(), preset, ..CoreIdentity::default() });
    Text { run, provenance: &provenance, has_details }.to_string()
}

/// Returns the words of the first line of `text` that begins with `label`, without the label.
fn row<'a>(text: &'a str, label: &str) -> Vec<&'a str> {
    let line = text.lines().find_map(|line| line.strip_prefix(label));
    line.unwrap_or_else(|| panic!("no {label} in {text}")).split_whitespace().collect()
}

/// Returns the release's simulation with its first way only, as three operations.
fn three_operations() -> Benchmark {
    let mut run = released("bench-rtl.json");
    run.results.truncate(1);
    for op in ["keygen", "decaps"] {
        run.results.push(Measurement { op: op.into(), ..run.results[0].clone() });
        run.scaling.push(Scaling { op: op.into(), ..run.scaling[0].clone() });
    }
    run
}

#[test]
fn a_simulation_leads_with_cycles_and_never_shows_the_simulators_time() {
    let run = released("bench-rtl.json");
    let short = text(&run, false);
    assert_eq!(row(&short, "core:"), ["mlkem", "small"]);
    // The release's tables have these figures, and 4,538 cycles take 22.7 us at 200 MHz.
    assert_eq!(row(&short, "  batch 1, 1 PE "), ["4538", "22.7", "61.1", "23,400"]);
    assert_eq!(row(&short, "ml-kem-768 encaps")[0], "13.4");
    // Verilator has taken 9,049 us for a call.
    for text in [short, text(&run, true)] {
        assert!(["9048", "9,050", "emulated"].iter().all(|word| !text.contains(word)), "{text}");
    }
    assert_eq!(run.tables()[0].name, "cycles");
}

#[test]
fn no_line_has_more_than_100_columns() {
    for mut run in [released("bench-rtl.json"), released("bench-virtual.json"), three_operations()]
    {
        run.host.cpu = "Intel(R) Xeon(R) Platinum 8375C CPU @ 2.90GHz".into();
        run.notes.push("a long note ".repeat(20));
        let text = text(&run, true);
        assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
    }
}

#[test]
fn several_operations_get_a_row_each_and_one_verdict() {
    let mut run = three_operations();
    run.scaling[1].break_even.as_mut().unwrap().all_cores.clear();
    let verdict = run.verdict().unwrap();
    assert!(verdict.contains("in 3 of 3 operations, and all 2 cores in 2 (modelled"), "{verdict}");

    run.withhold(&[None, None, Some(Disturbance::Preempted)]);
    let verdict = run.verdict().unwrap();
    assert!(verdict.contains("in 2 of 2 operations, and all 2 cores in 1; the verdict on 1 more"));
    let text = text(&run, false);
    assert_eq!(row(&text, "ml-kem-768 keygen").last(), Some(&"never"));
    assert!(row(&text, "ml-kem-768 decaps").ends_with(&["withheld", "withheld"]));
    assert!(text.contains("--batch 1,64") && text.lines().count() <= 22, "{text}");
}

#[test]
fn the_verdict_counts_the_operations_that_save_more_cores_than_they_take() {
    for (savings, count) in [([-0.2, -0.1, 0.0], 0), ([1.5, -0.1, 0.3], 2)] {
        let mut run = three_operations();
        for (scaling, saved) in run.scaling.iter_mut().zip(savings) {
            let mut best = scaling.points[0];
            best.cpu_cores_saved = Some(Figure::modelled(saved));
            scaling.best_saving = Some(best);
        }
        let verdict = run.verdict().unwrap();
        assert!(verdict.contains(&format!("it saves cores in {count} (modelled")), "{verdict}");
    }
}

#[test]
fn a_call_without_a_software_equal_gets_a_warning_only_on_a_physical_card() {
    for (source, warnings) in [(Source::Emulated, 0), (Source::Measured, 1)] {
        let mut run = released("bench-rtl.json");
        for way in &mut run.results {
            way.no_software_equal = true;
            way.total_ns.source = source;
        }
        run.withhold(&[Some(Disturbance::BusyHost)]);
        assert_eq!(run.all_warnings().len(), warnings, "{source}");
    }
}
