//! The files of `tapasco-jobs/`, made from the table of PEs.

use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::cores::package::variants;
use pqcha_results::published::pqc_ha::DESIGNS;
use pqcha_results::{Board, MOST_MHZ};
use pqcha_runtime::{Op, Scheme, builtin_pes};
use serde_json::{Value, json};

pub(crate) const ARCHITECTURE: &str = "axi4mm";

/// The names of the built-in PEs whose call is `wanted`.
pub(crate) fn pes(wanted: impl Fn(Scheme, Op) -> bool) -> Vec<&'static str> {
    let all = Scheme::calls().zip(builtin_pes());
    all.filter(|((scheme, op), _)| wanted(*scheme, *op)).map(|(_, pe)| &*pe.name).collect()
}

/// Each file's path and text. The sweep files take their kernels from `kernels`, or else from pqcha.
pub fn files(kernels: Option<&str>) -> Vec<(String, String)> {
    let all: Vec<_> = builtin_pes().iter().map(|pe| &*pe.name).collect();
    let papers =
        pes(|scheme, op| DESIGNS.iter().any(|design| (design.scheme, design.op) == (scheme, op)));
    let cores: Vec<_> = Manifest::built_in().iter().flatten().flat_map(variants).collect();
    let mut files = Vec::new();
    for &Board { platform: card, modest_mhz: mhz, .. } in Board::ALL {
        let job = |mut job: Value| {
            (job["Architectures"], job["Platforms"]) = (json!([ARCHITECTURE]), json!([card]));
            job
        };
        let compose = |pes: &[&str]| {
            job(json!({"Job": "Compose", "Composition": composition(pes), "Design Frequency": mhz}))
        };
        let explore = |pe: &&str| {
            job(json!({
                "Job": "DesignSpaceExploration",
                "Initial Composition": composition(&[pe]),
                "Initial Frequency": MOST_MHZ,
                "Dimensions": {"Frequency": true, "Utilization": false, "Alternatives": false},
                "Heuristic": "Job Throughput",
                // TaPaSCo's default is one less than the cores, which may be 0, or exhaust the memory.
                "Batch Size": 4,
            }))
        };
        let of_scheme = |&scheme: &Scheme| compose(&pes(|other, _| other == scheme));
        // No "Skip Evaluation": TaPaSCo reads it the wrong way round, and skips without it.
        let hls = job(json!({"Job": "HighLevelSynthesis", "Kernels": all}));
        let import = |(name, core): &(String, Manifest)| {
            [
                job(json!({"Job": "Import", "Zip": format!("ip/{name}.zip"), "Id": core.pe.id})),
                compose(&[name]),
            ]
        };
        for (name, jobs) in [
            ("hls", vec![hls]),
            ("each-pe", all.iter().map(|pe| compose(&[pe])).collect()),
            ("each-scheme", Scheme::ALL.iter().map(of_scheme).collect()),
            ("cores", cores.iter().flat_map(import).collect()),
            ("explore", papers.iter().map(explore).collect()),
        ] {
            let lines: Vec<_> = jobs.iter().map(|job| format!("  {job}")).collect();
            files.push((format!("{card}/{name}.json"), format!("[\n{}\n]\n", lines.join(",\n"))));
        }
    }
    files.extend(sweeps(kernels, &papers));
    files
}

fn composition(pes: &[&str]) -> Value {
    json!({"Composition": pes.iter().map(|pe| json!({"Kernel": pe, "Count": 1})).collect::<Value>()})
}

fn sweeps(kernels: Option<&str>, papers: &[&str]) -> [(String, String); 4] {
    let kernels = kernels.map(|path| format!("kernels = [{path:?}]\n")).unwrap_or_default();
    let quoted =
        |pes: &[&str]| pes.iter().map(|pe| format!("{pe:?},")).collect::<Vec<_>>().join(" ");
    let papers: String = papers.chunks(2).map(|pair| format!("  {}\n", quoted(pair))).collect();
    let Board { platform: vc709, modest_mhz: mhz, .. } = Board::VC709;
    let au280 = Board::AU280.platform;
    let first = format!(
        r#"# One bitstream with the three PEs of ML-KEM-768.
schema = 1
{kernels}platforms = ["{vc709}"]
compositions = ["ml-kem-768"]
clocks = [{mhz}]

# On the machine with the card, this loads the bitstream and runs kat and bench.
# [card]
# platform = "{vc709}"
"#
    );
    let table = format!(
        r#"# PQC-HA's Table 1: each of its twelve PEs alone, at the highest clock that closes timing.
schema = 1
{kernels}platforms = ["{vc709}", "{au280}"]
compositions = [
{papers}]
clocks = {{ min = 100, max = {MOST_MHZ}, step = 5 }}
timeout = "12h"

# For `pqcha sweep --slurm`. A search is one job, and composes several times.
[slurm]
# partition = "long"
# account = "my-project"
memory = "32G"
time = "3d"
"#
    );
    let open = format!(
        r#"# Nine settings of the ML-KEM core, with Verilator and Yosys alone. `pqcha report` draws the Pareto front.
schema = 1
flow = "open"
core = "mlkem"
scheme = "ml-kem-768"
op = "encaps"
platforms = ["{vc709}", "{au280}"]
counts = [1, 2, 4, 8, 16]
batches = [1, 256]
clocks = [200]

[parameters]
Butterflies = [2, 4, 8]
KeccakUnits = [1, 2, 3]
"#
    );
    let cores = format!(
        r#"# Bitstreams of the ML-KEM core, at the highest clock that closes timing.
schema = 1
platforms = ["{vc709}"]
compositions = ["mlkem_fast", "mlkem_small", "chosen"]
counts = [1, 10]
clocks = {{ min = 100, max = 300 }}

# Any other setting, such as the one that a sweep of the `open` flow recommends.
[cores.chosen]
core = "mlkem"
parameters = {{ Butterflies = 4, KeccakUnits = 2 }}
"#
    );
    [("first", first), ("table1", table), ("mlkem-open", open), ("mlkem", cores)]
        .map(|(name, text)| (format!("{name}.toml"), text))
}
