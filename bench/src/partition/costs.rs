//! Projects the runs of one cut onto PCIe, and onto the bus of a small CPU.

use pqcha_results::bench::BusPerOp;
use pqcha_results::partition::{Bus, CallTime, Cut, CutCosts, HostWork};
use pqcha_results::units::cycles_to_ns;
use pqcha_results::{Figure, Source};
use pqcha_software::algorithm::Work;

use super::pes::{Traffic, mean_cycles};
use super::replay::{CutRun, HostTimes};
use super::settings::Settings;
use super::small_cpu::bus_cycles;
use crate::projection::LinkModel;

/// Works out the mean costs of `runs` and their `host_times`, which are all of one call under `cut`.
///
/// `cpu_cycles` are what the cut leaves to the small CPU. `in_software` has the costs that the
/// speed-ups are over, and is `None` for [`Cut::Software`] itself.
pub(super) fn cut_costs(
    settings: &Settings,
    cut: Cut,
    runs: &[CutRun],
    host_times: &[HostTimes],
    cpu_cycles: f64,
    in_software: Option<&CutCosts>,
) -> CutCosts {
    let traffic: Vec<&Traffic> = runs.iter().map(|run| &run.traffic).collect();
    let host_ns = host_work(host_times);
    let cycles = mean_cycles(&traffic);
    let bus_per_op = BusPerOp::of(traffic.iter().flat_map(|traffic| &traffic.costs), runs.len());

    let link_ns = if cut == Cut::Software {
        0.0
    } else {
        let model = LinkModel::warm(&settings.link, settings.mhz);
        model.times(&bus_per_op, 1, Some(cycles.total())).overhead_ns()
    };
    let over_pcie = Times {
        host_ns: host_ns.total(),
        bus_ns: link_ns,
        pe_ns: cycles_to_ns(cycles.total(), settings.mhz),
    };

    let cpu = &settings.small_cpu;
    let on_chip = Times {
        host_ns: cycles_to_ns(cpu_cycles, cpu.mhz),
        bus_ns: cycles_to_ns(mean(runs, |run| bus_cycles(cpu, &run.traffic)), cpu.mhz),
        pe_ns: cycles_to_ns(mean(runs, |run| run.traffic.word_fed_cycles), cpu.mhz),
    };

    CutCosts {
        cut,
        host_ns,
        cycles,
        bus_per_op,
        pcie: over_pcie.with_speed_up(Bus::Pcie, in_software),
        on_chip: on_chip.with_speed_up(Bus::OnChip, in_software),
    }
}

/// The modelled times of one call on one bus.
struct Times {
    host_ns: f64,
    bus_ns: f64,
    pe_ns: f64,
}

impl Times {
    fn with_speed_up(self, bus: Bus, in_software: Option<&CutCosts>) -> CallTime {
        let total_ns = self.host_ns + self.bus_ns + self.pe_ns;
        let software_ns = in_software.map_or(total_ns, |costs| costs.on(bus).total());
        CallTime {
            host_ns: Figure::modelled(self.host_ns),
            bus_ns: Figure::modelled(self.bus_ns),
            pe_ns: Figure::modelled(self.pe_ns),
            speed_up: Figure::modelled(software_ns / total_ns),
        }
    }
}

/// Takes the median time of each kind of the host's work.
fn host_work(host_times: &[HostTimes]) -> HostWork {
    let time_of = |work: Work| {
        let times = host_times.iter().map(|times| times.ns(work));
        Figure::of(times, Source::Measured).unwrap_or(Figure::single(0.0, Source::Measured))
    };
    HostWork {
        keccak: time_of(Work::Keccak),
        ring: time_of(Work::Ring),
        sampling: time_of(Work::Sampling),
        coding: time_of(Work::Coding),
    }
}

fn mean(runs: &[CutRun], value: impl Fn(&CutRun) -> f64) -> f64 {
    runs.iter().map(value).sum::<f64>() / runs.len() as f64
}
