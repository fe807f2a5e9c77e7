//! A time that is known at some sizes, and interpolated between them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Times in nanoseconds at some sizes. There is at least one point, and all numbers are above 0.
/// It is made from pairs of a size and a time, and stored as such pairs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(f64, f64)>", into = "Vec<(f64, f64)>")]
pub struct Curve {
    /// The points, the smallest size first.
    points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Point {
    size: f64,
    ns: f64,
}

impl TryFrom<Vec<(f64, f64)>> for Curve {
    type Error = String;

    fn try_from(pairs: Vec<(f64, f64)>) -> Result<Self, String> {
        let mut points: Vec<_> = pairs.into_iter().map(|(size, ns)| Point { size, ns }).collect();
        points.sort_by(|a, b| a.size.total_cmp(&b.size));
        for Point { size, ns } in &points {
            if !Self::SANE_NUMBERS.contains(size) || !Self::SANE_NUMBERS.contains(ns) {
                return Err(format!("{ns} ns at {size} cannot be: sizes and times are above 0"));
            }
        }
        if let Some(pair) = points.windows(2).find(|pair| pair[0].size == pair[1].size) {
            return Err(format!("there are two times for {}", pair[0].size));
        }
        if points.is_empty() {
            return Err("a list of times is empty".into());
        }
        Ok(Self { points })
    }
}

impl From<Curve> for Vec<(f64, f64)> {
    fn from(curve: Curve) -> Self {
        curve.points.iter().map(|point| (point.size, point.ns)).collect()
    }
}

impl Curve {
    /// The numbers that a link may hold. With these, no projection divides by 0 or overflows.
    pub const SANE_NUMBERS: Range<f64> = 1e-3..1e18;

    /// Returns the shortest time at any size.
    pub fn least(&self) -> f64 {
        self.points.iter().map(|point| point.ns).fold(f64::INFINITY, f64::min)
    }

    /// Interpolates the time at `size`. Beyond either end, the time at that end holds.
    pub fn at(&self, size: f64) -> f64 {
        let next = self.points.partition_point(|point| point.size < size);
        let low = self.points[next.saturating_sub(1)];
        let high = self.points[next.min(self.points.len() - 1)];
        if low == high {
            return low.ns;
        }
        low.ns + (high.ns - low.ns) * (size - low.size) / (high.size - low.size)
    }

    /// Interpolates the time of a transfer of `size` bytes. No transfer takes longer than a larger
    /// one, and beyond the largest size its bandwidth holds.
    pub fn growing(&self, size: f64) -> f64 {
        let larger = self.points.iter().filter(|point| point.size >= size);
        match larger.map(|point| point.ns).reduce(f64::min) {
            Some(least_of_larger) => least_of_larger.min(self.at(size)),
            None => {
                let largest = self.points[self.points.len() - 1];
                largest.ns * size / largest.size
            }
        }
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
