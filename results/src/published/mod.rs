//! Figures from papers, to stand beside ours. Each file is a table of data with the way to look it up.
//!
//! [`pqc_ha`] has the times and areas of the PQC-HA paper, [`designs`] other published hardware, and
//! [`tsai`] a small CPU with a ring accelerator. These tables are the only place in the crate that names
//! schemes. The folder uses only figures, areas and boards.

pub mod designs;
pub mod pqc_ha;
pub mod tsai;

use pqcha_runtime::{Op, Scheme};

/// The call that papers quote most. A report on many calls begins with it.
pub const MOST_QUOTED_CALL: (Scheme, Op) = (Scheme::MlKem768, Op::Encaps);

/// Returns the key that sorts calls as papers do: by scheme and level, and then in the order of use. A call
/// that this pqcha does not know comes last.
pub fn call_order(scheme: &str, op: &str) -> usize {
    let is_call = |(known, its_op): (Scheme, Op)| known.name() == scheme && its_op.name() == op;
    Scheme::calls().position(is_call).unwrap_or(usize::MAX)
}
