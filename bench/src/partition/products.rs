//! Runs inner products on the ring PE, to hold its cycles against those of Tsai et al.

use pqcha_results::Figure;
use pqcha_results::partition::{InnerProduct, SmallCpu};
use pqcha_results::published::tsai;
use pqcha_software::Seeded;
use pqcha_software::functions::RingJob;
use pqcha_system::Hint;

use super::pes::{Pes, Traffic, mean_cycles};
use super::small_cpu::bus_cycles;
use crate::error::BenchError;

/// Counts the cycles of an inner product for each length of vector that has published cycles. Fails if
/// a product is wrong.
pub(super) fn measure(pes: &Pes<'_>, cpu: &SmallCpu) -> Result<Vec<InnerProduct>, BenchError> {
    let mut products = Vec::new();
    for (k, published_cycles) in (1..).zip(tsai::PRODUCT_CYCLES) {
        let two_vectors = Seeded::new(0, "product").bytes(2 * k * RingJob::POLYNOMIAL_BYTES);
        let job = RingJob::inner(two_vectors);
        let mut traffic = Traffic::default();
        if pes.ring(&job, &mut traffic)? != job.modelled() {
            let hint =
                Hint::kat().option("--device", "rtl").option("--function", "ring,ring-words");
            return Err(BenchError::Disagreement(format!(
                "the ring PE's product differs from the model's\n  {hint} locates the fault"
            )));
        }
        products.push(InnerProduct {
            k,
            bursts: mean_cycles(&[&traffic]),
            word_by_word: Figure::modelled(bus_cycles(cpu, &traffic) + traffic.word_fed_cycles),
            published: Figure::published(published_cycles),
        });
    }
    Ok(products)
}
