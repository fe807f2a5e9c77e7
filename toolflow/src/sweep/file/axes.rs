//! The values of a sweep file that can be written in several ways.

use std::collections::BTreeSet;
use std::fmt;

use pqcha_system::settings::Spanned;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::values::{List, Positive};

/// Names of PEs or schemes, each with a count: `"a"`, `["a", "b"]` or `{ a = 2, b = 1 }`.
pub(crate) struct Composition(pub Vec<(String, u32)>);

impl<'de> Deserialize<'de> for Composition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let composition = deserializer.deserialize_any(Self(Vec::new()))?;
        if composition.is_empty() {
            return Err(Error::custom("the composition is empty"));
        }
        Ok(Self(composition))
    }
}

impl<'de> Visitor<'de> for Composition {
    type Value = Vec<(String, u32)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a PE or scheme, a list of them, or counts like { kyber2_enc = 2 }")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        Ok(vec![(name.into(), 1)])
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut names: A) -> Result<Self::Value, A::Error> {
        while let Some(name) = names.next_element()? {
            self.0.push((name, 1));
        }
        Ok(self.0)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut counts: A) -> Result<Self::Value, A::Error> {
        while let Some((name, Positive(count))) = counts.next_entry()? {
            self.0.push((name, count));
        }
        Ok(self.0)
    }
}

pub(crate) enum Clocks {
    Each(Vec<Spanned<Positive>>),
    Highest(Search),
}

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
        List::deserialize(SeqAccessDeserializer::new(list)).map(|list| Clocks::Each(list.0))
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Clocks, A::Error> {
        Search::deserialize(MapAccessDeserializer::new(keys)).map(Clocks::Highest)
    }
}

/// `values` in their order, each once.
pub(crate) fn distinct<T: Clone + Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    values.into_iter().filter(|value| seen.insert(value.clone())).collect()
}
