//! Measures the wall time and the peak memory of the test of power, on ML-KEM-768's decapsulation with the
//! preset `small`, as the traces grow tenfold. It needs Verilator.

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::Instant;

use pqcha_results::{Cell, Table};
use wait4::Wait4;

const PQCHA: &str = env!("CARGO_BIN_EXE_pqcha");

const LEAK: &str = "leak --core mlkem --preset small --scheme ml-kem-768 --op decaps";

/// The core is unmasked, so every run has findings.
const FOUND_A_LEAK: i32 = 1;

/// What a command costs.
#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    /// The peak of resident memory.
    megabytes: f64,
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("`pqcha {LEAK}`, measured on {} cores", std::thread::available_parallelism()?);
    // This run builds the core, which is not to be measured.
    measure("--test power --traces 100")?;

    let all_options = ["--test power --traces 200", "--test power --traces 2000", "--traces 2000"];
    let mut costs = Vec::new();
    for options in all_options {
        costs.push(measure(options)?);
    }
    let first = costs[0];
    let rows = all_options.iter().zip(costs).map(|(options, cost)| {
        [
            ("options", Cell::text(options)),
            ("s", Cell::decimals(cost.seconds, 1)),
            ("MB", Cell::decimals(cost.megabytes, 1)),
            ("times the first's time", Cell::decimals(cost.seconds / first.seconds, 1)),
            ("and memory", Cell::decimals(cost.megabytes / first.megabytes, 2)),
        ]
    });
    print!("{}", Table::from_rows(rows));
    Ok(())
}

fn measure(options: &str) -> Result<Cost, Box<dyn Error>> {
    let arguments = LEAK.split(' ').chain(options.split(' '));
    let began = Instant::now();
    let ended = Command::new(PQCHA).args(arguments).stdout(Stdio::null()).spawn()?.wait4()?;
    if ended.status.code() != Some(FOUND_A_LEAK) {
        return Err(format!("pqcha {LEAK} {options} ended with {}", ended.status).into());
    }
    Ok(Cost { seconds: began.elapsed().as_secs_f64(), megabytes: ended.rusage.maxrss as f64 / 1e6 })
}
