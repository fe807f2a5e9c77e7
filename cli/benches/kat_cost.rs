//! Wall time and peak memory of `pqcha kat`: on the official sets, and as a file grows tenfold.

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::Instant;

use pqcha_results::{Cell, Column, Table};
use wait4::Wait4;

const RUNS: usize = 5;

/// The median seconds and the highest peak of resident megabytes.
fn cost(arguments: &[&str]) -> Result<(f64, f64), Box<dyn Error>> {
    let (mut seconds, mut peak) = (Vec::new(), 0);
    for _ in 0..RUNS {
        let began = Instant::now();
        let ended = Command::new(env!("CARGO_BIN_EXE_pqcha"))
            .args(arguments)
            .stdout(Stdio::null())
            .spawn()?
            .wait4()?;
        if !ended.status.success() {
            return Err(format!("pqcha {arguments:?} ended with {}", ended.status).into());
        }
        seconds.push(began.elapsed().as_secs_f64());
        peak = peak.max(ended.rusage.maxrss);
    }
    seconds.sort_by(f64::total_cmp);
    Ok((seconds[RUNS / 2], peak as f64 / 1e6))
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
    let mut add = |run: String, seconds: f64, megabytes: f64, ratios: String| {
        let [seconds, megabytes] = [Cell::decimals(seconds, 3), Cell::decimals(megabytes, 1)];
        table.push([Cell::text(run), seconds, megabytes, Cell::text(ratios)]);
    };
    for arguments in [&["kat", "--vectors-only"][..], &["kat"]] {
        let (seconds, megabytes) = cost(arguments)?;
        add(arguments.join(" "), seconds, megabytes, String::new());
    }

    let folder = tempfile::tempdir()?;
    let mut before = None;
    for count in ["100", "1000", "10000"] {
        let file = folder.path().join(count).display().to_string();
        Command::new(env!("CARGO_BIN_EXE_pqcha"))
            .args(["generate", "ml-kem-768", "--count", count, "-o", &file])
            .status()?;
        let (seconds, megabytes) = cost(&["kat", "--vectors-only", &file])?;
        let ratios = |(s, mb): (f64, f64)| {
            format!("x{:.1} time, x{:.2} memory", seconds / s, megabytes / mb)
        };
        let ratios = before.replace((seconds, megabytes)).map(ratios).unwrap_or_default();
        add(format!("ml-kem-768, {count} records"), seconds, megabytes, ratios);
    }
    print!("{table}");
    Ok(())
}
