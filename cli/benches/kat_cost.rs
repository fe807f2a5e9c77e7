//! Measures the wall time and the peak memory of `pqcha kat`: on the official sets and on the ML-KEM
//! core with more and more checks, and on a file that grows tenfold twice. It needs Verilator.

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::Instant;

use pqcha_results::{Cell, Column, Table};
use wait4::Wait4;

const PQCHA: &str = env!("CARGO_BIN_EXE_pqcha");

/// How often each command is run.
const RUNS: usize = 5;

/// What a command costs.
#[derive(Clone, Copy)]
struct Cost {
    /// The median wall time.
    seconds: f64,
    /// The highest peak of resident memory.
    megabytes: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    println!(
        "measured on {} cores: median time and highest peak of {RUNS} runs",
        std::thread::available_parallelism()?
    );
    let mut table = Table::new([
        Column::left("run"),
        Column::right("s"),
        Column::right("MB"),
        Column::left("against the row above"),
    ]);
    for command in ["kat", "kat --core mlkem --scheme ml-kem-768"] {
        // This run builds the core, which is not to be measured.
        Command::new(PQCHA).args(command.split(' ')).stdout(Stdio::null()).status()?;
        let mut previous = None;
        for checks in [" --vectors-only", "", " --thorough"] {
            let line = format!("{command}{checks}");
            let cost = measure(&line.split(' ').collect::<Vec<_>>())?;
            table.push(row(&line, cost, previous));
            previous = Some(cost);
        }
    }

    let folder = tempfile::tempdir()?;
    let mut previous = None;
    for count in ["100", "1000", "10000"] {
        let file = folder.path().join(count).display().to_string();
        Command::new(PQCHA)
            .args(["generate", "ml-kem-768", "--count", count, "-o", &file])
            .status()?;
        let cost = measure(&["kat", "--vectors-only", &file])?;
        table.push(row(&format!("ml-kem-768, {count} records"), cost, previous));
        previous = Some(cost);
    }
    print!("{table}");
    Ok(())
}

/// Runs pqcha with `arguments` several times. Fails if a run does not succeed.
fn measure(arguments: &[&str]) -> Result<Cost, Box<dyn Error>> {
    let mut seconds = Vec::new();
    let mut peak_bytes = 0;
    for _ in 0..RUNS {
        let began = Instant::now();
        let ended = Command::new(PQCHA).args(arguments).stdout(Stdio::null()).spawn()?.wait4()?;
        if !ended.status.success() {
            return Err(format!("pqcha {arguments:?} ended with {}", ended.status).into());
        }
        seconds.push(began.elapsed().as_secs_f64());
        peak_bytes = peak_bytes.max(ended.rusage.maxrss);
    }
    seconds.sort_by(f64::total_cmp);
    Ok(Cost { seconds: seconds[RUNS / 2], megabytes: peak_bytes as f64 / 1e6 })
}

/// Makes the row of one run, which also gives its cost as a multiple of `previous`.
fn row(name: &str, cost: Cost, previous: Option<Cost>) -> [Cell; 4] {
    let growth = previous.map(|previous| {
        let time = cost.seconds / previous.seconds;
        let memory = cost.megabytes / previous.megabytes;
        format!("x{time:.1} time, x{memory:.2} memory")
    });
    [
        Cell::text(name),
        Cell::decimals(cost.seconds, 3),
        Cell::decimals(cost.megabytes, 1),
        Cell::text(growth.unwrap_or_default()),
    ]
}
