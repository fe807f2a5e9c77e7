//! Works out the numbers and the byte strings that steps name. An error is the end of a sentence
//! that begins with the step.

use std::collections::BTreeMap;
use std::ops::Range;

use pqcha_runtime::RegisterWrite;
use pqcha_runtime::spec::{Function, Kind};
use zeroize::Zeroizing;

use super::attached::Attached;
use crate::cores::manifest::steps::{Expression, Place, Span};
use crate::simulation::buffers::Buffers;
use crate::simulation::masks::Masks;
use crate::simulation::testbench::Testbench;

/// No string of a step is longer, unless it is a part of an argument.
const MOST_BYTES: u64 = 1 << 26;

/// The arguments and the variables of one job.
pub(super) struct Values<'a> {
    function: &'a Function,
    arguments: &'a [RegisterWrite],
    variables: BTreeMap<String, Zeroizing<Vec<u8>>>,
    masks: Masks,
}

/// Where the values that [`Values`] does not hold are found.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub testbench: &'a Testbench<'a>,
    pub attached: &'a Attached<'a>,
}

/// A [`Span`] whose numbers have been worked out.
pub(super) struct Stretch<'a> {
    place: &'a Place,
    pub bytes: Range<usize>,
}

impl<'a> Values<'a> {
    /// `masks` gives the bytes of `random(n)`.
    pub fn new(function: &'a Function, arguments: &'a [RegisterWrite], masks: Masks) -> Self {
        Self { function, arguments, variables: BTreeMap::new(), masks }
    }

    pub fn number(
        &mut self,
        expression: &Expression,
        around: Surroundings<'_>,
    ) -> Result<u64, String> {
        let mut bytes = [0; 8];
        match expression {
            Expression::Constant(value) => return Ok(*value),
            Expression::Scalar(name) | Expression::Address(name) => {
                let register = self.register_of(name);
                let write = self.arguments.iter().find(|write| Some(write.register) == register);
                return write.map(|write| write.value).ok_or_else(|| lacks(name));
            }
            Expression::Same(spans) => {
                let first = self.bytes(&spans[..1], around)?;
                return Ok(u64::from(first == self.bytes(&spans[1..], around)?));
            }
            Expression::Binary(operator, operands) => {
                let left = self.number(&operands[0], around)?;
                if let Some(result) = operator.shortcut(left) {
                    return Ok(result);
                }
                let right = self.number(&operands[1], around)?;
                return operator.apply(left, right).ok_or_else(|| "divides by 0".into());
            }
            Expression::Choice(parts) => {
                let [condition, if_true, if_false] = &**parts;
                let chosen = if self.number(condition, around)? != 0 { if_true } else { if_false };
                return self.number(chosen, around);
            }
            Expression::Pin(pin) => around.attached.read(pin, around.testbench.pins(), &mut bytes),
            Expression::Value(span) => {
                let given = self.bytes(std::slice::from_ref(span), around)?;
                let too_long = || format!("takes {} bytes for a number", given.len());
                bytes.get_mut(..given.len()).ok_or_else(too_long)?.copy_from_slice(&given);
            }
        }
        Ok(u64::from_le_bytes(bytes))
    }

    /// Returns the bytes of `spans`, one after the other.
    pub fn bytes(&mut self, spans: &[Span], around: Surroundings<'_>) -> Result<Vec<u8>, String> {
        let mut all = Vec::new();
        for Stretch { place, bytes } in self.stretches(spans, around)? {
            match place {
                Place::Zeros => all.resize(all.len() + bytes.len(), 0),
                Place::Random => {
                    let start = all.len();
                    all.resize(start + bytes.len(), 0);
                    self.masks.fill(&mut all[start..]);
                }
                Place::Argument(name) => {
                    all.extend(&self.buffer(name, &around.testbench.masters.buffers)?[bytes]);
                }
                Place::Variable(name) => {
                    let held = self.variables.get(name).and_then(|held| held.get(bytes));
                    all.extend(
                        held.ok_or_else(|| format!("needs `{name}`, which no step has given it"))?,
                    );
                }
            }
        }
        Ok(all)
    }

    /// Works out where `spans` lie. Fails if one reaches beyond its argument.
    pub fn stretches<'s>(
        &mut self,
        spans: &'s [Span],
        around: Surroundings<'_>,
    ) -> Result<Vec<Stretch<'s>>, String> {
        let mut stretches = Vec::new();
        for Span { place, offset, length } in spans {
            let start = self.number(offset, around)?;
            let end = start.wrapping_add(self.number(length, around)?);
            let most = match place {
                Place::Argument(name) => {
                    self.buffer(name, &around.testbench.masters.buffers)?.len() as u64
                }
                _ => MOST_BYTES,
            };
            if start > end || end > most {
                let whole = match place {
                    Place::Argument(name) => format!("`{name}`, which has"),
                    _ => "a string, which has at most".into(),
                };
                return Err(format!("names the bytes {start}..{end} of {whole} {most}"));
            }
            stretches.push(Stretch { place, bytes: start as usize..end as usize });
        }
        Ok(stretches)
    }

    /// Spreads `bytes` over `targets`, which between them are no longer.
    pub fn store(&mut self, targets: &[Stretch<'_>], mut bytes: &[u8], buffers: &mut Buffers) {
        for target in targets {
            let (own, rest) = bytes.split_at(target.bytes.len());
            bytes = rest;
            match target.place {
                Place::Variable(name) => self.keep(name, own),
                Place::Argument(name) => {
                    if let Some(buffer) =
                        self.register_of(name).and_then(|register| buffers.bytes_mut(register))
                    {
                        buffer[target.bytes.clone()].copy_from_slice(own);
                    }
                }
                Place::Zeros | Place::Random => {}
            }
        }
    }

    /// Gives the variable `name` its bytes.
    pub fn keep(&mut self, name: &str, bytes: &[u8]) {
        self.variables.insert(name.into(), bytes.to_vec().into());
    }

    /// Tells whether `place` is a buffer that is both an input and an output.
    pub fn is_in_place(&self, place: &Place) -> bool {
        let Place::Argument(name) = place else { return false };
        self.function.argument(name).is_some_and(|argument| matches!(argument.kind, Kind::InOut(_)))
    }

    fn register_of(&self, name: &str) -> Option<u32> {
        self.function.argument(name).map(|argument| argument.register)
    }

    fn buffer<'b>(&self, name: &str, buffers: &'b Buffers) -> Result<&'b [u8], String> {
        self.register_of(name)
            .and_then(|register| buffers.bytes(register))
            .ok_or_else(|| lacks(name))
    }
}

/// Counts the bytes of `stretches`.
pub(super) fn total_length(stretches: &[Stretch<'_>]) -> usize {
    stretches.iter().map(|stretch| stretch.bytes.len()).sum()
}

fn lacks(argument: &str) -> String {
    format!("needs `{argument}`, which the job lacks")
}
