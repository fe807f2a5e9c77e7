//! The job files that `tapasco --jobsFile` takes, made from the table of PEs and that of boards.

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::cores::package::variants;
use pqcha_results::{Board, MOST_MHZ};
use pqcha_runtime::Scheme;
use serde_json::{Value, json};

use super::pe_names;

/// TaPaSCo's name for the architecture of all our designs.
pub(crate) const ARCHITECTURE: &str = "axi4mm";

/// How many designs an exploration builds at once. TaPaSCo's default is one less than the host's
/// cores, which may be 0, or may exhaust the memory.
const EXPLORATION_BATCH: u32 = 4;

/// The IP with which one bitstream has all of ML-DSA and ML-KEM.
const BOTH_STANDARDS: [&str; 2] = ["mldsa_fast", "mlkem_fast"];

/// Returns the path and the text of each job file.
pub(super) fn files() -> Vec<(String, String)> {
    let mut files = Vec::new();
    for board in Board::ALL {
        for (name, jobs) in [
            ("hls", vec![synthesise_all()]),
            ("each-pe", compose_each_pe(board)),
            ("each-scheme", compose_each_scheme(board)),
            ("cores", import_and_compose_each_core(board)),
            ("explore", pe_names::of_paper().into_iter().map(explore).collect()),
        ] {
            files.push((format!("{}/{name}.json", board.platform), file_text(jobs, board)));
        }
    }
    files
}

/// Writes `jobs` for `board` as a list with one job a line.
fn file_text(jobs: Vec<Value>, board: &Board) -> String {
    let mut lines = Vec::new();
    for mut job in jobs {
        job["Architectures"] = json!([ARCHITECTURE]);
        job["Platforms"] = json!([board.platform]);
        lines.push(format!("  {job}"));
    }
    format!("[\n{}\n]\n", lines.join(",\n"))
}

fn synthesise_all() -> Value {
    // There is no "Skip Evaluation": TaPaSCo reads it the wrong way round, and skips without it.
    json!({"Job": "HighLevelSynthesis", "Kernels": pe_names::all()})
}

fn compose_each_pe(board: &Board) -> Vec<Value> {
    pe_names::all().into_iter().map(|pe| compose(&[pe], board)).collect()
}

fn compose_each_scheme(board: &Board) -> Vec<Value> {
    Scheme::ALL.iter().map(|&scheme| compose(&pe_names::of_scheme(scheme), board)).collect()
}

fn import_and_compose_each_core(board: &Board) -> Vec<Value> {
    let mut jobs = Vec::new();
    for (name, core) in Manifest::built_in().iter().flatten().flat_map(variants) {
        jobs.push(json!({"Job": "Import", "Zip": format!("ip/{name}.zip"), "Id": core.pe.id}));
        jobs.push(compose(&[&name], board));
    }
    jobs.push(compose(&BOTH_STANDARDS, board));
    jobs
}

fn compose(pes: &[&str], board: &Board) -> Value {
    json!({"Job": "Compose", "Composition": composition(pes), "Design Frequency": board.modest_mhz})
}

/// Makes the job that seeks the highest clock of `pe`.
fn explore(pe: &str) -> Value {
    json!({
        "Job": "DesignSpaceExploration",
        "Initial Composition": composition(&[pe]),
        "Initial Frequency": MOST_MHZ,
        "Dimensions": {"Frequency": true, "Utilization": false, "Alternatives": false},
        "Heuristic": "Job Throughput",
        "Batch Size": EXPLORATION_BATCH,
    })
}

/// Makes a composition with one instance of each of `pes`.
fn composition(pes: &[&str]) -> Value {
    let instances: Vec<_> = pes.iter().map(|pe| json!({"Kernel": pe, "Count": 1})).collect();
    json!({"Composition": instances})
}
