//! What passes between a diagnosis and the algorithm that it is about.

use pqcha_runtime::{Bytes, Reply, Request};

/// A known mistake, and the input or the model that it leads to.
pub struct Mistake<T> {
    /// The mistake, in words that fit after "in this PE,".
    pub description: String,
    /// What takes the place of the right one.
    pub result: T,
}

impl<T> Mistake<T> {
    /// Describes the mistake that leads to `result`.
    pub fn new(description: impl Into<String>, result: T) -> Self {
        Self { description: description.into(), result }
    }
}

/// What a wrong answer shows by itself.
pub struct Symptom {
    /// Words that fit after "this PE".
    pub description: String,
    /// The answer is valid, and only its randomness is not the given one.
    pub has_other_randomness: bool,
    /// The answer is the one that the input would get if it were valid.
    pub takes_input_for_valid: bool,
}

impl Symptom {
    /// Describes an answer that is wrong whatever its randomness was.
    pub fn of_fault(description: impl Into<String>) -> Self {
        Self {
            description: description.into(),
            has_other_randomness: false,
            takes_input_for_valid: false,
        }
    }

    /// Describes a valid answer that does not follow from the given randomness.
    pub fn of_randomness(description: impl Into<String>) -> Self {
        Self { has_other_randomness: true, ..Self::of_fault(description) }
    }

    /// Describes an answer for which the check of an input has been passed over.
    pub fn of_oversight(description: impl Into<String>) -> Self {
        Self { takes_input_for_valid: true, ..Self::of_fault(description) }
    }
}

/// A wrong answer that accepted its input, and that no known mistake reproduces.
pub struct Evidence<'a> {
    /// What was asked.
    pub request: &'a Request,
    /// The model's answer.
    pub expected: &'a Reply,
    /// Returns the wrong answer's output of this name, if it is known whole.
    pub actual_output: &'a dyn Fn(&str) -> Option<Bytes>,
    /// The secret key that belongs to the request's public key, if its record has it.
    pub secret_key: Option<&'a Bytes>,
}
