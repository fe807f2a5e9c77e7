//! Tells from its log why a job has ended. Many clusters keep no accounts that could be asked.

use pqcha_results::sweep::Status;

use crate::sweep::error::SweepError;
use crate::sweep::outcome::Outcome;

/// The line that a job prints first.
pub(crate) const STARTED: &str = "pqcha has started";

pub(super) const OUT_OF_MEMORY: &str = "the job ran out of memory; raise `memory` in [slurm]";

/// How Slurm's releases say that a job ran out of memory. `Exceeded` comes with and without a capital.
const MEMORY_SIGNS: [&str; 4] =
    ["oom-kill", "oom_kill", "xceeded memory limit", "xceeded job memory limit"];

/// Tells whether the job ran out of memory. Slurm says so when the job has ended, even if the kernel
/// has killed only one of its processes.
pub(super) fn ran_out_of_memory(log: &str) -> bool {
    MEMORY_SIGNS.iter().any(|sign| log.contains(sign))
}

fn was_cancelled(log: &str) -> bool {
    log.contains("CANCELLED AT") || log.contains(&SweepError::Interrupted.to_string())
}

/// Tells whether the log of a job without a result says why it has none.
pub(super) fn is_explained(log: &str) -> bool {
    was_cancelled(log) || verdict(log).is_some()
}

/// Returns the failure that the log of a job without a result tells of. A cancellation is none.
pub(super) fn verdict(log: &str) -> Option<Outcome> {
    if log.contains("DUE TO TIME LIMIT") {
        let cause = "Slurm's time limit ended the job; raise `time` in [slurm]";
        return Some(Outcome::because(Status::Timeout, cause));
    }
    if ran_out_of_memory(log) {
        return Some(Outcome::because(Status::Failed, OUT_OF_MEMORY));
    }
    if was_cancelled(log) {
        return None;
    }
    let last_words = if log.contains(STARTED) {
        // Once pqcha has started, only its own errors count: a cluster's scripts print here too.
        log.lines().rfind(|line| line.starts_with("error: "))?
    } else {
        log.lines().rfind(|line| !line.trim().is_empty())?
    };
    Some(Outcome::because(Status::Failed, format!("the job ended with: {}", last_words.trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jobs_log_tells_a_failure_from_a_cancellation() {
        let status = |log| verdict(log).map(|outcome| outcome.status);
        let cancelled = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-02T03:04:05";
        assert_eq!(status(&format!("{cancelled} DUE TO TIME LIMIT ***")), Some(Status::Timeout));
        assert_eq!(verdict(&format!("{cancelled} DUE TO PREEMPTION ***")), None);
        assert_eq!(verdict(&format!("{cancelled} ***")), None);
        assert_eq!(verdict("\n"), None);
        assert_eq!(verdict(&format!("{STARTED}\nEpilog: thank you\n")), None);
        let cause = |log| verdict(log).unwrap().cause.unwrap();
        assert!(cause("error: Detected 1 oom_kill event in StepId=7.batch").contains("memory"));
        assert!(cause("pqcha-1: version `GLIBC_2.34' not found\n").contains("GLIBC"));
    }
}
