//! One check beyond the vectors.

use pqcha_runtime::{Op, Refusal, Request};

/// One call of a check.
#[derive(Clone)]
pub struct CheckCall {
    /// The call. The model gives its expected outputs.
    pub request: Request,
    /// The refusal that the call is made to get, if any. The model must agree, or the check does not
    /// test what it says.
    pub refusal: Option<Refusal>,
}

impl CheckCall {
    /// Makes a call that must be answered.
    pub fn accepted(request: Request) -> Self {
        Self { request, refusal: None }
    }

    /// Makes a call that must be refused.
    pub fn refused(request: Request, refusal: Refusal) -> Self {
        Self { request, refusal: Some(refusal) }
    }
}

/// Calls of one operation, which run back to back on one PE instance.
pub struct Check {
    /// What the check is about.
    pub title: String,
    /// Its calls, in order. There is at least one.
    pub calls: Vec<CheckCall>,
    /// Its calls are one start of a PE that has a count.
    pub is_batch: bool,
    /// The run's PEs do not need it. It only keeps its number, and runs if it is asked for by that.
    pub is_left_out: bool,
    /// Neighbouring checks with the same number here share one start, if the PE has a count. That
    /// saves cycles, and makes long batches at no cost.
    pub pack: Option<u64>,
    /// What a failure says about the PE.
    pub aim: Aim,
}

impl Check {
    /// Makes a check of `calls`, each of which is a start of its own.
    pub fn sequence(title: impl Into<String>, calls: impl IntoIterator<Item = CheckCall>) -> Self {
        let calls = calls.into_iter().collect();
        Self {
            title: title.into(),
            calls,
            is_batch: false,
            is_left_out: false,
            pack: None,
            aim: Aim::default(),
        }
    }

    /// Makes a check of one call.
    pub fn single(title: impl Into<String>, call: CheckCall) -> Self {
        Self::sequence(title, [call])
    }

    /// Sets what a failure says about the PE.
    pub fn with_aim(self, aim: Aim) -> Self {
        Self { aim, ..self }
    }

    /// Sets the [`suspicion`](Aim::suspicion) that a failure raises.
    pub fn suspecting(mut self, suspicion: &'static str) -> Self {
        self.aim.suspicion = Some(suspicion);
        self
    }

    pub(super) fn op(&self) -> Op {
        self.calls[0].request.op()
    }
}

/// The part of a PE that a check is aimed at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Aim {
    /// A sentence that says where to look. It holds only for a PE that has passed all earlier checks.
    pub suspicion: Option<&'static str>,
    /// Where the one wrong thing in the input lies, if a series of checks moves it through a value.
    pub place: Option<Place>,
}

/// Where one check of a series puts its wrong bit, coefficient or byte.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// What the series tests, such as "the modulus check".
    pub series: &'static str,
    /// What `index` counts.
    pub unit: Unit,
    /// The position, from 0.
    pub index: usize,
    /// The wrong value, if the series varies it.
    pub value: Option<i64>,
}

/// What the positions of a series are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Bits, from the lowest of the first byte.
    Bit,
    /// Bytes.
    Byte,
    /// Coefficients, counted through all polynomials of the vector with this name.
    Coefficient(&'static str),
}
