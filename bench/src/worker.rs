//! Work that is done in a process of its own. The format is private, and holds only within one build.

use std::ffi::OsString;
use std::process::{Command, Stdio};

use pqcha_runtime::{Error, Op, Scheme};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{BenchError, Keys, Workload};

/// The inputs of a job.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Inputs {
    scheme: String,
    op: String,
    seed: u64,
    count: usize,
    keys: Keys,
}

impl Inputs {
    pub fn new((scheme, op): (Scheme, Op), seed: u64, count: usize, keys: Keys) -> Self {
        Self { scheme: scheme.to_string(), op: op.to_string(), seed, count, keys }
    }

    pub fn at_least(&self, count: usize) -> Self {
        Self { count: self.count.max(count), ..self.clone() }
    }

    pub fn workload(&self) -> Result<Workload, BenchError> {
        let (scheme, op) = self.call()?;
        Workload::new(scheme, op, self.seed, self.count, self.keys)
    }

    pub fn call(&self) -> Result<(Scheme, Op), BenchError> {
        Ok((self.scheme.parse().map_err(failed)?, self.op.parse().map_err(failed)?))
    }
}

/// A baseline is its index among those of the scheme.
#[derive(Serialize, Deserialize)]
pub(crate) enum Job {
    OneCore(Vec<Inputs>),
    AllCores(Vec<(Inputs, usize)>),
    ColdSoftware(Inputs, usize),
    ColdPe { inputs: Inputs, separate: bool },
    ColdTransfers,
}

/// What a worker prints.
#[derive(Serialize, Deserialize)]
pub(crate) enum Outcome<T> {
    Done(T),
    /// A PE's result differs from the model's.
    Wrong,
}

/// `None` for a wrong result.
pub(crate) fn delegate<T: DeserializeOwned>(
    command: Option<&[OsString]>,
    job: &Job,
) -> Result<Option<T>, BenchError> {
    let needed = || BenchError::Usage("cold calls need a worker command".into());
    let (program, arguments) = command.and_then(<[_]>::split_first).ok_or_else(needed)?;
    let text = serde_json::to_string(job).map_err(failed)?;
    let output = Command::new(program).args(arguments).arg(text).stdin(Stdio::null()).output();
    let output =
        output.map_err(|error| failed(format!("{} does not start: {error}", program.display())))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let said = said.trim().trim_start_matches("error: ");
        return Err(match job {
            Job::ColdPe { .. } | Job::ColdTransfers => {
                Error::Device(format!("a cold call ended with {}: {said}", output.status)).into()
            }
            _ => failed(format!("its process ended with {}: {said}", output.status)),
        });
    }
    // A library may have printed before it.
    let last = output.stdout.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    Ok(match serde_json::from_slice(last).map_err(failed)? {
        Outcome::Done(result) => Some(result),
        Outcome::Wrong => None,
    })
}

pub(crate) fn failed(why: impl ToString) -> BenchError {
    BenchError::Software(why.to_string())
}
