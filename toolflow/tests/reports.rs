//! Tests the readers of reports, on real ones and on small ones that are made up.
#![allow(clippy::unwrap_used)]

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::{env, fs};

use pqcha_results::{Area, Figure};
use pqcha_system::FileError;
use pqcha_toolflow::reports::{HlsEstimate, Timing, Utilization};

/// Returns the path of the report `name`, in the folder that the environment's `variable` names.
fn report(variable: &str, name: &str) -> PathBuf {
    PathBuf::from(env::var_os(variable).expect(variable)).join(name)
}

/// Reads the report at `path`, and checks that a copy which is cut short never gives other figures.
///
/// The copy is cut at the end of each of its first 400 lines, and at 500 other places. Nearly every
/// cut must give an error with a line.
fn read<T: Debug + PartialEq>(path: &Path, reader: fn(&Path) -> Result<T, FileError>) -> T {
    let whole = reader(path).unwrap();
    let bytes = fs::read(path).unwrap();
    let line_ends = (0..bytes.len()).filter(|&offset| bytes[offset] == b'\n').take(400);
    let other_places = (0..bytes.len()).step_by(bytes.len() / 500 + 1);
    let lengths: Vec<_> = other_places.chain(line_ends).collect();

    let cut = tempfile::NamedTempFile::new().unwrap();
    let mut errors = 0;
    for &length in &lengths {
        fs::write(&cut, &bytes[..length]).unwrap();
        match reader(cut.path()) {
            Ok(figures) => assert_eq!(figures, whole, "cut at {length}"),
            Err(error) => errors += usize::from(error.line.is_some()),
        }
    }
    assert!(errors * 100 >= lengths.len() * 98, "{errors} errors for {} cuts", lengths.len());
    whole
}

/// Returns the LUTs, flip-flops, block RAMs and DSPs of `area`.
fn figures(area: Area) -> [f64; 4] {
    area.figures().map(|figure| figure.value)
}

#[test]
#[ignore = "needs the sample reports: set PQCHA_REPORTS"]
fn old_reports_give_their_figures() {
    let path = |name| report("PQCHA_REPORTS", name);
    let timing = read(&path("timing-2015.2.rpt"), Timing::read);
    assert_eq!([timing.setup, timing.hold, timing.pulse_width], [-5.703, 0.026, 0.343]);
    assert!(!timing.is_met() && timing.worst_path.is_some());

    let utilization = read(&path("utilization-2015.2.rpt"), Utilization::read);
    assert_eq!((figures(utilization.used), utilization.used.uram), ([557., 800., 1., 2.], None));

    let hls = read(&path("csynth-2019.1.xml"), HlsEstimate::read);
    assert_eq!(
        (hls.period_ns, hls.best_cycles, hls.worst_cycles),
        (2.433, Some(16502.), Some(16514.))
    );
    assert_eq!(figures(hls.used), [2193., 2066., 4., 0.]);
}

#[test]
#[ignore = "needs reports of 2025: set PQCHA_TEST_REPORTS_2025"]
fn reports_of_2025_give_their_figures() {
    let path = |name| report("PQCHA_TEST_REPORTS_2025", name);
    let timing = read(&path("top_wrapper_timing_summary_routed.rpt"), Timing::read);
    assert_eq!([timing.setup, timing.hold, timing.pulse_width], [0.335, 0.019, 2.225]);
    assert!(timing.is_met());

    let utilization = read(&path("top_wrapper_utilization_placed.rpt"), Utilization::read);
    assert_eq!(
        (figures(utilization.used), utilization.used.uram),
        ([10262., 6805., 0., 0.], Some(Figure::estimated(0.)))
    );
    assert_eq!(figures(utilization.available)[..2], [117_120., 234_240.]);
    assert_eq!(utilization.tool.as_deref(), Some("Vivado v.2025.2"));

    // The second is of another synthesis, and repeats every element for each function.
    for (name, period, cycles, area) in [
        ("keccak_top_csynth.xml", 3.501, [41., 30544.], [12726., 11853., 1., 0.]),
        ("csynth.xml", 3.430, [78., 64578.], [12458., 9056., 1., 0.]),
    ] {
        let hls = read(&path(name), HlsEstimate::read);
        assert_eq!([hls.best_cycles, hls.worst_cycles], cycles.map(Some));
        assert_eq!((hls.period_ns, figures(hls.used)), (period, area));
    }
}

/// Makes a temporary file that holds `text`.
fn file(text: &str) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    file
}

#[test]
fn a_column_is_found_by_its_name() {
    let text = "Table of Contents\n---\n1. CLB Logic\n2. SLRs\n\n1. CLB Logic\n\n\
        | Site Type | Used | Fixed | Prohibited | Available |\n\
        | CLB LUTs* | 11 | 0 | 9 | 101 |\n| CLB Registers | 12 | 0 | 9 | 102 |\n\
        | Block RAM Tile | 13.5 | 0 | 9 | 103 |\n| URAM | 14 | 0 | 9 | 104 |\n| DSPs | 15 | 0 | 9 | 105 |\n\n\
        2. SLRs\n\n| Site Type | SLR0 | SLR1 |\n| CLB LUTs | 5 | 6 |\n\n\n";
    let report = read(file(&text.replace('\n', "\r\n")).path(), Utilization::read);
    assert_eq!(
        (figures(report.used), report.used.uram),
        ([11., 12., 13.5, 15.], Some(Figure::estimated(14.)))
    );
    assert_eq!(figures(report.available), [101., 102., 103., 105.]);
    let error = Utilization::read(file(&text.replace("| 12 |", "| - |")).path()).unwrap_err();
    assert_eq!((error.line, &*error.cause), (Some(10), "CLB Registers is `-`, not a number"));
}

#[test]
fn a_slack_that_rounds_to_zero_or_was_never_timed_is_no_pass() {
    let timing = |row: &str| {
        let head = "WNS(ns)  TNS Failing Endpoints  WHS(ns)  THS Failing Endpoints  WPWS(ns)  TPWS Failing Endpoints";
        Timing::read(
            file(&format!("| Design Timing Summary\n{head}\n---\n{row}\n| Timing Details\n\n\n"))
                .path(),
        )
    };
    assert!(timing("0.000 0 0.010 0 0.000 0").unwrap().is_met());
    for row in ["-0.000 1 0.010 0 0.000 0", "0.100 0 -0.010 0 0.000 0", "0.100 0 0.010 0 -0.100 0"]
    {
        assert!(!timing(row).unwrap().is_met(), "{row}");
    }
    assert!(timing("NA NA NA NA 0.000 0").unwrap_err().cause.contains("WNS(ns) is NA"));
}
