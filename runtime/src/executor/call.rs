//! A call as the executor takes it, and the result that it gives back.

use std::fmt;

use crate::{Bytes, Cost, Refusal};

/// What a call gives for one argument.
#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    /// An input in host memory.
    Host(&'a [u8]),
    /// The address of a buffer in device memory.
    OnCard(u64),
    Scalar(u64),
}

/// The values for one call of a [`Function`](crate::spec::Function), by argument name.
///
/// Outputs, constants and counts need no entry. A second value for a name replaces the first.
#[derive(Clone, Default)]
pub struct Call<'a> {
    values: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Call<'a> {
    /// Makes a call with no values.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the input `name` to `bytes`, which the executor copies to the card.
    pub fn input(self, name: &'a str, bytes: &'a [u8]) -> Self {
        self.with(name, Value::Host(bytes))
    }

    /// Sets the scalar `name` to `value`.
    pub fn scalar(self, name: &'a str, value: u64) -> Self {
        self.with(name, Value::Scalar(value))
    }

    /// Points the input or output `name` at device memory that the caller has allocated. The executor
    /// does not transfer, clear or free that memory.
    pub fn on_card(self, name: &'a str, address: u64) -> Self {
        self.with(name, Value::OnCard(address))
    }

    fn with(mut self, name: &'a str, value: Value<'a>) -> Self {
        self.values.retain(|(given, _)| *given != name);
        self.values.push((name, value));
        self
    }

    pub(crate) fn get(&self, name: &str) -> Option<Value<'a>> {
        let (_, value) = self.values.iter().find(|(given, _)| *given == name)?;
        Some(*value)
    }

    /// Returns the names of the arguments that have a value.
    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.values.iter().map(|(name, _)| *name)
    }
}

/// Shows only the names, because the values may be secret.
impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

/// The result of a call that the PE has answered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Completed {
    /// Why the PE turned the input down, if it did. A refused call has no outputs.
    pub refusal: Option<Refusal>,
    /// The outputs by name, each cut to the length that the PE reported for it.
    pub outputs: Vec<(String, Bytes)>,
    /// The content of the return register, or the call's own status if the function has
    /// [`Statuses`](crate::spec::Kind::Statuses).
    pub value: u64,
    /// The time and the bus operations that the call took.
    pub cost: Cost,
}

impl Completed {
    /// Removes the output called `name` from the result, and returns it.
    pub fn take(&mut self, name: &str) -> Option<Bytes> {
        let index = self.outputs.iter().position(|(output, _)| output == name)?;
        let (_, bytes) = self.outputs.remove(index);
        Some(bytes)
    }
}
