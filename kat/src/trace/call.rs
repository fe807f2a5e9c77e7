//! The values of one call, and how they are written as JSON and as hex.

use std::collections::HashSet;

use pqcha_results::trace::TracedCall;
use pqcha_runtime::{Op, Request, Scheme};
use pqcha_software::algorithm::Value;
use pqcha_software::schemes::algorithm;
use serde_json::json;

use super::files::HEX_MARK;
use crate::problem::Problem;
use crate::record::inputs;

/// A call's inputs, what the standard computes on the way, and its outputs.
pub(super) struct CallTrace {
    op: Op,
    /// The operation, with a number from the second time that the record has it: `verify2`.
    pub name: String,
    is_refused: bool,
    pub values: Vec<(String, Value)>,
}

impl CallTrace {
    /// Runs the model on `request`. The record has had `earlier` calls of the same operation.
    pub fn new(scheme: Scheme, request: &Request, earlier: usize) -> Result<Self, Problem> {
        let (reply, trace) = algorithm(scheme).trace(request)?;
        let as_value = |(name, bytes): (&str, &[u8])| (name.to_owned(), Value::Bytes(bytes.into()));
        let mut values: Vec<_> = inputs(request).into_iter().map(as_value).collect();
        values.extend_from_slice(trace.values());
        values.extend(reply.fields().into_iter().map(as_value));
        // The model may note an input or an output under the same name. It is listed once.
        let mut names = HashSet::new();
        values.retain(|(name, _)| names.insert(name.clone()));

        let op = request.op();
        let name = if earlier == 0 { op.to_string() } else { format!("{op}{}", earlier + 1) };
        Ok(Self { op, name, is_refused: reply.refusal().is_some(), values })
    }

    pub fn to_document(&self) -> TracedCall {
        let values = self.values.iter().map(|(name, value)| (name.clone(), to_json(value)));
        TracedCall { op: self.op.to_string(), refused: self.is_refused, values: values.collect() }
    }
}

fn to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Bytes(bytes) => hex::encode(bytes).into(),
        Value::Polynomials { polynomials, .. } => {
            polynomials.iter().map(|coefficients| json!(coefficients[..])).collect()
        }
        Value::Number(number) => (*number).into(),
        _ => serde_json::Value::Null,
    }
}

/// Writes `value` as `$readmemh` loads it: a comment, and then one byte, coefficient or number a line.
pub(super) fn hex_text(title: &str, value: &Value) -> String {
    let words: Vec<u64> = match value {
        Value::Bytes(bytes) => bytes.iter().map(|&byte| byte.into()).collect(),
        Value::Polynomials { polynomials, .. } => {
            polynomials.as_flattened().iter().map(|&coefficient| coefficient.into()).collect()
        }
        Value::Number(number) => vec![*number],
        _ => Vec::new(),
    };
    let bits = match value {
        Value::Polynomials { modulus, .. } => modulus.ilog2() + 1,
        Value::Number(_) => 32,
        _ => 8,
    };
    let digits = bits.div_ceil(4) as usize;
    let mut text = format!("{HEX_MARK}{title}: {} words of {bits} bits\n", words.len());
    text.extend(words.iter().map(|word| format!("{word:0digits$x}\n")));
    text
}
