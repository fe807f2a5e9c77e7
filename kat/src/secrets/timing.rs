//! The test of timing. Each call runs twice on a new instance, and all that its ports show is logged. The
//! second job finds what the core has kept of the first, and waits for whatever goes on after that.
//!
//! If a secret can be varied alone, the logs must be the same. If it is hashed to public values, they
//! cannot be, and the cycles of light and of heavy values are compared as two groups.

use pqcha_devices::simulation::PortLog;
use pqcha_results::leak::TimingDependence;
use pqcha_software::secrets::{Choice, Variation, Varied};

/// Two groups count as different if their ranks lie this many standard deviations apart. Groups from one
/// distribution do so less than once in 100,000 times.
const RANK_THRESHOLD: f64 = 4.5;

/// How many values of a secret are compared.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// The random values beside the reference.
    drawn: u64,
    /// The light values, and as many heavy ones, of a secret that can be varied alone.
    weighted: u64,
    /// The size of each of the two groups, for a secret that is hashed.
    group: u64,
}

impl Effort {
    /// That of the default run of `kat`. Groups of this size can reach the threshold with a few outliers.
    pub const SHORT: Self = Self { drawn: 2, weighted: 0, group: 20 };

    /// That of `leak`, and of the thorough checks.
    pub const LONG: Self = Self { drawn: 24, weighted: 4, group: 100 };

    /// That of `leak` for a repeat under other conditions. It leaves hashed secrets out.
    pub const REPEAT: Self = Self { drawn: 2, weighted: 1, group: 0 };

    /// Lists the values of a secret that has `variation`.
    pub fn choices(self, variation: Variation) -> Vec<Choice> {
        let drawn = (0..=self.drawn).map(Choice::Drawn);
        let weighted =
            |count| (0..count).flat_map(|number| [Choice::Light(number), Choice::Heavy(number)]);
        match variation {
            Variation::Alone => {
                drawn.chain([Choice::Zeros, Choice::Ones]).chain(weighted(self.weighted)).collect()
            }
            Variation::Fact(_) => drawn.collect(),
            Variation::Hashed => weighted(self.group).collect(),
        }
    }
}

/// Says how often each call with a secret that has `variation` runs on its instance.
pub(crate) fn jobs_per_instance(variation: Variation) -> usize {
    if variation == Variation::Hashed { 1 } else { 2 }
}

/// Looks for a dependence in `logs`, which has those of each call's jobs. It returns that with the index of a
/// call that shows it.
pub(crate) fn dependence(
    varied: &Varied,
    logs: &[Vec<PortLog>],
) -> Option<(usize, TimingDependence)> {
    let of_job = |job: usize| -> Option<Vec<_>> { logs.iter().map(|jobs| jobs.get(job)).collect() };
    if varied.secret.variation == Variation::Hashed {
        return between_groups(varied, &of_job(0)?);
    }
    between_calls(varied, &of_job(0)?).or_else(|| {
        let (index, mut dependence) = between_calls(varied, &of_job(1)?)?;
        dependence.message.insert_str(0, "when the call is repeated on its instance, ");
        Some((index, dependence))
    })
}

/// Finds the call that parts first from the reference.
fn between_calls(varied: &Varied, logs: &[&PortLog]) -> Option<(usize, TimingDependence)> {
    let reference = logs.first()?;
    let differences = logs.iter().enumerate().filter_map(|(index, log)| {
        reference.first_difference(log).map(|difference| (index, difference))
    });
    let Some((index, difference)) = differences.min_by_key(|(_, difference)| difference.cycle)
    else {
        return between_lengths(varied, logs);
    };

    let [usual, other] = [0, index].map(|index| varied.secret.words_for(varied.choices[index]));
    let [usual_value, other_value] = difference.values.map(|value| match value {
        0 | 1 => value.to_string(),
        _ => format!("{value:#x}"),
    });
    let cycles = [reference.cycles().total, logs[index].cycles().total];
    let mut message = format!(
        "its timing depends on {}: port {}, cycle {}: `{}` is {usual_value} with {usual}, and \
             {other_value} with {other}",
        varied.secret.title, difference.port, difference.cycle, difference.pin
    );
    if cycles[0] != cycles[1] {
        message += &format!("; the calls take {} and {} cycles", cycles[0], cycles[1]);
    }
    let secret = varied.secret.name.clone();
    let port = Some(difference.port);
    Some((index, TimingDependence { secret, cycle: difference.cycle, port, message }))
}

/// Finds a call that takes other cycles than the reference, though no port shows it. Only a manifest's
/// steps can do that, if they wait for a time that follows from the secret.
fn between_lengths(varied: &Varied, logs: &[&PortLog]) -> Option<(usize, TimingDependence)> {
    let usual_cycles = logs.first()?.cycles().total;
    let index = logs.iter().position(|log| log.cycles().total != usual_cycles)?;
    let other_cycles = logs[index].cycles().total;
    let [usual, other] = [0, index].map(|index| varied.secret.words_for(varied.choices[index]));
    let message = format!(
        "its timing depends on {}: its steps take {usual_cycles} cycles with {usual}, and \
         {other_cycles} with {other}",
        varied.secret.title
    );
    let secret = varied.secret.name.clone();
    let cycle = usual_cycles.min(other_cycles);
    Some((index, TimingDependence { secret, cycle, port: None, message }))
}

fn between_groups(varied: &Varied, logs: &[&PortLog]) -> Option<(usize, TimingDependence)> {
    let group = |is_light: bool| {
        let members = varied.choices.iter().zip(logs);
        let members = members.filter(|(choice, _)| matches!(choice, Choice::Light(_)) == is_light);
        let mut cycles: Vec<_> = members.map(|(_, log)| log.cycles().total).collect();
        cycles.sort_unstable();
        cycles
    };
    let [light, heavy] = [true, false].map(group);
    if rank_distance(&light, &heavy).abs() <= RANK_THRESHOLD {
        return None;
    }
    let [with_zeros, with_ones] = [&light, &heavy].map(|cycles| cycles[cycles.len() / 2]);
    let message = format!(
        "its timing depends on {}: the median of {} calls is {with_zeros} cycles with mostly zeros, \
             and that of {} is {with_ones} with mostly ones",
        varied.secret.title,
        light.len(),
        heavy.len()
    );
    let secret = varied.secret.name.clone();
    let cycle = with_zeros.min(with_ones);
    Some((0, TimingDependence { secret, cycle, port: None, message }))
}

/// Computes the z of Mann and Whitney's U test, with the correction for ties. It is positive if the values
/// of `first` tend to be the greater, and 0 if all values are the same.
fn rank_distance(first: &[u64], second: &[u64]) -> f64 {
    let mut all = [first, second].concat();
    all.sort_unstable();
    let count = all.len() as f64;
    let pairs = (first.len() * second.len()) as f64;

    let mut excess_wins = 0.0;
    for a in first {
        for b in second {
            excess_wins += f64::from(a.cmp(b) as i8) / 2.0;
        }
    }
    let ties = all.chunk_by(|a, b| a == b).map(|tied| tied.len() as f64);
    let correction: f64 = ties.map(|tied| tied.powi(3) - tied).sum();
    let variance = pairs / 12.0 * (count + 1.0 - correction / (count * (count - 1.0)));
    if excess_wins == 0.0 { 0.0 } else { excess_wins / variance.sqrt() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rank_distance_is_that_of_sums_by_hand() {
        // With no overlap, U is 200 from its mean, and its variance is 20 * 20 * 41 / 12.
        let low: Vec<_> = (0..20).collect();
        let high: Vec<_> = (100..120).collect();
        assert!((rank_distance(&high, &low) - 5.410).abs() < 1e-3);
        assert!((rank_distance(&low, &high) + 5.410).abs() < 1e-3);
        // U is 1 and its mean 4.5. The three 2s make the variance 9 / 12 * (7 - 24 / 30).
        assert!((rank_distance(&[1, 2, 2], &[2, 3, 4]) + 1.623).abs() < 1e-3);
        assert_eq!(rank_distance(&[7; 20], &[7; 20]), 0.0);
    }
}
