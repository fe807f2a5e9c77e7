//! Wall time and peak memory of `pqcha kat`: on the official sets, and as a file grows tenfold.

use std::error::Error;
use std::process::{Command, Stdio};
use std::time::Instant;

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
    for arguments in [&["kat", "--vectors-only"][..], &["kat"]] {
        let (seconds, megabytes) = cost(arguments)?;
        println!("{:<32}{seconds:>7.3} s{megabytes:>7.1} MB", arguments.join(" "));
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
            format!("  x{:.1} time, x{:.2} memory", seconds / s, megabytes / mb)
        };
        let ratios = before.replace((seconds, megabytes)).map(ratios).unwrap_or_default();
        println!(
            "{:<32}{seconds:>7.3} s{megabytes:>7.1} MB{ratios}",
            format!("ml-kem-768, {count} records")
        );
    }
    Ok(())
}
