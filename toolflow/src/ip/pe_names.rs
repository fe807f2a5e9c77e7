//! The names by which TaPaSCo knows our PEs.

use pqcha_results::published::pqc_ha::DESIGNS;
use pqcha_runtime::spec::PeSpec;
use pqcha_runtime::{Op, Scheme, builtin_pes};

/// Lists every built-in PE.
pub(crate) fn all() -> Vec<&'static str> {
    builtin_pes().iter().map(|pe| pe.name.as_str()).collect()
}

/// Lists the PEs of `scheme`, in the order of its calls.
pub(crate) fn of_scheme(scheme: Scheme) -> Vec<&'static str> {
    of_calls(|other, _| other == scheme)
}

/// Lists the PEs for which PQC-HA has published a design.
pub(super) fn of_paper() -> Vec<&'static str> {
    of_calls(|scheme, op| DESIGNS.iter().any(|design| design.scheme == scheme && design.op == op))
}

/// Lists the PEs that run a wanted NIST call.
fn of_calls(is_wanted: impl Fn(Scheme, Op) -> bool) -> Vec<&'static str> {
    let mut names = Vec::new();
    for (scheme, op) in Scheme::calls().filter(|&(scheme, op)| is_wanted(scheme, op)) {
        let pe = builtin_pes().iter().find(|pe| runs_call(pe, scheme, op));
        names.extend(pe.map(|pe| pe.name.as_str()));
    }
    names
}

/// Tells whether `pe` has a function for the NIST call `op` of `scheme`.
pub(crate) fn runs_call(pe: &PeSpec, scheme: Scheme, op: Op) -> bool {
    pe.functions
        .iter()
        .any(|function| function.scheme == Some(scheme) && function.name == op.name())
}
