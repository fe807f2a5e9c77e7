//! Converts between units of time. Results keep their times in nanoseconds.

/// The nanoseconds in a microsecond.
pub const NS_PER_US: f64 = 1e3;

/// The nanoseconds in a second.
pub const NS_PER_S: f64 = 1e9;

/// The clock that cycles are taken at, if neither a card nor the user gives one.
pub const ASSUMED_MHZ: f64 = 200.0;

/// Returns the nanoseconds that `cycles` take at a clock of `mhz`.
pub fn cycles_to_ns(cycles: f64, mhz: f64) -> f64 {
    NS_PER_US * cycles / mhz
}
