//! Projects a stored measurement onto another link, as a sweep does for each of its points.

use pqcha_results::bench::{ASSUMED_MASTER_BITS, Measurement};
use pqcha_results::link::Link;
use pqcha_runtime::Transfer;

use super::limits::{Limits, Throughput};
use super::memory::assumed_memory_use;
use super::model::LinkModel;

/// Projects `timed` onto another link, clock and number of PEs. Returns `None` if it has no cycles.
pub fn throughput_on(timed: &Measurement, link: &Link, mhz: f64, pes: usize) -> Option<Throughput> {
    let model = LinkModel::warm(link, mhz);
    let bus = &timed.per_op;
    let times = model.times(bus, timed.batch, Some(timed.cycles?.mean()));

    // A stored result may lack the use of memory and the time of packing. The PE then moves at least
    // the bytes that the host does.
    let least_memory = assumed_memory_use(bus.bytes_in, bus.bytes_out(), ASSUMED_MASTER_BITS);
    let memory = timed.memory.unwrap_or(least_memory);
    let packing_ns = timed.packing_ns.map_or(0.0, |ns| ns.value);

    let is_separate = timed.transfer == Transfer::Separate.to_string();
    let transfer = if is_separate { Transfer::Separate } else { Transfer::Packed };
    Limits::new(model, times, bus, &memory, packing_ns).throughput(pes, transfer)
}
