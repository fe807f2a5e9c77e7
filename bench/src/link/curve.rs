//! A time that is known at some sizes.

use serde::{Deserialize, Serialize};

/// Pairs of a size and a time: at least one, all above 0, in the order of their sizes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(f64, f64)>")]
pub(crate) struct Curve(pub(super) Vec<(f64, f64)>);

impl TryFrom<Vec<(f64, f64)>> for Curve {
    type Error = String;

    fn try_from(mut points: Vec<(f64, f64)>) -> Result<Self, String> {
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_sane = |number: f64| (1e-3..1e18).contains(&number);
        if let Some((size, time)) = points.iter().find(|it| !(is_sane(it.0) && is_sane(it.1))) {
            Err(format!("{time} ns at {size} cannot be: sizes and times are above 0"))
        } else if let Some(pair) = points.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Err(format!("there are two times for {}", pair[0].0))
        } else if points.is_empty() {
            Err("a list of times is empty".into())
        } else {
            Ok(Self(points))
        }
    }
}

impl Curve {
    pub fn least(&self) -> f64 {
        self.0.iter().map(|point| point.1).fold(f64::INFINITY, f64::min)
    }

    /// On the line between its neighbours, and level beyond the ends.
    pub fn at(&self, size: f64) -> f64 {
        let next = self.0.partition_point(|point| point.0 < size);
        let (low, high) = (self.0[next.saturating_sub(1)], self.0[next.min(self.0.len() - 1)]);
        if low == high {
            low.1
        } else {
            low.1 + (high.1 - low.1) * (size - low.0) / (high.0 - low.0)
        }
    }

    /// For transfers: none takes longer than a larger one, and beyond the end the last bandwidth holds.
    pub fn growing(&self, size: f64) -> f64 {
        let larger = self.0.iter().filter(|point| point.0 >= size).map(|point| point.1);
        let (largest, time) = self.0[self.0.len() - 1];
        larger.reduce(f64::min).map_or(time * size / largest, |least| least.min(self.at(size)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_lie_on_the_lines_between_the_points() {
        let curve = Curve::try_from(vec![(400.0, 30.0), (100.0, 12.0), (200.0, 10.0)]).unwrap();
        let sizes = [1.0, 150.0, 200.0, 300.0, 800.0];
        assert_eq!(sizes.map(|size| curve.at(size)), [12.0, 11.0, 10.0, 20.0, 30.0]);
        assert_eq!(sizes.map(|size| curve.growing(size)), [10.0, 10.0, 10.0, 20.0, 60.0]);
    }
}
