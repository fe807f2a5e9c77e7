//! One call of any function of a core, whether or not the model knows that function.

use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_runtime::{Error, Executor};

use crate::operand::Given;
use crate::record::Question;

#[derive(Clone)]
pub(super) enum AnyCall {
    Known(Question),
    /// A call of a function of the user's own.
    Own(Given),
}

impl AnyCall {
    /// Makes `calls`, which are of `function`, one after the other or as a batch. A refusal is no error.
    pub fn make_all(
        executor: &Executor,
        pe: &PeSpec,
        function: &Function,
        calls: &[&Self],
    ) -> Result<(), Error> {
        let mut questions = Vec::new();
        let mut own_calls = Vec::new();
        for call in calls {
            match call {
                Self::Known(question) => questions.push(question),
                Self::Own(given) => own_calls.push(given.call()),
            }
        }
        for result in Question::ask_all(executor, &questions) {
            result?;
        }
        if !own_calls.is_empty() {
            for result in executor.run(pe, function, &own_calls) {
                result?;
            }
        }
        Ok(())
    }
}
