//! Which values an axis can show, and how far a logarithmic one reaches.

use std::ops::Range;

/// The powers of ten that an axis can show.
pub(super) const DECADES: Range<i32> = -6..15;

/// The values within [`DECADES`].
const DRAWABLE: Range<f64> = 1e-6..1e15;

/// The least room, in decades, below the smallest value and above the largest.
const ROOM_BELOW: f64 = 0.2;
const ROOM_ABOVE: f64 = 0.02;

/// Tells whether an axis can show `value`. A result file may hold any number.
pub(super) fn is_drawable(value: f64) -> bool {
    DRAWABLE.contains(&value)
}

/// Returns the smallest and the largest of `values`, if there are any.
pub(crate) fn extremes(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let mut values = values.into_iter();
    let first = values.next()?;
    Some(values.fold((first, first), |(least, most), value| (least.min(value), most.max(value))))
}

/// Returns the whole decades around `values`, which must be drawable.
pub(super) fn whole_decades(values: impl IntoIterator<Item = f64>) -> Option<Range<f64>> {
    let (least, most) = extremes(values)?;
    let first_decade = (least.log10() - ROOM_BELOW).floor();
    let last_decade = (most.log10() + ROOM_ABOVE).ceil();
    Some(10f64.powf(first_decade)..10f64.powf(last_decade))
}
