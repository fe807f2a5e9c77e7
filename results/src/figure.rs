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
    /// Taken from a paper or a data sheet.
    Published,
    /// A synthesis tool's figure.
    Estimated,
    /// The result of place and route. It holds only for the part that stands beside it.
    Routed,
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
            Self::Routed => "routed",
            Self::Simulated => "simulated",
            Self::Modelled => "modelled",
        })
    }
}

/// A number with its source.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figure {
    /// The number. If the figure was made from samples, this is their median.
    pub value: f64,
    /// Where the number came from.
    pub source: Source,
    /// How the samples vary, if the figure was made from samples.
    #[serde(flatten)]
    pub spread: Option<Spread>,
}

/// How a figure's samples vary. Percentiles are interpolated between neighbouring samples.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Spread {
    /// The 5th percentile.
    pub p5: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The arithmetic mean.
    pub mean: f64,
    /// The number of samples.
    pub n: usize,
}

impl Figure {
    /// Makes a figure that has no samples behind it.
    pub const fn single(value: f64, source: Source) -> Self {
        Self { value, source, spread: None }
    }

    /// Makes a figure that a synthesis tool has given.
    pub const fn estimated(value: f64) -> Self {
        Self::single(value, Source::Estimated)
    }

    /// Makes a figure that place and route has given.
    pub const fn routed(value: f64) -> Self {
        Self::single(value, Source::Routed)
    }

    /// Makes a figure that a model has given.
    pub const fn modelled(value: f64) -> Self {
        Self::single(value, Source::Modelled)
    }

    /// Makes a figure that is taken from a paper or a data sheet.
    pub const fn published(value: f64) -> Self {
        Self::single(value, Source::Published)
    }

    /// Takes the median and the spread of `samples`. Returns `None` if there are no samples.
    pub fn of(samples: impl IntoIterator<Item = f64>, source: Source) -> Option<Self> {
        let sorted = sorted(samples);
        let spread = Spread {
            p5: percentile(&sorted, 5)?,
            p95: percentile(&sorted, 95)?,
            mean: sorted.iter().sum::<f64>() / sorted.len() as f64,
            n: sorted.len(),
        };
        Some(Self { value: percentile(&sorted, 50)?, source, spread: Some(spread) })
    }

    /// Divides the figure and its spread by `divisor`, for another unit.
    pub fn divided_by(self, divisor: f64) -> Self {
        let spread = self.spread.map(|spread| Spread {
            p5: spread.p5 / divisor,
            p95: spread.p95 / divisor,
            mean: spread.mean / divisor,
            n: spread.n,
        });
        Self { value: self.value / divisor, source: self.source, spread }
    }

    /// Returns the mean of the samples, or the value if there are none.
    pub fn mean(&self) -> f64 {
        self.spread.map_or(self.value, |spread| spread.mean)
    }
}

/// How a time varies, in more detail than a [`Spread`] has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Distribution {
    /// Where the samples came from.
    pub source: Source,
    /// Pairs of a percentage and the nanoseconds that this share of the samples stays within.
    pub ns: Vec<(u8, f64)>,
}

impl Distribution {
    const PERCENTS: [u8; 11] = [0, 1, 5, 10, 25, 50, 75, 90, 95, 99, 100];

    /// Takes the percentiles of `samples`, which are nanoseconds.
    pub fn of(samples: impl IntoIterator<Item = f64>, source: Source) -> Self {
        let sorted = sorted(samples);
        let mut ns = Vec::new();
        for percent in Self::PERCENTS {
            if let Some(time) = percentile(&sorted, percent) {
                ns.push((percent, time.round()));
            }
        }
        Self { source, ns }
    }
}

fn sorted(samples: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<f64> = samples.into_iter().collect();
    sorted.sort_by(f64::total_cmp);
    sorted
}

fn percentile(sorted: &[f64], percent: u8) -> Option<f64> {
    let last = sorted.len().checked_sub(1)?;
    let hundredths = usize::from(percent) * last;
    let index = hundredths / 100;
    let fraction = (hundredths % 100) as f64 / 100.0;
    let below = sorted[index];
    let above = sorted[last.min(index + 1)];
    Some(below + fraction * (above - below))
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
