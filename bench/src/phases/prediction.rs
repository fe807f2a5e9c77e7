//! Gives the link model what was counted for one case, and what the user has assumed in its place.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use pqcha_results::bench::{
    ASSUMED_MASTER_BITS, BreakEven, BusPerOp, MemoryUse, Method, Projected, Scaling, SoftwareTime,
};
use pqcha_results::link::PerDirection;
use pqcha_results::units::NS_PER_S;
use pqcha_results::{Distribution, Figure, Source};
use pqcha_runtime::{Calling, Transfer};

use super::case::Case;
use super::dry_run::{DryRun, Starts, packed};
use super::sample::{TimedWay, mean_load};
use crate::error::BenchError;
use crate::projection::{
    BatchLimits, BatchSizes, CallCost, Limits, LinkModel, USUAL_BATCHES, assumed_memory_use,
};
use crate::settings::{Settings, instances};
use crate::software::SoftwareFigures;

/// Makes the projections of one case.
pub(super) struct Predictor<'a> {
    pub case: &'a Case,
    pub method: &'a Method,
    pub software: &'a SoftwareFigures,
    pub fastest_library: &'a SoftwareTime,
    model: LinkModel<'a>,
    dry_run: DryRun<'a>,
    /// The bytes of one call's buffers.
    payload: PerDirection<f64>,
    /// The times of packing that have been measured so far.
    packing_times: RefCell<BTreeMap<PackingKey, Figure>>,
}

/// The part of a way to call on which the time of packing depends.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PackingKey {
    batch: usize,
    is_separate: bool,
}

impl<'a> Predictor<'a> {
    pub fn new(
        case: &'a Case,
        settings: &'a Settings,
        model: LinkModel<'a>,
        software: &'a SoftwareFigures,
    ) -> Result<Self, BenchError> {
        let dry_run = DryRun::new(case, settings)?;
        Ok(Self {
            case,
            method: &settings.method,
            software,
            fastest_library: software.baselines.first().ok_or_else(|| case.no_samples())?,
            model,
            payload: dry_run.payload()?,
            dry_run,
            packing_times: RefCell::default(),
        })
    }

    /// Tells whether software does the same work as the PE. It does more if the PE expands one key
    /// for a whole batch.
    pub fn has_software_equal(&self) -> bool {
        !(self.method.same_key && self.case.keeps_key())
    }

    /// Returns the time of packing a call. It is measured once for each way, so that all figures of a
    /// result agree.
    pub fn packing_ns(&self, way: Calling) -> Result<Figure, BenchError> {
        let key =
            PackingKey { batch: way.batch(), is_separate: way.transfer == Transfer::Separate };
        if let Some(&known) = self.packing_times.borrow().get(&key) {
            return Ok(known);
        }
        let measured = self.dry_run.time_packing(way, self.starts())?;
        self.packing_times.borrow_mut().insert(key, measured);
        Ok(measured)
    }

    /// Returns what a call takes of the memory path: as a simulation has counted it, or else from the
    /// sizes of the call's buffers.
    pub fn memory_use(&self, timed: &TimedWay) -> MemoryUse {
        let master_bits = self.method.master_bits.unwrap_or(ASSUMED_MASTER_BITS);
        let mut memory =
            assumed_memory_use(self.payload.to_card, self.payload.from_card, master_bits);
        memory.latency = self.case.memory_latency;
        // A PE whose count argument is only assumed does not exist, and is taken to have one master.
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

    /// Projects one way to call onto the link.
    pub fn projected(&self, timed: &TimedWay) -> Result<Projected, BenchError> {
        let batch = timed.way.batch();
        let bus = if self.method.assume_count && batch > 1 {
            self.dry_run.bus(batch, Starts::PerBatch)?
        } else {
            timed.bus()
        };
        let times = self.model.times(&bus, batch, self.cycles(timed));
        // A cold call is alone, so it has no throughput, and its bottleneck is its longest part.
        let (_, longest_part) = times.occupancy(Transfer::Separate);
        let mut projected = Projected {
            overhead_ns: Figure::modelled(times.overhead_ns()),
            transfer_ns: Figure::modelled(times.transfer_ns),
            overhead_with_count_ns: self.overhead_in_batch(timed, Starts::PerBatch)?,
            overhead_without_count_ns: self.overhead_in_batch(timed, Starts::PerCall)?,
            latency_ns: self.latency_ns(&bus, batch, self.cycles(timed)).map(Figure::modelled),
            latency_percentiles: self.latency_percentiles(timed, &bus),
            ops_per_s: None,
            ceiling_ops_per_s: None,
            bottleneck: longest_part,
            host_cores: None,
            cpu_cores_saved: None,
        };
        if !self.method.cold {
            let packing_ns = self.packing_ns(timed.way)?.value;
            let limits = Limits::new(self.model, times, &bus, &self.memory_use(timed), packing_ns);
            self.add_throughput(&mut projected, &limits, timed.way);
        }
        Ok(projected)
    }

    /// Fills in the ceiling of warm calls, and their throughput if the cycles are known.
    fn add_throughput(&self, projected: &mut Projected, limits: &Limits, way: Calling) {
        let ceiling = limits.ceiling();
        projected.ceiling_ops_per_s = Some(Figure::modelled(ceiling.ops_per_s));
        projected.bottleneck = ceiling.bottleneck;
        if let Some(throughput) = limits.throughput(instances(&way), way.transfer) {
            projected.ops_per_s = Some(throughput.ops_per_s);
            projected.bottleneck = throughput.bottleneck;
            projected.host_cores = Some(throughput.host_cores);
            projected.cpu_cores_saved =
                self.equal_software_ns().map(|ns| throughput.cores_saved(ns));
        }
    }

    /// Returns the overhead of a call if its batch takes these `starts`. A single call has no such figure.
    fn overhead_in_batch(
        &self,
        timed: &TimedWay,
        starts: Starts,
    ) -> Result<Option<Figure>, BenchError> {
        let batch = timed.way.batch();
        if batch == 1 {
            return Ok(None);
        }
        let bus = self.dry_run.bus(batch, starts)?;
        let times = self.model.times(&bus, batch, self.cycles(timed));
        Ok(Some(Figure::modelled(times.overhead_ns())))
    }

    /// Returns the time of a whole batch, if the `cycles` of a call are known.
    fn latency_ns(&self, bus: &BusPerOp, batch: usize, cycles: Option<f64>) -> Option<f64> {
        let each_call = self.model.times(bus, batch, cycles).total_ns()?;
        Some(each_call * batch as f64)
    }

    /// Works out how the latency varies with the cycles of the samples, if those are projected from.
    fn latency_percentiles(&self, timed: &TimedWay, bus: &BusPerOp) -> Option<Distribution> {
        if !self.uses_counted_cycles(timed) {
            return None;
        }
        let batch = timed.way.batch();
        let samples = timed.samples.iter();
        let latencies = samples.filter_map(|sample| self.latency_ns(bus, batch, sample.cycles));
        Some(Distribution::of(latencies, Source::Modelled))
    }

    /// Projects the throughput over batch sizes and numbers of PEs.
    pub fn scaling(&self, ways: &[TimedWay]) -> Result<Scaling, BenchError> {
        let smallest = ways.iter().min_by_key(|timed| timed.way.batch());
        let smallest = smallest.ok_or_else(|| self.case.no_samples())?;
        let known = self.costs_in_batches(ways);
        let mut sizes = Vec::new();
        for batch in self.scaling_batches(ways, smallest) {
            let cost = CallCost::at(batch, &known).ok_or_else(|| self.case.no_samples())?;
            sizes.push(BatchLimits { batch, limits: self.limits_of(&cost)? });
        }
        let sizes = BatchSizes { sizes, software_ns: self.equal_software_ns() };
        Ok(Scaling {
            scheme: self.case.scheme.to_string(),
            op: self.case.op.to_string(),
            has_count: self.starts() == Starts::PerBatch,
            ceiling: sizes.ceiling(),
            points: sizes.points(ways.iter().map(|timed| instances(&timed.way))),
            break_even: self.break_even(&sizes),
            most_pes: Some(self.memory_use(smallest).most_pes()),
            best_saving: sizes.best_saving(),
        })
    }

    /// Lists the batch sizes that were timed, and the usual ones.
    fn scaling_batches(&self, ways: &[TimedWay], smallest: &TimedWay) -> BTreeSet<usize> {
        // A PE with a count argument may overlap the calls of a batch. It is then slower in smaller
        // batches, so its counted cycles say nothing about those.
        let may_overlap = self.uses_counted_cycles(smallest) && self.case.function.has_count();
        let least = if may_overlap { smallest.way.batch() } else { 1 };
        let usual = USUAL_BATCHES.into_iter().filter(|&batch| batch >= least);
        ways.iter().map(|timed| timed.way.batch()).chain(usual).collect()
    }

    /// Lists what a call has taken at each timed batch size. A scaling is of packed calls, so separate
    /// calls count only if no packed call was timed alone.
    fn costs_in_batches(&self, ways: &[TimedWay]) -> Vec<CallCost> {
        let is_packed = |timed: &TimedWay| timed.way.transfer == Transfer::Packed;
        let is_replaced = |timed: &TimedWay| {
            let is_its_packed_form =
                |other: &TimedWay| is_packed(other) && other.way.batch() == timed.way.batch();
            !is_packed(timed) && ways.iter().any(is_its_packed_form)
        };
        let cost = |timed: &TimedWay| CallCost {
            batch: timed.way.batch(),
            cycles: self.cycles(timed),
            memory: self.memory_use(timed),
        };
        ways.iter().filter(|timed| !is_replaced(timed)).map(cost).collect()
    }

    /// Returns the limits of packed calls that each take `cost`.
    fn limits_of(&self, cost: &CallCost) -> Result<Limits, BenchError> {
        let batch = cost.batch;
        let bus = self.dry_run.bus(batch, self.starts())?;
        let times = self.model.times(&bus, batch, cost.cycles);
        // Without cycles there is only a ceiling, for which the host's work does not count.
        let packing_ns = match times.compute_ns {
            Some(_) => self.packing_ns(packed(batch))?.value,
            None => 0.0,
        };
        Ok(Limits::new(self.model, times, &bus, &cost.memory, packing_ns))
    }

    fn break_even(&self, sizes: &BatchSizes) -> Option<BreakEven> {
        let one_core = NS_PER_S / self.equal_software_ns()?;
        let all_cores = self.software.all_cores?.value;
        Some(BreakEven {
            one_core: sizes.break_even(one_core),
            all_cores: sizes.break_even(all_cores),
            disturbed: false,
        })
    }

    /// Returns the time of the fastest library, if that does the same work as the PE.
    fn equal_software_ns(&self) -> Option<f64> {
        self.has_software_equal().then_some(self.fastest_library.ns.value)
    }

    /// Tells how often a batch is projected to start the PE.
    fn starts(&self) -> Starts {
        let has_count = self.case.function.has_count() || self.method.assume_count;
        if has_count { Starts::PerBatch } else { Starts::PerCall }
    }

    /// Returns the cycles of a call to project from: the user's, or else the mean of the counted ones.
    fn cycles(&self, timed: &TimedWay) -> Option<f64> {
        match self.method.cycles {
            Some(assumed) => Some(assumed as f64),
            None => Some(timed.cycles()?.mean()),
        }
    }

    fn uses_counted_cycles(&self, timed: &TimedWay) -> bool {
        self.method.cycles.is_none() && timed.cycles().is_some()
    }
}
