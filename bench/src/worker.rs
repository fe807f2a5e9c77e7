//! Has a job done in a process of its own, the worker. `serve.rs` is the worker's side.
//!
//! The job goes to the worker as JSON in its last argument, and the answer comes back as JSON in the
//! last line of its output. Both formats are private, and hold only within one build.

use std::ffi::OsString;
use std::time::Duration;

use pqcha_runtime::{Cancel, Error, Op, Scheme};
use pqcha_system::tool::{Finished, Program, Run, RunError};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::{BenchError, check_cancel};
use crate::settings::Settings;
use crate::workload::{Keys, MESSAGE_BYTES, Workload};

/// The deadline for one worker. It is there to end a worker that hangs, so it is far above the
/// longest job, which makes and checks the largest number of calls for every scheme.
const WORKER_DEADLINE: Duration = Duration::from_secs(24 * 60 * 60);

/// What a worker needs to make a [`Workload`] for itself.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct WorkloadSpec {
    scheme: String,
    op: String,
    seed: u64,
    count: usize,
    keys: Keys,
    message_bytes: usize,
}

impl WorkloadSpec {
    pub fn new(scheme: Scheme, op: Op, seed: u64, count: usize, keys: Keys) -> Self {
        Self {
            scheme: scheme.to_string(),
            op: op.to_string(),
            seed,
            count,
            keys,
            message_bytes: MESSAGE_BYTES,
        }
    }

    /// Returns the same workload, with messages of `message_bytes`.
    pub fn with_messages(self, message_bytes: usize) -> Self {
        Self { message_bytes, ..self }
    }

    /// Returns the same workload, with at least `count` requests.
    pub fn at_least(&self, count: usize) -> Self {
        Self { count: self.count.max(count), ..self.clone() }
    }

    pub fn scheme(&self) -> Result<Scheme, BenchError> {
        self.scheme.parse().map_err(BenchError::software)
    }

    pub fn op(&self) -> Result<Op, BenchError> {
        self.op.parse().map_err(BenchError::software)
    }

    pub fn build(&self) -> Result<Workload, BenchError> {
        let Self { seed, count, keys, message_bytes, .. } = *self;
        Workload::with_messages(self.scheme()?, self.op()?, seed, count, keys, message_bytes)
    }
}

/// A workload, and the library that is to run it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct LibraryRun {
    pub workload: WorkloadSpec,
    /// The library's index among the baselines of the scheme.
    pub baseline: usize,
}

/// What a worker is asked to time.
#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    /// Every library on each workload, on one core.
    OneCore(Vec<WorkloadSpec>),
    /// One library on each workload, with a thread on every core.
    AllCores(Vec<LibraryRun>),
    /// The first call of a library.
    ColdSoftware(LibraryRun),
    /// The first call of a PE, with separate or with packed transfers.
    ColdPe { workload: WorkloadSpec, is_separate: bool },
    /// The first transfers to the card and back.
    ColdTransfers,
}

impl Job {
    fn uses_device(&self) -> bool {
        matches!(self, Self::ColdPe { .. } | Self::ColdTransfers)
    }

    /// Makes the error for a worker that has ended badly. `how` fits after "ended with".
    fn failure(&self, how: &str) -> BenchError {
        if self.uses_device() {
            Error::Device(format!("a cold call ended with {how}")).into()
        } else {
            BenchError::Software(format!("its process ended with {how}"))
        }
    }
}

/// What a worker prints.
#[derive(Serialize, Deserialize)]
pub(crate) enum Answer<T> {
    /// The job's result.
    Done(T),
    /// A PE's result differs from the model's.
    Wrong,
}

/// The command that starts a worker.
#[derive(Clone, Copy)]
pub(crate) struct Worker<'a> {
    program: &'a OsString,
    arguments: &'a [OsString],
    cancel: &'a Cancel,
    deadline: Duration,
}

impl<'a> Worker<'a> {
    /// Returns the worker of `settings`, if they have one.
    pub fn of(settings: &'a Settings) -> Option<Self> {
        let (program, arguments) = settings.worker.as_ref()?.split_first()?;
        Some(Self { program, arguments, cancel: &settings.cancel, deadline: WORKER_DEADLINE })
    }

    /// Has a new process do `job`. Returns `None` if a PE's result was wrong.
    pub fn run<T: DeserializeOwned>(&self, job: &Job) -> Result<Option<T>, BenchError> {
        let finished = self.run_process(job)?;
        check_cancel(self.cancel)?;
        if !finished.status.success() {
            let message = finished.stderr.trim().trim_start_matches("error: ");
            return Err(job.failure(&format!("{}: {message}", finished.status)));
        }
        // A library may have printed something before the answer.
        let last_line = finished.stdout.lines().next_back().unwrap_or_default();
        match serde_json::from_str(last_line).map_err(BenchError::software)? {
            Answer::Done(result) => Ok(Some(result)),
            Answer::Wrong => Ok(None),
        }
    }

    fn run_process(&self, job: &Job) -> Result<Finished, BenchError> {
        let mut command = Program::at(self.program).command();
        command.args(self.arguments);
        command.arg(serde_json::to_string(job).map_err(BenchError::software)?);
        let outcome = Run::new(command, self.deadline).cancelled_by(self.cancel).finish();
        outcome.map_err(|error| match error {
            RunError::Interrupted => Error::Cancelled.into(),
            RunError::CannotStart { program, error } => {
                BenchError::Software(format!("{} does not start: {error}", program.display()))
            }
            other => job.failure(&format!("no answer: {other}")),
        })
    }
}

/// Makes as many cold calls as `workload` has, as the paper does: each is the first of a new process, and has an input
/// of its own. `job_for` makes the job for one such input.
pub(crate) fn cold_calls<T: DeserializeOwned>(
    settings: &Settings,
    workload: &WorkloadSpec,
    job_for: impl Fn(WorkloadSpec) -> Job,
) -> Result<Vec<T>, BenchError> {
    let Some(worker) = Worker::of(settings) else {
        return Err(BenchError::Usage("cold calls need a worker command".into()));
    };
    let scheme = workload.scheme()?;
    let op = workload.op()?;
    let mut results = Vec::new();
    for input in 0..workload.count {
        let seed = workload.seed.wrapping_add(input as u64);
        let job = job_for(WorkloadSpec { seed, count: 1, keys: Keys::Same, ..workload.clone() });
        let result = worker.run(&job)?;
        results.push(result.ok_or(BenchError::WrongResult { scheme, op, input })?);
    }
    Ok(results)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes settings whose worker is a shell script.
    fn with_script(script: &str) -> Settings {
        let command = ["sh", "-c", script].map(OsString::from);
        Settings { worker: Some(command.into()), ..Settings::default() }
    }

    #[test]
    fn the_answer_is_the_last_line() {
        let settings = with_script(r#"printf 'chatter\n{"Done":7}'"#);
        assert_eq!(Worker::of(&settings).unwrap().run(&Job::ColdTransfers), Ok(Some(7)));
    }

    #[test]
    fn a_failed_worker_is_quoted() {
        let settings = with_script("echo 'error: no card' >&2; exit 3");
        let error = Worker::of(&settings).unwrap().run::<u32>(&Job::ColdTransfers).unwrap_err();
        let cause = "a cold call ended with exit status: 3: no card";
        assert_eq!(error, BenchError::Device(Error::Device(cause.into())));
    }

    #[test]
    fn a_worker_that_hangs_is_ended_at_its_deadline() {
        let settings = with_script("sleep 600");
        let mut worker = Worker::of(&settings).unwrap();
        worker.deadline = Duration::from_millis(50);
        let error = worker.run::<u32>(&Job::OneCore(Vec::new())).unwrap_err();
        assert!(error.to_string().contains("did not end within 50ms"), "{error}");
    }

    #[test]
    fn a_cancelled_run_waits_for_no_worker() {
        let settings = with_script("sleep 600");
        settings.cancel.cancel();
        let outcome = Worker::of(&settings).unwrap().run::<u32>(&Job::ColdTransfers);
        assert_eq!(outcome, Err(BenchError::Device(Error::Cancelled)));
    }
}
