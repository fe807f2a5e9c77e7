//! The test of power: a fixed-against-random t-test (TVLA) on the toggles of each cycle.
//!
//! The traces are two independent sets. Among thousands of cycles, some exceed the threshold by chance. So
//! a cycle counts only if it does in both sets, with the same sign.

use std::num::NonZeroUsize;
use std::ops::{Range, RangeInclusive};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use pqcha_devices::simulation::{Instrument, Modules, Reading, Signals};
use pqcha_results::leak::{Curve, CurvePoint, LeakResult, PowerLeak, THRESHOLD, TTestRun};
use pqcha_results::{Figure, Source};
use pqcha_runtime::Error;
use pqcha_software::Seeded;
use pqcha_software::secrets::{Choice, Secret, Variation};
use pqcha_system::Advance;
use rayon::prelude::*;

use super::call::AnyCall;
use super::selection::Tested;
use super::session::{Session, call_with};
use super::t_test::{Class, TTest};

const ORDERS: [u8; 2] = [1, 2];

/// Toggles are counted for at most this many modules, of which the first is the whole core.
const MOST_MODULES: usize = 64;

/// The sums of a set take at most this memory. A long job gets fewer modules for that, and a very long one
/// has its cycles added up.
const MOST_BYTES: usize = 96 << 20;

/// One instance makes this many traces in a row, so that all CPU cores can share a set.
const TRACES_PER_INSTANCE: u32 = 25;

/// Unless the user gives a number, a call gets as many hundreds of traces as take about these cycles. Each
/// trace also costs the host as much as the further cycles do.
const USUAL_CYCLES: u64 = 4_000_000;
const FURTHER_CYCLES: u64 = 200;
const USUAL_TRACES: RangeInclusive<u64> = 200..=20_000;

/// The progress of a campaign is told in this many parts, however many traces it has.
const PARTS_OF_CAMPAIGN: usize = 10_000;

/// A curve in the result has at most this many points.
const CURVE_POINTS: usize = 1000;

pub(super) fn run(
    session: &Session<'_>,
    functions: &[&Tested],
    signals: &Signals,
    result: &mut LeakResult,
) -> Result<(), Error> {
    let mut varied = Vec::new();
    for &function in functions {
        let (hashed, mut secrets): (Vec<_>, Vec<_>) = function
            .secrets
            .iter()
            .partition(|secret| secret.description.variation == Variation::Hashed);
        if function.has_named_secrets || secrets.is_empty() {
            result.notes.extend(hashed.iter().map(|secret| {
                let name = &secret.description.name;
                format!(
                    "{function} has no test of power for `{name}`, which also decides public values"
                )
            }));
        } else {
            secrets.truncate(1);
        }
        varied.extend(secrets.into_iter().map(|secret| (function, secret)));
    }
    for (index, &(function, secret)) in varied.iter().enumerate() {
        let place = Place { index, campaigns: varied.len() };
        Campaign::new(session, function, secret, signals, place)?.run(result)?;
    }
    Ok(())
}

/// Which campaign of how many one is.
#[derive(Clone, Copy)]
struct Place {
    index: usize,
    campaigns: usize,
}

/// The traces of one secret of one function.
struct Campaign<'a> {
    session: &'a Session<'a>,
    function: &'a Tested,
    secret: &'a Secret<AnyCall>,
    fixed_call: AnyCall,
    /// The cycles of the fixed call.
    cycles: u64,
    /// The traces of both sets.
    traces: u32,
    cycles_per_sample: u64,
    modules: Arc<Modules>,
    /// One trace of the fixed call. It is in neither set.
    origin: Vec<u32>,
    /// The core does not repeat itself from job to job, as one with a generator of masks does not. All its
    /// instances would go through the same masks, so each set is made on a single one.
    moves_on: bool,
    place: Place,
    traces_made: AtomicU32,
}

impl<'a> Campaign<'a> {
    fn new(
        session: &'a Session<'a>,
        function: &'a Tested,
        secret: &'a Secret<AnyCall>,
        signals: &Signals,
        place: Place,
    ) -> Result<Self, Error> {
        let fixed_call = call_with(secret, function.fixed_value(&secret.description.name))?;
        let cycles = session.cycles_of(function, &fixed_call)?.total;

        let most_points = (MOST_BYTES / TTest::BYTES_PER_POINT) as u64;
        let cycles_per_sample = (cycles + 1).div_ceil(most_points);
        let module_count = (most_points / (cycles + 1)).clamp(1, MOST_MODULES as u64);
        let modules = Arc::new(Modules::largest(signals, module_count as usize));
        let toggles = Instrument::Toggles { modules: Arc::clone(&modules), cycles_per_sample };

        // The core gets no masks from outside here, so only its own state can make two later jobs differ.
        let instance =
            session.target.observe(session.pe, toggles, session.calm, None, NonZeroUsize::MIN)?;
        let trace =
            || session.read_on(&instance, function, &[&fixed_call], session.calm).map(trace_of);
        trace()?;
        let origin = trace()?;
        let moves_on = trace()? != origin;
        Ok(Self {
            session,
            function,
            secret,
            fixed_call,
            cycles,
            traces: session.settings.traces.unwrap_or_else(|| usual_traces(cycles)),
            cycles_per_sample,
            modules,
            origin,
            moves_on,
            place,
            traces_made: AtomicU32::new(0),
        })
    }

    /// Makes both sets of traces, and adds what they show to `result`.
    fn run(&self, result: &mut LeakResult) -> Result<(), Error> {
        self.tell_progress(0);
        let (first, second) = if self.moves_on {
            rayon::join(|| self.t_values(0), || self.t_values(1))
        } else {
            (self.t_values(0), self.t_values(1))
        };
        let sets = [first?, second?];
        let mut curves = Vec::new();
        for (index, order) in ORDERS.into_iter().enumerate() {
            let t_values = sets.each_ref().map(|set| set[index].as_slice());
            result.power.extend(self.findings(order, t_values));
            curves.push(self.curve(order, t_values));
        }
        result.t_tests.push(TTestRun {
            operation: self.function.operation(),
            secret: self.secret.description.name.clone(),
            traces: self.traces,
            is_control: self.session.settings.is_control,
            cycles: self.cycles,
            cycles_per_sample: self.cycles_per_sample,
            modules: self.modules.names().len(),
            curves,
        });
        Ok(())
    }

    /// Makes the traces of `set`, which is 0 or 1, and returns the t of every point for each order.
    fn t_values(&self, set: u32) -> Result<[Vec<f32>; 2], Error> {
        let half = self.traces / 2;
        let numbers = if set == 0 { 0..half } else { half..self.traces };
        let per_instance = if self.moves_on { self.traces } else { TRACES_PER_INSTANCE };
        let starts: Vec<_> = numbers.clone().step_by(per_instance as usize).collect();
        let test = Mutex::new(TTest::new(&self.origin));
        starts.into_par_iter().with_max_len(1).try_for_each(|start| {
            self.add_traces(start..numbers.end.min(start + per_instance), &test)
        })?;
        let test = test.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(ORDERS.map(|order| test.t_values(order)))
    }

    /// Makes the traces with `numbers` on one new instance. The class of each is drawn, so that what one
    /// leaves in the core is noise for the next.
    fn add_traces(&self, numbers: Range<u32>, test: &Mutex<TTest<'_>>) -> Result<(), Error> {
        let Self { session, function, .. } = self;
        let settings = session.settings;
        let mut random = Seeded::new(settings.seed, &format!("traces {}", numbers.start));
        let mask_seed = random.below(usize::MAX) as u64;
        let modules = Arc::clone(&self.modules);
        let toggles = Instrument::Toggles { modules, cycles_per_sample: self.cycles_per_sample };
        let instance = session.power_up(toggles, session.calm, mask_seed, 1)?;
        for number in numbers {
            let class = if random.below(2) == 0 { Class::Fixed } else { Class::Random };
            let call = if class == Class::Fixed || settings.is_control {
                self.fixed_call.clone()
            } else {
                call_with(self.secret, Choice::Drawn(u64::from(number) + 1))?
            };
            let trace = trace_of(session.read_on(&instance, function, &[&call], session.calm)?);
            test.lock().unwrap_or_else(PoisonError::into_inner).add(class, &trace);

            self.tell_progress(self.traces_made.fetch_add(1, Ordering::Relaxed) + 1);
        }
        Ok(())
    }

    /// Tells that `made` traces are done. Each campaign counts as the same share of the test.
    fn tell_progress(&self, made: u32) {
        let Self { function, traces, place: Place { index, campaigns }, .. } = *self;
        let text = format!(
            "power, secret {} of {campaigns}: {function}, trace {made} of {traces}",
            index + 1
        );
        let done = index * PARTS_OF_CAMPAIGN + made as usize * PARTS_OF_CAMPAIGN / traces as usize;
        (self.session.progress)(Advance::counted(text, done, campaigns * PARTS_OF_CAMPAIGN));
    }

    /// Lists the first cycle of each sample of `module`, with its t in both sets.
    fn samples(&self, module: usize, sets: [&[f32]; 2]) -> impl Iterator<Item = CurvePoint> {
        let [first, second] =
            sets.map(|set| set.iter().skip(module).step_by(self.modules.names().len()));
        let cycles = (0..).step_by(self.cycles_per_sample as usize);
        cycles
            .zip(first.zip(second))
            .map(|(cycle, (&first, &second))| CurvePoint::new(cycle, first, second))
    }

    /// Lists the modules that have a confirmed cycle: first the whole core, and then by their peaks.
    fn findings(&self, order: u8, sets: [&[f32]; 2]) -> Vec<PowerLeak> {
        let mut findings = Vec::new();
        for (module, name) in self.modules.names().iter().enumerate() {
            let confirmed: Vec<_> = self.samples(module, sets).filter(is_confirmed).collect();
            let (Some(first), Some(peak)) = (confirmed.first(), peak_of(&confirmed)) else {
                continue;
            };
            findings.push(PowerLeak {
                operation: self.function.operation(),
                secret: self.secret.description.name.clone(),
                order,
                module: name.clone(),
                max_t: Figure::single(peak.first.abs(), Source::Simulated),
                second_t: Figure::single(peak.second.abs(), Source::Simulated),
                cycle: peak.cycle,
                first_cycle: first.cycle,
                samples: confirmed.len(),
            });
        }
        let core = &self.modules.names()[0];
        findings.sort_by(|a, b| {
            let by_peak = b.max_t.value.total_cmp(&a.max_t.value);
            (b.module == *core).cmp(&(a.module == *core)).then(by_peak)
        });
        findings
    }

    /// Thins out the samples of the whole core. Of each stretch it keeps the greatest, or the greatest that
    /// is confirmed.
    fn curve(&self, order: u8, sets: [&[f32]; 2]) -> Curve {
        let samples: Vec<_> = self.samples(0, sets).collect();
        let stretches = samples.chunks(samples.len().div_ceil(CURVE_POINTS).max(1));
        let points = stretches.filter_map(|stretch| {
            let confirmed: Vec<_> = stretch.iter().copied().filter(is_confirmed).collect();
            peak_of(&confirmed).or(peak_of(stretch))
        });
        let greatest = samples.iter().flat_map(|sample| [sample.first, sample.second]);
        let max_t = greatest.map(f64::abs).fold(0.0, f64::max);
        Curve { order, max_t: Figure::single(max_t, Source::Simulated), points: points.collect() }
    }
}

fn usual_traces(cycles: u64) -> u32 {
    let traces = (USUAL_CYCLES / (cycles + FURTHER_CYCLES)).next_multiple_of(100);
    traces.clamp(*USUAL_TRACES.start(), *USUAL_TRACES.end()) as u32
}

fn trace_of(reading: Reading) -> Vec<u32> {
    reading.into_toggles().map(|toggles| toggles.counts).unwrap_or_default()
}

fn is_confirmed(sample: &CurvePoint) -> bool {
    let exceeds = sample.first.abs().min(sample.second.abs()) > THRESHOLD;
    exceeds && sample.first.signum() == sample.second.signum()
}

fn peak_of(samples: &[CurvePoint]) -> Option<CurvePoint> {
    samples.iter().copied().max_by(|a, b| a.first.abs().total_cmp(&b.first.abs()))
}
