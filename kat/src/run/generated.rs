//! Runs the checks and the random cases, on the PEs that the vectors were for.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use pqcha_software::algorithm::Scope;
use pqcha_system::FileError;

use super::runner::{Checked, Stream};
use super::{Run, gauge, rerun};
use crate::checks::CheckChoice;
use crate::record::{FunctionId, Kind, Stated, Subject};
use crate::source::Length;
use crate::{checks, limits, output};

impl Run<'_> {
    pub(super) fn run_generated(&mut self) {
        let plan = self.plan;
        let tested = self.tested_functions();
        self.gauge
            .expect(tested.keys().map(|&subject| Some(gauge::work_beyond_vectors(subject, plan))));
        for (&subject, functions) in &tested {
            if plan.has_checks() && !self.runner.has_ended() {
                self.run_checks(subject, functions);
            }
        }
        // 32 bits are easy to type again, and exact in every reader of JSON.
        let seed = plan.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        for (&subject, functions) in tested.iter().filter(|_| plan.random > 0) {
            self.run_random_cases(subject, functions, seed);
        }
    }

    /// Lists, for each subject, the functions that the vectors have called. If no vectors were to
    /// run, it lists all functions of the run.
    fn tested_functions(&self) -> BTreeMap<Subject, Vec<FunctionId>> {
        let mut tested = BTreeMap::<_, Vec<_>>::new();
        for &function in &self.functions {
            let was_called = self.summary.suites.iter().any(|suite| suite.has(function));
            if was_called || !self.plan.has_kind(Kind::Vectors) {
                tested.entry(function.subject()).or_default().push(function);
            }
        }
        tested
    }

    fn run_checks(&mut self, subject: Subject, functions: &[FunctionId]) {
        let name = checks::CHECKS_NAME;
        let Stated { limits, convention } = Stated::of(self.target, subject, functions);
        let choice = CheckChoice {
            scope: Scope { limits, ..self.scope_of_checks(functions) },
            convention,
            is_simulated: self.summary.conditions.is_some(),
            only: self.plan.record.map(|(_, id)| id),
        };
        let records = checks::checks(subject, &choice);
        let result = records.and_then(|records| {
            let length = Length::Records(subject, records.size_hint().0 as u64);
            let work = gauge::work_of_checks(subject, self.plan);
            let gauge = self.gauge.begin(format!("checks of {subject}"), length, work);
            self.run_stream(
                Stream { name, kind: Kind::Checks, records, functions },
                &gauge,
                &mut |_| (),
            )
        });
        if let Err(problem) = result {
            self.summary.errors.push(problem.in_file(name));
        }
    }

    /// Says which checks `functions` get. That depends on what their PEs can do.
    fn scope_of_checks(&self, functions: &[FunctionId]) -> Scope {
        let caller = &self.runner.caller;
        let mut scope = self.plan.scope_of_checks();
        let mut pes = BTreeSet::new();
        for &function in functions {
            let FunctionId::Nist(_, op) = function else { continue };
            if !caller.can_refuse(function) {
                scope.unable_to_refuse.push(op);
            }
            if caller.has_count(function) {
                scope.batched.push(op);
                pes.insert(caller.pe_name(function));
            }
        }
        scope.is_one_pe = pes.len() == 1;
        scope
    }

    /// Runs the random cases of `subject`, and saves those of a scheme that fail.
    fn run_random_cases(&mut self, subject: Subject, functions: &[FunctionId], seed: u64) {
        let plan = self.plan;
        let protection = self.protection.clone();
        let mut saved = Vec::new();
        let mut unsaved = 0;
        let mut save_if_failed = |checked: &Checked| {
            let is_to_be_saved = checked.went_wrong() && !plan.stops_at_first_failure;
            let Some(scheme) = subject.scheme().filter(|_| is_to_be_saved) else { return };
            if saved.len() < limits::SAVED_CASES {
                let folder = &plan.failed_cases;
                saved.push(output::save_case(&checked.record, scheme, seed, folder, &protection));
            } else {
                unsaved += 1;
            }
        };
        let name = checks::RANDOM_NAME;
        let stated = Stated::of(self.target, subject, functions);
        let records = checks::random_cases(subject, stated, seed, plan.random);
        let stream = Stream { name, kind: Kind::Random, records, functions };
        let length = Length::Records(subject, plan.random);
        let work = gauge::work_of_records(subject, plan.random);
        let gauge = self.gauge.begin(format!("{name} of {subject}"), length, work);
        if let Err(problem) = self.run_stream(stream, &gauge, &mut save_if_failed) {
            self.summary.errors.push(problem.in_file(name));
        }
        self.note_saved_cases(&saved, unsaved, seed);
    }

    /// Says how to replay the failed cases. `unsaved` counts those past the limit.
    fn note_saved_cases(&mut self, saved: &[Result<PathBuf, FileError>], unsaved: u64, seed: u64) {
        if let Some(error) = saved.iter().find_map(|result| result.as_ref().err()) {
            self.summary.errors.push(error.clone());
        }
        let paths: Vec<_> = saved.iter().flatten().collect();
        let Some((first, others)) = paths.split_first() else { return };
        let mut note = format!("{} replays a failed random case", rerun::of_saved_case(first));
        if !others.is_empty() {
            note += &format!("; {} more are beside it", others.len());
        }
        if unsaved > 0 {
            note += &format!(", and --seed {seed} repeats the other {unsaved}");
        }
        self.note(note);
    }
}
