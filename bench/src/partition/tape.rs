//! One call under one cut. It runs first with the PEs, whose answers are kept, and then again with those
//! answers, so that the host's own time holds nothing of the simulation's.

use std::cell::{Cell, RefCell};
use std::slice;
use std::time::Instant;

use pqcha_devices::Target;
use pqcha_results::partition::Cut;
use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_runtime::{Call, Cost, Error, Executor, Reply, Request, Scheme};
use pqcha_software::algorithm::{Units, Work};
use pqcha_software::functions::{HashJob, RingJob, StandardFunction};
use pqcha_software::schemes::algorithm;

/// What the PEs were asked for.
#[derive(Default)]
pub(super) struct Traffic {
    pub costs: Vec<Cost>,
    /// Words of 32 bits to the PEs and from them: data, arguments, the start and the return value.
    pub words: [f64; 2],
    /// From start to interrupt, for a host that moves each word itself.
    pub word_fed_cycles: f64,
}

impl Traffic {
    fn add(&mut self, cost: Cost, [bytes_in, bytes_out]: [usize; 2], word_fed: &Cost) {
        self.words[0] += bytes_in.div_ceil(4) as f64 + cost.bus.register_writes as f64;
        self.words[1] += bytes_out.div_ceil(4) as f64 + cost.bus.interrupts as f64;
        self.word_fed_cycles += word_fed.cycles.map_or(0.0, |it| it.total as f64);
        self.costs.push(cost);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pes<'a> {
    pub target: &'a Target,
    pub executor: &'a Executor,
}

impl<'a> Pes<'a> {
    fn function(self, name: &str) -> Result<(&'a PeSpec, &'a Function), Error> {
        let lacking = || Error::Unsupported(format!("no core has the function `{name}`"));
        self.target.function(name).ok_or_else(lacking)
    }

    fn run(self, name: &str, calls: &[Call<'_>]) -> Result<Vec<(Vec<u8>, Cost)>, Error> {
        let (pe, function) = self.function(name)?;
        let results = self.executor.run(pe, function, calls).into_iter();
        results
            .map(|it| it.map(|mut it| (it.take("out").unwrap_or_default().to_vec(), it.cost)))
            .collect()
    }

    fn hash(self, calls: &[HashJob], traffic: &mut Traffic) -> Result<Vec<Vec<u8>>, Error> {
        let name = calls.first().map_or("", |it| it.function.name());
        let (_, function) = self.function(name)?;
        let made = calls.iter().map(|it| it.call(function));
        let answers = self.run(name, &made.collect::<Vec<_>>())?.into_iter().zip(calls);
        let note = |((mut out, cost), call): ((Vec<u8>, Cost), &HashJob)| {
            traffic.add(cost, [call.message.len(), call.length], &cost);
            out.resize(call.length, 0);
            out
        };
        Ok(answers.map(note).collect())
    }

    /// Through both feeds. If they differ, the answer is one that no record accepts.
    pub fn ring(self, job: &RingJob, traffic: &mut Traffic) -> Result<Vec<u8>, Error> {
        let [bursts, words] = [StandardFunction::Ring, StandardFunction::RingWords]
            .map(|feed| self.run(feed.name(), slice::from_ref(&job.call())));
        let ((mut out, cost), (again, word_fed)) = (bursts?.remove(0), words?.remove(0));
        traffic.add(cost, [job.input.len(), out.len()], &word_fed);
        if out != again {
            out.clear();
        }
        out.resize(job.outputs.len() * RingJob::POLYNOMIAL_BYTES, 0);
        Ok(out)
    }
}

struct Recorder<'a> {
    pes: Pes<'a>,
    cut: Cut,
    traffic: RefCell<Traffic>,
    answers: RefCell<Vec<Vec<Vec<u8>>>>,
    /// After one, the model finishes the call alone.
    error: RefCell<Option<Error>>,
}

impl Recorder<'_> {
    fn keep(
        &self,
        ask: impl FnOnce(&mut Traffic) -> Result<Vec<Vec<u8>>, Error>,
    ) -> Option<Vec<Vec<u8>>> {
        let mut error = self.error.borrow_mut();
        let answer = error.is_none().then(|| ask(&mut self.traffic.borrow_mut()))?;
        let answer = answer.map_err(|it| *error = Some(it)).ok()?;
        self.answers.borrow_mut().push(answer.clone());
        Some(answer)
    }
}

impl Units for Recorder<'_> {
    fn hash(&self, calls: &[HashJob]) -> Option<Vec<Vec<u8>>> {
        self.cut.moves_keccak().then(|| self.keep(|traffic| self.pes.hash(calls, traffic)))?
    }

    fn ring(&self, job: &dyn Fn() -> RingJob) -> Option<Vec<u8>> {
        let ask = |traffic: &mut Traffic| Ok(vec![self.pes.ring(&job(), traffic)?]);
        self.cut.moves_ring().then(|| self.keep(ask))??.pop()
    }
}

struct Player {
    cut: Cut,
    answers: RefCell<std::vec::IntoIter<Vec<Vec<u8>>>>,
    doing: Cell<(Work, Instant)>,
    ns: RefCell<[f64; 4]>,
}

impl Units for Player {
    fn enter(&self, work: Work) {
        let now = Instant::now();
        let (before, since) = self.doing.replace((work, now));
        self.ns.borrow_mut()[before as usize] += (now - since).as_nanos() as f64;
    }

    fn hash(&self, _: &[HashJob]) -> Option<Vec<Vec<u8>>> {
        self.cut.moves_keccak().then(|| self.answers.borrow_mut().next())?
    }

    fn ring(&self, job: &dyn Fn() -> RingJob) -> Option<Vec<u8>> {
        self.cut.moves_ring().then(|| std::hint::black_box(job()))?;
        self.answers.borrow_mut().next()?.pop()
    }
}

pub(super) struct Taken {
    pub reply: Reply,
    pub traffic: Traffic,
    /// By [`Work`].
    pub host_ns: [f64; 4],
}

pub(super) fn take(
    pes: Pes<'_>,
    cut: Cut,
    scheme: Scheme,
    request: &Request,
) -> Result<Taken, Error> {
    if cut == Cut::Whole {
        let ((reply, cost), mut traffic) =
            (pes.executor.measure(scheme, request)?, Traffic::default());
        let bytes = [cost.bus.bytes_in, cost.bus.bytes - cost.bus.bytes_in];
        traffic.add(cost, bytes.map(|it| it as usize), &cost);
        return Ok(Taken { reply, traffic, host_ns: [0.0; 4] });
    }
    let (traffic, answers, error) = Default::default();
    let recorder = Recorder { pes, cut, traffic, answers, error };
    let reply = algorithm(scheme).perform_with(request, &recorder)?;
    recorder.error.take().map_or(Ok(()), Err)?;
    let play = || {
        let answers = recorder.answers.borrow().clone().into_iter().into();
        let doing = Cell::new((Work::Coding, Instant::now()));
        let player = Player { cut, answers, doing, ns: RefCell::default() };
        std::hint::black_box(algorithm(scheme).perform_with(request, &player))?;
        player.enter(Work::Coding);
        Ok::<_, Error>(player.ns.take())
    };
    // The first time warms the caches.
    Ok(Taken { reply, host_ns: play().and_then(|_| play())?, traffic: recorder.traffic.take() })
}
