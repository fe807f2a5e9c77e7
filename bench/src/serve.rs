//! Does a job inside a worker's process. `worker.rs` is the side that starts the process.

use pqcha_devices::Target;
use pqcha_runtime::Transfer;
use serde::Serialize;

use crate::error::BenchError;
use crate::worker::{Answer, Job};
use crate::{calibration, phases, software};

/// Does the `job` that the command in [`Settings::worker`](crate::Settings::worker) has got as its last
/// argument, and returns the text that the command must print.
///
/// `open` opens the device as the benchmark did. Only cold calls need the device.
pub fn serve_worker<E: From<BenchError>>(
    job: &str,
    open: impl FnOnce() -> Result<Target, E>,
) -> Result<String, E> {
    let text = match serde_json::from_str(job).map_err(BenchError::software)? {
        Job::OneCore(workloads) => answer(software::one_core::time_here(&workloads)),
        Job::AllCores(runs) => answer(software::all_cores::time_here(&runs)),
        Job::ColdSoftware(run) => answer(software::cold::time_here(&run)),
        Job::ColdPe { workload, is_separate } => {
            let transfer = if is_separate { Transfer::Separate } else { Transfer::Packed };
            answer(phases::cold::time_here(&open()?, &workload, transfer))
        }
        Job::ColdTransfers => answer(calibration::transfers::time_first(&open()?)),
    };
    Ok(text?)
}

/// Writes `result` as JSON on a line of its own.
fn answer(result: Result<impl Serialize, BenchError>) -> Result<String, BenchError> {
    let answer = match result {
        Ok(result) => Answer::Done(result),
        Err(BenchError::WrongResult { .. }) => Answer::Wrong,
        Err(error) => return Err(error),
    };
    let json = serde_json::to_string(&answer).map_err(BenchError::software)?;
    Ok(format!("\n{json}"))
}
