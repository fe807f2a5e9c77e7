//! Whether the card beats the CPU, in a sentence.

use crate::memory::MOST_MASTERS;
use crate::{Measurement, Report, Scaling, ScalingPoint, Source};
use crate::{counted, microseconds, significant};

impl Report {
    /// The answer for one of its [`cases`](Self::cases).
    pub fn answer(&self, case: &[Measurement]) -> String {
        let Some(first) = case.first() else { return String::new() };
        let verdict = match self.scaling_of(first) {
            None => self.cold(case),
            Some(_)
                if first.total_ns.source == Source::Measured && self.settings.cycles.is_none() =>
            {
                self.measured(case)
            }
            Some(scaling) => self.modelled(first, scaling),
        };
        format!("{} {} {verdict}.", first.scheme, first.op)
    }

    fn all_cores(&self) -> String {
        format!("all {}", counted(self.host.cores, "core"))
    }

    fn cold(&self, case: &[Measurement]) -> String {
        let (first, is_measured) = (&case[0], case[0].total_ns.source == Source::Measured);
        let way = |it: &Measurement| {
            let (ns, what) = match it.projected.latency_ns {
                _ if is_measured => (it.total_ns, ""),
                Some(latency) => (latency, ""),
                None => (it.projected.overhead_ns, "over "),
            };
            format!("{what}{} us when {}", microseconds(ns.value), it.transfer)
        };
        let source = match is_measured {
            true => format!("measured on {}", self.device),
            false => format!("modelled: {}", self.assumptions()),
        };
        format!(
            "takes {} as a cold call ({source}), against {} us in cold {} (measured)",
            case.iter().map(way).collect::<Vec<_>>().join(" or "),
            microseconds(first.software_ns.value),
            first.software,
        )
    }

    /// Among the ways that were timed.
    fn measured(&self, case: &[Measurement]) -> String {
        let rate = |it: &Measurement| it.ops_per_s.map_or(0.0, |rate| rate.value);
        let (first, best) = (&case[0], case.iter().map(rate).fold(0.0, f64::max));
        let reach = format!("on {} reaches {} a second", self.device, significant(best));
        if first.no_software_equal {
            return format!("{reach} under one key, which has no software equal (measured)");
        }
        let passing = |software: f64| {
            let ahead = case.iter().filter(|it| rate(it) > software);
            ahead.min_by_key(|it| (it.pes, it.batch)).map(|it| from(it.batch, Some(it.pes)))
        };
        let all = first.software_all_cores_ops_per_s.and_then(|it| passing(it.value));
        let one = passing(1e9 / first.software_ns.value);
        format!("{reach}, and {} (measured)", self.contest(first, [one, all], "in any timed way"))
    }

    fn modelled(&self, first: &Measurement, scaling: &Scaling) -> String {
        let best = |points: &[ScalingPoint], pes| {
            let rates = points.iter().filter(|it| it.pes == pes).map(|it| it.ops_per_s.value);
            rates.fold(0.0, f64::max)
        };
        let (ceiling, alone) = (best(&scaling.ceiling, None), best(&scaling.points, Some(1)));
        let (card, allowed) = (self.assumptions(), significant(ceiling));
        let most_pes = scaling.most_pes.unwrap_or(MOST_MASTERS);
        // The point with the fewest PEs, since those cost area and a batch only latency.
        let last = |front: &[ScalingPoint]| front.last().map(|it| from(it.batch, it.pes));
        match &scaling.break_even {
            None if scaling.points.is_empty() => format!(
                "has no cycle count, but link, host and memory allow {allowed} a second under one key (modelled: {card})"
            ),
            None => format!(
                "reaches {} a second for each PE under one key, which has no software equal; link, \
                 host and memory allow {allowed} (modelled: {card})",
                significant(alone)
            ),
            Some(even) if scaling.points.is_empty() => format!(
                "has no cycle count, but link, host and memory allow {allowed} a second, a ceiling that {} \
                 (modelled: {card})",
                self.contest(
                    first,
                    [last(&even.one_core), last(&even.all_cores)],
                    "at any batch size"
                ),
            ),
            Some(even) => format!(
                "{}{} (modelled: {card})",
                self.contest(
                    first,
                    [last(&even.one_core), last(&even.all_cores)],
                    &format!("at any batch size with up to {most_pes} PEs")
                ),
                scaling.best_saving.as_ref().and_then(saving).unwrap_or_default(),
            ),
        }
    }

    /// From where the card beats one core, and all.
    fn contest(&self, first: &Measurement, starts: [Option<String>; 2], anywhere: &str) -> String {
        let core = format!("one core of {} with {}", self.host.cpu, first.software);
        match starts {
            [None, _] => format!("does not beat {core} {anywhere}"),
            [Some(one), _] if self.host.cores == 1 => format!("beats {core} {one}"),
            [Some(one), None] => format!("beats {core} {one}, but never {}", self.all_cores()),
            [Some(one), Some(all)] => format!("beats {core} {one}, and {} {all}", self.all_cores()),
        }
    }
}

/// What `best` spares the host, once the cores that call the card are taken off.
fn saving(best: &ScalingPoint) -> Option<String> {
    let cores = best.cores?.value;
    Some(if cores > 0.0 {
        let pes = counted(best.pes?, "PE");
        let busy = significant(best.host_cores?.value);
        let saved = significant(cores);
        format!(
            "; at best it saves {saved} cores net, with {pes} and {busy} host cores to call them"
        )
    } else {
        "; calling it takes more cores than it saves".into()
    })
}

fn from(batch: usize, pes: Option<usize>) -> String {
    let pes = pes.map(|pes| format!(" on {}", counted(pes, "PE")));
    format!("from a batch of {batch}{}", pes.unwrap_or_default())
}
