//! A number that knows where it came from.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Where a figure came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// A clock, on software or on a physical card.
    Measured,
    /// Host time with a virtual card. It says nothing about an FPGA.
    Emulated,
    /// Taken from a paper.
    Published,
    /// A synthesis tool's figure.
    Estimated,
    /// Cycles, counted in a simulation.
    Simulated,
    /// The link model, with its assumptions.
    Modelled,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Measured => "measured",
            Self::Emulated => "emulated",
            Self::Published => "published",
            Self::Estimated => "estimated",
            Self::Simulated => "simulated",
            Self::Modelled => "modelled",
        })
    }
}

/// A number with its source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figure {
    /// The median, where there are samples.
    pub value: f64,
    /// Where it came from.
    pub source: Source,
    /// What else the samples say.
    #[serde(flatten)]
    pub spread: Option<Spread>,
}

/// The distribution of a figure's samples. Percentiles are interpolated between neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spread {
    /// The 5th percentile.
    pub p5: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The arithmetic mean.
    pub mean: f64,
    /// How many samples there are.
    pub n: usize,
}

/// How a time varies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Distribution {
    /// Where the samples came from.
    pub source: Source,
    /// Pairs of a percentage and the nanoseconds that this share of the samples stays within.
    pub ns: Vec<(u8, f64)>,
}

impl Distribution {
    pub(crate) fn of(samples: impl IntoIterator<Item = f64>, source: Source) -> Self {
        let sorted = sorted(samples);
        let point = |percent| Some((percent, percentile(&sorted, percent)?.round()));
        let percents = [0, 1, 5, 10, 25, 50, 75, 90, 95, 99, 100];
        Self { source, ns: percents.into_iter().filter_map(point).collect() }
    }
}

fn sorted(samples: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<f64> = samples.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    sorted
}

fn percentile(sorted: &[f64], percent: u8) -> Option<f64> {
    let last = sorted.len().checked_sub(1)?;
    let place = usize::from(percent) * last;
    let (index, part) = (place / 100, (place % 100) as f64 / 100.0);
    Some(sorted[index] + part * (sorted[last.min(index + 1)] - sorted[index]))
}

impl Figure {
    /// A figure without samples.
    pub fn single(value: f64, source: Source) -> Self {
        Self { value, source, spread: None }
    }

    /// `None` without samples.
    pub(crate) fn of(samples: impl IntoIterator<Item = f64>, source: Source) -> Option<Self> {
        let sorted = sorted(samples);
        let (n, at) = (sorted.len(), |percent| percentile(&sorted, percent));
        let mean = sorted.iter().sum::<f64>() / n as f64;
        let spread = Some(Spread { p5: at(5)?, p95: at(95)?, mean, n });
        Some(Self { value: at(50)?, source, spread })
    }

    /// The mean of its samples, or else its value.
    pub fn mean(&self) -> f64 {
        self.spread.map_or(self.value, |spread| spread.mean)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_interpolate_between_neighbours() {
        let figure = Figure::of([40.0, 10.0, 130.0, 20.0], Source::Measured).unwrap();
        assert_eq!(figure.value, 30.0);
        assert_eq!(figure.spread, Some(Spread { p5: 11.5, p95: 116.5, mean: 50.0, n: 4 }));
    }

    #[test]
    fn no_samples_give_no_figure_and_one_gives_itself() {
        assert_eq!(Figure::of([], Source::Measured), None);
        let spread = Figure::of([7.0], Source::Measured).unwrap().spread;
        assert_eq!(spread, Some(Spread { p5: 7.0, p95: 7.0, mean: 7.0, n: 1 }));
    }
}
