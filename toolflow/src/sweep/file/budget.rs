//! The table `budget`: the most area that the PEs of a design may take.

use std::fmt;

use pqcha_results::sweep::Budget;
use pqcha_system::FileError;
use pqcha_system::settings::Settings;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Value;

const IN_DIGITS: &str = "write the number in digits alone, as in 60000 or 60_000";

/// A budget that limits at least one resource.
pub(super) struct BudgetKeys(pub Budget);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Limits {
    lut: Option<Count>,
    ff: Option<Count>,
    dsp: Option<Count>,
    bram36: Option<Blocks>,
}

impl<'de> Deserialize<'de> for BudgetKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BudgetVisitor)
    }
}

struct BudgetVisitor;

impl<'de> Visitor<'de> for BudgetVisitor {
    type Value = BudgetKeys;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("limits like { lut = 60000, dsp = 64 }")
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<BudgetKeys, A::Error> {
        let limits = Limits::deserialize(MapAccessDeserializer::new(keys))?;
        let budget = Budget {
            lut: limits.lut.map(|count| count.0),
            ff: limits.ff.map(|count| count.0),
            bram36: limits.bram36.map(|blocks| blocks.0),
            dsp: limits.dsp.map(|count| count.0),
        };
        if budget == Budget::default() {
            return Err(Error::custom("the budget is empty: limit `lut`, `ff`, `dsp` or `bram36`"));
        }
        Ok(BudgetKeys(budget))
    }
}

/// A whole number, 0 or more. One with a point is refused, since `60.000` may mean sixty thousand.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Count(f64);

impl TryFrom<Value> for Count {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        match written {
            Value::Integer(number) if number >= 0 => Ok(Self(number as f64)),
            Value::Integer(number) => Err(format!("a limit is 0 or more, and this is {number}")),
            _ => Err(format!("a limit is a whole number: {IN_DIGITS}")),
        }
    }
}

/// A number of RAM blocks, of which the last may be a half.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Blocks(f64);

impl TryFrom<Value> for Blocks {
    type Error = String;

    fn try_from(written: Value) -> Result<Self, String> {
        match written {
            Value::Float(number) if number.fract() == 0.5 => Ok(Self(number)),
            Value::Float(_) => Err("`bram36` is a whole number, or one that ends in .5".into()),
            other => Count::try_from(other).map(|count| Self(count.0)),
        }
    }
}

/// Adds advice to an `error` on a line that gives a limit as `60k` or `60,000`. Neither is TOML, and the
/// parser's own words do not point at the number.
pub(super) fn advise_on_digits(error: FileError, text: &Settings) -> FileError {
    let Some(number) = error.line else { return error };
    let line = text.whole().lines().nth(number.saturating_sub(1) as usize).unwrap_or_default();
    let parts: Vec<&str> = line.split('=').map(str::trim).collect();
    let is_misspelt_limit = |pair: &[&str]| {
        let is_limit = ["lut", "ff", "dsp", "bram36"].iter().any(|key| pair[0].ends_with(key));
        is_limit && has_unit_or_groups(pair[1])
    };
    if parts.windows(2).any(is_misspelt_limit) {
        let cause = "a limit has no unit, and no comma or space in it";
        return FileError::new(error.file, cause).at(number).advise(IN_DIGITS);
    }
    error
}

/// Tells whether `value` begins with a number that a unit or another group of digits follows.
fn has_unit_or_groups(value: &str) -> bool {
    let rest = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let next_group = rest.trim_start_matches([',', '\'', ' ']);
    let has_unit = rest.trim_start().starts_with(['k', 'K', 'M', '%']);
    rest.len() < value.len() && (has_unit || next_group.starts_with(|c: char| c.is_ascii_digit()))
}
