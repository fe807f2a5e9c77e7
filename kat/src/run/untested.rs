//! Finds what was asked for by name and never ran.

use pqcha_devices::Target;
use pqcha_runtime::{Op, Scheme};

use crate::plan::Plan;
use crate::record::{FunctionId, Kind, Operation};
use crate::summary::{Suite, Untested};

const MODEL_ALONE: &str = "the reference model is not checked against itself";

/// Lists what `plan` names and `suites` have no call of. `offered` are the plan's calls for which the device has a PE.
///
/// A call at which the device has failed is not listed, since it is reported as a fault.
pub(crate) fn find(
    target: &Target,
    plan: &Plan,
    offered: &[FunctionId],
    suites: &[Suite],
) -> Vec<Untested> {
    let kind = plan.record.map_or(Kind::Vectors, |(kind, _)| kind);
    let mut search = Search { target, plan, offered, suites, kind, found: Vec::new() };
    for &scheme in &plan.schemes {
        search.check_scheme(scheme);
    }
    for &op in &plan.ops {
        search.check_op(op);
    }
    for function in &plan.functions {
        search.check_function(function);
    }
    if plan.random > 0 {
        search.kind = Kind::Random;
        search.check_random_cases();
    }
    search.found
}

struct Search<'a> {
    target: &'a Target,
    plan: &'a Plan,
    offered: &'a [FunctionId],
    suites: &'a [Suite],
    /// Only suites of this kind count, since checks do not make up for vectors that never ran.
    kind: Kind,
    found: Vec<Untested>,
}

impl<'a> Search<'a> {
    /// Notes a scheme that had no call, or none of a named operation, or no record that ran in full.
    fn check_scheme(&mut self, scheme: Scheme) {
        let name = Some(scheme.name());
        if !self.has_run(name, None) {
            return self.add("--scheme", name, None, self.why_no_call(Some(scheme), None));
        }
        let before = self.found.len();
        for &op in scheme.ops().iter().filter(|op| self.plan.ops.contains(op)) {
            if !self.has_run(name, Some(op)) {
                self.add("--op", name, Some(op), self.why_no_call(Some(scheme), Some(op)));
            }
        }
        let has_whole_record =
            self.suites_of(name).any(|suite| suite.records.has_run() || !suite.faults.is_empty());
        if !has_whole_record && self.found.len() == before {
            let reason =
                format!("no record ran in full: {}", self.first_skip(name, None).unwrap_or(""));
            self.add("--scheme", name, None, reason);
        }
    }

    /// Notes an operation that had no call. `check_scheme` has done that already if a named scheme has
    /// the operation, or if no named scheme has any of the named operations.
    fn check_op(&mut self, op: Op) {
        let has_op = |scheme: &Scheme| scheme.has(op);
        let fits_no_scheme = !self.plan.schemes.is_empty() && self.plan.calls().is_empty();
        let is_covered = fits_no_scheme || self.plan.schemes.iter().any(has_op);
        if !is_covered && !self.has_run(None, Some(op)) {
            self.add("--op", None, Some(op), self.why_no_call(None, Some(op)));
        }
    }

    fn check_function(&mut self, function: &str) {
        if self.has_run(Some(function), None) {
            return;
        }
        let is_model = self.target.executor().is_none();
        let reason = if is_model && self.plan.files.is_empty() {
            format!("{MODEL_ALONE}; name a vector file")
        } else if !is_model && self.target.function(function).is_none() {
            self.why_no_pe()
        } else {
            self.why_no_record(Some(function), None)
        };
        self.add("--function", Some(function), None, reason);
    }

    fn check_random_cases(&mut self) {
        if self.target.executor().is_none() {
            return self.add("--random", None, None, MODEL_ALONE.into());
        }
        for suite in self.suites_of(None) {
            let name = Some(suite.subject.name());
            if !self.has_run(name, None) {
                self.add("--random", name, None, self.why_no_record(name, None));
                continue;
            }
            for &op in &self.plan.ops {
                let is_in_cases = suite.calls.contains_key(&Operation::Nist(op));
                if is_in_cases && !self.has_run(name, Some(op)) {
                    self.add("--random", name, Some(op), self.why_no_record(name, Some(op)));
                }
            }
        }
    }

    fn add(&mut self, option: &'static str, scheme: Option<&str>, op: Option<Op>, reason: String) {
        let scheme = scheme.map(String::from);
        let untested = Untested { option, scheme, op, kind: self.kind, reason };
        if !self.found.contains(&untested) {
            self.found.push(untested);
        }
    }

    fn suites_of(&self, scheme: Option<&str>) -> std::vec::IntoIter<&'a Suite> {
        let counts = |suite: &&Suite| {
            suite.kind == self.kind && scheme.is_none_or(|scheme| suite.subject.name() == scheme)
        };
        self.suites.iter().filter(counts).collect::<Vec<_>>().into_iter()
    }

    /// Tells whether the device has answered such a call, or has failed at one. Here and below, `None`
    /// stands for any scheme or any operation.
    fn has_run(&self, scheme: Option<&str>, op: Option<Op>) -> bool {
        let is_meant = |called: &Operation| op.is_none_or(|op| Operation::Nist(op) == *called);
        self.suites_of(scheme).any(|suite| {
            suite.calls.iter().any(|(name, calls)| is_meant(name) && calls.has_run())
                || suite.faults.iter().any(|fault| is_meant(&fault.op))
        })
    }

    /// Returns why the first such call was skipped, if one was.
    fn first_skip(&self, scheme: Option<&str>, op: Option<Op>) -> Option<&'a str> {
        let mut skips = self.suites_of(scheme).flat_map(|suite| suite.skips.keys());
        let (_, reason) =
            skips.find(|(name, _)| op.is_none_or(|op| Operation::Nist(op) == *name))?;
        Some(reason)
    }

    fn why_no_call(&self, scheme: Option<Scheme>, op: Option<Op>) -> String {
        let is_meant = |(its_scheme, its_op)| {
            scheme.is_none_or(|scheme| scheme == its_scheme) && op.is_none_or(|op| op == its_op)
        };
        let is_planned = self.plan.calls().into_iter().any(is_meant);
        let is_offered = self.offered.iter().any(|&function| match function {
            FunctionId::Nist(scheme, op) => is_meant((scheme, op)),
            FunctionId::Standard(_) => false,
        });
        if !is_planned && scheme.is_some() {
            let ops: Vec<_> = self.plan.ops.iter().map(|op| op.name()).collect();
            format!("nothing was tested of it, because it has no {}", ops.join(" or "))
        } else if !is_planned {
            "--scheme names no scheme that has this operation".into()
        } else if !is_offered {
            self.why_no_pe()
        } else {
            self.why_no_record(scheme.map(Scheme::name), op)
        }
    }

    fn why_no_pe(&self) -> String {
        if self.target.has_cores() {
            self.target.offer()
        } else {
            "the device has no PE for it".into()
        }
    }

    fn why_no_record(&self, scheme: Option<&str>, op: Option<Op>) -> String {
        if let Some(reason) = self.first_skip(scheme, op) {
            format!("every call was skipped: {reason}")
        } else if self.plan.record.is_some() {
            "--record selects no call of it".into()
        } else if self.plan.limit.is_some() {
            "no record within --limit has a call of it".into()
        } else {
            "no record that could be read has a call of it".into()
        }
    }
}
