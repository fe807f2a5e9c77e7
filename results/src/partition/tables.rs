//! Lays a partition out as tables for a page or a paper.

use super::{CallCuts, Cut, CutCosts, InnerProduct, Partition};
use crate::{Cell, Table, TitledTable};

pub(super) fn all(partition: &Partition) -> Vec<TitledTable> {
    let mut cut_rows = Vec::new();
    for call in &partition.calls {
        for costs in &call.cuts {
            cut_rows.push(cut_row(call, costs));
        }
    }
    let products = Table::from_rows(partition.products.iter().map(product_row));
    vec![
        TitledTable::new("cuts", "Each cut", Table::from_rows(cut_rows)).with_caption(
            "The host's times are measured, the PEs' cycles simulated, calls and bytes counted, and \
             the speed-ups modelled.",
        ),
        TitledTable::new("products", "Cycles of an inner product on the ring PE", products),
    ]
}

fn cut_row(call: &CallCuts, costs: &CutCosts) -> Vec<(&'static str, Cell)> {
    let published = if costs.cut == Cut::Ring { call.published_speed_up } else { None };
    vec![
        ("Call", Cell::text(format!("{} {}", call.scheme, call.op))),
        ("Cut", Cell::text(costs.cut.name())),
        ("Keccak, µs", Cell::microseconds(costs.host_ns.keccak)),
        ("Ring, µs", Cell::microseconds(costs.host_ns.ring)),
        ("Sampling, µs", Cell::microseconds(costs.host_ns.sampling)),
        ("Coding, µs", Cell::microseconds(costs.host_ns.coding)),
        ("Loading", Cell::rounded_figure(costs.cycles.loading)),
        ("Computing", Cell::rounded_figure(costs.cycles.computing)),
        ("Storing", Cell::rounded_figure(costs.cycles.storing)),
        ("Calls", Cell::rounded(costs.bus_per_op.interrupts)),
        ("Bytes", Cell::rounded(costs.bus_per_op.bytes)),
        ("PCIe", Cell::rounded_figure(costs.pcie.speed_up)),
        ("On-chip", Cell::rounded_figure(costs.on_chip.speed_up)),
        ("Published", Cell::rounded_figure(published)),
    ]
}

fn product_row(product: &InnerProduct) -> Vec<(&'static str, Cell)> {
    vec![
        ("k", Cell::exact(product.k as f64)),
        ("Bursts (simulated)", Cell::exact(product.bursts.total())),
        ("Word by word (modelled)", Cell::exact(product.word_by_word.value.round())),
        ("Tsai et al. (published)", Cell::exact_figure(product.published)),
    ]
}
