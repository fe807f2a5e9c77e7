//! The time of transfers on a link: a fixed cost for each, and the time in which its bytes stream.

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
    /// Returns their nanoseconds beyond the fixed cost, as if all were of one size.
    pub(super) fn streaming_ns(self, curve: &Curve) -> f64 {
        if self.count > 0.0 {
            self.count * (curve.growing(self.bytes / self.count) - curve.least())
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

/// Makes a point of a curve: `bytes`, and the nanoseconds that they take at this bandwidth.
pub(super) fn point_at_bandwidth(bytes: f64, mib_per_s: f64) -> (f64, f64) {
    let ns = bytes * NS_PER_S / (mib_per_s * BYTES_PER_MIB);
    (bytes, ns.round())
}
