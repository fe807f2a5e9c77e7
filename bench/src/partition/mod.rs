//! ML-KEM in five cuts between a host and PEs, projected onto two buses. For `pqcha partition`.

mod small_cpu;
mod tape;

use std::num::NonZeroUsize;

use pqcha_devices::Target;
use pqcha_kat::{OfficialCall, official_calls};
use pqcha_results::bench::BusPerOp;
use pqcha_results::link::Link;
use pqcha_results::partition::{
    Bus, CallCuts, CallTime, Cut, CutCosts, HostWork, InnerProduct, Partition, PeCycles, SmallCpu,
};
use pqcha_results::published::tsai;
use pqcha_results::{Figure, Host, Source};
use pqcha_runtime::{Calling, Cancel, Cycles, Error, Op, Scheme};
use pqcha_software::Seeded;
use pqcha_software::functions::RingJob;
use pqcha_software::schemes::algorithm;

use crate::BenchError;
use crate::projection::Model;
use crate::software::fastest;
use small_cpu::Counts;
use tape::{Pes, Taken, Traffic};

pub struct Settings {
    /// With none, ML-KEM's three.
    pub schemes: Vec<Scheme>,
    pub ops: Vec<Op>,
    pub records: usize,
    pub link: Link,
    pub mhz: f64,
    pub small_cpu: SmallCpu,
    pub commit: Option<String>,
    pub cancel: Cancel,
}

impl Settings {
    pub fn calls(&self) -> Result<Vec<(Scheme, Op)>, BenchError> {
        let can_be_cut = |scheme: &Scheme| algorithm(*scheme).can_be_cut();
        let cut_schemes: Vec<_> = Scheme::ALL.iter().copied().filter(can_be_cut).collect();
        let other_scheme = self.schemes.iter().find(|scheme| !can_be_cut(scheme));
        let other_op =
            self.ops.iter().find(|&&op| !cut_schemes.iter().any(|scheme| scheme.has(op)));
        if let Some(name) =
            other_scheme.map(|scheme| scheme.name()).or(other_op.map(|op| op.name()))
        {
            let mut names: Vec<_> =
                cut_schemes.iter().rev().map(|scheme| scheme.shape().algorithm).collect();
            names.dedup();
            let names = names.join(" and ");
            return Err(BenchError::Usage(format!("only {names} can be cut, and not `{name}`")));
        }
        let is_wanted = |&(scheme, op): &(Scheme, Op)| {
            // With none named, only the newest revision of each parameter set is cut.
            let is_usual = self.schemes.is_empty()
                && can_be_cut(&scheme)
                && algorithm(scheme).revision().newest == scheme;
            (is_usual || self.schemes.contains(&scheme))
                && (self.ops.is_empty() || self.ops.contains(&op))
        };
        Ok(Scheme::calls().filter(is_wanted).collect())
    }

    fn official(&self, scheme: Scheme) -> Result<Vec<OfficialCall>, BenchError> {
        official_calls(scheme, self.records).map_err(|it| BenchError::Software(it.to_string()))
    }
}

/// `target` is a simulation, with cores for the hashes, the ring and the calls.
pub fn run(
    target: &Target,
    settings: &Settings,
    progress: &mut dyn FnMut(&str),
) -> Result<Partition, BenchError> {
    let no_cycles =
        || BenchError::Usage("a partition needs the cycles that the device `rtl` counts".into());
    let executor =
        target.executor().filter(|_| target.conditions().is_some()).ok_or_else(no_cycles)?;
    // Hashes that do not depend on each other travel together: at most a matrix of 16.
    let mut calling = Calling::default();
    calling.batch = NonZeroUsize::MIN.saturating_add(15);
    let executor = &executor.with_calling(calling);
    let pes = Pes { target, executor };
    let products =
        (1..).zip(tsai::PRODUCT_CYCLES).map(|(k, published)| product(pes, settings, k, published));
    let products = products.collect::<Result<_, _>>()?;
    let (known, mut partitions) = (settings.official(Scheme::MlKem768)?, Vec::new());
    for of_scheme in settings.calls()?.chunk_by(|a, b| a.0 == b.0) {
        let official = settings.official(of_scheme[0].0)?;
        for &(scheme, op) in of_scheme {
            progress(&format!("{scheme} {op}"));
            partitions.push(cuts(pes, settings, (scheme, op), [&official, &known])?);
        }
    }
    executor.give_back()?;
    Ok(Partition {
        host: Host::this(),
        commit: settings.commit.clone(),
        records: settings.records,
        link: settings.link.name.clone(),
        mhz: settings.mhz,
        small_cpu: settings.small_cpu.clone(),
        products,
        calls: partitions,
    })
}

fn product(
    pes: Pes<'_>,
    settings: &Settings,
    k: usize,
    published: f64,
) -> Result<InnerProduct, BenchError> {
    let job = RingJob::inner(Seeded::new(0, "product").bytes(2 * k * RingJob::POLYNOMIAL_BYTES));
    let mut traffic = Traffic::default();
    if pes.ring(&job, &mut traffic)? != job.modelled() {
        let cause = "the ring PE's product differs from the model's\n  `pqcha kat --function ring,ring-words` locates the fault";
        return Err(BenchError::Disagreement(cause.into()));
    }
    Ok(InnerProduct {
        k,
        bursts: phases(&[&traffic]),
        word_by_word: Figure::modelled(
            small_cpu::moving(&settings.small_cpu, traffic.words) + traffic.word_fed_cycles,
        ),
        published: Figure::published(published),
    })
}

/// The mean of some calls.
fn phases(calls: &[&Traffic]) -> PeCycles {
    let mean = |part: fn(Cycles) -> u64| {
        let cycles = calls.iter().flat_map(|it| &it.costs).filter_map(|it| it.cycles);
        Figure::single(cycles.map(part).sum::<u64>() as f64 / calls.len() as f64, Source::Simulated)
    };
    PeCycles {
        loading: mean(|it| it.loading),
        computing: mean(|it| it.total.saturating_sub(it.loading + it.storing)),
        storing: mean(|it| it.storing),
    }
}

/// `official` has the calls of `scheme`, and those of ML-KEM-768.
fn cuts(
    pes: Pes<'_>,
    settings: &Settings,
    (scheme, op): (Scheme, Op),
    official: [&[OfficialCall]; 2],
) -> Result<CallCuts, BenchError> {
    let [calls, known] =
        official.map(|all| Vec::from_iter(all.iter().filter(|it| it.request().op() == op)));
    let counts =
        |scheme, calls: &[&OfficialCall]| Counts::of(scheme, calls.iter().map(|it| it.request()));
    let cpu_cycles = small_cpu::computing(
        &settings.small_cpu,
        op,
        &counts(scheme, &calls)?,
        &counts(Scheme::MlKem768, &known)?,
    )?;
    // The cuts take turns, so that a disturbance of the host meets all alike.
    let mut taken = Cut::ALL.map(|_| Vec::new());
    for (call, cut) in calls.iter().flat_map(|call| Cut::ALL.map(|cut| (call, cut))) {
        if settings.cancel.is_cancelled() {
            return Err(Error::Cancelled.into());
        }
        let it = tape::take(pes, cut, scheme, call.request())?;
        if !call.accepts(&it.reply) {
            return Err(BenchError::Disagreement(format!(
                "{scheme} {op} fails official record {} in the cut `{}`\n  `pqcha kat` on each core locates the fault",
                call.record,
                cut.name()
            )));
        }
        taken[cut as usize].push(it);
    }
    let mut cuts = Vec::new();
    for (cut, taken) in Cut::ALL.into_iter().zip(cpu_cycles).zip(taken) {
        cuts.push(costs(settings, cut, &taken, cuts.first()));
    }
    let (software, software_ns) = fastest(scheme, op)?;
    let published_speed_up = tsai::speed_up(scheme, op);
    Ok(CallCuts {
        scheme: scheme.to_string(),
        op: op.to_string(),
        software,
        software_ns,
        published_speed_up,
        cuts,
    })
}

/// `software` is the cut of that name, unless this is it.
fn costs(
    settings: &Settings,
    (cut, cpu_cycles): (Cut, f64),
    taken: &[Taken],
    software: Option<&CutCosts>,
) -> CutCosts {
    let traffic: Vec<_> = taken.iter().map(|it| &it.traffic).collect();
    let mean = |part: &dyn Fn(&Traffic) -> f64| {
        traffic.iter().map(|it| part(it)).sum::<f64>() / taken.len() as f64
    };
    let [keccak, ring, sampling, coding] = std::array::from_fn(|work| {
        Figure::of(taken.iter().map(|it| it.host_ns[work]), Source::Measured)
            .unwrap_or(Figure::single(0.0, Source::Measured))
    });
    let (host_ns, cycles) = (HostWork { keccak, ring, sampling, coding }, phases(&traffic));
    let bus_per_op = BusPerOp::of(traffic.iter().flat_map(|it| &it.costs), taken.len());
    let time = |bus: Bus, parts: [f64; 3]| {
        let (total, [host_ns, bus_ns, pe_ns]) =
            (parts.iter().sum::<f64>(), parts.map(Figure::modelled));
        let speed_up = Figure::modelled(software.map_or(total, |it| it.on(bus).total()) / total);
        CallTime { host_ns, bus_ns, pe_ns, speed_up }
    };

    let pe_cycles = cycles.total();
    let model = Model { link: &settings.link, mhz: settings.mhz, cold: false };
    let link = if cut == Cut::Software {
        0.0
    } else {
        model.parts(&bus_per_op, 1, Some(pe_cycles)).overhead()
    };
    let pcie = time(Bus::Pcie, [host_ns.total(), link, 1000.0 * pe_cycles / settings.mhz]);
    let cpu = &settings.small_cpu;
    let on_chip =
        [cpu_cycles, mean(&|it| small_cpu::moving(cpu, it.words)), mean(&|it| it.word_fed_cycles)];
    let on_chip = time(Bus::OnChip, on_chip.map(|cycles| 1000.0 * cycles / cpu.mhz));
    CutCosts { cut, host_ns, cycles, bus_per_op, pcie, on_chip }
}
