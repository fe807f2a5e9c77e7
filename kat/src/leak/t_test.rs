//! Welch's t between two classes of traces, of first and of second order, at each point of a trace.
//!
//! It keeps only the sums of the first four powers, so its memory does not grow with the traces. The test of
//! second order compares the centred squares, as in Schneider and Moradi, "Leakage Assessment Methodology"
//! (CHES 2015).

/// The class of a trace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Fixed,
    Random,
}

/// The running sums of one set of traces.
pub(super) struct TTest<'a> {
    /// A trace that is subtracted from every other. That keeps the sums small, and so exact.
    origin: &'a [u32],
    classes: [Sums; 2],
}

struct Sums {
    traces: u32,
    /// For each point, the sums of the values, and of their squares, cubes and fourth powers.
    powers: Vec<[f64; 4]>,
}

/// The mean and the variance of what a test compares, in one class.
struct Moments {
    mean: f64,
    variance: f64,
}

impl<'a> TTest<'a> {
    /// The bytes that each point of a trace takes.
    pub const BYTES_PER_POINT: usize = 2 * size_of::<[f64; 4]>();

    pub fn new(origin: &'a [u32]) -> Self {
        let empty = || Sums { traces: 0, powers: vec![[0.0; 4]; origin.len()] };
        Self { origin, classes: [empty(), empty()] }
    }

    /// Adds `trace`. It is cut to the length of the origin, or filled up with zeros.
    pub fn add(&mut self, class: Class, trace: &[u32]) {
        let sums = &mut self.classes[class as usize];
        sums.traces += 1;
        let values = trace.iter().chain(std::iter::repeat(&0));
        for ((powers, &origin), &value) in sums.powers.iter_mut().zip(self.origin).zip(values) {
            if value != origin {
                let offset = f64::from(value) - f64::from(origin);
                let square = offset * offset;
                powers[0] += offset;
                powers[1] += square;
                powers[2] += square * offset;
                powers[3] += square * square;
            }
        }
    }

    /// Computes t for each point. `order` is 1 or 2. It is positive where the fixed class has more.
    pub fn t_values(&self, order: u8) -> Vec<f32> {
        (0..self.origin.len()).map(|point| self.t_at(point, order) as f32).collect()
    }

    fn t_at(&self, point: usize, order: u8) -> f64 {
        let [fixed_count, random_count] =
            self.classes.each_ref().map(|sums| f64::from(sums.traces));
        if fixed_count < 2.0 || random_count < 2.0 {
            return 0.0;
        }
        let [fixed, random] = self.classes.each_ref().map(|sums| sums.moments(point, order));
        let error_squared =
            fixed.variance / (fixed_count - 1.0) + random.variance / (random_count - 1.0);
        // A simulation has no noise, so both classes can be constant. They then get the error that one
        // toggle more in one trace would give.
        let least_error = 1.0 / fixed_count.max(random_count);
        (fixed.mean - random.mean) / error_squared.max(0.0).sqrt().max(least_error)
    }
}

impl Sums {
    fn moments(&self, point: usize, order: u8) -> Moments {
        let [m1, m2, m3, m4] = self.powers[point].map(|sum| sum / f64::from(self.traces));
        let second = m2 - m1 * m1;
        if order == 1 {
            return Moments { mean: m1, variance: second };
        }
        let fourth = m4 - 4.0 * m1 * m3 + 6.0 * m1 * m1 * m2 - 3.0 * m1.powi(4);
        Moments { mean: second, variance: fourth - second * second }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn t_of(origin: u32, fixed: &[u32], random: &[u32], order: u8) -> f64 {
        let origin = [origin];
        let mut test = TTest::new(&origin);
        for (class, values) in [(Class::Fixed, fixed), (Class::Random, random)] {
            for &value in values {
                test.add(class, &[value]);
            }
        }
        test.t_at(0, order)
    }

    fn mean(values: &[f64]) -> f64 {
        values.iter().sum::<f64>() / values.len() as f64
    }

    /// Computes Welch's t as the textbooks do, in two passes over the values.
    fn welch(first: &[f64], second: &[f64]) -> f64 {
        let squared_error = |values: &[f64]| {
            let count = values.len() as f64;
            centred_squares(values).iter().sum::<f64>() / (count - 1.0) / count
        };
        (mean(first) - mean(second)) / (squared_error(first) + squared_error(second)).sqrt()
    }

    fn centred_squares(values: &[f64]) -> Vec<f64> {
        values.iter().map(|value| (value - mean(values)).powi(2)).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_running_sums_give_the_t_of_two_passes(
            fixed in prop::collection::vec(50_000..50_100u32, 10..60),
            random in prop::collection::vec(50_020..50_300u32, 10..60),
        ) {
            let [a, b] = [&fixed, &random].map(|values| values.iter().map(|&x| x.into()).collect::<Vec<f64>>());
            let first = welch(&a, &b);
            let second = welch(&centred_squares(&a), &centred_squares(&b));
            prop_assert!((t_of(fixed[0], &fixed, &random, 1) - first).abs() < 1e-6);
            prop_assert!((t_of(fixed[0], &fixed, &random, 2) - second).abs() < 1e-6);
        }
    }

    #[test]
    fn constant_classes_have_a_finite_t_that_is_0_only_if_they_agree() {
        assert_eq!(t_of(7, &[7; 50], &[7; 50], 1), 0.0);
        assert_eq!(t_of(7, &[7; 50], &[9; 50], 1), -100.0);
        assert_eq!(t_of(7, &[7; 50], &[9; 50], 2), 0.0);
    }
}
