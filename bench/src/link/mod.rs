//! Where a card's link comes from, and what transfers take on it.
//!
//! `built_in` has the links of the known boards, `fit` their cold transfers, and `file` reads a link.

mod built_in;
mod file;
mod fit;

pub use built_in::built_in;
pub use file::find;
use pqcha_results::link::{Curve, Link, PerDirection};

/// Some transfers in one direction.
#[derive(Clone, Copy)]
pub(crate) struct Transfers {
    pub count: f64,
    pub bytes: f64,
}

impl Transfers {
    /// Their nanoseconds beyond the fixed cost, as if all were of one size.
    fn streaming(self, curve: &Curve) -> f64 {
        if self.count > 0.0 {
            self.count * (curve.growing(self.bytes / self.count) - curve.least())
        } else {
            0.0
        }
    }
}

/// Adds up the nanoseconds of transfers that follow each other on `link`.
pub(crate) fn transfers_ns(link: &Link, moved: PerDirection<Transfers>, cold: bool) -> f64 {
    let curves = &link.transfer_ns.value;
    let first = link.cold_fixed_ns.value;
    let time = |moved: Transfers, curve: &Curve, first: f64| {
        moved.count * if cold { first } else { curve.least() } + moved.streaming(curve)
    };
    time(moved.to_card, &curves.to_card, first.to_card)
        + time(moved.from_card, &curves.from_card, first.from_card)
}
