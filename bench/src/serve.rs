//! The worker's end of a job.

use pqcha_devices::Target;
use serde::Serialize;

use crate::worker::{Job, Outcome, failed};
use crate::{BenchError, calibrate, cold, software};

/// The other end of [`Settings::worker`](crate::Settings::worker): takes its last argument, and gives
/// what it must print. `open` opens the device as the benchmark did; only cold calls need that.
pub fn serve_worker<E: From<BenchError>>(
    job: &str,
    open: impl FnOnce() -> Result<Target, E>,
) -> Result<String, E> {
    Ok(match serde_json::from_str(job).map_err(failed)? {
        Job::OneCore(cases) => printed(software::one_core::work(&cases)),
        Job::AllCores(cases) => printed(software::all_cores::work(&cases)),
        Job::ColdSoftware(inputs, baseline) => printed(cold::first_in_software(&inputs, baseline)),
        Job::ColdPe { inputs, separate } => printed(cold::first_on(&open()?, &inputs, separate)),
        Job::ColdTransfers => printed(calibrate::first_transfers(&open()?)),
    }?)
}

fn printed(result: Result<impl Serialize, BenchError>) -> Result<String, BenchError> {
    let outcome = match result {
        Err(BenchError::WrongResult { .. }) => Outcome::Wrong,
        result => Outcome::Done(result?),
    };
    Ok(format!("\n{}", serde_json::to_string(&outcome).map_err(failed)?))
}
