//! Optimised libraries that PEs are timed against.
//!
//! They draw their own randomness, so they are no [`Backend`]: the random
//! bytes of a request are ignored, and [`check`] has the model judge what comes back.

mod aws_lc;
mod cipher;
mod pqclean;

use std::time::{Duration, Instant};

use pqcha_runtime::{Backend, Family, Framing, Reply, Request, Scheme};

use crate::Model;
#[doc(hidden)]
pub use cipher::Cipher;

/// A library that gave no answer, or a wrong one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BaselineError(String);

/// One library.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Baseline {
    /// PQClean through the pqcrypto crates: the paper's baseline. It skips the FIPS 203 key checks.
    PqClean,
    /// AWS-LC through aws-lc-rs, for the FIPS sets. It runs the key checks.
    AwsLc,
}

/// One timed run over a list of requests.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pass {
    /// The time for all of them together.
    pub elapsed: Duration,
    /// One for each request.
    pub replies: Vec<Reply>,
}

impl Baseline {
    /// The libraries that offer `scheme`.
    pub fn all(scheme: Scheme) -> &'static [Self] {
        if scheme.is_fips() { &[Self::PqClean, Self::AwsLc] } else { &[Self::PqClean] }
    }

    /// The library's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::PqClean => "PQClean",
            Self::AwsLc => "AWS-LC",
        }
    }

    /// The code that the library runs on this machine: `AVX2`, `NEON` or `portable C`.
    pub fn code(self) -> &'static str {
        #[cfg(target_arch = "x86_64")]
        let avx2 = std::arch::is_x86_feature_detected!("avx2");
        #[cfg(not(target_arch = "x86_64"))]
        let avx2 = false;
        // The pqcrypto crates build their AVX2 code on neither system, nor does AWS-LC on Windows.
        let built = !(cfg!(windows) || (cfg!(target_os = "macos") && self == Self::PqClean));
        if avx2 && built {
            "AVX2"
        } else if cfg!(target_arch = "aarch64") {
            "NEON"
        } else {
            "portable C"
        }
    }

    /// Runs `requests`, all of one operation, back to back under one clock reading.
    ///
    /// Each call goes from packed keys to packed results, as a PE's does. Signatures have the
    /// [standard framing](Framing::standard).
    pub fn time(self, scheme: Scheme, requests: &[Request]) -> Result<Pass, BaselineError> {
        self.run(scheme, Run { requests, is_warm: true })
    }

    /// Like [`time`](Self::time), with no call before the clock starts.
    pub fn time_cold(self, scheme: Scheme, requests: &[Request]) -> Result<Pass, BaselineError> {
        self.run(scheme, Run { requests, is_warm: false })
    }

    fn run(self, scheme: Scheme, run: Run<'_>) -> Result<Pass, BaselineError> {
        let requests = run.requests;
        let fits = |request: &Request| {
            let framed = match request {
                Request::Sign { framing, .. } | Request::Verify { framing, .. } => {
                    *framing == Framing::standard(scheme)
                }
                _ => true,
            };
            framed && request.op() == requests[0].op() && request.check(scheme).is_ok()
        };
        let pass =
            requests.first().filter(|_| requests.iter().all(fits)).and_then(|first| match self {
                Self::PqClean => pqclean::time(scheme, first.op(), run),
                Self::AwsLc => aws_lc::time(scheme, first.op(), run),
            });
        pass.ok_or_else(|| {
            BaselineError(format!("{} cannot run these {scheme} requests", self.name()))
        })
    }
}

#[derive(Clone, Copy)]
struct Run<'a> {
    requests: &'a [Request],
    is_warm: bool,
}

/// Times `call` alone. `prepare` and `finish` convert to and from the library's types, off the clock.
fn timed<'a, In, Out>(
    Run { requests, is_warm }: Run<'a>,
    prepare: impl Fn(&'a Request) -> Option<In>,
    call: impl Fn(&In) -> Out,
    finish: impl Fn(&In, Out) -> Option<Reply>,
) -> Option<Pass> {
    let inputs: Vec<In> = requests.iter().map(prepare).collect::<Option<_>>()?;
    // Filling every slot first keeps page faults off the clock.
    let mut outputs: Vec<Option<Out>> =
        inputs.iter().map(|input| is_warm.then(|| call(input))).collect();
    let began = Instant::now();
    for (input, output) in inputs.iter().zip(&mut outputs) {
        *output = Some(call(std::hint::black_box(input)));
    }
    let elapsed = began.elapsed();
    let replies = inputs.iter().zip(outputs).map(|(input, output)| finish(input, output?));
    Some(Pass { elapsed, replies: replies.collect::<Option<_>>()? })
}

/// Has the model judge a baseline's `reply`, whatever randomness went into it.
///
/// `secret_key` belongs to the public key of an encapsulation, and `public_key` to the secret key
/// of a signature.
pub fn check(
    scheme: Scheme,
    (public_key, secret_key): (&[u8], &[u8]),
    request: &Request,
    reply: &Reply,
) -> Result<(), BaselineError> {
    let model = |request: &Request| Model::default().perform(scheme, request).ok();
    let decapsulates = |sk: &[u8], reply: &Reply| {
        let Reply::Encapsulated { ct, ss } = reply else { return false };
        model(&Request::Decaps { sk: sk.into(), ct: ct.clone() })
            == Some(Reply::Decapsulated { ss: ss.clone() })
    };
    let right = match (request, reply, scheme.family()) {
        (Request::Keygen { .. }, Reply::Keys { pk, sk }, Family::Kem) => {
            let encaps = Request::Encaps { pk: pk.clone(), coins: (&[1; 32]).into() };
            model(&encaps).is_some_and(|reply| decapsulates(sk, &reply))
        }
        (Request::Keygen { .. }, Reply::Keys { pk, sk }, Family::Dsa) => {
            Model::public_key(scheme, sk).as_ref() == Some(pk)
        }
        (Request::Encaps { .. }, ..) => decapsulates(secret_key, reply),
        (Request::Sign { message, framing, .. }, Reply::Signed { sm }, _) => {
            let verify =
                Request::Verify { pk: public_key.into(), sm: sm.clone(), framing: framing.clone() };
            model(&verify) == Some(Reply::Opened { m: message.clone() })
        }
        _ => model(request).as_ref() == Some(reply),
    };
    let wrong =
        || BaselineError(format!("the model rejects a result of {scheme} {}", request.op()));
    if right { Ok(()) } else { Err(wrong()) }
}
