//! Turns a [`Request`] into a [`Call`] of the PE that offers it, and the outputs into a [`Reply`].

use crate::executor::answer::Answer;
use crate::spec::{Function, PeSpec};
use crate::{Backend, Call, Cost, Error, Executor, Framing, Op, Reply, Request, Scheme};

/// The random bytes of a deterministic signature. No scheme takes more.
static NO_RANDOMNESS: [u8; 64] = [0; 64];

/// The values of the argument `mode`: the message follows a prefix, or it is mu.
const MODE_MESSAGE: u64 = 0;
const MODE_MU: u64 = 1;

impl Executor {
    /// Finds the PE and function that stand for `op` of `scheme`, whether or not the device holds it.
    pub fn find(&self, scheme: Scheme, op: Op) -> Result<(&PeSpec, &Function), Error> {
        self.pes()
            .iter()
            .flat_map(|pe| pe.functions.iter().map(move |function| (pe, function)))
            .find(|(_, function)| function.scheme == Some(scheme) && function.name == op.name())
            .ok_or_else(|| Error::Unsupported(format!("no PE is described for {scheme} {op}")))
    }

    /// Answers one request like [`Backend::perform`], and also returns what the call took.
    pub fn measure(&self, scheme: Scheme, request: &Request) -> Result<(Reply, Cost), Error> {
        self.measure_run(scheme, request.op(), &[request]).remove(0)
    }

    /// Answers `requests` like [`Backend::perform_all`], and also returns what each call took.
    pub fn measure_all(
        &self,
        scheme: Scheme,
        requests: &[&Request],
    ) -> Vec<Result<(Reply, Cost), Error>> {
        let runs = requests.chunk_by(|first, second| first.op() == second.op());
        let mut results_of_runs = runs.map(|run| self.measure_run(scheme, run[0].op(), run));
        // There is mostly one run, whose results then stay where they are.
        let mut results = results_of_runs.next().unwrap_or_default();
        results.extend(results_of_runs.flatten());
        results
    }

    /// Checks that `request` is a valid one for `op`, and makes the PE's call of it.
    pub(crate) fn prepare<'a>(
        &self,
        scheme: Scheme,
        op: Op,
        request: &'a Request,
    ) -> Result<(&PeSpec, &Function, Call<'a>), Error> {
        check_request(scheme, op, request)?;
        let (pe, function) = self.find(scheme, op)?;
        Ok((pe, function, call_of(scheme, pe, function, request)?))
    }

    /// Runs `requests` on one instance of the PE for `op`. An invalid request fails alone.
    pub(crate) fn measure_run(
        &self,
        scheme: Scheme,
        op: Op,
        requests: &[&Request],
    ) -> Vec<Result<(Reply, Cost), Error>> {
        let (pe, function) = match self.find(scheme, op) {
            Ok(callee) => callee,
            Err(error) => {
                let fail = |request| check_request(scheme, op, request).and(Err(error.clone()));
                return requests.iter().copied().map(fail).collect();
            }
        };
        let calls = requests.iter().map(|request| {
            check_request(scheme, op, request)?;
            call_of(scheme, pe, function, request)
        });
        self.run_and_read(pe, function, calls, &|answer| reply(op, answer))
    }
}

impl Backend for Executor {
    fn perform(&self, scheme: Scheme, request: &Request) -> Result<Reply, Error> {
        self.measure(scheme, request).map(|(reply, _)| reply)
    }

    fn perform_all(&self, scheme: Scheme, requests: &[&Request]) -> Vec<Result<Reply, Error>> {
        let results = self.measure_all(scheme, requests);
        results.into_iter().map(|result| result.map(|(reply, _)| reply)).collect()
    }

    fn perform_detached(&self, scheme: Scheme, request: Request) -> Result<Reply, Error> {
        self.run_detached(scheme, request)
    }
}

/// Fails unless `request` is a valid one for `op` of `scheme`.
fn check_request(scheme: Scheme, op: Op, request: &Request) -> Result<(), Error> {
    if request.op() != op {
        let cause = format!("a request for `{}` among `{op}`", request.op());
        return Err(Error::InvalidCall(cause));
    }
    request.check(scheme)
}

/// Makes the call of `function` that stands for `request`.
fn call_of<'a>(
    scheme: Scheme,
    pe: &PeSpec,
    function: &Function,
    request: &'a Request,
) -> Result<Call<'a>, Error> {
    give_inputs(scheme, function, request).map_err(|missing| {
        Error::Unsupported(format!("`{}` has no argument for {missing}", pe.name))
    })
}

/// Gives the inputs of `request` to the arguments of `function`. The error names an input for which
/// `function` has no argument.
fn give_inputs<'a>(
    scheme: Scheme,
    function: &Function,
    request: &'a Request,
) -> Result<Call<'a>, &'static str> {
    let call = Call::new();
    match request {
        Request::Keygen { seed } => Ok(call.input("coins", seed)),
        Request::Encaps { pk, coins } => Ok(call.input("pk", pk).input("buf", coins)),
        Request::Decaps { sk, ct } => Ok(call.input("sk", sk).input("ct", ct)),
        Request::Sign { sk, message, framing, rnd } => {
            let call =
                call.input("sk", sk).input("m", message).scalar("mlen", message.len() as u64);
            let call = match (function.argument("rnd"), rnd) {
                (Some(_), Some(rnd)) => call.input("rnd", rnd),
                (Some(_), None) => call.input("rnd", &NO_RANDOMNESS[..scheme.shape().coin_bytes()]),
                (None, None) => call,
                (None, Some(_)) => return Err("randomness, and signs only deterministically"),
            };
            add_framing(function, call, framing)
        }
        Request::Verify { pk, sm, framing } => {
            let call = call.input("pk", pk).input("sm", sm).scalar("smlen", sm.len() as u64);
            add_framing(function, call, framing)
        }
    }
}

fn add_framing<'a>(
    function: &Function,
    mut call: Call<'a>,
    framing: &'a Framing,
) -> Result<Call<'a>, &'static str> {
    let (prefix, mode): (&[u8], _) = match framing {
        Framing::Prefix(prefix) => (prefix, MODE_MESSAGE),
        Framing::Mu => (&[], MODE_MU),
    };
    match function.argument("prefix") {
        Some(_) => call = call.input("prefix", prefix).scalar("prefixlen", prefix.len() as u64),
        None if prefix.is_empty() => {}
        None => return Err("a context or pre-hash prefix"),
    }
    match function.argument("mode") {
        Some(_) => Ok(call.scalar("mode", mode)),
        None if mode == MODE_MESSAGE => Ok(call),
        None => Err("an external mu"),
    }
}

/// Makes the reply to a request for `op`.
fn reply(op: Op, answer: &Answer<'_>) -> Result<Reply, Error> {
    if let Some(refusal) = answer.refusal {
        return Ok(Reply::Refused(refusal));
    }
    let output = |name| answer.output(name);
    Ok(match op {
        Op::Keygen => Reply::Keys { pk: output("pk")?, sk: output("sk")? },
        Op::Encaps => Reply::Encapsulated { ct: output("ct")?, ss: output("ss")? },
        Op::Decaps => Reply::Decapsulated { ss: output("ss")? },
        Op::Sign => Reply::Signed { sm: output("sm")? },
        Op::Verify => Reply::Opened { m: output("m")? },
    })
}
