//! The search for the highest clock that closes timing, when each try takes hours.
//!
//! It ends at a clock that closes, whose next higher one does not. Closure is not quite monotonic, so a
//! luckier clock further up can exist.

/// A clock that was tried.
#[derive(Clone, Copy)]
pub(super) struct Tried {
    pub mhz: u32,
    pub closed: bool,
    /// The setup slack in nanoseconds, if the try came that far.
    pub slack: Option<f64>,
}

/// After this many tries the slack has misled the search, which then halves the candidates.
const TRIES_BY_SLACK: usize = 5;

/// Chooses which of the ascending `clocks` to try after `tried`. Returns `None` when the search is over.
///
/// The search begins at the top, and goes where the last slack points. Vivado stops optimising once a
/// design closes, so the slack can point too near. So while the verdict stays the same, the least
/// stride doubles.
pub(super) fn next_clock(clocks: &[u32], tried: &[Tried]) -> Option<u32> {
    let candidates = candidates(clocks, tried);
    let top = candidates.len().checked_sub(1)?;
    let middle = top / 2;
    let Some(last) = tried.last() else { return Some(candidates[top]) };
    let slack = match last.slack {
        Some(slack) if tried.len() < TRIES_BY_SLACK => slack,
        _ => return Some(candidates[middle]),
    };

    let critical_path_ns = 1000.0 / f64::from(last.mhz) - slack;
    let reachable_mhz = 1000.0 / critical_path_ns.max(f64::MIN_POSITIVE);
    let by_slack = candidates.iter().rposition(|&mhz| f64::from(mhz) <= reachable_mhz).unwrap_or(0);

    let same_verdicts = tried.iter().rev().take_while(|other| other.closed == last.closed).count();
    let least_skipped = (1 << (same_verdicts - 1)) - 1;
    let index = if last.closed {
        by_slack.max(least_skipped.min(middle))
    } else if tried.iter().any(|other| other.closed) {
        by_slack.min(top - least_skipped.min(middle))
    } else {
        // With no clock that closes yet, the stride may go past the middle.
        by_slack.min(top.saturating_sub(least_skipped))
    };
    Some(candidates[index])
}

/// Lists the `clocks` that lie between the highest that has closed, and the next above it that has not.
fn candidates(clocks: &[u32], tried: &[Tried]) -> Vec<u32> {
    let floor = tried.iter().filter(|clock| clock.closed).map(|clock| clock.mhz).max();
    let is_above_floor = |mhz: &u32| floor.is_none_or(|floor| *mhz > floor);
    let failed = tried.iter().filter(|clock| !clock.closed).map(|clock| clock.mhz);
    let ceiling = failed.filter(is_above_floor).min();
    let is_below_ceiling = |mhz: &u32| ceiling.is_none_or(|ceiling| *mhz < ceiling);
    clocks.iter().copied().filter(is_above_floor).filter(is_below_ceiling).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Runs a search to its end. Returns the highest clock that closed, and how many were tried.
    fn search(clocks: &[u32], mut verdict: impl FnMut(u32) -> Tried) -> (Option<u32>, usize) {
        let mut tried: Vec<Tried> = Vec::new();
        while let Some(mhz) = next_clock(clocks, &tried) {
            assert!(tried.iter().all(|earlier| earlier.mhz != mhz), "{mhz} MHz was tried twice");
            tried.push(verdict(mhz));
        }
        let closed = tried.iter().filter(|clock| clock.closed);
        (closed.map(|clock| clock.mhz).max(), tried.len())
    }

    fn grid() -> Vec<u32> {
        (100..=450).step_by(5).collect()
    }

    #[test]
    fn a_fixed_critical_path_is_found_in_three_tries() {
        for limit in 90..460 {
            let path = 1000.0 / (f64::from(limit) + 0.5);
            let (found, tries) = search(&grid(), |mhz| {
                let slack = 1000.0 / f64::from(mhz) - path;
                Tried { mhz, closed: slack >= 0.0, slack: Some(slack) }
            });
            assert_eq!(found, (limit >= 100).then_some((limit / 5 * 5).min(450)));
            assert!(tries <= 3, "{tries} tries for {limit} MHz");
        }
    }

    #[test]
    fn a_slack_that_says_nothing_costs_no_walk_through_all_71_clocks() {
        for (limit, size) in
            (90..460).flat_map(|limit| [None, Some(0.001), Some(50.0)].map(|size| (limit, size)))
        {
            let (found, tries) = search(&grid(), |mhz| {
                let closed = mhz <= limit;
                Tried { mhz, closed, slack: size.map(|size| if closed { size } else { -size }) }
            });
            assert_eq!(found, (limit >= 100).then_some((limit / 5 * 5).min(450)));
            assert!(tries <= 12, "{tries} tries for {limit} MHz at {size:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

        #[test]
        fn whatever_vivado_does_the_clock_above_the_answer_has_failed(
            slacks in prop::collection::vec(prop::option::of(-3.0..3.0), 71),
        ) {
            let slack = |mhz: u32| slacks[(mhz as usize - 100) / 5];
            let mut failed = Vec::new();
            let (found, _) = search(&grid(), |mhz| {
                let closed = slack(mhz).is_some_and(|slack| slack >= 0.0);
                if !closed {
                    failed.push(mhz);
                }
                Tried { mhz, closed, slack: slack(mhz) }
            });
            prop_assert!(found == Some(450) || failed.contains(&found.map_or(100, |mhz| mhz + 5)));
        }
    }
}
