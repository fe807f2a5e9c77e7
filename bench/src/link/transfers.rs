//! The time of transfers on a link: a fixed cost for each, and the time in which its bytes stream.
//! Transfers in opposite directions can overlap.

use pqcha_results::link::{Curve, Link, PerDirection};
use pqcha_results::units::NS_PER_S;

const BYTES_PER_MIB: f64 = 1024.0 * 1024.0;

/// Whether a call is the first of its process. A transfer's fixed cost depends on that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Temperature {
    Cold,
    Warm,
}

/// Some transfers in one direction.
#[derive(Clone, Copy)]
pub(crate) struct Transfers {
    pub count: f64,
    /// The bytes of all of them together.
    pub bytes: f64,
}

impl Transfers {
    /// Returns the mean bytes of a transfer.
    fn bytes_each(self) -> f64 {
        self.bytes / self.count
    }

    /// Returns their nanoseconds beyond the fixed cost, as if all were of one size.
    pub(super) fn streaming_ns(self, curve: &Curve) -> f64 {
        if self.count > 0.0 {
            self.count * (curve.growing(self.bytes_each()) - curve.least())
        } else {
            0.0
        }
    }
}

/// Adds up the nanoseconds of transfers that follow each other on `link`.
pub(crate) fn transfers_ns(
    link: &Link,
    moved: PerDirection<Transfers>,
    temperature: Temperature,
) -> f64 {
    let one_direction = |transfers: Transfers, curve: &Curve, cold_fixed_ns: f64| {
        let fixed_ns = match temperature {
            Temperature::Cold => cold_fixed_ns,
            Temperature::Warm => curve.least(),
        };
        transfers.count * fixed_ns + transfers.streaming_ns(curve)
    };
    let curves = &link.transfer_ns.value;
    let cold_fixed_ns = link.cold_fixed_ns.value;
    one_direction(moved.to_card, &curves.to_card, cold_fixed_ns.to_card)
        + one_direction(moved.from_card, &curves.from_card, cold_fixed_ns.from_card)
}

/// What changes if warm transfers in opposite directions run at once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Overlap {
    /// How much sooner they end than if they follow each other.
    pub saved_ns: f64,
    /// How long both directions are under way.
    pub both_ways_ns: f64,
}

/// Pairs the transfers to the card with those from it, as far as both go. Of a pair, as many bytes as
/// the shorter transfer has move in both directions at once, and the rest moves alone.
pub(crate) fn overlap(link: &Link, moved: PerDirection<Transfers>) -> Overlap {
    let pairs = moved.to_card.count.min(moved.from_card.count);
    let Some(both_ways) = link.both_ways_ns.as_ref().filter(|_| pairs > 0.0) else {
        return Overlap::default();
    };
    let bytes = moved.to_card.bytes_each().min(moved.from_card.bytes_each());
    let in_ns = link.transfer_ns.value.to_card.growing(bytes);
    let out_ns = link.transfer_ns.value.from_card.growing(bytes);
    // No pair ends before its slower transfer would alone. If a pair takes longer than the two in turn,
    // the saving is negative, since the runtime overlaps them all the same.
    let pair_ns = both_ways.value.growing(bytes).max(in_ns).max(out_ns);
    Overlap { saved_ns: pairs * (in_ns + out_ns - pair_ns), both_ways_ns: pairs * pair_ns }
}

/// Makes a point of the curve of pairs: the `bytes` of each of two transfers, and the nanoseconds that
/// they take if they share this bandwidth.
pub(super) fn pair_at_bandwidth(bytes: f64, mib_per_s: f64) -> (f64, f64) {
    point_at_bandwidth(bytes, mib_per_s / 2.0)
}

/// Makes a point of a curve: `bytes`, and the nanoseconds that they take at this bandwidth.
pub(super) fn point_at_bandwidth(bytes: f64, mib_per_s: f64) -> (f64, f64) {
    let ns = bytes * NS_PER_S / (mib_per_s * BYTES_PER_MIB);
    (bytes, ns.round())
}
