//! Reads and writes a convention as a manifest states it, and describes it in words.

use std::ops::RangeInclusive;

use pqcha_runtime::spec::{Convention, Order};

use super::{Block, Operation};

/// One way in which a convention is not the standard's.
struct Departure {
    /// Its key and value in the manifest's table `convention`.
    entry: String,
    /// It in a clause.
    words: String,
}

/// A factor that comes of a known way to build a block.
struct UsualFactor {
    is_negative: bool,
    /// The factor is a power of two, with this exponent.
    exponent: i32,
    causes: Vec<String>,
}

impl Block {
    /// Reads a factor such as `3303`, `2^16`, `2^-16` or `-2^-32`. It must not be 0 modulo q.
    pub fn parse_factor(self, text: &str) -> Result<u32, String> {
        let ring = self.ring();
        let magnitude = text.trim().strip_prefix('-');
        let unsigned = magnitude.unwrap_or(text);
        let (base, exponent) = unsigned.split_once('^').unwrap_or((unsigned, "1"));
        let (Ok(base), Ok(exponent)) = (base.trim().parse::<u64>(), exponent.trim().parse()) else {
            return Err(format!("`{text}` is no factor like 3303, \"2^16\" or \"2^-16\""));
        };
        let base = (base % u64::from(ring.modulus)) as u32;
        if base == 0 {
            return Err(format!(
                "the factor is 0 modulo {}, so any block would pass",
                ring.modulus
            ));
        }
        let power = ring.power(base, exponent);
        Ok(if magnitude.is_some() { ring.modulus - power } else { power })
    }

    /// Returns the residue of `root`. Fails unless an NTT can be made with it.
    pub fn check_root(self, root: i64) -> Result<u32, String> {
        let ring = self.ring();
        ring.roots().find(|&known| known == ring.reduce(root)).ok_or_else(|| {
            let order = 2 << ring.layers;
            format!("{root} is no root of unity of order {order} modulo {}", ring.modulus)
        })
    }

    /// Writes the line of a manifest that states `convention`. The standard's convention needs none.
    pub fn manifest_line(self, convention: &Convention) -> Option<String> {
        let departures = self.departures(convention);
        let entries: Vec<_> = departures.into_iter().map(|departure| departure.entry).collect();
        (!entries.is_empty()).then(|| format!("convention = {{ {} }}", entries.join(", ")))
    }

    /// Describes each way in which `convention` is not the standard's, in a clause.
    pub fn describe(self, convention: &Convention) -> Vec<String> {
        self.departures(convention).into_iter().map(|departure| departure.words).collect()
    }

    fn departures(self, convention: &Convention) -> Vec<Departure> {
        let standard = self.default_convention();
        let Convention { input, output, first_on_top, factor, root, .. } = convention;
        let mut departures = Vec::new();
        if *factor != standard.factor {
            departures.push(self.other_factor(*factor));
        }
        if *root != standard.root {
            departures.push(Departure {
                entry: format!("root = {root}"),
                words: format!("its root of unity is {root}, and not {}, so keys made with it would not be the standard's", standard.root),
            });
        }
        for (side, layout) in [("input", input), ("output", output)] {
            if layout.order != Order::STANDARD {
                departures.push(other_order(side, layout.order));
            }
        }
        if *first_on_top != standard.first_on_top {
            departures.push(Departure {
                entry: format!("first_on_top = {first_on_top}"),
                words: format!("of each {first_on_top} coefficients, the first is on top"),
            });
        }
        for (side, layout) in [("input", input), ("output", output)] {
            if layout.range != standard.input.range {
                departures.push(self.other_range(side, &layout.range));
            }
        }
        departures
    }

    fn other_factor(self, factor: u32) -> Departure {
        let ring = self.ring();
        let is_it = |usual: &UsualFactor| {
            let power = ring.power(2, usual.exponent.into());
            factor == if usual.is_negative { ring.modulus - power } else { power }
        };
        let Some(usual) = self.usual_factors().into_iter().find(is_it) else {
            return Departure {
                entry: format!("factor = {factor}"),
                words: format!(
                    "its result is the standard's times {factor}, which is no usual factor \
                     and may come of a wrong constant"
                ),
            };
        };
        let power = format!("{}2^{}", if usual.is_negative { "-" } else { "" }, usual.exponent);
        Departure {
            entry: format!("factor = \"{power}\""),
            words: format!(
                "its result is the standard's times {power} ({})",
                usual.causes.join(", and ")
            ),
        }
    }

    /// Lists each usual scaling with each usual reduction, the plainest first.
    fn usual_factors(self) -> Vec<UsualFactor> {
        let ring = self.ring();
        let layers = ring.layers as i32;
        let mut scalings = vec![(0, None)];
        if matches!(self.operation, Operation::InverseNtt | Operation::Product) {
            scalings.push((layers, Some(format!("it lacks the scaling by 1/{}", 1 << layers))));
            if ring.residue_length() > 1 {
                let cause = format!("it scales by 1/256 in place of 1/{}", 1 << layers);
                scalings.push((layers - 8, Some(cause)));
            }
        }
        let mut reductions = vec![(false, 0, None)];
        for &bits in ring.montgomery_bits {
            for (power, name) in [(1, "R"), (-1, "R^-1"), (2, "R^2"), (-2, "R^-2")] {
                let cause = format!("the Montgomery factor {name}, with R = 2^{bits}");
                reductions.push((false, power * bits, Some(cause)));
            }
        }
        // Plantard's reduction of words of l bits leaves the factor -2^(-2 l).
        let word_bits = self.least_bits().next_power_of_two() as i32;
        reductions.push((true, -2 * word_bits, Some("Plantard's factor".into())));

        let mut factors = Vec::new();
        for (is_negative, reduction_exponent, reduction) in reductions {
            for (scaling_exponent, scaling) in &scalings {
                let exponent = reduction_exponent + scaling_exponent;
                let causes = scaling.iter().chain(&reduction).cloned().collect();
                factors.push(UsualFactor { is_negative, exponent, causes });
            }
        }
        factors
    }

    fn other_range(self, side: &str, range: &RangeInclusive<i64>) -> Departure {
        let least = range.start();
        let greatest = range.end();
        let is_reduced = greatest.abs_diff(*least) < self.modulus().into();
        let form = match (*least < 0, is_reduced) {
            (true, true) => "signed",
            (true, false) => "signed and not fully reduced",
            (false, true) => "shifted",
            (false, false) => "not fully reduced",
        };
        Departure {
            entry: format!("{side}_range = [{least}, {greatest}]"),
            words: format!("its {side} is {form}"),
        }
    }
}

fn other_order(side: &str, order: Order) -> Departure {
    match order.name() {
        Some(name) => Departure {
            entry: format!("{side}_order = \"{name}\""),
            words: format!("its {side} is in the order \"{name}\""),
        },
        None => Departure {
            entry: format!("{side}_order = {:?}", order.bits()),
            words: format!("in its {side}, the bits of each coefficient's index are shuffled"),
        },
    }
}
