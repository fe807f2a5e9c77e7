//! Answers which calls a [`Target`] offers, and puts into words what it lacks.

use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_runtime::{Error, Executor, Op, Scheme};

use super::handle::Target;
use crate::cores::manifest::title;

impl Target {
    /// The advice to a user who meets [`Error::MissingPe`].
    pub const WHEN_MISSING: &str = "load a bitstream with the PE, or give its id with --map; \
        `pqcha status` lists the PEs, and `kat` and `bench` take --op";

    /// Finds the function called `name`, such as `shake128` or `ml-kem-768.encaps`, and its PE.
    pub fn function(&self, name: &str) -> Option<(&PeSpec, &Function)> {
        for pe in self.pes() {
            if let Some(function) = pe.functions.iter().find(|function| title(function) == name) {
                return Some((pe, function));
            }
        }
        None
    }

    /// Lists the target's functions in a sentence. A scheme's name stands for its calls, if the target
    /// has them all.
    pub fn offer(&self) -> String {
        let has_all =
            |scheme: Scheme| scheme.ops().into_iter().all(|op| self.pe_for(scheme, op).is_some());
        let mut names: Vec<String> = Vec::new();
        for function in self.pes().iter().flat_map(|pe| &pe.functions) {
            let name = match function.scheme {
                Some(scheme) if has_all(scheme) => scheme.to_string(),
                _ => title(function),
            };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        format!("the device offers {}", names.join(", "))
    }

    /// Tells whether a PE is described for `op` of `scheme`, whether or not the device holds it. The
    /// reference model describes every call.
    pub fn describes(&self, scheme: Scheme, op: Op) -> bool {
        self.executor().is_none() || self.pe_for(scheme, op).is_some()
    }

    /// Counts the instances that run `op` of `scheme`. The reference model counts as one.
    pub fn instances(&self, scheme: Scheme, op: Op) -> Result<usize, Error> {
        let Some(executor) = self.executor() else { return Ok(1) };
        match self.pe_for(scheme, op) {
            Some(pe) => executor.device().instances(pe.id),
            None => Ok(0),
        }
    }

    /// Returns a warning that names the first PE for `calls` of which the device has some instances,
    /// but fewer than `wanted`.
    pub fn fewer_instances(&self, calls: &[(Scheme, Op)], wanted: usize) -> Option<String> {
        for &(scheme, op) in calls {
            if let Some(pe) = self.pe_for(scheme, op)
                && let Ok(held) = self.instances(scheme, op)
                && (1..wanted).contains(&held)
            {
                return Some(format!(
                    "--pes asks for {wanted} instances, and the device has {held} of `{}`",
                    pe.name
                ));
            }
        }
        None
    }

    /// Removes from `calls` those that the device has no PE for, and returns a note that names them.
    ///
    /// # Errors
    /// It fails if it removes every call.
    pub fn keep_held(&self, calls: &mut Vec<(Scheme, Op)>) -> Result<Option<String>, Error> {
        let mut missing = Vec::new();
        for (scheme, op) in std::mem::take(calls) {
            if self.instances(scheme, op)? > 0 {
                calls.push((scheme, op));
            } else {
                missing.push((scheme, op));
            }
        }
        if missing.is_empty() {
            return Ok(None);
        }
        if calls.is_empty() {
            let advice = Self::WHEN_MISSING;
            return Err(Error::Device(format!(
                "the device has none of the PEs to run\n  {advice}"
            )));
        }
        let names = name_calls(&missing);
        Ok(Some(format!("not run, because the device has no PE for them: {names}")))
    }

    /// Returns the descriptions of the target's PEs. The reference model has none.
    pub(super) fn pes(&self) -> &[PeSpec] {
        self.executor().map_or(&[], Executor::pes)
    }

    /// Finds the PE that is described for `op` of `scheme`.
    pub(super) fn pe_for(&self, scheme: Scheme, op: Op) -> Option<&PeSpec> {
        let (pe, _function) = self.executor()?.find(scheme, op).ok()?;
        Some(pe)
    }
}

/// Names `calls` scheme by scheme. A scheme's name stands alone if all its calls are among them.
fn name_calls(calls: &[(Scheme, Op)]) -> String {
    let mut names = Vec::new();
    for group in calls.chunk_by(|(scheme, _), (next_scheme, _)| scheme == next_scheme) {
        let (scheme, _) = group[0];
        let call_count = Scheme::calls().filter(|&(other, _)| other == scheme).count();
        if group.len() == call_count {
            names.push(scheme.to_string());
        } else {
            let ops: Vec<_> = group.iter().map(|(_, op)| op.name()).collect();
            names.push(format!("{scheme} {}", ops.join(" and ")));
        }
    }
    names.join(", ")
}
