//! A file of expected results, which is read alongside its prompt.

use std::collections::HashMap;

use super::group::Group;
use super::second_pass::Tests;
use crate::formats::entry::Entry;
use crate::limits;
use crate::problem::Problem;

const WRONG_PAIR: &str = "do the two files belong together?";

/// What ties a result to its test.
#[derive(PartialEq, Eq, Hash)]
struct TestId {
    /// `vsId`, if both files state it.
    set: Option<String>,
    /// `tgId`.
    group: u64,
    /// `tcId`.
    test: u64,
}

impl TestId {
    fn of(group: &Group, test: &Entry, with_set: bool) -> Self {
        let set = group.fields.text("vsId").filter(|_| with_set);
        Self { set: set.map(String::from), group: group.id, test: test.id() }
    }
}

pub(super) struct Results {
    tests: Tests,
    /// Results that came before their test did. Where both files have one order, there are none.
    early: HashMap<TestId, Entry>,
    /// Roughly the bytes of `early`.
    early_weight: usize,
    both_state_set: bool,
}

impl Results {
    pub fn new(results: Tests, prompt: &Tests) -> Self {
        let states_set = |file: &Tests| file.outline.set_member("vsId").is_some();
        Self {
            both_state_set: states_set(&results) && states_set(prompt),
            tests: results,
            early: HashMap::new(),
            early_weight: 0,
        }
    }

    /// Returns the result for `test` of the prompt, and reads as far as it must to find that.
    pub fn take(&mut self, group: &Group, test: &Entry) -> Result<Entry, Problem> {
        let wanted = TestId::of(group, test, self.both_state_set);
        loop {
            if let Some(result) = self.early.remove(&wanted) {
                self.early_weight -= result.weight;
                return Ok(result);
            }
            let Some((its_group, result)) = self.tests.next_test()? else {
                let cause = format!(
                    "the results have no answer to record {} of group {}",
                    wanted.test, wanted.group
                );
                return Err(Problem::at(test.line(), cause).hint(WRONG_PAIR));
            };
            self.early_weight += result.weight;
            let id = TestId::of(its_group, &result, self.both_state_set);
            if let Some(first) = self.early.insert(id, result) {
                return Err(first.problem("tcId", "stands twice in its group"));
            }
            if self.early_weight > limits::RECORD {
                let cause = format!(
                    "the answer to record {} is more than {} bytes away",
                    wanted.test,
                    limits::RECORD
                );
                return Err(Problem::at(test.line(), cause).hint("sort both files by `tcId`"));
            }
        }
    }

    /// Fails if a result is left that no test of the prompt has taken. It may be a second result for
    /// one test, or the prompt may have lost its test.
    pub fn check_all_taken(&mut self) -> Result<(), Problem> {
        let mut left_over = self.early.drain().map(|(_, result)| result).min_by_key(Entry::line);
        if left_over.is_none() {
            left_over = self.tests.next_test()?.map(|(_, result)| result);
        }
        match left_over {
            Some(result) => {
                let problem = result.problem("tcId", "stands twice, or is not in the prompt");
                Err(problem.hint(WRONG_PAIR))
            }
            None => Ok(()),
        }
    }
}
