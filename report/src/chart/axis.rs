//! Which values an axis can show, how far it reaches, and where it has its numbers.

use std::ops::RangeInclusive;

use pqcha_results::significant;

use super::drawing::{Align, Drawing, Pen, Rectangle};
use super::style;
use super::text::{LINE_HEIGHT, Type};

/// The powers of ten that an axis can show, and the values between them.
const DECADES: RangeInclusive<i32> = -7..=16;
const DRAWABLE: RangeInclusive<f64> = 1e-6..=1e15;

/// The factor by which a logarithmic axis reaches at least beyond its values.
const LOGARITHMIC_ROOM: f64 = 1.15;

/// The share of its length that a linear axis keeps free beyond values of both signs.
const LINEAR_ROOM: f64 = 0.05;

/// The least gap between two numbers of an axis.
const NUMBER_GAP: f64 = 1.0;

/// The most steps between the numbers of a linear axis.
const MOST_LINEAR_STEPS: f64 = 10.0;

/// The gap between a plot and the numbers beside it.
pub(super) const AXIS_GAP: f64 = 0.3;

/// The height of the numbers and the unit below a plot.
pub(super) const X_AXIS_HEIGHT: f64 = AXIS_GAP + 2.0 * LINE_HEIGHT + 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Scale {
    Linear,
    Logarithmic,
    /// A logarithmic scale with its numbers at powers of two.
    Doubling,
}

/// What an axis shows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    pub(super) unit: &'static str,
    scale: Scale,
}

impl Axis {
    pub const fn linear(unit: &'static str) -> Self {
        Self { unit, scale: Scale::Linear }
    }

    pub const fn logarithmic(unit: &'static str) -> Self {
        Self { unit, scale: Scale::Logarithmic }
    }

    /// Makes a logarithmic axis with its numbers at powers of two.
    pub const fn doubling(unit: &'static str) -> Self {
        Self { unit, scale: Scale::Doubling }
    }

    /// Tells whether the axis can show `value`. A result file may hold any number.
    pub(super) fn can_show(self, value: f64) -> bool {
        match self.scale {
            Scale::Linear => value.abs() <= *DRAWABLE.end(),
            Scale::Logarithmic | Scale::Doubling => DRAWABLE.contains(&value),
        }
    }

    /// Fits the axis to those of `values` that it can show. A linear axis always has 0 on it.
    pub(super) fn over(self, values: impl IntoIterator<Item = f64>) -> Ruler {
        let shown = values.into_iter().filter(|&value| self.can_show(value));
        let (least, most) = extremes(shown).unwrap_or((1.0, 1.0));
        let (from, to) = match self.scale {
            Scale::Linear => {
                let from = least.min(0.0);
                let to = most.max(from + DRAWABLE.start());
                let room = if from < 0.0 { LINEAR_ROOM * (to - from) } else { 0.0 };
                (from - room, to + room)
            }
            Scale::Doubling => (least / LOGARITHMIC_ROOM, most * LOGARITHMIC_ROOM),
            Scale::Logarithmic => {
                let below = one_two_five().rfind(|&round| round * LOGARITHMIC_ROOM <= least);
                let above = one_two_five().find(|&round| round >= most * LOGARITHMIC_ROOM);
                (below.unwrap_or(least), above.unwrap_or(most))
            }
        };
        Ruler { axis: self, from, to }
    }
}

/// Returns the smallest and the largest of `values`, if there are any.
pub(crate) fn extremes(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let mut values = values.into_iter();
    let first = values.next()?;
    Some(values.fold((first, first), |(least, most), value| (least.min(value), most.max(value))))
}

/// Lists 1, 2 and 5 in each decade.
fn one_two_five() -> impl DoubleEndedIterator<Item = f64> {
    DECADES.flat_map(|decade| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(decade)))
}

/// An axis with its two ends.
pub(super) struct Ruler {
    pub axis: Axis,
    from: f64,
    to: f64,
}

/// A number on an axis.
pub(super) struct Tick {
    /// The way from the start of the axis to the number.
    pub offset: f64,
    pub text: String,
}

impl Ruler {
    /// Lets a logarithmic axis begin at a power of ten, so far down that the shortest bar has a length.
    pub fn for_bars(mut self) -> Self {
        if self.axis.scale == Scale::Logarithmic {
            self.from = 10f64.powf((self.from / LOGARITHMIC_ROOM).log10().floor());
        }
        self
    }

    /// Returns how far along the axis `value` lies, from 0 to 1. A value beyond an end lies at that end.
    pub fn share(&self, value: f64) -> f64 {
        let value = value.max(self.from).min(self.to);
        match self.axis.scale {
            Scale::Linear => (value - self.from) / (self.to - self.from),
            _ => (value / self.from).ln() / (self.to / self.from).ln(),
        }
    }

    /// Picks the densest round numbers that keep their distance on an axis of `length`. `extent` tells
    /// how much of the axis a number covers.
    pub fn ticks(&self, length: f64, extent: impl Fn(&str) -> f64) -> Vec<Tick> {
        let tick = |value| Tick { offset: length * self.share(value), text: self.number(value) };
        let keep_distance = |pair: &[Tick]| {
            let needed = extent(&pair[0].text).midpoint(extent(&pair[1].text)) + NUMBER_GAP;
            pair[1].offset - pair[0].offset >= needed
        };
        let mut choices = self.round_values().into_iter().map(|mut values| {
            values.retain(|value| (self.from..=self.to).contains(value));
            values.into_iter().map(tick).collect::<Vec<_>>()
        });
        choices.find(|ticks| ticks.windows(2).all(keep_distance)).unwrap_or_default()
    }

    /// Lists the sets of values at which the numbers may stand, the densest first.
    fn round_values(&self) -> Vec<Vec<f64>> {
        let powers = |base: f64, exponents: RangeInclusive<i32>, step: i32| -> Vec<f64> {
            let kept = exponents.filter(|exponent| exponent % step == 0);
            kept.map(|exponent| base.powi(exponent)).collect()
        };
        match self.axis.scale {
            Scale::Linear => {
                let least_step = (self.to - self.from) / MOST_LINEAR_STEPS;
                let multiples = |step: f64| {
                    let counts = (self.from / step).ceil() as i32..=(self.to / step).floor() as i32;
                    counts.map(|count| f64::from(count) * step).collect()
                };
                one_two_five().filter(|&step| step >= least_step).take(6).map(multiples).collect()
            }
            Scale::Logarithmic => {
                let decades = [1, 2, 3, 6, 12].map(|step| powers(10.0, DECADES, step));
                let is_short = self.to / self.from <= 1000.0;
                is_short.then(|| one_two_five().collect()).into_iter().chain(decades).collect()
            }
            Scale::Doubling => [1, 2, 4, 10, 25].map(|step| powers(2.0, 0..=50, step)).into(),
        }
    }

    fn number(&self, value: f64) -> String {
        if self.axis.scale == Scale::Doubling && value < 1e5 {
            return value.to_string();
        }
        let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
        let prefix = prefixes.into_iter().find(|&(factor, _)| value.abs() >= factor);
        let (factor, prefix) = prefix.unwrap_or((1.0, ""));
        significant(value / factor).replace('-', "−") + prefix
    }

    /// Draws the grid of `area`, and the numbers and the unit below it. The numbers stay within `room`,
    /// which has the least and the greatest x.
    pub fn draw_below(&self, drawing: &mut Drawing, area: Rectangle, room: (f64, f64)) {
        let (room_left, room_right) = room;
        let top = area.bottom + AXIS_GAP;
        for Tick { offset, text } in
            self.ticks(area.right - area.left, |text| Type::PLAIN.width_of(text))
        {
            let x = area.left + offset;
            drawing.line(vec![(x, area.top), (x, area.bottom)], Pen::thin(style::GRID));
            let number = Type::PLAIN.paragraph(&text, f64::INFINITY, 1);
            let half_width = number.width() / 2.0;
            if room_left <= x - half_width && x + half_width <= room_right {
                drawing.write(&number, Align::Centre, (x, top));
            }
        }
        let unit = Type::PLAIN.paragraph(self.axis.unit, room_right - room_left, 1);
        let half_width = unit.width() / 2.0;
        let (middle, _) = area.centre();
        let x = middle.max(room_left + half_width).min(room_right - half_width);
        drawing.write(&unit, Align::Centre, (x, top + LINE_HEIGHT));
    }
}
