//! Writes one function that uses every port of a core: it puts all inputs, starts the core, waits for
//! its end, and gets all outputs. It is a NIST call if one fits.

use pqcha_runtime::{Family, Op, Scheme};

use super::call::{Call, Route};
use crate::cores::draft::argument::{Argument, Bytes, Flow};
use crate::cores::draft::exported::RETURN_VALUE;
use crate::cores::draft::part::{Part, UNKNOWN, bare_key, listed, quoted};
use crate::cores::draft::proposal::{Form, Proposal, hinted_scheme};

const FILL_IN: &str = "fill in each \"?\", and put the steps into the order that the core needs";

/// Writes the function of a core that goes by `names`, of which the first is its own.
pub(super) fn draft(names: &[&str], call: Call) -> Part {
    let arguments: Vec<_> = call.arguments.iter().map(|(argument, _)| argument.clone()).collect();
    let proposal = Proposal::find(names, &arguments, Form::Steps).filter(|proposal| {
        // A NIST call has a place for any further pin or number, but not for a further buffer.
        let mut further =
            call.arguments.iter().zip(&proposal.values).filter(|(_, value)| value.is_none());
        further.all(|((_, route), _)| matches!(route, Route::Pin(_) | Route::Number(..)))
    });
    let mut part = match proposal {
        Some(proposal) => nist_call(&proposal, call),
        None => own_function(names, call),
    };
    part.arguments = arguments.into_iter().map(|argument| argument.name).collect();
    part
}

fn own_function(names: &[&str], call: Call) -> Part {
    let mut part = Part::default();
    part.lines.push(format!("[function.{}]", bare_key(names[0])));
    let mut moves = Moves::default();
    let mut numbers = Vec::new();
    let mut guessed = Vec::new();
    for (argument, route) in &call.arguments {
        let name = own_name(argument);
        let flow = argument.likely_flow();
        moves.add(&name, argument, flow, route);
        if argument.is_buffer == Some(false) {
            numbers.push(quoted(&name));
            continue;
        }
        let size = match argument.bytes {
            Bytes::Exactly(bytes) | Bytes::Addressed(bytes) => bytes.to_string(),
            Bytes::Unknown => UNKNOWN.into(),
        };
        for (table, other_flow) in [("inputs", Flow::Out), ("outputs", Flow::In)] {
            if flow != other_flow {
                part.lines.push(format!("{table}.{name} = {size}"));
            }
        }
        if argument.flow.is_none() {
            guessed.push(&argument.name);
        }
    }
    if !numbers.is_empty() {
        part.lines.push(format!("numbers = [{}]", numbers.join(", ")));
    }
    if call.has_return_value {
        moves.gets.push(format!("return = \"{RETURN_VALUE}\""));
    }
    moves.write(&call, &mut part);
    if !guessed.is_empty() {
        let guessed = listed(guessed);
        part.to_do
            .push(format!("check the directions of {guessed}, which are guessed from the names"));
    }
    part.lines.push(how_to_test(names));
    part
}

fn nist_call(proposal: &Proposal, call: Call) -> Part {
    let mut part = Part::default();
    part.to_do.extend(proposal.to_do());
    let mut moves = Moves::default();
    let mut unread = Vec::new();
    for ((argument, route), value) in call.arguments.iter().zip(&proposal.values) {
        match value {
            Some(value) => moves.add(value.name, argument, value.flow, route),
            None if argument.flow == Some(Flow::In) => moves.add("?", argument, Flow::In, route),
            None => unread.push(&argument.name),
        }
    }
    let refusal =
        if call.has_return_value { format!("\"{RETURN_VALUE} != 0\"") } else { UNKNOWN.into() };
    // Signing can refuse a key too, and so can the calls of ML-KEM.
    let can_refuse = proposal.op == Op::Sign
        || proposal.schemes.iter().all(|scheme| scheme.shape().key_checks.is_some());
    if proposal.op == Op::Verify
        || (call.has_return_value && can_refuse && proposal.op != Op::Keygen)
    {
        moves.gets.insert(0, format!("refuse_if = {refusal}"));
    }
    moves.write(&call, &mut part);
    part.lines.splice(0..0, [proposal.heading()].into_iter().chain(one_length(proposal, &call)));
    if !unread.is_empty() {
        part.warn(format!(
            "see whether a step should wait for or test {}, which none reads",
            listed(unread)
        ));
    }
    part
}

/// Writes the key that limits a call to messages of one length, if the core has room for just that.
fn one_length(proposal: &Proposal, call: &Call) -> Option<String> {
    let position = |name| {
        proposal
            .values
            .iter()
            .position(|value| value.as_ref().is_some_and(|value| value.name == name))
    };
    match (call.arguments[position("m")?].0.bytes, position("mlen")) {
        (Bytes::Exactly(bytes), None) => Some(format!("only_if = \"mlen == {bytes}\"")),
        _ => None,
    }
}

/// Returns what a function of the user's own calls `argument`.
fn own_name(argument: &Argument) -> String {
    bare_key(&argument.name).replace('-', "_")
}

/// The steps that move arguments, each as TOML without its braces.
#[derive(Default)]
struct Moves {
    /// The steps that give pins their numbers, which may tell the core what to do with the rest.
    sets: Vec<String>,
    /// The other steps before the start.
    puts: Vec<String>,
    /// The steps that move a stream while the core runs.
    streams: Vec<String>,
    /// The steps after the end.
    gets: Vec<String>,
}

impl Moves {
    /// Adds the steps for `argument`, which they call `name`.
    fn add(&mut self, name: &str, argument: &Argument, flow: Flow, route: &Route) {
        let value = quoted(name);
        match route {
            Route::Pin(pin) if argument.is_buffer == Some(false) => {
                self.sets.push(format!("set = {{ {pin} = {value} }}"));
            }
            Route::Number(place, bytes) => {
                self.puts.push(format!("put = {value}, to = {place}, bytes = {bytes}"));
            }
            Route::Address(place, bytes) => {
                self.puts.push(format!("put = \"address({name})\", to = {place}, bytes = {bytes}"));
            }
            Route::Stream(channel) if flow == Flow::Out => {
                self.streams.push(format!("get = {value}, from = {channel}, background = true"));
            }
            Route::Stream(channel) => {
                self.streams.push(format!("put = {value}, to = {channel}, background = true"));
            }
            Route::Pin(place) | Route::Memory(place) => {
                if flow != Flow::Out {
                    self.puts.push(format!("put = {value}, to = {place}"));
                }
                if flow != Flow::In {
                    self.gets.push(format!("get = {value}, from = {place}"));
                }
            }
        }
    }

    /// Adds the lists of steps to `part`, with the start and the end of `call` in their places.
    fn write(self, call: &Call, part: &mut Part) {
        let mut end = call.end.clone();
        if end.is_empty() && !self.gets.is_empty() {
            end.push(format!("until = {UNKNOWN}"));
        }
        let steps = [
            self.sets,
            self.puts,
            call.start.clone(),
            self.streams,
            end,
            call.finish.clone(),
            self.gets,
        ]
        .concat();
        for (key, list) in [("before", &call.before), ("steps", &steps), ("after", &call.after)] {
            if key == "steps" || !list.is_empty() {
                part.lines.push(format!("{key} = ["));
                part.lines.extend(list.iter().map(|step| format!("  {{ {step} }},")));
                part.lines.push("]".into());
            }
        }
        if part.lines.iter().any(|line| line.contains(UNKNOWN)) {
            part.to_do.push(FILL_IN.into());
        }
    }
}

/// Writes a comment on how to make a NIST call of the function, for the scheme that `names` hint at.
fn how_to_test(names: &[&str]) -> String {
    let scheme = hinted_scheme(names).unwrap_or(Scheme::MlKem768);
    if names.iter().any(|name| name.to_ascii_lowercase().contains("ntt")) {
        let (ring, bits) =
            if scheme.family() == Family::Kem { ("ml-kem", 12) } else { ("ml-dsa", 23) };
        return format!(
            "
# `pqcha kat` tests only functions that it knows. For a lone block, give the table a name such as
# [function.{ring}-ntt], remove `inputs`, `outputs` and `numbers`, add `coefficient_bits = {bits}` or
# the core's own width, and let the steps put `a` and get `out`."
        );
    }
    let (op, put, then) = match scheme.family() {
        Family::Kem => (Op::Encaps, r#""pk.t", "pk.rho", "coins""#, r#"get = ["ct", "ss"]"#),
        Family::Dsa => (Op::Sign, r#""sk", "mlen", "m""#, r#"get = ["sig.c", "sig.z", "sig.h"]"#),
    };
    format!(
        "
# `pqcha kat` tests only functions that it knows. For a NIST call, give the table a name such as
# [scheme.{scheme}.{op}], remove `inputs`, `outputs` and `numbers`, and let the steps name the
# call's values and their parts: `put = [{put}]`, `{then}`."
    )
}
