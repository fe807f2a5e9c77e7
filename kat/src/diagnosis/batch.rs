//! Calls that are right alone, and wrong among others in one start.

use std::sync::Arc;

use pqcha_runtime::{Error, Refusal, Request};

use crate::record::{Answer, Question, with_key};

/// The calls of one start, each with the refusal that it must get.
pub(crate) type BatchCalls = Arc<[(Question, Option<Refusal>)]>;

/// Where a call has stood in its start.
#[derive(Clone)]
pub(crate) struct PlaceInBatch {
    pub calls: BatchCalls,
    pub index: usize,
}

impl PlaceInBatch {
    /// Says what may have made the call give `result` here, though it is right alone.
    pub fn explain(&self, result: &Result<Answer, Error>) -> Vec<String> {
        let key = |index: usize| self.calls[index].0.request()?.key();
        let count = self.calls.len();
        let keys = if key(0).is_none() {
            ""
        } else if (0..count).all(|index| key(index) == key(0)) {
            ", all under one key"
        } else {
            ", with several keys"
        };
        let index = self.index;
        let place =
            format!("it is right alone, and wrong at index {index} in a batch of {count}{keys}");
        let cause = result.as_ref().ok().and_then(|answer| self.cause(answer));
        [place].into_iter().chain(cause).collect()
    }

    fn cause(&self, answer: &Answer) -> Option<String> {
        let (earlier, [(question, refusal), ..]) = self.calls.split_at(self.index) else {
            return None;
        };
        let &Question::Nist(scheme, ref request) = question else { return None };
        let is_answer_to = |question: &Question| {
            answer.refusal.is_none() && question.ask_model().is_ok_and(|right| right == *answer)
        };
        let has_same_key =
            |(other, _): &(Question, _)| other.request().and_then(Request::key) == request.key();

        // The first call and the one before are those whose key a core is likely to keep.
        for index in [0, self.index.checked_sub(1)?] {
            let (other, _) = &earlier[index];
            if let Some(key) = other.request().and_then(Request::key)
                && is_answer_to(&Question::Nist(scheme, with_key(request, key)))
            {
                return Some(format!(
                    "it has used the key at index {index}: the address of the key does not move on, \
                     or a key is kept that is not shared"
                ));
            }
        }
        // A signature that is wrongly accepted gives its own message, which an earlier call may have too.
        if refusal.is_none()
            && let Some(index) = earlier.iter().position(|(other, _)| is_answer_to(other))
        {
            return Some(format!(
                "it gives the answer of index {index}: an address does not move on"
            ));
        }
        let last_refused = earlier.iter().rposition(|(_, refusal)| refusal.is_some())?;
        // A status that sticks spoils the first valid call after a refusal. A later one shows nothing.
        let mut since_first_refusal = earlier.iter().skip_while(|(_, refusal)| refusal.is_none());
        let is_first_after_refusals = since_first_refusal.all(|(_, refusal)| refusal.is_some());
        match (refusal, answer.refusal) {
            (None, Some(_)) if is_first_after_refusals => Some(format!(
                "the call at index {last_refused} is refused, and that status seems to stick"
            )),
            (Some(Refusal::Key), None) if has_same_key(&earlier[last_refused]) => Some(
                "an earlier call has the same invalid key: its refusal must hold for every call \
                 that shares the key"
                    .into(),
            ),
            _ => None,
        }
    }
}
