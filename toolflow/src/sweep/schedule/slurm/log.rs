//! Why a job has ended, by its log. Many clusters keep no accounts that could be asked.

use pqcha_results::sweep::Status;

use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::error::SweepError;

/// What a job prints first.
pub(crate) const STARTED: &str = "pqcha has started";

pub(super) const OUT_OF_MEMORY: &str = "the job ran out of memory; raise `memory` in [slurm]";

/// Slurm says so when the job has ended, even if the kernel has killed only one of its processes.
pub(super) fn ran_out_of_memory(log: &str) -> bool {
    let signs = ["oom-kill", "oom_kill", "xceeded memory limit", "xceeded job memory limit"];
    signs.iter().any(|sign| log.contains(sign))
}

pub(super) fn was_cancelled(log: &str) -> bool {
    log.contains("CANCELLED AT") || log.contains(&SweepError::Interrupted.to_string())
}

/// What the log of a job without a result says.
pub(super) fn verdict(log: &str) -> Option<Outcome> {
    let has = |words: &[&str]| words.iter().any(|word| log.contains(word));
    if has(&["DUE TO TIME LIMIT"]) {
        let cause = "Slurm's time limit ended the job; raise `time` in [slurm]";
        Some(Outcome::because(Status::Timeout, cause))
    } else if ran_out_of_memory(log) {
        Some(Outcome::because(Status::Failed, OUT_OF_MEMORY))
    } else if was_cancelled(log) {
        None
    } else {
        // Once pqcha has started, only its own errors count: a cluster's scripts print here too.
        let is_telling = |line: &&str| match has(&[STARTED]) {
            true => line.starts_with("error: "),
            false => !line.trim().is_empty(),
        };
        let last = log.lines().rfind(is_telling)?;
        Some(Outcome::because(Status::Failed, format!("the job ended with: {}", last.trim())))
    }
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
