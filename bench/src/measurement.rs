//! From the samples of one scheme and operation to its figures and projections.

use std::collections::BTreeSet;

use pqcha_runtime::{Calling, Op, Request, Transfer};

use crate::case::Case;
use crate::projection::{Model, Parts, modelled};
use crate::sample::Sample;
use crate::scaling::{BATCHES, Sizes};
use crate::settings::pes;
use crate::{
    BenchError, Bottleneck, BreakEven, BusPerOp, Distribution, Figure, Link, Measurement, Method,
    Projected, Scaling, SoftwareTime, Source, Usage, published, traffic,
};

/// What one way to call gave.
pub(crate) struct Timed {
    pub way: Calling,
    pub samples: Vec<Sample>,
    /// Calls a second, in each pass through the pipeline.
    pub rates: Vec<f64>,
}

impl Timed {
    fn cycles(&self) -> Option<Figure> {
        Figure::of(self.samples.iter().filter_map(|it| it.cycles), Source::Simulated)
    }
}

/// All that is known of one case.
pub(crate) struct Findings<'a> {
    pub case: &'a Case,
    pub method: &'a Method,
    pub model: Model<'a>,
    /// That of the device's times.
    pub source: Source,
    /// Some of its inputs, for the traffic of other batch sizes.
    pub requests: &'a [Request],
    pub ways: &'a [Timed],
    pub baselines: &'a [SoftwareTime],
    pub all_cores: Option<Figure>,
}

impl Findings<'_> {
    fn no_samples(&self) -> BenchError {
        BenchError::Software(format!("{} {} has no samples", self.case.scheme, self.case.op))
    }

    fn fastest(&self) -> Result<&SoftwareTime, BenchError> {
        self.baselines.first().ok_or_else(|| self.no_samples())
    }

    fn has_equal(&self) -> bool {
        !(self.method.same_key && self.case.keeps_key())
    }

    /// The cycles of a call to project from.
    fn cycles(&self, timed: &Timed) -> Option<f64> {
        self.method.cycles.map(|it| it as f64).or_else(|| Some(timed.cycles()?.mean()))
    }

    fn parts(&self, count: bool, batch: usize, cycles: Option<f64>) -> Result<Parts, BenchError> {
        let bus = traffic::count(self.case, count, batch, self.requests)?;
        Ok(self.model.parts(&bus, batch, cycles))
    }

    pub fn measurement(&self, timed: &Timed) -> Result<Measurement, BenchError> {
        let (Case { scheme, op, pe, .. }, batch) = (self.case, timed.way.batch());
        let each = |part: fn(&Sample) -> f64| timed.samples.iter().map(part);
        let phase = |part| Figure::of(each(part), self.source).ok_or_else(|| self.no_samples());
        let (total_ns, fastest) = (phase(Sample::total)?, self.fastest()?);
        let per_op = BusPerOp::mean(&timed.samples);
        let waiting = timed.samples.iter().filter_map(|it| it.memory_wait_cycles);
        // A cold signature is one message, where a warm sample is the mean over all.
        let software = if self.method.cold && *op == Op::Sign { Figure::mean } else { value };
        let speedup = Figure::single(software(&fastest.ns) / total_ns.mean(), self.source);
        Ok(Measurement {
            scheme: scheme.to_string(),
            op: op.to_string(),
            pe: pe.name.clone(),
            transfer: timed.way.transfer.to_string(),
            batch,
            pes: pes(&timed.way),
            calls: batch * timed.samples.len(),
            start_ns: phase(|it| it.start)?,
            wait_ns: phase(|it| it.wait)?,
            release_ns: phase(|it| it.release)?,
            total_ns,
            latency_percentiles: Distribution::of(
                each(Sample::total).map(|ns| ns * batch as f64),
                self.source,
            ),
            ops_per_s: Figure::of(timed.rates.iter().copied(), self.source),
            cycles: timed.cycles(),
            memory_wait_cycles: Figure::of(waiting, Source::Simulated),
            profile: self.case.profile.as_ref().map(|it| Usage::of(it, &timed.samples)),
            clearing_ns: Some(phase(|it| it.clearing)?).filter(|_| per_op.clearing_transfers > 0.0),
            software_ns: fastest.ns,
            software: format!("{} {}", fastest.library, fastest.code),
            software_all_cores_ops_per_s: self.all_cores,
            no_software_equal: !self.has_equal(),
            speedup: (self.source == Source::Measured && self.has_equal()).then_some(speedup),
            per_op,
            projected: self.projected(timed, per_op)?,
            baselines: self.baselines.into(),
            published: published::beside(*scheme, *op),
        })
    }

    fn projected(&self, timed: &Timed, counted: BusPerOp) -> Result<Projected, BenchError> {
        let (batch, cycles) = (timed.way.batch(), self.cycles(timed));
        let bus = if self.method.assume_count && batch > 1 {
            traffic::count(self.case, true, batch, self.requests)?
        } else {
            counted
        };
        let parts = self.model.parts(&bus, batch, cycles);
        let overhead_if = |has_count| {
            let parts = (batch > 1).then(|| self.parts(has_count, batch, cycles)).transpose();
            parts.map(|parts| parts.map(|it| modelled(it.overhead())))
        };
        let latency = |cycles| Some(self.model.parts(&bus, batch, cycles).total()? * batch as f64);
        let varies = self.method.cycles.is_none() && cycles.is_some();
        let latencies = timed.samples.iter().filter_map(|it| latency(it.cycles));

        let is_warm = !self.method.cold;
        let throughput =
            parts.throughput(pes(&timed.way), timed.way.transfer == Transfer::Separate);
        let limit =
            if is_warm { throughput.unwrap_or(parts.ceiling()) } else { parts.holding(true) };
        let rate = throughput.filter(|_| is_warm).map(|it| it.0);
        let software = self.fastest()?.ns.value;
        Ok(Projected {
            overhead_ns: modelled(parts.overhead()),
            transfer_ns: modelled(parts.transfers),
            overhead_with_count_ns: overhead_if(true)?,
            overhead_without_count_ns: overhead_if(false)?,
            latency_ns: latency(cycles).map(modelled),
            latency_percentiles: varies.then(|| Distribution::of(latencies, Source::Modelled)),
            ops_per_s: rate.map(modelled),
            ceiling_ops_per_s: is_warm.then(|| modelled(parts.ceiling().0)),
            bottleneck: limit.1,
            cores: rate.filter(|_| self.has_equal()).map(|rate| modelled(rate * software / 1e9)),
        })
    }

    /// A batch size takes the cycles of the largest timed one that is no larger, or else of the smallest.
    /// A PE that overlaps the calls of a batch is slower alone, so its sizes start at that one.
    pub fn scaling(&self) -> Result<Scaling, BenchError> {
        let has_count = self.case.function.has_count() || self.method.assume_count;
        let timed = || self.ways.iter().map(|it| (it.way.batch(), self.cycles(it)));
        let smallest = timed().min_by_key(|it| it.0).ok_or_else(|| self.no_samples())?;
        let is_unknown = |batch: usize| {
            let is_counted = self.method.cycles.is_none() && smallest.1.is_some();
            batch < smallest.0 && is_counted && self.case.function.has_count()
        };
        let mut sizes = Sizes(Vec::new());
        for batch in timed().map(|it| it.0).chain(BATCHES).collect::<BTreeSet<_>>() {
            let below = timed().filter(|it| it.0 <= batch).max_by_key(|it| it.0);
            if !is_unknown(batch) {
                sizes.0.push((batch, self.parts(has_count, batch, below.unwrap_or(smallest).1)?));
            }
        }
        let one_core = 1e9 / self.fastest()?.ns.value;
        let break_even = self.all_cores.filter(|_| self.has_equal()).map(|all_cores| BreakEven {
            one_core: sizes.passing(one_core),
            all_cores: sizes.passing(all_cores.value),
        });
        Ok(Scaling {
            scheme: self.case.scheme.to_string(),
            op: self.case.op.to_string(),
            has_count,
            ceiling: sizes.ceiling(),
            points: sizes.points(self.ways.iter().map(|it| pes(&it.way))),
            break_even,
        })
    }
}

impl Measurement {
    /// Its warm throughput on another link, clock and number of PEs, if it has cycles.
    pub fn throughput_on(&self, link: &Link, mhz: f64, pes: usize) -> Option<(Figure, Bottleneck)> {
        let parts = Model { link, mhz, cold: false }.parts(
            &self.per_op,
            self.batch,
            Some(self.cycles?.mean()),
        );
        let (rate, bottleneck) =
            parts.throughput(pes, self.transfer == Transfer::Separate.to_string())?;
        Some((modelled(rate), bottleneck))
    }
}

fn value(figure: &Figure) -> f64 {
    figure.value
}
