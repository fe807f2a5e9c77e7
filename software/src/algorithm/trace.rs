//! The intermediate values of one call of the model.

use crate::primitives::ring::Poly;

/// One intermediate value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// A byte string.
    Bytes(Vec<u8>),
    /// A vector of polynomials, or a matrix row by row.
    Polynomials {
        /// The modulus q. Every coefficient is in [0, q).
        modulus: u32,
        /// The coefficients of each polynomial.
        polynomials: Vec<[u32; 256]>,
    },
    /// A count, such as the bytes that a sampler took.
    Number(u64),
}

/// Named values in the order in which the standard computes them. `_hat` marks the NTT domain.
#[derive(Clone, Debug)]
pub struct Trace {
    /// This is `None` in a trace that is off, so that recording costs nothing.
    values: Option<Vec<(String, Value)>>,
    /// What stands before the name of each value that is recorded now.
    scope: String,
}

impl Trace {
    /// Makes a trace that keeps every value.
    pub(crate) fn on() -> Self {
        Self { values: Some(Vec::new()), scope: String::new() }
    }

    /// Makes a trace that keeps nothing.
    pub(crate) fn off() -> Self {
        Self { values: None, scope: String::new() }
    }

    /// Returns every value with its name.
    pub fn values(&self) -> &[(String, Value)] {
        self.values.as_deref().unwrap_or_default()
    }

    /// Returns the byte string called `name`.
    pub fn byte_string(&self, name: &str) -> Option<&[u8]> {
        if let Value::Bytes(bytes) = self.get(name)? { Some(bytes) } else { None }
    }

    /// Returns the number called `name`.
    pub fn number(&self, name: &str) -> Option<u64> {
        if let Value::Number(number) = self.get(name)? { Some(*number) } else { None }
    }

    /// Returns the coefficients of the polynomials called `name`, one polynomial after the other.
    /// There are none if the trace has no such value.
    pub fn coefficients(&self, name: &str) -> &[u32] {
        match self.get(name) {
            Some(Value::Polynomials { polynomials, .. }) => polynomials.as_flattened(),
            _ => &[],
        }
    }

    /// Tells whether values are kept.
    pub(crate) fn is_on(&self) -> bool {
        self.values.is_some()
    }

    fn get(&self, name: &str) -> Option<&Value> {
        self.values().iter().find(|(recorded, _)| recorded == name).map(|(_, value)| value)
    }

    /// Puts `attempt<n>_` before the names of the values that follow. `None` ends that.
    pub(crate) fn attempt(&mut self, attempt: Option<usize>) {
        if self.is_on() {
            self.scope = attempt.map(|n| format!("attempt{n}_")).unwrap_or_default();
        }
    }

    pub(crate) fn bytes(&mut self, name: &str, bytes: &[u8]) {
        self.record(name, || Value::Bytes(bytes.to_vec()));
    }

    pub(crate) fn count(&mut self, name: &str, number: usize) {
        self.record(name, || Value::Number(number as u64));
    }

    pub(crate) fn polys<const Q: u32, const Z: u32, const L: u32>(
        &mut self,
        name: &str,
        polys: &[Poly<Q, Z, L>],
    ) {
        let polynomials = || polys.iter().map(|poly| poly.0).collect();
        self.record(name, || Value::Polynomials { modulus: Q, polynomials: polynomials() });
    }

    fn record(&mut self, name: &str, value: impl FnOnce() -> Value) {
        if let Some(values) = &mut self.values {
            values.push((format!("{}{name}", self.scope), value()));
        }
    }
}
