//! The values of a sweep file that can be written in several ways.

use std::collections::BTreeSet;
use std::fmt;

use pqcha_system::settings::Spanned;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::values::{List, Positive};

/// The PEs of one design, written as `"a"`, `["a", "b"]` or `{ a = 2, b = 1 }`.
pub(crate) struct Composition {
    /// The name of each PE or scheme, with its count.
    pub members: Vec<(String, u32)>,
}

impl<'de> Deserialize<'de> for Composition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let members = deserializer.deserialize_any(CompositionVisitor)?;
        if members.is_empty() {
            return Err(Error::custom("the composition is empty"));
        }
        Ok(Self { members })
    }
}

struct CompositionVisitor;

impl<'de> Visitor<'de> for CompositionVisitor {
    type Value = Vec<(String, u32)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a PE or scheme, a list of them, or counts like { kyber2_enc = 2 }")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        Ok(vec![(name.into(), 1)])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut names: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some(name) = names.next_element()? {
            members.push((name, 1));
        }
        Ok(members)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut counts: A) -> Result<Self::Value, A::Error> {
        let mut members = Vec::new();
        while let Some((name, Positive(count))) = counts.next_entry()? {
            members.push((name, count));
        }
        Ok(members)
    }
}

/// The value of `clocks`, in MHz.
pub(crate) enum Clocks {
    /// Each clock gives a point of its own.
    Each(List<Positive>),
    /// A point has the highest clock that closes timing.
    Highest(Search),
}

/// The range in which the highest clock is sought.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Search {
    pub min: Spanned<Positive>,
    pub max: Spanned<Positive>,
    pub step: Option<Positive>,
}

impl<'de> Deserialize<'de> for Clocks {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ClocksVisitor)
    }
}

struct ClocksVisitor;

impl<'de> Visitor<'de> for ClocksVisitor {
    type Value = Clocks;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("MHz in a list like [200, 250], or a search like { min = 100, max = 450 }")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Clocks, A::Error> {
        List::deserialize(SeqAccessDeserializer::new(list)).map(Clocks::Each)
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Clocks, A::Error> {
        Search::deserialize(MapAccessDeserializer::new(keys)).map(Clocks::Highest)
    }
}

/// Returns the numbers of `list` in their order, each once.
pub(crate) fn distinct(list: &List<Positive>) -> Vec<u32> {
    let mut seen = BTreeSet::new();
    let numbers = list.items().iter().map(|number| number.get_ref().get());
    numbers.filter(|&number| seen.insert(number)).collect()
}
