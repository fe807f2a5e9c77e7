//! The one loop in which a library's calls are timed.

use std::time::{Duration, Instant};

use pqcha_runtime::{Reply, Request};

/// One timed run over a list of requests.
#[derive(Debug)]
#[non_exhaustive]
pub struct Pass {
    /// The time for all requests together.
    pub elapsed: Duration,
    /// The reply to each request.
    pub replies: Vec<Reply>,
}

/// The requests that are to be timed.
#[derive(Clone, Copy)]
pub(crate) struct Run<'a> {
    pub requests: &'a [Request],
    /// Each call is made once before the clock starts.
    pub is_warm: bool,
}

/// Times `call` alone. `prepare` and `finish` convert to and from the library's types, off the clock.
pub(super) fn timed<'a, In, Out>(
    run: Run<'a>,
    prepare: impl Fn(&'a Request) -> Option<In>,
    call: impl Fn(&In) -> Out,
    finish: impl Fn(&In, Out) -> Option<Reply>,
) -> Option<Pass> {
    let inputs: Vec<In> = run.requests.iter().map(prepare).collect::<Option<_>>()?;
    // Filling every slot first keeps page faults off the clock.
    let mut outputs: Vec<Option<Out>> =
        inputs.iter().map(|input| run.is_warm.then(|| call(input))).collect();
    let began = Instant::now();
    for (input, output) in inputs.iter().zip(&mut outputs) {
        *output = Some(call(std::hint::black_box(input)));
    }
    let elapsed = began.elapsed();
    let replies = inputs.iter().zip(outputs).map(|(input, output)| finish(input, output?));
    Some(Pass { elapsed, replies: replies.collect::<Option<_>>()? })
}
