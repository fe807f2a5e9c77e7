//! What a partition is asked to do.

use pqcha_results::link::Link;
use pqcha_results::partition::SmallCpu;
use pqcha_runtime::{Cancel, Op, Scheme};
use pqcha_software::schemes::algorithm;

use crate::error::BenchError;

/// The settings of [`run`](super::run).
#[derive(Clone, Debug)]
pub struct Settings {
    /// The schemes to cut. With none, the newest revision of each set that can be cut is taken.
    pub schemes: Vec<Scheme>,
    /// The operations to cut. With none, all are cut.
    pub ops: Vec<Op>,
    /// The number of official records of each scheme that every cut must pass, and is timed on.
    pub records: usize,
    /// The PCIe link that the cuts are projected onto.
    pub link: Link,
    /// The PEs' assumed clock behind PCIe.
    pub mhz: f64,
    /// The CPU that the cuts are projected onto for the on-chip bus.
    pub small_cpu: SmallCpu,
    /// The commit that the program was built from, which the result records.
    pub commit: Option<String>,
    /// The flag that ends the run early. Give it the executor's flag, so that both stop together.
    pub cancel: Cancel,
}

impl Settings {
    /// Lists the calls to cut. Fails if a scheme or an operation is named that cannot be cut.
    pub fn calls(&self) -> Result<Vec<(Scheme, Op)>, BenchError> {
        if let Some(scheme) = self.schemes.iter().find(|&&scheme| !can_be_cut(scheme)) {
            return Err(cannot_be_cut(scheme.name()));
        }
        if let Some(op) = self.ops.iter().find(|&&op| !cut_schemes().any(|scheme| scheme.has(op))) {
            return Err(cannot_be_cut(op.name()));
        }
        let calls = Scheme::calls()
            .filter(|&(scheme, _)| self.wants(scheme))
            .filter(|(_, op)| self.ops.is_empty() || self.ops.contains(op));
        Ok(calls.collect())
    }

    fn wants(&self, scheme: Scheme) -> bool {
        if self.schemes.is_empty() {
            can_be_cut(scheme) && algorithm(scheme).revision().newest == scheme
        } else {
            self.schemes.contains(&scheme)
        }
    }
}

fn can_be_cut(scheme: Scheme) -> bool {
    algorithm(scheme).can_be_cut()
}

/// Lists the schemes that can be cut.
fn cut_schemes() -> impl DoubleEndedIterator<Item = Scheme> {
    Scheme::ALL.iter().copied().filter(|&scheme| can_be_cut(scheme))
}

/// Makes the error for the scheme or the operation called `name`.
fn cannot_be_cut(name: &str) -> BenchError {
    // The list is reversed so that a standard is named before its round-3 forerunner.
    let mut algorithms: Vec<_> =
        cut_schemes().rev().map(|scheme| scheme.shape().algorithm).collect();
    algorithms.dedup();
    BenchError::Usage(format!("only {} can be cut, and not `{name}`", algorithms.join(" and ")))
}
