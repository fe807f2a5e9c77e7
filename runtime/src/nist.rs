//! Turns a [`Request`] into a [`Call`] of the PE that offers it, and the outputs into a [`Reply`].

use std::slice;

use crate::spec::{Function, PeSpec};
use crate::{Backend, Call, Completed, Cost, Error, Executor, Framing, Op, Reply, Request, Scheme};

impl Executor {
    /// The PE and function that stand for `op` of `scheme`, whether or not the device holds it.
    pub fn find(&self, scheme: Scheme, op: Op) -> Result<(&PeSpec, &Function), Error> {
        self.pes()
            .iter()
            .flat_map(|pe| pe.functions.iter().map(move |function| (pe, function)))
            .find(|(_, function)| function.scheme == Some(scheme) && function.name == op.name())
            .ok_or_else(|| Error::Unsupported(format!("no PE is described for {scheme} {op}")))
    }

    /// Like [`Backend::perform`], with what the call took.
    pub fn measure(&self, scheme: Scheme, request: &Request) -> Result<(Reply, Cost), Error> {
        let (pe, function, call) = self.prepare(scheme, request.op(), request)?;
        let mut completed = self.run(pe, function, slice::from_ref(&call)).remove(0)?;
        Ok((reply(pe, request.op(), &mut completed)?, completed.cost))
    }

    pub(crate) fn prepare<'a>(
        &self,
        scheme: Scheme,
        op: Op,
        request: &'a Request,
    ) -> Result<(&PeSpec, &Function, Call<'a>), Error> {
        if request.op() != op {
            return Err(Error::InvalidCall(format!(
                "a request for `{}` among `{op}`",
                request.op()
            )));
        }
        request.check(scheme)?;
        let (pe, function) = self.find(scheme, op)?;
        let call = call(function, request).map_err(|what| {
            Error::Unsupported(format!("`{}` has no argument for {what}", pe.name))
        })?;
        Ok((pe, function, call))
    }

    /// Like [`Backend::perform_all`], with what each call took.
    pub fn measure_all(
        &self,
        scheme: Scheme,
        requests: &[&Request],
    ) -> Vec<Result<(Reply, Cost), Error>> {
        let runs = requests.chunk_by(|a, b| a.op() == b.op());
        runs.flat_map(|run| self.measure_run(scheme, run[0].op(), run)).collect()
    }

    /// A request for anything but `op` fails.
    pub(crate) fn measure_run(
        &self,
        scheme: Scheme,
        op: Op,
        requests: &[&Request],
    ) -> Vec<Result<(Reply, Cost), Error>> {
        let (mut calls, mut of) = (Vec::with_capacity(requests.len()), None);
        let mut admit = |request| {
            let (pe, function, call) = self.prepare(scheme, op, request)?;
            calls.push(call);
            Ok(of.insert((pe, function)).0)
        };
        let admitted: Vec<Result<_, Error>> =
            requests.iter().map(|request| admit(request)).collect();
        let results = of.map(|(pe, function)| self.run(pe, function, &calls));
        let mut results = results.into_iter().flatten();
        let answer = |pe| match pe {
            Ok(pe) => {
                Some(results.next()?.and_then(|mut it| Ok((reply(pe, op, &mut it)?, it.cost))))
            }
            Err(error) => Some(Err(error)),
        };
        admitted.into_iter().filter_map(answer).collect()
    }
}

impl Backend for Executor {
    fn perform(&self, scheme: Scheme, request: &Request) -> Result<Reply, Error> {
        Ok(self.measure(scheme, request)?.0)
    }

    fn perform_all(&self, scheme: Scheme, requests: &[&Request]) -> Vec<Result<Reply, Error>> {
        self.measure_all(scheme, requests).into_iter().map(|it| Ok(it?.0)).collect()
    }

    fn perform_detached(&self, scheme: Scheme, request: Request) -> Result<Reply, Error> {
        self.run_detached(scheme, request)
    }
}

/// The error names what `function` cannot express.
fn call<'a>(function: &Function, request: &'a Request) -> Result<Call<'a>, &'static str> {
    let call = Call::new();
    match request {
        Request::Keygen { seed } => Ok(call.input("coins", seed)),
        Request::Encaps { pk, coins } => Ok(call.input("pk", pk).input("buf", coins)),
        Request::Decaps { sk, ct } => Ok(call.input("sk", sk).input("ct", ct)),
        Request::Sign { sk, message, framing, rnd } => {
            let call =
                call.input("sk", sk).input("m", message).scalar("mlen", message.len() as u64);
            let call = match (function.argument("rnd"), rnd) {
                (Some(_), rnd) => call.input("rnd", rnd.as_deref().unwrap_or(&[0; 32])),
                (None, None) => call,
                (None, Some(_)) => return Err("randomness, and signs only deterministically"),
            };
            framed(function, call, framing)
        }
        Request::Verify { pk, sm, framing } => framed(
            function,
            call.input("pk", pk).input("sm", sm).scalar("smlen", sm.len() as u64),
            framing,
        ),
    }
}

fn framed<'a>(
    function: &Function,
    mut call: Call<'a>,
    framing: &'a Framing,
) -> Result<Call<'a>, &'static str> {
    let (prefix, mode): (&[u8], _) = match framing {
        Framing::Prefix(prefix) => (prefix, 0),
        Framing::Mu => (&[], 1),
    };
    match function.argument("prefix") {
        Some(_) => call = call.input("prefix", prefix).scalar("prefixlen", prefix.len() as u64),
        None if prefix.is_empty() => {}
        None => return Err("a context or pre-hash prefix"),
    }
    match function.argument("mode") {
        Some(_) => Ok(call.scalar("mode", mode)),
        None if mode == 0 => Ok(call),
        None => Err("an external mu"),
    }
}

fn reply(pe: &PeSpec, op: Op, completed: &mut Completed) -> Result<Reply, Error> {
    if let Some(refusal) = completed.refusal {
        return Ok(Reply::Refused(refusal));
    }
    let mut take = |name| {
        let missing = || Error::InvalidCall(format!("`{}` has no output `{name}`", pe.name));
        completed.take(name).ok_or_else(missing)
    };
    Ok(match op {
        Op::Keygen => Reply::Keys { pk: take("pk")?, sk: take("sk")? },
        Op::Encaps => Reply::Encapsulated { ct: take("ct")?, ss: take("ss")? },
        Op::Decaps => Reply::Decapsulated { ss: take("ss")? },
        Op::Sign => Reply::Signed { sm: take("sm")? },
        Op::Verify => Reply::Opened { m: take("m")? },
    })
}
