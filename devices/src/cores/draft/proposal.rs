//! Proposes the NIST call that fits a core: by the names, directions and sizes of its arguments, and
//! by its own name.

use pqcha_runtime::spec::{Function, Kind};
use pqcha_runtime::{Op, Scheme, builtin_pes, fold_name};

use super::argument::{Argument, Flow};
use crate::cores::manifest::known_argument;

/// What else people call the values of a NIST call, in lower case and without `_`.
const OTHER_NAMES: [(&str, &[&str]); 11] = [
    ("pk", &["ek", "publickey", "pubkey", "encapsulationkey"]),
    ("sk", &["dk", "secretkey", "seckey", "privatekey", "privkey", "decapsulationkey"]),
    ("ct", &["c", "ciphertext", "cipher"]),
    ("ss", &["k", "key", "sharedsecret", "sharedkey", "secret"]),
    ("coins", &["buf", "seed", "xi", "zeta", "random", "randomness", "rand", "rnd", "m"]),
    ("m", &["msg", "message"]),
    ("mlen", &["msglen", "messagelen"]),
    ("sm", &["signedmessage"]),
    ("smlen", &["signedmessagelen"]),
    ("sig", &["signature"]),
    ("rnd", &["coins", "random", "randomness", "rand"]),
];

/// The parts of a name that only mark a direction, or that Vitis has added.
const MARKS: [&str; 7] = ["i", "o", "in", "out", "r", "v", "offset"];

/// Which list of values a call has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Those of a table of registers, where a signature is joined to its message.
    Registers,
    /// Those that steps name.
    Steps,
}

/// One value of a NIST call.
#[derive(Clone)]
pub(super) struct Value {
    /// What a manifest calls it.
    pub name: &'static str,
    pub flow: Flow,
    pub is_buffer: bool,
    /// Its size, if that is the same in every call.
    bytes: Option<u64>,
    is_needed: bool,
}

/// The call that fits a core.
pub(super) struct Proposal {
    pub op: Op,
    /// The schemes that fit. There is at least one.
    pub schemes: Vec<Scheme>,
    /// For each argument of the core, the value that it is, if it is one.
    pub values: Vec<Option<Value>>,
    /// Whether the core's name tells the scheme or its algorithm.
    pub is_named: bool,
}

impl Proposal {
    /// Finds the call for a core with `arguments`, which goes by each of `names`.
    pub fn find(names: &[&str], arguments: &[Argument], form: Form) -> Option<Self> {
        let mut fits = Vec::new();
        for pe in builtin_pes() {
            let function = &pe.functions[0];
            if let Some(scheme) = function.scheme
                && let Ok(op) = function.name.parse()
                && let Some(values) = assign(arguments, &values_of(function, scheme, form))
            {
                let used = values.iter().flatten().count();
                fits.push(((closeness(names, scheme), used), scheme, op, values));
            }
        }
        let best = fits.iter().map(|(rank, ..)| *rank).max()?;
        let (closeness, _) = best;
        fits.retain(|(rank, ..)| *rank == best);
        let (_, _, op, values) = fits.first()?.clone();
        fits.retain(|&(_, _, other, _)| other == op);
        let schemes = fits.iter().map(|&(_, scheme, ..)| scheme).collect();
        Some(Self { op, schemes, values, is_named: closeness > Closeness::None })
    }

    /// Returns the head of the call's table. It has a `"?"` unless just one scheme fits.
    pub fn heading(&self) -> String {
        match self.schemes[..] {
            [scheme] => format!("[scheme.{scheme}.{}]", self.op),
            _ => format!("[scheme.\"?\".{}]", self.op),
        }
    }

    /// Says what the user has to do about the scheme, if anything.
    pub fn to_do(&self) -> Option<String> {
        let names: Vec<_> = self.schemes.iter().map(|scheme| scheme.name()).collect();
        (names.len() > 1)
            .then(|| format!("name the scheme in place of its \"?\": one of {}", names.join(", ")))
    }
}

/// How much of a scheme's name a core's name holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    None,
    /// It holds the name without its number, such as `mlkem`.
    Algorithm,
    Scheme,
}

fn closeness(names: &[&str], scheme: Scheme) -> Closeness {
    let is_in_a_name =
        |part: &str| names.iter().any(|name| fold_name(name).contains(&fold_name(part)));
    if is_in_a_name(scheme.name()) || is_in_a_name(scheme.shape().pe_name) {
        Closeness::Scheme
    } else if is_in_a_name(scheme.name().trim_end_matches(|letter: char| letter.is_ascii_digit())) {
        Closeness::Algorithm
    } else {
        Closeness::None
    }
}

/// Finds the first scheme that the `names` of a core come closest to, if they hint at any.
pub(super) fn hinted_scheme(names: &[&str]) -> Option<Scheme> {
    let hinted = Scheme::ALL.iter().filter(|&&scheme| closeness(names, scheme) > Closeness::None);
    hinted.copied().rev().max_by_key(|&scheme| closeness(names, scheme))
}

/// Lists the values of the NIST call `function` of `scheme`.
fn values_of(function: &'static Function, scheme: Scheme, form: Form) -> Vec<Value> {
    let coins = known_argument(function, "coins");
    let mut values = Vec::new();
    for argument in &function.arguments {
        let name = if Some(argument) == coins { "coins" } else { argument.name.as_str() };
        let is_length = matches!(argument.kind, Kind::LengthOf(_));
        let is_output = is_length || matches!(argument.kind, Kind::Output(_));
        let bytes = match argument.kind.buffer().map(|buffer| buffer.size.terms()) {
            Some((None, bytes)) => Some(bytes.unsigned_abs()),
            _ => None,
        };
        values.push(Value {
            name,
            flow: if is_output { Flow::Out } else { Flow::In },
            is_buffer: argument.kind.buffer().is_some(),
            bytes,
            is_needed: !is_length && !["prefix", "prefixlen", "mode", "rnd"].contains(&name),
        });
    }
    if form == Form::Steps {
        detach_signature(&mut values, scheme);
    }
    values
}

/// Puts a signature and a message in place of the signed message, if `values` have one.
fn detach_signature(values: &mut Vec<Value>, scheme: Scheme) {
    let Some(flow) = values.iter().find(|value| value.name == "sm").map(|value| value.flow) else {
        return;
    };
    values.retain(|value| !["sm", "smlen", "m", "mlen", "mode"].contains(&value.name));
    let message =
        Value { name: "m", flow: Flow::In, is_buffer: true, bytes: None, is_needed: true };
    let bytes = Some(scheme.shape().output.bytes() as u64);
    values.push(Value { name: "sig", flow, bytes, ..message });
    values.push(Value { name: "mlen", is_buffer: false, is_needed: false, ..message });
    values.push(message);
}

/// Tells for each of `arguments` which of `values` it is. Gives `None` if a needed value is left over.
fn assign(arguments: &[Argument], values: &[Value]) -> Option<Vec<Option<Value>>> {
    let mut assigned = vec![None; arguments.len()];
    for value in values {
        let other_names = OTHER_NAMES.iter().filter(|(name, _)| *name == value.name);
        let mut names = [value.name]
            .into_iter()
            .chain(other_names.flat_map(|(_, names)| names.iter().copied()));
        let found = names.find_map(|name| {
            (0..arguments.len()).find(|&index| {
                let argument = &arguments[index];
                assigned[index].is_none()
                    && bare_name(&argument.name) == name
                    && can_be(argument, value)
            })
        });
        match found {
            Some(index) => assigned[index] = Some(value.clone()),
            None if value.is_needed => return None,
            None => {}
        }
    }
    Some(assigned)
}

/// Tells whether nothing that is known of `argument` speaks against its being `value`.
fn can_be(argument: &Argument, value: &Value) -> bool {
    argument.is_buffer.is_none_or(|is_buffer| is_buffer == value.is_buffer)
        && argument.flow.is_none_or(|flow| flow == value.flow || flow == Flow::InOut)
        && value.bytes.is_none_or(|bytes| argument.bytes.admits(bytes))
}

/// Returns `name` in lower case, without `_` and without the marks of a direction.
fn bare_name(name: &str) -> String {
    let lower_case = name.to_ascii_lowercase();
    let mut parts: Vec<_> = lower_case.split('_').filter(|part| !MARKS.contains(part)).collect();
    if matches!(parts[..], ["s" | "m", "axis", ..]) {
        parts.drain(..2);
    }
    parts.concat()
}
