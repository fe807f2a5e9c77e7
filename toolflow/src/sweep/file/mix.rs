//! The table `mix`, as it is written. The `open` flow finds the calls that its keys name.

use std::collections::BTreeMap;
use std::fmt;

use pqcha_system::settings::Spanned;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A weight stays in this range, in which sums and shares lose no call.
const LEAST_WEIGHT: f64 = 1e-9;
const MOST_WEIGHT: f64 = 1e12;

/// The keys of a mix, each of which is an operation or a scheme. There is at least one.
pub(crate) struct MixKeys(pub BTreeMap<Spanned<String>, MixEntry>);

/// What a key of a mix has.
pub(crate) enum MixEntry {
    Weight(f64),
    /// The weights of a scheme's operations.
    Table(MixKeys),
}

impl<'de> Deserialize<'de> for MixKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(KeysVisitor)
    }
}

struct KeysVisitor;

impl<'de> Visitor<'de> for KeysVisitor {
    type Value = MixKeys;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("weights like { keygen = 1, encaps = 10, decaps = 10 }")
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<MixKeys, A::Error> {
        let entries = BTreeMap::deserialize(MapAccessDeserializer::new(keys))?;
        if entries.is_empty() {
            return Err(Error::custom("the table is empty: give it weights like { encaps = 1 }"));
        }
        Ok(MixKeys(entries))
    }
}

impl<'de> Deserialize<'de> for MixEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = MixEntry;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a weight like 10 or 0.5, without quotes")
    }

    fn visit_i64<E: Error>(self, weight: i64) -> Result<MixEntry, E> {
        self.visit_f64(weight as f64)
    }

    fn visit_f64<E: Error>(self, weight: f64) -> Result<MixEntry, E> {
        if weight <= 0.0 {
            return Err(E::custom("a weight is above 0; leave out a call that never comes"));
        }
        if !(LEAST_WEIGHT..=MOST_WEIGHT).contains(&weight) {
            return Err(E::custom(format!("a weight is from {LEAST_WEIGHT:e} to {MOST_WEIGHT:e}")));
        }
        Ok(MixEntry::Weight(weight))
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<MixEntry, A::Error> {
        KeysVisitor.visit_map(keys).map(MixEntry::Table)
    }
}
