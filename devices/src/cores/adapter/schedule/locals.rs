//! Places the variables of one function in the adapter's registers. Each begins a word of 64 bits.

use std::collections::BTreeMap;
use std::ops::Range;

use super::simplify::constant;
use crate::cores::manifest::steps::{Action, Item, NUMBER_BYTES, Place, Program, Span, targets};

/// The variables of one function take at most this many bytes, each of which is 8 flip-flops.
const MOST_BYTES: u64 = 1 << 14;

const WORD_BYTES: u64 = 8;

pub(super) struct Locals {
    /// The bytes that each variable of the steps needs, if its length is fixed.
    needed: BTreeMap<String, Option<u64>>,
    /// The bytes of each variable that has been given its place.
    placed: BTreeMap<String, Range<u64>>,
    end: u64,
}

impl Locals {
    pub fn new(program: &Program) -> Self {
        let mut needed = BTreeMap::new();
        let mut need = |name: &String, bytes: Option<u64>| {
            let most: &mut Option<u64> = needed.entry(name.clone()).or_insert(Some(0));
            *most = most.zip(bytes).map(|(most, bytes)| most.max(bytes));
        };
        for step in program.all_steps() {
            for span in targets(&step.action) {
                if let Place::Variable(name) = &span.place {
                    need(name, constant(&span.length));
                }
            }
            if let Action::Get(read) | Action::Poll { read, .. } = &step.action {
                for item in &read.items {
                    if let Item::Word(name) = item {
                        need(name, Some(NUMBER_BYTES));
                    }
                }
            }
        }
        Self { needed, placed: BTreeMap::new(), end: 0 }
    }

    /// Makes a variable of `bytes` bytes that no step can name. It is 0 at the start of a job.
    pub fn temporary(&mut self, bytes: u64) -> Span {
        let name = format!("#{}", self.needed.len());
        self.needed.insert(name.clone(), Some(bytes));
        Span::first(Place::Variable(name), bytes)
    }

    /// Returns the bytes that the variable `name` takes, and places it if it is new.
    pub fn bytes_of(&mut self, name: &str) -> Result<Range<u64>, String> {
        if let Some(bytes) = self.placed.get(name) {
            return Ok(bytes.clone());
        }
        let Some(&Some(length)) = self.needed.get(name) else {
            return Err(format!(
                "an adapter keeps `{name}` in registers, so its length must be fixed"
            ));
        };
        if length > MOST_BYTES - self.end {
            return Err(format!(
                "an adapter has at most {MOST_BYTES} bytes of registers for variables and wide pins"
            ));
        }
        let bytes = self.end..self.end + length;
        self.end = bytes.end.next_multiple_of(WORD_BYTES);
        self.placed.insert(name.into(), bytes.clone());
        Ok(bytes)
    }

    pub fn words(&self) -> u64 {
        self.end / WORD_BYTES
    }
}
