//! Links from boards, from files and from a calibration.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use pqcha_bench::{Settings, calibrate, link};
use pqcha_devices::card::{Card, Ending, Memory};
use pqcha_results::link::{Link, LinkFile};
use pqcha_results::{Board, Document, Source};

use crate::cards::*;

/// The two arguments of [`Link::origins`].
const COLD: bool = true;
const WARM: bool = false;

/// A file of `tapasco-benchmark`, in which 1 KiB takes 10 us to the card and 20 us back, and a launch 5 us.
const BENCHMARK: &str = r#"{
  "Interrupt Latency": [{"Cycle Count": 1, "Avg Latency": 5.0}],
  "Transfer Speed": [
    {"Chunk Size": 1024, "Read": 48.828125, "Write": 97.65625},
    {"Chunk Size": 4096, "Read": 195.3125, "Write": 390.625}
  ]
}"#;

/// Reads `text` as a link's file. An error has the file's name without its folder.
fn read(text: &str) -> Result<Link, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("card.benchmark");
    std::fs::write(&path, text).unwrap();
    link::find(&path).map_err(|error| error.to_string().rsplit('/').next().unwrap().to_owned())
}

#[test]
fn tapascos_benchmark_file_is_a_link_and_what_it_lacks_is_assumed() {
    let link = read(BENCHMARK).unwrap();
    assert!(link.origins(WARM)[2].reference.starts_with("assumed, from TaPaSCo's"));
    let report = encapsulations(target(builtin()), |settings| settings.link = link).unwrap();
    let projected = &report.results[0].projected;
    assert_eq!(projected.transfer_ns.value, 30_000.0);
    assert_eq!(projected.overhead_ns.value, 35_000.0);
    assert_eq!(report.link.name, "card");
}

#[test]
fn both_directions_overlap_only_on_a_link_that_has_measured_it() {
    let ceiling = |text: &str| {
        let link = read(text).unwrap();
        let report = encapsulations(target(builtin()), |settings| settings.link = link).unwrap();
        report.results[0].projected.ceiling_ops_per_s.unwrap().value.round()
    };
    assert_eq!(ceiling(BENCHMARK), 33_333.0);
    // Twice 4 KiB at 312.5 MiB/s take 25 us, and so do twice 1 KiB at a quarter of that.
    let with_pairs = BENCHMARK
        .replace("1024,", "1024, \"ReadWrite\": 78.125,")
        .replace("4096,", "4096, \"ReadWrite\": 312.5,");
    assert_eq!(ceiling(&with_pairs), 40_000.0);
}

#[test]
fn the_u280_says_what_it_assumes() {
    let link = link::built_in(&Board::AU280);
    let origins = link.origins(COLD);
    let is_assumed = origins.iter().map(|origin| origin.reference.starts_with("assumed"));
    assert_eq!(is_assumed.collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn a_bad_link_file_names_line_and_cause() {
    let ours = LinkFile { link: link::built_in(&Board::VC709) }.to_json(&Default::default());
    for (text, message) in [
        (
            BENCHMARK.replace("97.65625", "\"fast\""),
            "card.benchmark:4: invalid type: string \"fast\"",
        ),
        (BENCHMARK.replace("97.65625", "0"), "card.benchmark:3: inf ns at 1024 cannot be"),
        (BENCHMARK.replace("4096", "1024"), "card.benchmark:3: there are two times for 1024"),
        (BENCHMARK.replace("5.0", "-5"), "card.benchmark:2: -5000 ns at 1 cannot be"),
        (BENCHMARK[..90].into(), "card.benchmark:4: the JSON ends too early"),
        (ours.replace("\"schema\": 1", "\"schema\": 2"), "card.benchmark:2: schema 2 is unknown"),
        (ours.replace("309934.0", "0"), "the starts a second must be above 0"),
        ("{}".into(), "card.benchmark: holds no link"),
    ] {
        let error = read(&text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_calibration_runs_tapascos_counter_and_reads_back() {
    let longest = Arc::new(AtomicU64::new(0));
    let seen = Arc::clone(&longest);
    let counter = move |registers: &[u64], _: &Memory| {
        longest.fetch_max(registers[0], Ordering::Relaxed);
        Ok(Ending::Return(0))
    };
    let card = Physical(Card::builder().pe(14, "Counter", [counter.clone(), counter]).build());
    let mut settings = Settings::default();
    settings.watches_host = false;
    let (link, notes) = calibrate(target(card), &settings, &mut |_| ()).unwrap();
    assert!(notes.is_empty(), "{notes:?}");
    assert_eq!(link.warning(), None);
    assert_eq!(seen.load(Ordering::Relaxed), 1 << 22);
    assert!(link.origins(WARM)[..3].iter().all(|origin| origin.source == Source::Measured));
    assert!(link.origins(WARM)[3].reference.starts_with("assumed"), "the memory path");
    assert!(link.origins(WARM)[2].reference.ends_with("with 2 Counter PEs"));
    assert_eq!(link.both_ways_ns.as_ref().unwrap().source, Source::Measured);
    // Without a worker there is no new process to time.
    assert!(link.origins(COLD)[0].reference.starts_with("assumed"));
    assert_eq!(read(&LinkFile { link: link.clone() }.to_json(&Default::default())), Ok(link));
}
