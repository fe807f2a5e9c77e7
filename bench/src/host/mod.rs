//! Watches the host during a measurement, and measures again what was disturbed.
//!
//! A busy host only ever adds time to software, and so flatters the card. `clocks` reads CPU times,
//! `load` finds what other programs have taken of the cores, and this file repeats measurements. The
//! folder uses only the settings.

mod clocks;
mod load;

use std::thread;
use std::time::{Duration, Instant};

use pqcha_results::bench::Disturbance;
use pqcha_runtime::Cancel;

use crate::error::{BenchError, check_cancel};
use crate::settings::Settings;
pub(crate) use clocks::ThreadWatch;
use load::Reading;

/// How often something is measured at most.
const MOST_ATTEMPTS: usize = 3;

/// The shortest time over which the load can be told. The kernel counts it in hundredths of a second.
const LOOK: Duration = Duration::from_millis(100);

/// The looks at the load that a disturbed measurement waits for a quiet host. Between these bounds,
/// it waits half as long as it has taken.
const FEWEST_LOOKS: u128 = 3;
const MOST_LOOKS: u128 = 50;

/// What was measured, with the reason not to trust it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Watched<T> {
    pub value: T,
    pub disturbance: Option<Disturbance>,
}

/// Runs measurements while it watches the host.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    /// Reads the load. Without it, everything is measured once and trusted.
    read_load: Option<&'a dyn Fn() -> Option<Reading>>,
    look: Duration,
    cancel: &'a Cancel,
}

impl<'a> Watch<'a> {
    pub fn of(settings: &'a Settings) -> Self {
        Self::new(&settings.cancel).only_if(settings.watches_host)
    }

    /// Makes a watch that stops waiting for a quiet host once `cancel` is set.
    pub fn new(cancel: &'a Cancel) -> Self {
        Self { read_load: Some(&Reading::now), look: LOOK, cancel }
    }

    /// Returns a watch that trusts everything, unless `is_needed`.
    pub fn only_if(self, is_needed: bool) -> Self {
        Self { read_load: self.read_load.filter(|_| is_needed), ..self }
    }

    /// Does `work` once, and tells whether other programs kept the host busy meanwhile.
    pub fn during<T>(
        &self,
        work: impl FnOnce() -> Result<T, BenchError>,
    ) -> Result<Watched<T>, BenchError> {
        let Some(read_load) = self.read_load else {
            return Ok(Watched { value: work()?, disturbance: None });
        };
        let began = Instant::now();
        let before = read_load();
        let value = work()?;
        thread::sleep(self.look.saturating_sub(began.elapsed()));
        let span = before.zip(read_load());
        let was_busy = span.is_some_and(|(before, after)| after.was_busy_since(&before));
        Ok(Watched { value, disturbance: was_busy.then_some(Disturbance::BusyHost) })
    }

    /// Measures all `items`, and then again those that were disturbed, once the host is quiet.
    ///
    /// `measure` returns a result for each item that it is given, with any disturbance that it has
    /// noticed itself. Its second argument tells whether it repeats a measurement.
    pub fn measure_each<Item, T>(
        &self,
        items: &[Item],
        mut measure: impl FnMut(&[&Item], bool) -> Result<Vec<Watched<T>>, BenchError>,
    ) -> Result<Vec<Watched<T>>, BenchError> {
        let mut attempt = |items: &[&Item], is_repeat: bool| {
            let mut all = self.during(|| measure(items, is_repeat))?;
            for result in &mut all.value {
                let noticed = result.disturbance.filter(|_| self.read_load.is_some());
                result.disturbance = all.disturbance.or(noticed);
            }
            Ok::<_, BenchError>(all.value)
        };

        let began = Instant::now();
        let mut results = attempt(&Vec::from_iter(items), false)?;
        let half_as_long = began.elapsed().as_millis() / 2 / LOOK.as_millis();
        let looks = half_as_long.clamp(FEWEST_LOOKS, MOST_LOOKS);
        for _ in 1..MOST_ATTEMPTS {
            let all = items.iter().zip(&mut results);
            let (disturbed, slots): (Vec<_>, Vec<_>) =
                all.filter(|(_, result)| result.disturbance.is_some()).unzip();
            if disturbed.is_empty() || !self.becomes_quiet(looks)? {
                break;
            }
            for (slot, result) in slots.into_iter().zip(attempt(&disturbed, true)?) {
                *slot = result;
            }
        }
        Ok(results)
    }

    /// Works like [`measure_each`](Self::measure_each), for one measurement.
    pub fn measure<T>(
        &self,
        mut measure: impl FnMut() -> Result<T, BenchError>,
    ) -> Result<Watched<T>, BenchError> {
        self.measure_noticing(|| Ok(Watched { value: measure()?, disturbance: None }))
    }

    /// Works like [`measure`](Self::measure), for a measurement that may notice a disturbance itself.
    pub fn measure_noticing<T>(
        &self,
        mut measure: impl FnMut() -> Result<Watched<T>, BenchError>,
    ) -> Result<Watched<T>, BenchError> {
        let alone = |_: &[&()], _| Ok(vec![measure()?]);
        let result = self.measure_each(&[()], alone)?.pop();
        result.ok_or_else(|| BenchError::software("nothing was measured"))
    }

    /// Sleeps until the host is quiet, for at most so many `looks` at its load.
    fn becomes_quiet(&self, looks: u128) -> Result<bool, BenchError> {
        for _ in 0..looks {
            check_cancel(self.cancel)?;
            if self.during(|| Ok(()))?.disturbance.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Measures the items `a` and `b` on a host whose spans are busy (`#`) or idle (`.`) as in `spans`.
    /// `noticed` is what each measurement of `b` finds itself.
    ///
    /// Returns the items of each attempt, and the disturbances that remain.
    fn run(spans: &str, noticed: Option<Disturbance>) -> (Vec<String>, Vec<Option<Disturbance>>) {
        let readings = Cell::new(0);
        let read_load = || {
            let count = readings.replace(readings.get() + 1);
            let is_end = count % 2 == 1;
            let is_busy = spans.as_bytes()[count / 2] == b'#';
            Some(Reading::of_two_cores(if is_end { 1000 } else { 0 }, is_end && is_busy))
        };
        let cancel = Cancel::default();
        let watch = Watch { read_load: Some(&read_load), look: Duration::ZERO, cancel: &cancel };

        let mut attempts = Vec::new();
        let results = watch.measure_each(&['a', 'b'], |items, _| {
            attempts.push(items.iter().copied().collect());
            let result = |item: &&char| Watched {
                value: (),
                disturbance: noticed.filter(|_| **item == 'b'),
            };
            Ok(items.iter().map(result).collect())
        });
        (attempts, results.unwrap().iter().map(|result| result.disturbance).collect())
    }

    #[test]
    fn a_quiet_host_is_measured_once() {
        assert_eq!(run(".", None), (vec!["ab".into()], vec![None, None]));
    }

    #[test]
    fn a_burst_is_waited_out_and_its_measurement_repeated() {
        assert_eq!(run("##..", None), (vec!["ab".into(), "ab".into()], vec![None, None]));
    }

    #[test]
    fn a_host_that_stays_busy_is_not_measured_again() {
        let (attempts, disturbances) = run(&"#".repeat(60), None);
        assert_eq!(attempts, ["ab"]);
        assert_eq!(disturbances, [Some(Disturbance::BusyHost); 2]);
    }

    #[test]
    fn only_what_was_disturbed_is_repeated_and_only_twice() {
        let (attempts, disturbances) = run(".....", Some(Disturbance::Preempted));
        assert_eq!(attempts, ["ab", "b", "b"]);
        assert_eq!(disturbances, [None, Some(Disturbance::Preempted)]);
    }
}
