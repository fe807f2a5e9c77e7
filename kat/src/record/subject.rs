//! What is under test: a scheme and its operations, or a function that belongs to no scheme.

use std::collections::BTreeSet;
use std::fmt;

use pqcha_devices::Target;
use pqcha_runtime::spec::{Convention, Function, Limits, PeSpec};
use pqcha_runtime::{Error, Executor, Op, Scheme};
use pqcha_software::functions::StandardFunction;
use pqcha_system::Hint;

/// What a record is about. It prints as its name, such as `ml-kem-768` or `sha3-256`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Subject {
    /// A scheme, with its three NIST calls.
    Scheme(Scheme),
    /// A hash function, a direction of AES-256-GCM, ring arithmetic, or a lone block.
    Function(StandardFunction),
}

impl Subject {
    /// Lists the subjects for which `pe` has a function.
    pub fn all_of(pe: &PeSpec) -> Vec<Self> {
        let known = pe.functions.iter().filter_map(FunctionId::of);
        let subjects: BTreeSet<_> = known.map(FunctionId::subject).collect();
        subjects.into_iter().collect()
    }

    /// Returns its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scheme(scheme) => scheme.name(),
            Self::Function(function) => function.name(),
        }
    }

    /// Adds to `hint` the option that chooses this subject.
    pub fn chosen_in(self, hint: Hint) -> Hint {
        match self {
            Self::Scheme(scheme) => hint.option("--scheme", scheme),
            Self::Function(function) => hint.option("--function", function.name()),
        }
    }

    /// Returns the scheme, if it is one.
    pub fn scheme(self) -> Option<Scheme> {
        match self {
            Self::Scheme(scheme) => Some(scheme),
            Self::Function(_) => None,
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What the PEs of a subject have stated of themselves, as far as generated inputs depend on it.
#[derive(Clone, Default)]
pub(crate) struct Stated {
    /// The lengths that all of them take.
    pub limits: Limits,
    /// The convention, if the subject is a lone block.
    pub convention: Option<Convention>,
}

impl Stated {
    /// Gathers it from the PEs that `target` has for those of `functions` that are of `subject`.
    pub fn of(target: &Target, subject: Subject, functions: &[FunctionId]) -> Self {
        let mut stated = Self::default();
        let Some(executor) = target.executor() else { return stated };
        for function in functions.iter().filter(|function| function.subject() == subject) {
            if let Ok((_, interface)) = function.find(executor) {
                stated.limits = stated.limits.and(&interface.limits);
                stated.convention.clone_from(&interface.convention);
            }
        }
        stated
    }
}

/// What a call does. It prints as its name, such as `encaps` or `hash`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Operation {
    /// One of a scheme's NIST calls.
    Nist(Op),
    /// The only operation of a function that belongs to no scheme.
    Function(StandardFunction),
}

impl Operation {
    /// Returns its name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Nist(op) => op.name(),
            Self::Function(function) => function.operation(),
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One function that a PE can offer: an operation of a subject.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum FunctionId {
    Nist(Scheme, Op),
    Standard(StandardFunction),
}

impl FunctionId {
    /// Tells what a PE's `function` is, unless it is one of the user's own.
    pub fn of(function: &Function) -> Option<Self> {
        match function.scheme {
            Some(scheme) => {
                let op = scheme.ops().into_iter().find(|op| op.name() == function.name)?;
                Some(Self::Nist(scheme, op))
            }
            None => {
                let standard = StandardFunction::all().find(|known| known.name() == function.name);
                standard.map(Self::Standard)
            }
        }
    }

    pub fn subject(self) -> Subject {
        match self {
            Self::Nist(scheme, _) => Subject::Scheme(scheme),
            Self::Standard(function) => Subject::Function(function),
        }
    }

    /// Adds to `hint` the options that choose this function.
    pub fn chosen_in(self, hint: Hint) -> Hint {
        let hint = self.subject().chosen_in(hint);
        match self {
            Self::Nist(_, op) => hint.option("--op", op),
            Self::Standard(_) => hint,
        }
    }

    pub fn operation(self) -> Operation {
        match self {
            Self::Nist(_, op) => Operation::Nist(op),
            Self::Standard(function) => Operation::Function(function),
        }
    }

    /// Finds the PE that `executor` has a description of for this function, and its arguments.
    pub fn find(self, executor: &Executor) -> Result<(&PeSpec, &Function), Error> {
        let standard = match self {
            Self::Nist(scheme, op) => return executor.find(scheme, op),
            Self::Standard(function) => function,
        };
        for pe in executor.pes() {
            if let Some(function) = pe.functions.iter().find(|known| known.name == standard.name())
            {
                return Ok((pe, function));
            }
        }
        Err(Error::Unsupported(format!("the device has no PE for {}", standard.name())))
    }

    /// Tells whether `target` can be asked it. The model can be asked anything.
    pub fn is_offered_by(self, target: &Target) -> bool {
        target.executor().is_none_or(|executor| self.find(executor).is_ok())
    }
}
