//! Criterion benches of each PE in each way to call, and of each baseline.
//!
//! `PQCHA_DEVICE`, `PQCHA_CORE` and `PQCHA_PRESET` say what is measured; the default is the built-in PEs
//! on `virtual`. A filter picks benches by name: `cargo bench --bench phases -- ml-kem-768`.
//!
//! `cycles` has the benches of a simulation, and `times` those of all other devices and of software.
//! `answers` checks what the device returns.

mod answers;
#[path = "../chosen/mod.rs"]
mod chosen;
mod cycles;
mod times;

use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

use chosen::{Chosen, Failure};
use criterion::Criterion;
use pqcha_runtime::Calling;

const BATCH: NonZeroUsize = NonZeroUsize::new(16).unwrap();

/// The resamples from which Criterion works out a confidence interval.
const RESAMPLES: usize = 5000;

fn main() -> ExitCode {
    chosen::exit_code(run())
}

fn run() -> Result<(), Failure> {
    // There are hundreds of benches, so each is short unless the command line says otherwise.
    let mut of_times = Criterion::default()
        .sample_size(10)
        .nresamples(RESAMPLES)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let chosen = Chosen::open()?;
    let mut batched = Calling::default();
    batched.batch = BATCH;
    answers::try_every_call(&chosen, &[Calling::default(), batched])?;

    if chosen.is_simulated() {
        let mut of_cycles = Criterion::default()
            .with_measurement(cycles::Cycles)
            .nresamples(RESAMPLES)
            .configure_from_args();
        cycles::add_benches(&mut of_cycles, &chosen, batched);
    }
    times::add_benches(&mut of_times, &chosen, batched);
    of_times.final_summary();
    Ok(())
}
