//! Single values of a sweep file, each of which checks itself as it is read.

use std::time::Duration;

use pqcha_devices::cores::manifest::ParameterValue;
use pqcha_system::settings::Spanned;
use serde::Deserialize;
use toml::Value;

use crate::time_span::parse_time_span;

/// A list that is not empty, unless its key is absent. Each item is read as an `Option`, which gives
/// an error in that item its own line.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Option<Spanned<T>>>", bound = "T: Deserialize<'de>")]
pub(crate) struct List<T>(pub(super) Vec<Spanned<T>>);

impl<T> List<T> {
    pub fn items(&self) -> &[Spanned<T>] {
        &self.0
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> TryFrom<Vec<Option<Spanned<T>>>> for List<T> {
    type Error = &'static str;

    fn try_from(items: Vec<Option<Spanned<T>>>) -> Result<Self, Self::Error> {
        let items: Vec<_> = items.into_iter().flatten().collect();
        if items.is_empty() { Err("the list is empty") } else { Ok(Self(items)) }
    }
}

/// A whole number that is 1 or more.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Positive(pub(super) u32);

impl Positive {
    pub fn get(self) -> u32 {
        self.0
    }
}

impl TryFrom<u32> for Positive {
    type Error = &'static str;

    fn try_from(number: u32) -> Result<Self, Self::Error> {
        if number == 0 { Err("must be 1 or more") } else { Ok(Self(number)) }
    }
}

/// A value of a core's parameter.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Parameter {
    /// The value as titles and results show it.
    pub text: String,
    pub value: ParameterValue,
}

impl TryFrom<Value> for Parameter {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        let plain = match written {
            Value::Integer(number) => Value::Integer(number),
            Value::Boolean(flag) => Value::Integer(flag.into()),
            // A whole number in quotes is that number.
            Value::String(text) => text.parse().map_or(Value::String(text), Value::Integer),
            _ => return Err("a parameter is a whole number or a string".into()),
        };
        let text = match &plain {
            Value::String(text) => text.clone(),
            number => number.to_string(),
        };
        let value = ParameterValue::new(plain).map_err(|cause| format!("the parameter {cause}"))?;
        Ok(Self { text, value })
    }
}

/// A length of time, of at least a second.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct TimeSpan(pub Duration);

impl TryFrom<String> for TimeSpan {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        parse_time_span(&text).map(Self)
    }
}
