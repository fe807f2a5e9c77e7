//! The key `route` of a sweep file, which is `true`, `false` or a table.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::values::TimeSpan;
use crate::route::{DEFAULT_SEEDS, MOST_SEEDS, Part};

/// How each setting is routed, if it is.
#[derive(Default)]
pub(super) struct RouteKey(pub Option<RouteKeys>);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RouteKeys {
    part: Option<PartName>,
    seeds: Option<SeedCount>,
    time_limit: Option<TimeSpan>,
}

impl RouteKeys {
    pub fn part(&self) -> Part {
        self.part.as_ref().map_or_else(Part::default, |name| name.0)
    }

    pub fn seeds(&self) -> u32 {
        self.seeds.as_ref().map_or(DEFAULT_SEEDS, |count| count.0)
    }

    /// Returns how long one seed may take, if the file limits that.
    pub fn seconds_for_a_seed(&self) -> Option<u64> {
        self.time_limit.map(|limit| limit.0.as_secs())
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
struct PartName(Part);

impl TryFrom<String> for PartName {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "u32")]
struct SeedCount(u32);

impl TryFrom<u32> for SeedCount {
    type Error = String;

    fn try_from(count: u32) -> Result<Self, String> {
        if !(1..=MOST_SEEDS).contains(&count) {
            return Err(format!("must be from 1 to {MOST_SEEDS}"));
        }
        Ok(Self(count))
    }
}

/// An untagged enum would lose the line and the cause of a mistake inside the table.
impl<'de> Deserialize<'de> for RouteKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RouteVisitor)
    }
}

struct RouteVisitor;

impl<'de> Visitor<'de> for RouteVisitor {
    type Value = RouteKey;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("true, or a table like { part = \"45F-7\", seeds = 5 }")
    }

    fn visit_bool<E: Error>(self, is_wanted: bool) -> Result<RouteKey, E> {
        Ok(RouteKey(is_wanted.then(RouteKeys::default)))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<RouteKey, A::Error> {
        RouteKeys::deserialize(MapAccessDeserializer::new(map)).map(|keys| RouteKey(Some(keys)))
    }
}
