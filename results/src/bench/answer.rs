//! Says in one sentence whether the card beats the CPU.

use super::{Benchmark, Measurement, Scaling, ScalingPoint};
use crate::{MOST_MASTERS, counted, microseconds, significant};

/// What stands in place of a verdict that is withheld.
pub(crate) const NO_VERDICT: &str =
    "gets no verdict, since the host was disturbed: measure again when it is idle";

/// From where the card beats one core of the host and all of them, in words. `None` means never.
pub(crate) struct Wins {
    pub one_core: Option<String>,
    pub all_cores: Option<String>,
}

impl Benchmark {
    /// Writes the answer for one of the run's [`cases`](Self::cases).
    pub fn answer(&self, case: &[Measurement]) -> String {
        let Some(first) = case.first() else { return String::new() };
        let is_measured = self.is_judged_by_measurement(first);
        let verdict = match self.scaling_of(first) {
            _ if self.is_withheld(first) => NO_VERDICT.into(),
            None => self.cold_verdict(case, is_measured),
            Some(_) if is_measured => self.measured_verdict(case),
            Some(scaling) => self.modelled_verdict(case, scaling),
        };
        format!("{} {} {verdict}.", first.scheme, first.op)
    }

    /// Tells whether `way` would be compared with software, if its baseline were sound.
    pub(crate) fn is_withheld(&self, way: &Measurement) -> bool {
        !way.no_software_equal && !self.has_sound_baseline(way)
    }

    /// Finds from where warm calls beat the CPU. Returns `None` if they are not compared with it.
    pub(crate) fn wins(&self, case: &[Measurement]) -> Option<Wins> {
        let first = case.first().filter(|first| !first.no_software_equal)?;
        if self.is_judged_by_measurement(first) {
            let all_cores_rate = first.software_all_cores_ops_per_s;
            return Some(Wins {
                one_core: cheapest_timed_win(case, first.one_core_ops_per_s()),
                all_cores: all_cores_rate.and_then(|rate| cheapest_timed_win(case, rate.value)),
            });
        }
        let break_even = self.break_even_of(first)?;
        Some(Wins {
            one_core: cheapest_projected_win(&break_even.one_core),
            all_cores: cheapest_projected_win(&break_even.all_cores),
        })
    }

    fn cold_verdict(&self, case: &[Measurement], is_measured: bool) -> String {
        let mut times = Vec::new();
        for way in case {
            let time = if is_measured {
                microseconds(way.total_ns.value)
            } else if let Some(latency) = way.projected.latency_ns {
                microseconds(latency.value)
            } else {
                format!("over {}", microseconds(way.projected.overhead_ns.value))
            };
            times.push(format!("{time} us when {}", way.transfer));
        }
        let source = if is_measured {
            format!("measured on {}", self.device)
        } else {
            format!("modelled: {}", self.assumptions())
        };
        format!(
            "takes {} as a cold call ({source}), against {} us in cold {} (measured)",
            times.join(" or "),
            microseconds(case[0].software_ns.value),
            case[0].software,
        )
    }

    /// Judges by the ways to call that were timed on a physical card.
    fn measured_verdict(&self, case: &[Measurement]) -> String {
        let first = &case[0];
        let best = case.iter().map(timed_rate).fold(0.0, f64::max);
        let reach = format!("on {} reaches {} a second", self.device, significant(best));
        let Some(wins) = self.wins(case) else {
            return format!("{reach} under one key, which has no software equal (measured)");
        };
        format!("{reach}, and {} (measured)", self.contest(first, wins, "in any timed way"))
    }

    fn modelled_verdict(&self, case: &[Measurement], scaling: &Scaling) -> String {
        let first = &case[0];
        let ceiling = significant(best_rate(&scaling.ceiling, None));
        let no_cycles =
            format!("has no cycle count, but link, host and memory allow {ceiling} a second");
        let has_cycles = !scaling.points.is_empty();
        let verdict = match self.wins(case) {
            None if has_cycles => format!(
                "reaches {} a second for each PE under one key, which has no software equal; link, \
                 host and memory allow {ceiling}",
                significant(best_rate(&scaling.points, Some(1)))
            ),
            None => format!("{no_cycles} under one key"),
            Some(wins) if has_cycles => {
                let most_pes = scaling.most_pes.unwrap_or(MOST_MASTERS as usize);
                let searched = format!("at any batch size with up to {most_pes} PEs");
                let saving = scaling.best_saving.as_ref().and_then(saving).unwrap_or_default();
                self.contest(first, wins, &searched) + &saving
            }
            Some(wins) => {
                let contest = self.contest(first, wins, "at any batch size");
                format!("{no_cycles}, a ceiling that {contest}")
            }
        };
        format!("{verdict} (modelled: {})", self.assumptions())
    }

    /// Says from where the card beats the CPU. `searched` names the range in which it may never do so.
    fn contest(&self, first: &Measurement, wins: Wins, searched: &str) -> String {
        let one_core = format!("one core of {} with {}", self.host.cpu, first.software);
        let Some(start) = wins.one_core else {
            return format!("does not beat {one_core} {searched}");
        };
        let all_cores = format!("all {}", counted(self.host.cores, "core"));
        match wins.all_cores {
            _ if self.host.cores == 1 => format!("beats {one_core} {start}"),
            None => format!("beats {one_core} {start}, but never {all_cores}"),
            Some(later) => format!("beats {one_core} {start}, and {all_cores} {later}"),
        }
    }
}

fn timed_rate(way: &Measurement) -> f64 {
    way.ops_per_s.map_or(0.0, |rate| rate.value)
}

fn best_rate(points: &[ScalingPoint], pes: Option<usize>) -> f64 {
    let with_pes = points.iter().filter(|point| point.pes == pes);
    with_pes.map(|point| point.ops_per_s.value).fold(0.0, f64::max)
}

/// Names the timed way with the fewest PEs, and then the smallest batch, that is faster than software.
fn cheapest_timed_win(case: &[Measurement], software_ops_per_s: f64) -> Option<String> {
    let faster = case.iter().filter(|way| timed_rate(way) > software_ops_per_s);
    let cheapest = faster.min_by_key(|way| (way.pes, way.batch))?;
    Some(from_batch(cheapest.batch, Some(cheapest.pes)))
}

/// Names the break-even point with the fewest PEs, since PEs cost area and a batch only latency.
fn cheapest_projected_win(break_even: &[ScalingPoint]) -> Option<String> {
    let cheapest = break_even.last()?;
    Some(from_batch(cheapest.batch, cheapest.pes))
}

fn from_batch(batch: usize, pes: Option<usize>) -> String {
    match pes {
        Some(pes) => format!("from a batch of {batch} on {}", counted(pes, "PE")),
        None => format!("from a batch of {batch}"),
    }
}

/// Says what `best` spares the host, once the cores that call the card are taken off.
fn saving(best: &ScalingPoint) -> Option<String> {
    let saved = best.cpu_cores_saved?.value;
    if saved <= 0.0 {
        return Some("; calling it takes more cores than it saves".into());
    }
    Some(format!(
        "; at best it saves {} cores net, with {} and {} host cores to call them",
        significant(saved),
        counted(best.pes?, "PE"),
        significant(best.host_cores?.value)
    ))
}
