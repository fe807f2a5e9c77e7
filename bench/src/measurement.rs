//! From the samples of one scheme and operation to its figures and projections.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use pqcha_results::bench::{
    ASSUMED_MASTER_BITS, Bottleneck, BreakEven, BusPerOp, Measurement, MemoryUse, Method,
    Projected, Published, Scaling, SoftwareTime,
};
use pqcha_results::link::{Link, PerDirection};
use pqcha_results::{Distribution, Figure, Source};
use pqcha_runtime::{Calling, Op, Request, Transfer};

use crate::case::Case;
use crate::limits::Limits;
use crate::memory::{assumed_use, mean_load};
use crate::projection::{Model, Parts};
use crate::sample::{Sample, mean_bus};
use crate::scaling::{BATCHES, Sizes};
use crate::settings::pes;
use crate::{BenchError, profile, traffic};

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
    /// The bytes of one call's buffers.
    pub payload: PerDirection<f64>,
    pub ways: &'a [Timed],
    pub baselines: &'a [SoftwareTime],
    pub all_cores: Option<Figure>,
    /// The times to pack that have been measured, by batch size and whether the calls are separate.
    pub packing: RefCell<BTreeMap<(usize, bool), Figure>>,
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

    /// Whether a batch is projected as one start.
    fn has_count(&self) -> bool {
        self.case.function.has_count() || self.method.assume_count
    }

    /// It is measured once for each way, so that all figures of a result agree.
    fn packing(&self, way: Calling) -> Result<Figure, BenchError> {
        let key = (way.batch(), way.transfer == Transfer::Separate);
        if let Some(known) = self.packing.borrow().get(&key) {
            return Ok(*known);
        }
        let measured = traffic::packing(self.case, self.has_count(), way, self.requests)?;
        self.packing.borrow_mut().insert(key, measured);
        Ok(measured)
    }

    /// As a simulation has counted it, or else from the sizes of the call's buffers.
    fn memory(&self, timed: &Timed) -> MemoryUse {
        let bits = self.method.master_bits.unwrap_or(ASSUMED_MASTER_BITS);
        let mut memory = assumed_use(self.payload.to_card, self.payload.from_card, bits);
        memory.latency = self.case.memory_latency;
        // A PE that is only imagined is taken to have one master.
        let is_imagined = self.method.assume_count && !self.case.function.has_count();
        if !is_imagined {
            memory.masters = self.case.masters;
        }
        if timed.cycles().is_some() && self.method.master_bits.is_none() {
            memory.source = Source::Simulated;
            memory.reads = mean_load(timed.samples.iter().map(|sample| sample.reads));
            memory.writes = mean_load(timed.samples.iter().map(|sample| sample.writes));
        }
        memory
    }

    pub fn measurement(&self, timed: &Timed) -> Result<Measurement, BenchError> {
        let (Case { scheme, op, pe, .. }, batch) = (self.case, timed.way.batch());
        let each = |part: fn(&Sample) -> f64| timed.samples.iter().map(part);
        let phase = |part| Figure::of(each(part), self.source).ok_or_else(|| self.no_samples());
        let (total_ns, fastest) = (phase(Sample::total)?, self.fastest()?);
        let per_op = mean_bus(&timed.samples);
        let waiting = timed.samples.iter().filter_map(|it| it.memory_wait_cycles);
        // A cold signature is one message, where a warm sample is the mean over all.
        let software = if self.method.cold && *op == Op::Sign { Figure::mean } else { value };
        let speedup = Figure::single(software(&fastest.ns) / total_ns.mean(), self.source);
        let memory = self.memory(timed);
        let packing_ns = self.packing(timed.way)?;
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
            profile: self.case.profile.as_ref().map(|it| profile::of(it, &timed.samples)),
            clearing_ns: Some(phase(|it| it.clearing)?).filter(|_| per_op.clearing_transfers > 0.0),
            software_ns: fastest.ns,
            software: format!("{} {}", fastest.library, fastest.code),
            software_all_cores_ops_per_s: self.all_cores,
            no_software_equal: !self.has_equal(),
            speedup: (self.source == Source::Measured && self.has_equal()).then_some(speedup),
            per_op,
            memory: Some(memory),
            packing_ns: Some(packing_ns),
            projected: self.projected(timed, per_op, &memory, packing_ns.value)?,
            baselines: self.baselines.into(),
            published: Published::beside(*scheme, *op),
        })
    }

    fn projected(
        &self,
        timed: &Timed,
        counted: BusPerOp,
        memory: &MemoryUse,
        packing_ns: f64,
    ) -> Result<Projected, BenchError> {
        let (batch, cycles) = (timed.way.batch(), self.cycles(timed));
        let bus = if self.method.assume_count && batch > 1 {
            traffic::count(self.case, true, batch, self.requests)?
        } else {
            counted
        };
        let parts = self.model.parts(&bus, batch, cycles);
        let overhead_if = |has_count| {
            let parts = (batch > 1).then(|| self.parts(has_count, batch, cycles)).transpose();
            parts.map(|parts| parts.map(|it| Figure::modelled(it.overhead())))
        };
        let latency = |cycles| Some(self.model.parts(&bus, batch, cycles).total()? * batch as f64);
        let varies = self.method.cycles.is_none() && cycles.is_some();
        let latencies = timed.samples.iter().filter_map(|it| latency(it.cycles));

        let is_warm = !self.method.cold;
        let limits = Limits::new(self.model, parts, &bus, memory, packing_ns);
        let is_separate = timed.way.transfer == Transfer::Separate;
        let pace = limits.pace(pes(&timed.way), is_separate).filter(|_| is_warm);
        let bottleneck = match pace {
            Some(pace) => pace.bottleneck,
            None if is_warm => limits.ceiling().1,
            None => parts.holding(true).1,
        };
        let software_ns = self.fastest()?.ns.value;
        let saved = pace.filter(|_| self.has_equal()).map(|pace| pace.cores_saved(software_ns));
        Ok(Projected {
            overhead_ns: Figure::modelled(parts.overhead()),
            transfer_ns: Figure::modelled(parts.transfers),
            overhead_with_count_ns: overhead_if(true)?,
            overhead_without_count_ns: overhead_if(false)?,
            latency_ns: latency(cycles).map(Figure::modelled),
            latency_percentiles: varies.then(|| Distribution::of(latencies, Source::Modelled)),
            ops_per_s: pace.map(|pace| Figure::modelled(pace.ops_per_s)),
            ceiling_ops_per_s: is_warm.then(|| Figure::modelled(limits.ceiling().0)),
            bottleneck,
            host_cores: pace.map(|pace| Figure::modelled(pace.host_cores)),
            cores: saved.map(Figure::modelled),
        })
    }

    /// A batch size takes the cycles of the largest timed one that is no larger, or else of the smallest.
    /// A PE that overlaps the calls of a batch is slower alone, so its sizes start at that one.
    pub fn scaling(&self) -> Result<Scaling, BenchError> {
        let has_count = self.has_count();
        let batch_of = |timed: &&Timed| timed.way.batch();
        let smallest = self.ways.iter().min_by_key(batch_of).ok_or_else(|| self.no_samples())?;
        let is_counted = self.method.cycles.is_none() && smallest.cycles().is_some();
        let overlaps = is_counted && self.case.function.has_count();
        let mut batches: BTreeSet<_> = self.ways.iter().map(|timed| timed.way.batch()).collect();
        batches.extend(BATCHES.iter().filter(|&&batch| !overlaps || batch >= smallest.way.batch()));

        let software_ns = self.fastest()?.ns.value;
        let mut sizes =
            Sizes { limits: Vec::new(), software_ns: self.has_equal().then_some(software_ns) };
        for batch in batches {
            let below = self.ways.iter().filter(|timed| timed.way.batch() <= batch);
            let timed = below.max_by_key(batch_of).unwrap_or(smallest);
            let bus = traffic::count(self.case, has_count, batch, self.requests)?;
            let parts = self.model.parts(&bus, batch, self.cycles(timed));
            // Without cycles there is only a ceiling, for which the host's work does not count.
            let packing_ns = match parts.computing {
                Some(_) => self.packing(traffic::packed(batch))?.value,
                None => 0.0,
            };
            let limits = Limits::new(self.model, parts, &bus, &self.memory(timed), packing_ns);
            sizes.limits.push((batch, limits));
        }
        let one_core = 1e9 / software_ns;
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
            most_pes: Some(self.memory(smallest).most_pes()),
            best_saving: sizes.best_saving(),
        })
    }
}

/// The modelled throughput of warm calls.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Throughput {
    /// The operations in a second.
    pub ops_per_s: Figure,
    /// What limits the throughput.
    pub bottleneck: Bottleneck,
    /// The cores of the host that pack, or spin while they wait.
    pub host_cores: Figure,
}

/// Projects `timed` onto another link, clock and number of PEs. Returns `None` if it has no cycles.
pub fn throughput_on(timed: &Measurement, link: &Link, mhz: f64, pes: usize) -> Option<Throughput> {
    let model = Model { link, mhz, cold: false };
    let bus = &timed.per_op;
    let parts = model.parts(bus, timed.batch, Some(timed.cycles?.mean()));
    // A stored result need not have counted these. The PE moves at least what the host does.
    let memory =
        timed.memory.unwrap_or(assumed_use(bus.bytes_in, bus.bytes_out(), ASSUMED_MASTER_BITS));
    let packing_ns = timed.packing_ns.map_or(0.0, |ns| ns.value);
    let is_separate = timed.transfer == Transfer::Separate.to_string();
    let pace = Limits::new(model, parts, bus, &memory, packing_ns).pace(pes, is_separate)?;
    Some(Throughput {
        ops_per_s: Figure::modelled(pace.ops_per_s),
        bottleneck: pace.bottleneck,
        host_cores: Figure::modelled(pace.host_cores),
    })
}

fn value(figure: &Figure) -> f64 {
    figure.value
}
