//! Times the calls of optimised libraries, which PEs are measured against.
//!
//! Each algorithm's folder says which library function is which scheme. The libraries draw their own
//! randomness, so a request's random bytes are ignored, and
//! [`Model::judge_baseline`](crate::Model::judge_baseline) judges what comes back.

pub(crate) mod aws_lc;
mod cipher;
pub(crate) mod pqclean;
mod timing;

use pqcha_runtime::{Framing, Op, Request, Scheme};

pub use cipher::Cipher;
pub use timing::Pass;
pub(crate) use timing::Run;

/// A library that gave no answer, or a wrong one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BaselineError(pub(crate) String);

/// An optimised library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Library {
    /// PQClean through the pqcrypto crates: the paper's baseline. It skips the FIPS 203 key checks.
    PqClean,
    /// AWS-LC through aws-lc-rs, for the FIPS sets. It runs the key checks.
    AwsLc,
}

impl Library {
    /// Returns the library's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::PqClean => "PQClean",
            Self::AwsLc => "AWS-LC",
        }
    }

    /// Names the code that the library runs on this machine: `AVX2`, `NEON` or `portable C`.
    pub fn code(self) -> &'static str {
        #[cfg(target_arch = "x86_64")]
        let has_avx2 = std::arch::is_x86_feature_detected!("avx2");
        #[cfg(not(target_arch = "x86_64"))]
        let has_avx2 = false;
        // The pqcrypto crates build their AVX2 code on neither system, nor does AWS-LC on Windows.
        let is_built = !(cfg!(windows) || (cfg!(target_os = "macos") && self == Self::PqClean));
        if has_avx2 && is_built {
            "AVX2"
        } else if cfg!(target_arch = "aarch64") {
            "NEON"
        } else {
            "portable C"
        }
    }
}

/// Runs the requests of one operation through a library. It gives `None` if the library refuses one.
pub(crate) type Timer = fn(Op, Run<'_>) -> Option<Pass>;

/// One library's code for one scheme.
#[derive(Clone, Copy, Debug)]
pub struct Baseline {
    /// The library.
    pub library: Library,
    scheme: Scheme,
    timer: Timer,
}

impl Baseline {
    /// Makes the baselines of `scheme` from a row of its algorithm's table.
    pub(crate) fn all_of(scheme: Scheme, timers: &[(Library, Timer)]) -> Vec<Self> {
        timers.iter().map(|&(library, timer)| Self { library, scheme, timer }).collect()
    }

    /// Runs `requests`, all of one operation, back to back under one clock reading.
    ///
    /// Each call goes from packed keys to packed results, as a PE's does. Signatures have the
    /// [standard framing](Framing::standard).
    pub fn time(self, requests: &[Request]) -> Result<Pass, BaselineError> {
        self.run(Run { requests, is_warm: true })
    }

    /// Runs `requests` like [`time`](Self::time), but with no call before the clock starts.
    pub fn time_cold(self, requests: &[Request]) -> Result<Pass, BaselineError> {
        self.run(Run { requests, is_warm: false })
    }

    fn run(self, run: Run<'_>) -> Result<Pass, BaselineError> {
        let cannot_run = || {
            let library = self.library.name();
            BaselineError(format!("{library} cannot run these {} requests", self.scheme))
        };
        let op = run.requests.first().ok_or_else(cannot_run)?.op();
        if !run.requests.iter().all(|request| request.op() == op && self.can_take(request)) {
            return Err(cannot_run());
        }
        (self.timer)(op, run).ok_or_else(cannot_run)
    }

    fn can_take(self, request: &Request) -> bool {
        let standard = Framing::standard(self.scheme);
        let has_standard_framing = request.framing().is_none_or(|framing| *framing == standard);
        has_standard_framing && request.check(self.scheme).is_ok()
    }
}
