//! Runs one call under one cut, and times the host's share of it.
//!
//! The call first runs with the PEs, whose answers are recorded. Then it runs again with those answers
//! played back, so that the host's time holds nothing of the simulation's.

use std::cell::{Cell, RefCell};
use std::hint::black_box;
use std::time::Instant;
use std::vec;

use pqcha_results::partition::Cut;
use pqcha_runtime::{Error, Reply, Request, Scheme};
use pqcha_software::algorithm::{Units, Work};
use pqcha_software::functions::{HashJob, RingJob};
use pqcha_software::schemes::algorithm;

use super::pes::{Pes, Traffic};

/// What one call has given under one cut.
pub(super) struct CutRun {
    pub reply: Reply,
    pub traffic: Traffic,
    answers: Vec<Answer>,
}

impl CutRun {
    /// Times the host's share of this run, which [`run_cut`] has made from the same arguments.
    pub fn time_host(
        &self,
        cut: Cut,
        scheme: Scheme,
        request: &Request,
    ) -> Result<HostTimes, Error> {
        if cut == Cut::Whole {
            return Ok(HostTimes::default());
        }
        // The first replay warms the caches.
        replay(cut, scheme, request, &self.answers)?;
        replay(cut, scheme, request, &self.answers)
    }
}

/// The time that the host has spent on each kind of [`Work`].
#[derive(Default)]
pub(super) struct HostTimes {
    ns_by_work: [f64; 4],
}

impl HostTimes {
    pub fn ns(&self, work: Work) -> f64 {
        self.ns_by_work[work as usize]
    }

    fn add(&mut self, work: Work, ns: f64) {
        self.ns_by_work[work as usize] += ns;
    }
}

/// The PEs' answer to one offer of work: a digest for each hash, or the one output of a ring job.
type Answer = Vec<Vec<u8>>;

/// Answers `request`, with the work that `cut` moves into hardware done by `pes`.
pub(super) fn run_cut(
    pes: &Pes<'_>,
    cut: Cut,
    scheme: Scheme,
    request: &Request,
) -> Result<CutRun, Error> {
    if cut == Cut::Whole {
        let mut traffic = Traffic::default();
        let reply = pes.whole_call(scheme, request, &mut traffic)?;
        return Ok(CutRun { reply, traffic, answers: Vec::new() });
    }

    let recorder = Recorder { pes, cut, recording: RefCell::default() };
    let reply = algorithm(scheme).perform_with(request, &recorder)?;
    let Recording { answers, traffic, error } = recorder.recording.into_inner();
    if let Some(error) = error {
        return Err(error);
    }
    Ok(CutRun { reply, traffic, answers })
}

/// Answers `request` with the recorded `answers` in place of the PEs, and times the host.
fn replay(
    cut: Cut,
    scheme: Scheme,
    request: &Request,
    answers: &[Answer],
) -> Result<HostTimes, Error> {
    let answers = RefCell::new(Vec::from(answers).into_iter());
    let current_work = Cell::new((Work::Coding, Instant::now()));
    let player = Player { cut, answers, current_work, times: RefCell::default() };
    black_box(algorithm(scheme).perform_with(request, &player))?;
    // This ends the last stretch of work, so that its time is counted.
    player.enter(Work::Coding);
    Ok(player.times.into_inner())
}

/// Gives the PEs the work that a cut moves into hardware, and records their answers.
struct Recorder<'a> {
    pes: &'a Pes<'a>,
    cut: Cut,
    recording: RefCell<Recording>,
}

#[derive(Default)]
struct Recording {
    answers: Vec<Answer>,
    traffic: Traffic,
    /// The PEs' first error. After it, the model finishes the call alone.
    error: Option<Error>,
}

impl Recorder<'_> {
    /// Lets `ask_pes` get an answer, and records it. Returns `None` once the PEs have failed.
    fn record(
        &self,
        ask_pes: impl FnOnce(&mut Traffic) -> Result<Answer, Error>,
    ) -> Option<Answer> {
        let mut recording = self.recording.borrow_mut();
        if recording.error.is_some() {
            return None;
        }
        match ask_pes(&mut recording.traffic) {
            Ok(answer) => {
                recording.answers.push(answer.clone());
                Some(answer)
            }
            Err(error) => {
                recording.error = Some(error);
                None
            }
        }
    }
}

impl Units for Recorder<'_> {
    fn hash(&self, jobs: &[HashJob]) -> Option<Vec<Vec<u8>>> {
        if !self.cut.moves_keccak() {
            return None;
        }
        self.record(|traffic| self.pes.hash(jobs, traffic))
    }

    fn ring(&self, make_job: &dyn Fn() -> RingJob) -> Option<Vec<u8>> {
        if !self.cut.moves_ring() {
            return None;
        }
        let mut answer = self.record(|traffic| Ok(vec![self.pes.ring(&make_job(), traffic)?]))?;
        answer.pop()
    }
}

/// Plays the recorded answers back, and times the host between them.
struct Player {
    cut: Cut,
    answers: RefCell<vec::IntoIter<Answer>>,
    /// What the host is doing, and since when.
    current_work: Cell<(Work, Instant)>,
    times: RefCell<HostTimes>,
}

impl Units for Player {
    fn enter(&self, work: Work) {
        let now = Instant::now();
        let (ended_work, since) = self.current_work.replace((work, now));
        self.times.borrow_mut().add(ended_work, (now - since).as_nanos() as f64);
    }

    fn hash(&self, _jobs: &[HashJob]) -> Option<Vec<Vec<u8>>> {
        if !self.cut.moves_keccak() {
            return None;
        }
        self.answers.borrow_mut().next()
    }

    fn ring(&self, make_job: &dyn Fn() -> RingJob) -> Option<Vec<u8>> {
        if !self.cut.moves_ring() {
            return None;
        }
        // Laying the job out for the PE is the host's work, so it is done and timed here too.
        black_box(make_job());
        self.answers.borrow_mut().next()?.pop()
    }
}
