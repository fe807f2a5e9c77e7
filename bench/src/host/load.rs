//! Finds how much of the host's cores other programs have taken, from Linux's `/proc/stat`.
//!
//! A program of low priority never takes a core from a measurement. It still slows it down, from the
//! other hardware thread of that core. So what counts is the share that others take of the time that
//! this process leaves free.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;
use std::time::Instant;

use super::clocks::own_time;

/// The seconds in a unit of `/proc/stat`.
const TICK: f64 = 0.01;

/// The columns of `/proc/stat` in which a core runs no program: idle, iowait, irq and softirq. A card's
/// interrupts are thus not taken for another program's work, but time that a hypervisor steals is.
const UNUSED_COLUMNS: std::ops::Range<usize> = 3..7;

/// The host is busy if others take more than this share of the free time.
const BUSY_SHARE: f64 = 0.15;

/// The free time is taken to be at least this share of all time, or else a host with one core would
/// be busy with any background work.
const LEAST_FREE_SHARE: f64 = 0.25;

/// The time from which readings count.
static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The counters of the watched cores at one moment. Times are in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Reading {
    cores: usize,
    wall: f64,
    /// The time in which the cores ran no program, summed over them.
    unused: f64,
    /// The CPU time of this process and its workers.
    own: f64,
}

impl Reading {
    /// Returns `None` where the system does not tell its load.
    pub fn now() -> Option<Self> {
        let watched = watched_cores()?;
        let (cores, unused) = unused_time(&fs::read_to_string("/proc/stat").ok()?, &watched)?;
        let own = own_time()?.as_secs_f64();
        Some(Self { cores, wall: START.elapsed().as_secs_f64(), unused, own })
    }

    /// Tells whether other programs have kept the cores busy since `earlier`.
    pub fn was_busy_since(&self, earlier: &Self) -> bool {
        let cores = self.cores as f64;
        let capacity = cores * (self.wall - earlier.wall);
        let free = capacity - (self.own - earlier.own);
        // Each core's counter is rounded down to a tick.
        let others = free - (self.unused - earlier.unused) - cores * TICK;
        others > BUSY_SHARE * free.max(LEAST_FREE_SHARE * capacity)
    }
}

/// Lists the cores that this process may run on, and the hardware threads that share a core with them.
fn watched_cores() -> Option<BTreeSet<usize>> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:"))?;
    let allowed = parse_core_list(allowed)?;
    let mut watched = allowed.clone();
    for core in allowed {
        let path = format!("/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list");
        let siblings = fs::read_to_string(path).ok().and_then(|list| parse_core_list(&list));
        watched.extend(siblings.unwrap_or_default());
    }
    Some(watched)
}

/// Parses a list such as `0-3,8`.
fn parse_core_list(list: &str) -> Option<BTreeSet<usize>> {
    let mut cores = BTreeSet::new();
    for range in list.trim().split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cores.extend(first.parse::<usize>().ok()?..=last.parse().ok()?);
    }
    Some(cores)
}

/// Counts the `watched` cores that `stat` has, and adds up their unused seconds. Returns `None` if
/// there are none, as in sandboxes that show only zeros.
fn unused_time(stat: &str, watched: &BTreeSet<usize>) -> Option<(usize, f64)> {
    let mut cores = 0;
    let mut ticks = 0;
    for line in stat.lines() {
        let mut words = line.split_whitespace();
        let core = words.next().and_then(|name| name.strip_prefix("cpu")?.parse().ok());
        if core.is_some_and(|core| watched.contains(&core)) {
            let columns: Vec<u64> = words.map_while(|word| word.parse().ok()).collect();
            ticks += columns.get(UNUSED_COLUMNS)?.iter().sum::<u64>();
            cores += 1;
        }
    }
    (ticks > 0).then_some((cores, ticks as f64 * TICK))
}

#[cfg(test)]
impl Reading {
    /// Makes the reading of a host with two cores that have been busy or idle for so many milliseconds.
    pub fn of_two_cores(milliseconds: u32, is_busy: bool) -> Self {
        let wall = f64::from(milliseconds) / 1e3;
        Self { cores: 2, wall, unused: if is_busy { 0.0 } else { 2.0 * wall }, own: 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Judges one second in which this process and others have used so many of the `cores`.
    fn is_busy(cores: usize, own: f64, others: f64) -> bool {
        let start = Reading { cores, wall: 7.0, unused: 3.0, own: 2.0 };
        let unused = 3.0 + cores as f64 - own - others;
        Reading { cores, wall: 8.0, unused, own: 2.0 + own }.was_busy_since(&start)
    }

    #[test]
    fn programs_that_take_turns_with_us_or_fill_our_gaps_make_the_host_busy() {
        assert!(is_busy(2, 0.7, 1.3));
        // At the lowest priority, they get only what we leave.
        assert!(is_busy(2, 1.7, 0.3));
        assert!(is_busy(1, 0.5, 0.5));
    }

    #[test]
    fn our_own_work_and_a_little_background_work_do_not() {
        assert!(!is_busy(2, 2.0, 0.0));
        assert!(!is_busy(2, 1.3, 0.1));
        assert!(!is_busy(1, 0.96, 0.04));
        assert!(!is_busy(64, 2.0, 3.0));
    }

    #[test]
    fn only_the_watched_cores_count() {
        let stat = "cpu  9 9 9 9 9 9 9 9\ncpu0 1 1 1 100 20 3 2 50\ncpu1 1 1 1 7000 0 0 0 0\n\
                    cpu2 1 1 1 75 0 0 0 0\nintr 5 5\n";
        let watched = parse_core_list("\t0,2-3\n").unwrap();
        assert_eq!(unused_time(stat, &watched), Some((2, 2.0)));
        assert_eq!(unused_time("cpu0 0 0 0 0 0 0 0 0\n", &watched), None);
    }
}
