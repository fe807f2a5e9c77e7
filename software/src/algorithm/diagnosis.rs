//! What passes between a diagnosis and the algorithm that it is about.

use pqcha_runtime::{Bytes, Reply, Request};

/// A known mistake, and the input that it leads to.
pub struct Mistake<T> {
    /// The mistake, in words that fit after "in this PE,".
    pub description: &'static str,
    /// What takes the place of the right input.
    pub input: T,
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
