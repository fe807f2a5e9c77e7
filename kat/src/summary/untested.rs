//! Something that was asked for by name and never ran. A run with any of it does not pass.

use std::fmt;

use pqcha_runtime::Op;
use pqcha_system::FileError;

use crate::record::Kind;

/// A scheme, an operation, a pair of the two, a function, or random cases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Untested {
    /// The option that asked for it.
    pub option: &'static str,
    /// The name of a scheme or a function. `None` stands for any.
    pub scheme: Option<String>,
    /// The operation. `None` stands for any.
    pub op: Option<Op>,
    pub kind: Kind,
    /// Why it did not run.
    pub reason: String,
}

/// It prints as its name, such as `ml-dsa-65 sign`.
impl fmt::Display for Untested {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let random = (self.kind == Kind::Random).then_some("random cases");
        let words = [self.scheme.as_deref(), self.op.map(Op::name), random];
        f.write_str(&words.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

impl Untested {
    pub fn to_error(&self) -> FileError {
        FileError::new(self.option, format!("asked for, but not tested: {self}"))
            .advise(&self.reason)
    }
}
