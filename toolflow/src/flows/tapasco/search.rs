//! The search for the highest clock that closes timing, when each try takes hours.
//!
//! It ends at a clock that closes, whose next higher one does not. Closure is not quite monotonic, so a
//! luckier clock further up can exist.

/// A clock that was tried.
#[derive(Clone, Copy)]
pub(super) struct Tried {
    pub mhz: u32,
    pub closed: bool,
    /// In nanoseconds, if the try came that far.
    pub slack: Option<f64>,
}

/// After this many tries the slack has misled, and the search halves what is open.
const TRUSTED: usize = 5;

/// The next of the ascending `clocks` to try, after `tried`; `None` when the search is over.
///
/// It begins at the top, and goes where the last slack points. Vivado stops optimising once a design
/// closes, so slack can point too near: while the verdict stays the same, the least stride doubles.
pub(super) fn next(clocks: &[u32], tried: &[Tried]) -> Option<u32> {
    let floor = tried.iter().filter(|it| it.closed).map(|it| it.mhz).max();
    let ceiling =
        tried.iter().filter(|it| !it.closed && Some(it.mhz) > floor).map(|it| it.mhz).min();
    let is_open = |&mhz: &u32| Some(mhz) > floor && ceiling.is_none_or(|ceiling| mhz < ceiling);
    let open: Vec<u32> = clocks.iter().copied().filter(is_open).collect();
    let top = open.len().checked_sub(1)?;
    let Some(last) = tried.last() else { return Some(open[top]) };
    let middle = top / 2;
    let Some(slack) = last.slack.filter(|_| tried.len() < TRUSTED) else {
        return Some(open[middle]);
    };

    let reachable = 1000.0 / (1000.0 / f64::from(last.mhz) - slack).max(f64::MIN_POSITIVE);
    let pointed = open.iter().rposition(|&mhz| f64::from(mhz) <= reachable).unwrap_or(0);
    let run = tried.iter().rev().take_while(|it| it.closed == last.closed).count();
    let skip = (1 << (run - 1).min(16)) - 1;
    Some(match (last.closed, floor) {
        (true, _) => open[pointed.max(skip.min(middle))],
        (false, None) => open[pointed.min(top.saturating_sub(skip))],
        (false, Some(_)) => open[pointed.min(top - skip.min(middle))],
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The highest clock that closed, and how many were tried.
    fn search(clocks: &[u32], mut verdict: impl FnMut(u32) -> Tried) -> (Option<u32>, usize) {
        let mut tried: Vec<Tried> = Vec::new();
        while let Some(mhz) = next(clocks, &tried) {
            assert!(tried.iter().all(|it| it.mhz != mhz), "{mhz} MHz was tried twice");
            tried.push(verdict(mhz));
        }
        (tried.iter().filter(|it| it.closed).map(|it| it.mhz).max(), tried.len())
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
            (90..460).flat_map(|it| [None, Some(0.001), Some(50.0)].map(|size| (it, size)))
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
                failed.extend((!closed).then_some(mhz));
                Tried { mhz, closed, slack: slack(mhz) }
            });
            prop_assert!(found == Some(450) || failed.contains(&found.map_or(100, |mhz| mhz + 5)));
        }
    }
}
